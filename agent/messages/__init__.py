"""Chat messages, and what the app records on each."""
