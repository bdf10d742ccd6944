"""One file for each exercise, named as its starter is."""
