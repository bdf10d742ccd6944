"""Reading, checking and measuring text."""
