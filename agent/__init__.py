"""Everything in Threadglass but its pages. Start at `workspace.py` or `graph.py`."""
