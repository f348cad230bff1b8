"""The journal: an append-only record of raw bytes and decoded ink. docs/journal.md is its specification."""
