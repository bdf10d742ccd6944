"""An error in a student's program, told as a teacher would tell it."""

import re
import traceback
from pathlib import Path

from ..errors import ThreadglassError
from ..text.preview import preview

# What LangGraph and Python say, and what it usually means.
ADVICE = {
    r"^GraphRecursionError": "The graph went round and round. Some path has to reach `END`.",
    r"must have an entrypoint": "The graph has no first node. Add an edge from `START`.",
    r"(unknown|starting at unknown) (node|target)|wrote to unknown channel": (
        "An edge names a node that was not added. A node has its function's name, unless "
        "`add_node` gives it another."
    ),
    r"Can receive only one value per step": (
        "Two nodes wrote to one field in the same step. That field needs a reducer, to say how "
        "their updates combine."
    ),
    r"Expected dict, got": "A node must return a dict with the fields that it changes.",
    r"No checkpointer set|without checkpointer": "Give `builder.compile` a checkpointer.",
    r"Checkpointer requires one or more": (
        'The run needs a thread: pass `{"configurable": {"thread_id": ...}}` as its config.'
    ),
    r"Invalid checkpointer|_GeneratorContextManager": (
        "A checkpointer must be an object such as `InMemorySaver()`, with its brackets. "
        "`from_conn_string` gives one only inside a `with` block."
    ),
    r"closed database": (
        "The connection was closed before the graph ran. A `with` block closes it at its end."
    ),
    r"created in a thread can only be used": (
        "LangGraph saves from another thread, so connect with `check_same_thread=False`."
    ),
    r"'NoneType' object has no attribute '(a?put|a?search|a?get)'": (
        "If that is the store, the graph has none: give it to `builder.compile(store=...)`."
    ),
    r"Invalid reducer signature": "A reducer takes two arguments: the old value and the update.",
    r"Invalid input type": "A model takes a list of messages, not the whole state.",
    r"can only concatenate list": "With `operator.add`, an update has to be a list as well.",
    r"Unsupported message type": (
        "Something that is not a message got among the messages: perhaps `None`, or a list inside "
        "the list."
    ),
    r"^InvalidNamespaceError": "A namespace is a tuple of strings, and none may be empty.",
    r"'Context' object is not subscriptable": "This context is a class: write `context.user_id`.",
    r"dictionary update sequence": "A value in the store is a dict, such as `{'text': text}`.",
    r"no attribute 'executescript'": "`SqliteSaver` takes a connection, and not a path.",
    r"^NameError": "That name is not imported or defined above this line. Is it spelt rightly?",
    r"^EOFError": "Nobody can type while it is checked, so `input()` cannot be used.",
    r"^SystemExit": 'Put code that ends the program under `if __name__ == "__main__":`.',
    r"^ConnectionBlockedError": "Checks run offline.",
}


def explain(error: BaseException, file: Path) -> str:
    """A check's own assertion is already in a teacher's words."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    if isinstance(error, ThreadglassError | AssertionError) and not lines and str(error):
        return str(error)
    text, last = str(error), Path(frames[-1].filename)
    if (
        not lines
        and last.parent.name == "checks"
        and re.search(r"'Trial' object|not defined", text)
    ):
        return (
            f"The check itself has a fault at checks/{last.name}, line {frames[-1].lineno}: {text}"
        )
    if isinstance(error, SyntaxError):
        lines, text = [*lines, error.lineno], error.msg
    text = re.sub(r"(?s)\s*(For troubleshooting|You can increase the limit).*", "", text)
    if isinstance(error, NotImplementedError) and lines and not text:
        return f"Line {lines[-1]} is still to be written."
    cause = f"{type(error).__name__}: {preview(text, 300)}".removesuffix(": ")
    advice = next((words for sign, words in ADVICE.items() if re.search(sign, cause)), "")
    if isinstance(error, KeyError) and not advice:
        advice = f"Something was looked up under {preview(text)}, and nothing has that name yet."
    where = f"Line {lines[-1]}" if lines and lines[-1] else "The run"
    return f"{advice} {where} failed with {cause}".strip()
