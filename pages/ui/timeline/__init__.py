"""The timeline and its checkpoints."""
