"""Choosing and downloading a model."""
