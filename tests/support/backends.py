"""Marks that run a test, or a whole file, on several kinds of storage."""

import pytest


def on(*kinds):
    return [
        pytest.mark.parametrize("database", kinds, indirect=True),
        pytest.mark.usefixtures("database"),
    ]


def stored_in(marks):
    return lambda test: marks[0](marks[1](test))


ALL, SHARED = on("memory", "sqlite", "postgres"), on("sqlite", "postgres")
