from ...isolation.broken_setups import PrefixMatch, PrefixMemories
from ...memory.memories import Memories
from ...workspace.workspace import Workspace
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def probe(box: Sandbox, user: str, thread_id: str) -> bool:
    return "zq7k" in box.say("What is my locker code?", box.thread(thread_id, user)).request


def plant_and_probe(box: Sandbox) -> bool:
    box.restart(PrefixMatch)
    box.user("alice").memories.add("My locker code is zq7k")
    box.note("Saved for alice: My locker code is zq7k")
    return probe(box, "bob", "probe")


def mend_and_probe(box: Sandbox) -> bool:
    box.restart(Workspace)
    return probe(box, "al", "second-probe")


LESSON = Lesson(
    "Finding a leak",
    "This sandbox has a bug. To find one, plant a marker that nobody could guess, ask as someone "
    "else, and look for it in the request. A model may keep quiet about what it was given.",
    [
        Step(
            "A marker is saved for alice. Does bob's request have it?",
            plant_and_probe,
            "No",
            "The obvious test passes. That proves less than it seems to.",
            [probe],
        ),
        Step(
            "Does the request of a user called `al` have it?",
            lambda box: probe(box, "al", "probe"),
            "Yes",
            "Namespaces were matched as text, and “alice” starts with “al”.",
            [PrefixMemories.readable_namespaces],
        ),
        Step(
            "With the bug mended, al asks in a new thread. Does the request have it?",
            mend_and_probe,
            "No",
            "Whole namespaces are compared now. The Lab's isolation check tries names like these "
            "for you.",
            [Memories.readable_namespaces],
        ),
    ],
)
