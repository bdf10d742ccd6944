from ...approval import Decision
from ...errors import ModelError
from ...graph import approve
from ...tools.execute import run_call
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def ask_to_forget(box: Sandbox) -> bool:
    memories = box.user().memories
    memories.add("I live in Bern")
    box.say("Forget that I live in Bern.", box.use_tools(box.thread()))
    if box.thread().approvals.waiting() is None:
        raise ModelError(
            "This model did not call `forget`. Reset, and try again or choose another."
        )
    box.note("The run has paused before the tool.")
    return not memories.list()


def restart(box: Sandbox) -> bool:
    box.restart()
    waiting = box.thread().approvals.waiting()
    names = [call["name"] for call in waiting.calls] if waiting else []
    box.note(f"The app restarts. Waiting calls: {names}")
    return waiting is not None


def say_yes(box: Sandbox) -> bool:
    approvals = box.thread().approvals
    if waiting := approvals.waiting():
        box.note("You approve.")
        box.follow(lambda: approvals.answer_all(waiting, Decision(action="approve")))
    return not box.user().memories.list()


LESSON = Lesson(
    "Approvals",
    "Some steps should wait for a person. `interrupt` ends the run at a checkpoint, and "
    "`Command(resume=…)` takes it up again with the answer.",
    [
        Step(
            "You ask the agent to forget where you live, and its `forget` tool must ask first. Is "
            "the memory gone when the run ends?",
            ask_to_forget,
            "No",
            "The approve node interrupted the run, so the tools node has not started.",
            [approve],
        ),
        Step(
            "The app restarts. Is the question still waiting?",
            restart,
            "Yes",
            "Nothing was waiting in the process. A pause is only a checkpoint with a next step.",
            [approve],
        ),
        Step(
            "You approve. Is the memory gone now?",
            say_yes,
            "Yes",
            "The approve node ran again from its top, and this time `interrupt` returned your "
            "answer.",
            [approve, run_call],
        ),
    ],
)
