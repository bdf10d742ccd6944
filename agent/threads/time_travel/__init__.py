"""The timeline, and going back to a checkpoint."""
