"""Running the graph in a thread."""
