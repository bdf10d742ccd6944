"""A class on a shared server: its code, its students, and who is signed in."""
