"""Importing and exporting memories."""
