"""A thread as a file: Markdown to read, or JSON to import again."""
