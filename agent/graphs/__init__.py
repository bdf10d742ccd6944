"""Adapters, through which threads run a graph."""
