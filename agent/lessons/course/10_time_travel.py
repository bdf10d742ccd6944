from ...threads.catalogue.checkpoint_row import config_for
from ...threads.catalogue.checkpoints import CheckpointTable
from ...threads.time_travel.memory_changes import MemoryChanges
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


def go_back(box: Sandbox) -> bool:
    thread = box.thread()
    thread.configure(memory=False)
    box.say("Good morning")
    box.kept["morning"] = thread.checkpoints(1)[0].id
    box.say("My codeword is pelican.")
    box.kept["codeword"] = thread.checkpoints(1)[0].id
    box.note("You go back to the end of the first turn.")
    return "pelican" in box.say("What is my codeword?", at=box.kept["morning"]).request


def return_to_it(box: Sandbox) -> bool:
    box.note("You go to the end of the branch that you left.")
    return "pelican" in box.say("What is my codeword?", at=box.kept["codeword"]).request


def outrun_the_store(box: Sandbox) -> bool:
    box.thread().configure(memory=True)
    box.user().memories.add("My favourite colour is purple")
    box.note("A memory is saved now. Then you go back to the end of the first turn.")
    return "purple" in box.say("What is my favourite colour?", at=box.kept["morning"]).request


LESSON = Lesson(
    "Time travel",
    "Every checkpoint stays. Running from an old one starts a branch, so a thread is really a "
    "tree.",
    [
        Step(
            "You tell a codeword, go back to before that, and ask for it. Does the model get it?",
            go_back,
            "No",
            "The run names a checkpoint_id, and starts from the state as it was there.",
            [config_for],
        ),
        Step(
            "You return to the branch that you left, and ask. Does the model get it?",
            return_to_it,
            "Yes",
            "Going back destroyed nothing. A branch is just a checkpoint and its ancestors.",
            [CheckpointTable.branch],
        ),
        Step(
            "A memory is saved, and you go back to before it existed. Does the model get it?",
            outrun_the_store,
            "Yes",
            "The store is not part of any checkpoint, so it does not travel. That is why the chat "
            "offers to undo a branch's memories.",
            [MemoryChanges.store_at],
        ),
    ],
)
