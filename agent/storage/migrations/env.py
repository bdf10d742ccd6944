"""Alembic runs this file, with the connection that `migrate` lends it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
