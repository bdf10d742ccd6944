"""Small programs for students to write or mend, and their checks. Start at `exercise.py`."""
