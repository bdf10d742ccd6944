"""The pages for a graph of your own."""
