from ...accounts.keys import Scope
from ...graph import recall
from ...memory.memories import Memories
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def save_then_ask(box: Sandbox) -> bool:
    box.user().memories.add("My bicycle is purple")
    box.note("Saved for alice: My bicycle is purple")
    return ask(box, "alice")


def ask(box: Sandbox, user: str) -> bool:
    return "purple" in box.say("What colour is my bicycle?", box.thread("new", user)).request


def share_then_ask(box: Sandbox) -> bool:
    box.workspace.knowledge().add("The canteen closes at three")
    box.note("Saved for the tenant: The canteen closes at three")
    return "at three" in box.say("When does the canteen close?", box.thread("lunch", "bob")).request


LESSON = Lesson(
    "The store and its namespaces",
    "The store lies outside every thread. Each item has a namespace, a key and a value, and the "
    "namespace decides who finds it.",
    [
        Step(
            "A fact is saved for Alice. She asks about it in a brand-new thread. Does the model "
            "get it?",
            save_then_ask,
            "Yes",
            "Each new thread is given what her namespace holds, in front of its first message. "
            "This is sharing by design, not a leak.",
            [recall],
        ),
        Step(
            "Bob asks the same. Does the model get it?",
            lambda box: ask(box, "bob"),
            "No",
            "He is given what his own namespace holds. The model never chooses whose.",
            [Scope],
        ),
        Step(
            "A fact goes into the tenant's `knowledge` namespace. Bob asks about it. Does the "
            "model get it?",
            share_then_ask,
            "Yes",
            "Every user of the tenant reads that namespace as well as their own.",
            [Memories.readable_namespaces],
        ),
    ],
)
