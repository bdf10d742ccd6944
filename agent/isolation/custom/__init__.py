"""The isolation check for a graph of your own. Start at `check.py`."""
