"""From the state to a prompt that fits the model's window."""

from .rendering import render

__all__ = ["render"]
