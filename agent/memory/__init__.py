"""Long-term memory: the cross-thread store, its history, and how facts get in and out."""
