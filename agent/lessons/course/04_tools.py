from ...graph import after_agent
from ...messages.notes import notes_of
from ...tools.execute import reuse, run_call
from ..lesson import Lesson, Step
from ..sandbox import Sandbox

HOW = ("The tool runs", "An earlier result is reused", "No tool is called")


def multiply(box: Sandbox, thread_id: str) -> str:
    thread = box.use_tools(box.thread(thread_id))
    before = len(thread.messages())
    box.say("Use your calculator: what is 4534*21345?", thread)
    results = [message for message in thread.messages()[before:] if message.type == "tool"]
    return HOW[2] if not results else HOW[bool(notes_of(results[0]).get("reused"))]


LESSON = Lesson(
    "Tools, and reusing their results",
    "A model cannot run anything. It asks for a tool, the graph runs it, and the result goes back "
    "to the model as one more message.",
    [
        Step(
            "You ask for 4534*21345. What happens?",
            lambda box: multiply(box, "chat-1"),
            HOW[0],
            "The reply held a tool call, so the graph went round: agent, approve, tools, agent.",
            [after_agent, run_call],
            HOW,
        ),
        Step(
            "You ask the same again, in the same thread. What happens?",
            lambda box: multiply(box, "chat-1"),
            HOW[1],
            "The first result is in this thread's state and is still fresh.",
            [reuse],
            HOW,
        ),
        Step(
            "You ask the same in a new thread. What happens?",
            lambda box: multiply(box, "chat-2"),
            HOW[0],
            "Results are looked up in the state, so they are as private as the thread. A cache "
            "shared by all would be a way to leak.",
            [reuse],
            HOW,
        ),
    ],
)
