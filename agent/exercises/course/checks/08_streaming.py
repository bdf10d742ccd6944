from collections.abc import Iterable

from threadglass import Trial

LESSON = "streaming"
HINTS = [
    'Loop over `graph.stream({"messages": [text]}, stream_mode=...)`, and print each event to see '
    "its shape. What your file prints is shown with the checks.",
    'An "updates" event is a dict: its key is the node\'s name. A "messages" event is a pair: '
    "`chunk, metadata`.",
    '`chunk.text` is the piece of text, and `metadata["langgraph_node"]` names the node that it '
    "came from.",
]


def check_nodes(trial: Trial) -> None:
    """`nodes_that_ran` lists the nodes of each run."""
    word = trial.word()
    for text, nodes in {f"I like {word}": ["answer", "give_title"], f"{word}?": ["answer"]}.items():
        found = trial.call("nodes_that_ran", text)
        assert found == nodes, f"For “{text}” it should return {nodes}, and it returned {found}."
    assert len(trial.prompts) == 3, "It should run the graph once, and read the names from that."


def check_tokens(trial: Trial) -> None:
    """`answer_tokens` gives the answer in pieces, without the title."""
    found = trial.call("answer_tokens", f"I like {trial.word()}")
    assert isinstance(found, Iterable), "It returned nothing. `yield` each piece."
    pieces = [*found]
    assert all(isinstance(p, str) for p in pieces), "Yield the text of each chunk: `chunk.text`."
    assert trial.replies, "The graph never ran."
    text, answer = "".join(pieces), trial.replies[0].text
    assert not (text.startswith(answer) and text != answer), (
        "The title's tokens came too. Every model in the graph streams, so look at the node."
    )
    assert text == answer, f"The answer was “{answer}”, and the pieces make “{text}”."
    assert len([*filter(None, pieces)]) > 1, 'It came whole. Only the mode "messages" has tokens.'


def check_early(trial: Trial) -> None:
    """The first piece comes before the graph has ended."""
    next(iter(trial.call("answer_tokens", f"I like {trial.word()}") or ()), None)
    assert len(trial.prompts) == 1, "It waited for the whole run. `yield` inside the loop."
