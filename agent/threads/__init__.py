"""Threads: their catalogue, their runs, and their checkpoints."""
