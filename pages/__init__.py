"""One script for each page. `ui` holds the pieces that they are made of."""
