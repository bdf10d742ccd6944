"""What surrounds the pages: who may connect, signing in, and start and stop."""
