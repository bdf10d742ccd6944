"""Storage in one SQLite file, the default."""
