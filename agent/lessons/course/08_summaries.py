from ...graph import after_start
from ...prompts.summary import fold
from ...threads.read_state import StateReader
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def overflow(box: Sandbox, how: str) -> bool:
    box.restart(context=2048, overflow=how)
    thread = box.thread(how)
    thread.configure(memory=False)
    box.say("My codeword is pelican.", thread)
    for turns in range(1, 10):
        box.record_turn(lambda: thread.start("Say OK. " + "filler " * 150))
        if summary := thread.transcript(1).summary:
            text = summary.text or "none"
            box.note(f"After {turns} long messages the window is full. Summary: {text}")
            break
    return "pelican" in box.say("What is my codeword?", thread).request


def read_back(box: Sandbox) -> bool:
    first = box.thread("trim").messages()[0].text
    box.note(f"The first message of that thread reads: {first}")
    return "pelican" in first


LESSON = Lesson(
    "Trimming and summaries",
    "A model reads only so many tokens: its window. When a chat outgrows it, something has to "
    "give. The window here is small on purpose.",
    [
        Step(
            "You tell a codeword and fill the window. Old turns are trimmed. Does the model still "
            "get the codeword?",
            lambda box: overflow(box, "trim"),
            "No",
            "Trimming is quick and free, and the oldest turns go first.",
            [after_start],
        ),
        Step(
            "The same, but old turns are summarised. Does the model still get it?",
            lambda box: overflow(box, "summarise"),
            "Yes",
            "The summary stands in for the old turns. It keeps only what its writer thought "
            "mattered, so a real model may drop the codeword.",
            [fold],
        ),
        Step(
            "Can you still read the trimmed message?",
            read_back,
            "Yes",
            "It left the prompt and the live state, but earlier checkpoints still hold it.",
            [StateReader.transcript],
        ),
    ],
)
