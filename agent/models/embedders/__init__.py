"""Models that turn text into vectors, for search by meaning."""
