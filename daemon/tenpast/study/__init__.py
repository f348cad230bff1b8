"""Archives in, analysis-ready data out: what `label` and `export` do with many files."""
