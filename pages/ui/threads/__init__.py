"""The list of threads, and their menus."""
