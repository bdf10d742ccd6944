"""Searching memories by meaning and by keyword."""
