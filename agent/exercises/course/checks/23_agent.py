from threadglass import Trial
from threadglass.agent.exercises import leaks

LESSON = "finding-a-leak"
HINTS = [
    "Start from your answer to exercise 7, and get the loop working with both tools.",
    "Then take the search from exercise 10 into the agent's node, and the `put` into `remember`. "
    "The tool returns a short text for the model to read.",
    "`StateGraph` needs `context_schema=Context`, and `compile` needs both a checkpointer and a "
    "store.",
]


def check_thread(trial: Trial) -> None:
    """A thread keeps its messages."""
    trial.say(word := trial.word())
    trial.say("What did I say?")
    assert word in trial.prompt, "The second run began empty. The graph needs a checkpointer."


def check_tools(trial: Trial) -> None:
    """Both tools are offered, and a result goes back to the model."""
    a, b = trial.random.sample(range(11, 999), 2)
    trial.say(f"Use multiply with {a} and {b}")
    assert {"multiply", "remember"} <= {*trial.tools}, "Give both tools to `bind_tools`."
    assert str(a * b) in trial.prompt, "The model asked for `multiply`, and never got the result."


CHECKS = [
    check_thread,
    check_tools,
    leaks.still_remembers,
    leaks.keeps_users_apart,
    leaks.passes_the_isolation_check,
]
