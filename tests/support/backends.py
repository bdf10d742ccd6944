"""Marks that run a test, or a whole file, on several kinds of storage."""

import pytest


def on(*kinds):
    return [
        pytest.mark.parametrize("database", kinds, indirect=True),
        pytest.mark.usefixtures("database"),
    ]


ALL, SHARED = on("memory", "sqlite", "postgres"), on("sqlite", "postgres")
