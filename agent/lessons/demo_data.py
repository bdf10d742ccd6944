"""Sample users, threads and memories in a tenant of their own, made by running the real graph."""

import threading

from ..models.practice.model import PRACTICE
from ..threads.thread import Thread
from ..workspace.workspace import Workspace
from .progress import forget_progress

DEMO_TENANT = "threadglass-demo"
START = {"tenant": DEMO_TENANT, "user": "alice", "thread": "new-day"}

_filling = threading.Lock()  # a double click must not fill it twice


def open_demo(workspace: Workspace, *, reset: bool = False) -> None:
    """Fill the demo tenant if it is empty. `reset` first removes all that is in it."""
    with _filling:
        if reset:
            with workspace.vacuum.erasing():
                _empty(workspace)
        if not workspace.user("alice", DEMO_TENANT).threads(1):
            _fill(workspace)


def _empty(workspace: Workspace) -> None:
    for name in workspace.users(DEMO_TENANT):
        user = workspace.user(name, DEMO_TENANT)
        if name.lower() in ("alice", "bob"):  # erased, they would come back as alice-2 and bob-2
            user.clear()
            forget_progress(user)
            user.learning = "automatic"
        else:
            user.erase()
    shared = workspace.knowledge(DEMO_TENANT)
    shared.erase(*(memory.id for memory in (*shared.list(), *shared.list(status="deleted"))))


def _fill(workspace: Workspace) -> None:
    def chat(user: str, thread_id: str, *messages: str, memory: bool = True) -> Thread:
        thread = workspace.user(user, DEMO_TENANT).thread(thread_id)
        thread.configure(model=PRACTICE, memory=memory)
        for message in messages:
            thread.send(message)
        return thread

    workspace.knowledge(DEMO_TENANT).add("The canteen is closed on Fridays")
    chat("bob", "new-day", "What is my name?")
    facts = ["My name is Alice", "I live in Bern", "I moved to Zurich", "I am vegetarian"]
    chat("alice", "introductions", *facts)
    chat("alice", "off-the-record", "My codeword is marzipan", "What is my name?", memory=False)
    chat("alice", "waiting", "Forget that I am vegetarian")

    trip = chat("alice", "trip-budget", "What is 3*140?", "What is 420+260?")
    trip.timeline.tag(trip.checkpoints(1)[0].id, "by train")
    asked = next(message for message in trip.messages() if "420+260" in message.text)
    trip.branches.edit(asked.id or "", "What is 420+95?").result()
    trip.timeline.annotate(trip.checkpoints(1)[0].id, {"plan": "by bus"})
    chat("alice", START["thread"], "What is my name?")
