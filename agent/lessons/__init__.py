"""Short lessons in which a student predicts, runs the real thing, and reads the code behind it."""
