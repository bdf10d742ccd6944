"""Metadata as people type it: one `name = value` a line."""

import json

import streamlit as st

from threadglass import InputError
from threadglass.agent.threads.catalogue.metadata import Metadata


def metadata_field(label: str, metadata: Metadata) -> str:
    lines = "\n".join(f"{name} = {_typed(value)}" for name, value in metadata.items())
    return st.text_area(
        label, lines, placeholder="ticket = QA-17\nrun = 3", help="One name = value a line."
    )


def parse_metadata(text: str) -> Metadata:
    metadata = {}
    for line in filter(str.strip, text.split("\n")):
        name, equals, value = line.partition("=")
        if not equals:
            raise InputError(f"Write “{line.strip():.40}” as name = value.")
        metadata[name.strip()] = _value(value.strip())
    return metadata


def _value(text: str) -> object:
    """JSON where it reads back letter for letter, so that `1.10` and `007` stay as typed."""
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
    return value if json.dumps(value, ensure_ascii=False) == text else text


def _typed(value: object) -> str:
    is_bare = isinstance(value, str) and "\n" not in value and _value(value.strip()) == value
    return str(value) if is_bare else json.dumps(value, ensure_ascii=False)
