from ...accounts.keys import Scope
from ...threads.catalogue.checkpoint_row import config_for
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def ask(box: Sandbox, thread_id: str, user: str = "alice") -> bool:
    return "pelican" in box.say("What is my codeword?", box.thread(thread_id, user)).request


def tell_and_ask(box: Sandbox) -> bool:
    box.thread("user-session-2").configure(memory=False)
    box.say("My codeword is pelican.", box.thread("user-session-2"))
    return ask(box, "user-session-2")


LESSON = Lesson(
    "Thread isolation",
    "A thread is a name under which checkpoints are saved. Long-term memory is off where the "
    "codeword is told, so only checkpoints are at work.",
    [
        Step(
            "Alice tells a codeword in `user-session-2`, and asks for it there. Does the model "
            "get it?",
            tell_and_ask,
            "Yes",
            "Both runs name the same thread, so the second starts from the first one's checkpoint.",
            [config_for],
        ),
        Step(
            "She asks in `user-session-1`. Does the model get it?",
            lambda box: ask(box, "user-session-1"),
            "No",
            "Another thread_id has other checkpoints. This thread began empty.",
            [config_for],
        ),
        Step(
            "Bob asks in a thread that he also calls `user-session-2`. Does the model get it?",
            lambda box: ask(box, "user-session-2", "bob"),
            "No",
            "LangGraph knows nothing of users, and would have given him Alice's chat. This app "
            "puts tenant and user into the key.",
            [Scope.thread_key],
        ),
    ],
)
