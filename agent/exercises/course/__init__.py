"""The built-in exercises."""
