"""Random ids. A made-up thread_id is two words and a number, which is easy to read out."""

import secrets

COLOURS = "amber azure coral golden indigo ivory jade lilac olive ruby silver teal"
THINGS = "badger cedar comet falcon fern harbor heron lantern maple meadow otter pebble river wren"


def readable_id() -> str:
    colour, thing = secrets.choice(COLOURS.split()), secrets.choice(THINGS.split())
    return f"{colour}-{thing}-{secrets.randbelow(900) + 100}"


def new_id() -> str:
    return secrets.token_hex(8)
