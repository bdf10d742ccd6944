"""Evidence that one thread's or user's memory never reaches another."""
