"""The parts of the pages for a graph of your own."""
