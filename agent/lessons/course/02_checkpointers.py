from ...isolation.broken_setups import NoCheckpointer
from ...storage.in_memory import open_in_memory
from ...workspace.workspace import Workspace
from ..lesson import Lesson, Step
from ..sandbox import Sandbox

TELL, ASK = "My codeword for today is pelican.", "What is my codeword?"


def tell_then_ask(box: Sandbox, thread_id: str, *, restart: bool) -> bool:
    box.thread(thread_id).configure(memory=False)  # so that only checkpoints can carry it
    box.say(TELL, box.thread(thread_id))
    if restart:
        box.restart()
        box.note("The app restarts.")
    return "pelican" in box.say(ASK, box.thread(thread_id)).request


def without(box: Sandbox) -> bool:
    box.restart(NoCheckpointer)
    return tell_then_ask(box, "no-checkpointer", restart=False)


def in_memory(box: Sandbox) -> str:
    box.restart(Workspace, database="memory")
    before = tell_then_ask(box, "memory-saver", restart=False)
    after = tell_then_ask(box, "memory-saver", restart=True)
    return "Always" if after else "Until a restart" if before else "Never"


def on_disk(box: Sandbox) -> bool:
    box.restart(Workspace, database="sqlite")
    return tell_then_ask(box, "on-disk", restart=True)


LESSON = Lesson(
    "Checkpointers and restarts",
    "A model remembers nothing. It seems to, because a checkpointer saves the state and the whole "
    "chat is sent again with each message.",
    [
        Step(
            "The graph has no checkpointer. You tell it a codeword, then ask for it. Does the "
            "model get the codeword?",
            without,
            "No",
            "Each run starts from an empty state, and no checkpoint is written.",
            [NoCheckpointer.compile],
        ),
        Step(
            "Now it has MemorySaver. For how long does the model get the codeword?",
            in_memory,
            "Until a restart",
            "MemorySaver keeps checkpoints in the process, and they end with it.",
            [open_in_memory],
            ("Never", "Until a restart", "Always"),
        ),
        Step(
            "Now checkpoints go to SQLite. You tell it, restart, and ask. Does the model get it?",
            on_disk,
            "Yes",
            "The thread_id finds the last checkpoint in the file, and the chat goes on from there.",
            [Workspace.compile],
        ),
    ],
)
