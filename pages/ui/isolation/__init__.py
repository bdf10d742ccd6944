"""The three tools of the Lab."""
