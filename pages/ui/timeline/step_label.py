"""A checkpoint in words."""

from collections.abc import Sequence

from threadglass import CheckpointRow
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.time_travel.timeline import BOOKMARK

from ..common import local_time, plain

NAMES = {"input": "input received", "fork": "branch point", "update": "state edited"}


def node_name(node: str) -> str:
    return plain(NAMES.get(node, node))


def step_label(step: CheckpointRow, tags: Sequence[str] = ()) -> str:
    when, added = local_time(step.created_at), plain(step.added) or "Nothing added"
    heading = f"Step {step.step} · {node_name(step.node)} :small[:gray[{when}]]"
    return f"{heading}  \n{badges(tags)}:small[:gray[{added}]]"


def step_choice(step: CheckpointRow) -> str:
    """For a list to choose from. The end of its id tells two branches' steps apart."""
    name, added = NAMES.get(step.node, step.node), preview(step.added, 40)
    return " · ".join(filter(None, (f"Step {step.step}", name, added, step.id[-4:])))


def step_heading(step: CheckpointRow) -> str:
    following = plain(step.next) if step.next else "nothing, the turn is over"
    return f"**Step {step.step}** · {node_name(step.node)} · next: {following}"


def badges(tags: Sequence[str]) -> str:
    names = {tag: ":material/bookmark:" if tag == BOOKMARK else plain(tag) for tag in tags}
    return "".join(f":blue-badge[{name}] " for name in names.values())
