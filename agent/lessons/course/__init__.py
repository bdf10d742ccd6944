"""One file a lesson. docs/teaching.md shows how to add one."""
