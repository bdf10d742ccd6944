"""thread_ids that can be read from the back of a room."""

import secrets

COLOURS = "amber azure coral golden indigo ivory jade lilac olive ruby silver teal"
THINGS = "badger cedar comet falcon fern harbor heron lantern maple meadow otter pebble river wren"


def readable_id() -> str:
    colour, thing = secrets.choice(COLOURS.split()), secrets.choice(THINGS.split())
    return f"{colour}-{thing}-{secrets.randbelow(900) + 100}"
