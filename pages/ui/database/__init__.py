"""The parts of the pages for another app's database."""
