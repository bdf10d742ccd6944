"""Running a graph of your own. `project.py` loads it, and `adapter.py` runs it."""
