"""Pages of drafts: wired together, linked in rows, or as figures."""
