"""Looking after the stored data: its size, backups, cleanup, and moving a user."""
