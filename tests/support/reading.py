"""Short ways to say what a test expects."""

from threadglass import Token


def texts(things):
    return [thing.text for thing in things]


def results(thread):
    return [message for message in thread.messages() if message.type == "tool"]


def wait_for_words(run, count):
    words = ""
    for event in run:
        words += event.text if isinstance(event, Token) else ""
        if len(words.split()) >= count:
            return
    raise AssertionError(f"the turn ended after {words!r}")
