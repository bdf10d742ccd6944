"""The fixed words around what is sent to a model. The practice model looks for them too."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """How a chat is written out for the model.

    Each thread stores the layouts that it used, so the inspector can rebuild an old request after
    these words have changed. A new field needs a default that leaves old prompts as they were.
    """

    tools: str  # after the system prompt, for a model that needs its tools spelled out
    summary: str
    date: str  # before the first message of each day
    memories_open: str
    said_on: str  # above the memories of each day
    memories_close: str
    blanked: str
    not_run: str
    cut: str
    names_results: bool  # whether a tool's result carries the tool's name


LAYOUT = Layout(
    tools="\n\nYour tools, with their arguments: {tools}.",
    summary="\n\nSummary of the earlier conversation:\n",
    date="<date>Today is {day}.</date>\n\n",
    memories_open="<memories>\n",
    said_on="Said on {day}:",
    memories_close="\n</memories>\n\n",
    blanked="[no longer available]",
    not_run="{tool} did not run.",
    cut="\n[cut to fit: {count:,} more characters]",
    names_results=True,
)

SUMMARISE = (
    "You keep the running summary of a conversation. Rewrite the summary so far to take in the "
    "new messages. Keep names, numbers, decisions, open questions and all that the user said "
    "about themselves. Write dates in full, not as “tomorrow”. Reply with the summary alone."
)


# Their calls and results are kept out of later prompts once a memory is deleted.
MEMORY_TOOLS = {"remember", "forget"}
