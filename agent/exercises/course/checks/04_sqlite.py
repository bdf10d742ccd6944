from pathlib import Path

from threadglass import Trial

LESSON = "checkpointers"
HINTS = [
    "`SqliteSaver` takes an open connection, which `sqlite3.connect(path)` makes.",
    "Do not use a `with` block here: it would close the connection before the graph is used.",
    "`SqliteSaver(sqlite3.connect(path, check_same_thread=False))`. LangGraph saves from another "
    "thread, and the saver has a lock of its own.",
]


def say_and_restart(trial: Trial, file: str, text: str) -> None:
    graph = trial.call("open_graph", str(Path(file).absolute()))
    assert hasattr(graph, "invoke"), "`open_graph` should return the compiled graph."
    graph.invoke({"messages": [text]}, trial.config())
    trial.restart()


def check_survives(trial: Trial) -> None:
    """A chat goes on after a restart."""
    file, word = f"{trial.word()}.db", trial.word()
    say_and_restart(trial, file, f"I like {word}")
    say_and_restart(trial, file, "What do I like?")
    assert word in trial.prompt, "After the restart the thread was empty: nothing was in the file."


def check_path(trial: Trial) -> None:
    """Each path is a database of its own."""
    say_and_restart(trial, file := f"{trial.word()}.db", f"I like {(word := trial.word())}")
    say_and_restart(trial, f"{trial.word()}.db", "What do I like?")
    assert Path(file).exists(), "No file was made at `path`."
    assert word not in trial.prompt, "Two paths led to the same checkpoints."
