"""Finding lasting facts in what a user says, and saving them."""
