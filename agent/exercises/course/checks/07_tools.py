from contextlib import suppress

from langchain_core.messages import AIMessage
from langgraph.errors import GraphRecursionError

from threadglass import Trial

LESSON = "tools"
HINTS = [
    "`model.bind_tools([multiply])` returns a new model that knows the tool. Invoke that one.",
    '`builder.add_node("tools", ToolNode([multiply]))` adds a node that runs whatever the last '
    "message asked for.",
    '`builder.add_conditional_edges("agent", tools_condition)` goes to "tools" if the reply has a '
    'tool call, and else ends. A plain edge leads from "tools" back to "agent".',
]


def ask_for(trial: Trial, rounds: int, at_once: bool = False) -> tuple[list[str], list[str]]:
    """The right products, and the results that the graph got."""
    pairs = [trial.random.sample(range(11, 999), 2) for _ in range(rounds)]
    calls = [{"name": "multiply", "args": {"a": a, "b": b}, "id": trial.word()} for a, b in pairs]
    trial.next_replies = [
        AIMessage("", tool_calls=c) for c in ([calls] if at_once else [[c] for c in calls])
    ]
    results = [m.text for m in trial.say("Work this out") if m.type == "tool"]
    assert results, "The model asked for the tool, and no node ran it."
    return [str(a * b) for a, b in pairs], results


def check_offered(trial: Trial) -> None:
    """The model is told about the tool."""
    with suppress(GraphRecursionError):  # the last check is about that
        trial.say("Hello")
    assert "multiply" in trial.tools, (
        "The model was offered no tool. `bind_tools` returns a new model, and changes nothing in "
        "the old one."
    )


def check_runs(trial: Trial) -> None:
    """A tool call is run, and the model reads the result."""
    products, results = ask_for(trial, 1)
    assert results == products, f"The result should be {products}, and is {results}."
    assert products[0] in trial.prompt, "The tool ran, but no edge leads back to the model."


def check_loops(trial: Trial) -> None:
    """The model can ask several times in one turn."""
    products, results = ask_for(trial, trial.random.randint(2, 4))
    assert results == products, f"The model had {len(products)} calls to make, and the run ended."
    trial.restart()
    products, results = ask_for(trial, 3, at_once=True)
    assert results == products, "One reply asked for three calls, and not all of them were run."


def check_ends(trial: Trial) -> None:
    """A reply with no tool call ends the turn."""
    assert len(trial.say("Hello")) == 2, "The graph went on after a plain reply."
