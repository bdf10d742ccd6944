"""The workspace, which opens all other parts, and its users."""

from .workspace import Workspace

__all__ = ["Workspace"]
