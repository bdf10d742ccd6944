"""Every place where one user can find a phrase, and how each of their threads could reach it.

It reads all of the user's checkpoints, because an index would miss tool results and summaries.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage, ToolMessage

from ..memory.memory import Memory
from ..messages.chat import split_summary
from ..messages.notes import Request, request_of
from ..prompts.old_requests import upgraded
from ..text.keywords import straighten
from ..text.preview import preview
from ..text.validation import clean_text
from ..threads.catalogue.metadata import as_text
from ..threads.thread import Thread
from ..workspace.user import User

MAX_PHRASE_LENGTH = 500
MEMORY_KINDS = {"live": "Memory", "proposed": "Proposed memory"}
KINDS = {"human": "Your message", "ai": "Reply", "tool": "Tool result", "system": "Summary"}


@dataclass(frozen=True)
class Place:
    kind: str
    where: str
    excerpt: str
    thread_id: str | None = None
    checkpoint: str | None = None


@dataclass
class Trace:
    places: list[Place] = field(default_factory=list)
    routes: dict[str, list[str]] = field(default_factory=dict)  # by thread_id; empty: none


class Phrase:
    def __init__(self, text: str) -> None:
        self._wanted = straighten(clean_text(text, "A phrase", MAX_PHRASE_LENGTH)).lower()

    def excerpt(self, text: str) -> str:
        """Empty if the text does not have it."""
        line = straighten(text)
        if (start := line.lower().find(self._wanted)) < 0:
            return ""
        cut = (line.find(" ", start - 30, start) + 1 or start - 30) if start > 30 else 0
        return ("…" if cut else "") + preview(line[cut:], 80 + len(self._wanted))

    def in_any(self, *texts: str | None) -> str:
        return next(filter(None, (self.excerpt(text) for text in texts if text)), "")

    def in_message(self, message: BaseMessage) -> str:
        calls = [
            f"{call['name']}: {value}"
            for call in getattr(message, "tool_calls", [])
            for value in call["args"].values()
        ]
        return self.in_any(message.text, *calls, message.additional_kwargs.get("reasoning_content"))


def trace(user: User, text: str, watch: Callable[[float], object] = lambda _: None) -> Trace:
    phrase, found = Phrase(text), Trace()
    everything = user.memories.all_versions()
    versions = [m for m in everything if phrase.in_any(m.text, m.source.quote)]
    for memory in versions:
        kind = MEMORY_KINDS.get(memory.status or "", "Memory history")
        where = f"{memory.place} · version {memory.version}"
        found.places.append(Place(kind, where, phrase.in_any(memory.text, memory.source.quote)))
    for memory in everything:
        if memory.status and (excerpt := phrase.in_any(memory.folder, memory.key)):
            found.places.append(Place("Namespace or key", memory.place, excerpt))
    holders = [memory for memory in versions if phrase.excerpt(memory.text)]
    recallable = any(memory.status == "live" for memory in holders)

    records = user.threads()
    for done, record in enumerate(records):
        watch(done / len(records))
        routes = _in_thread(user.thread(record.thread_id), phrase, holders, found.places)
        if recallable and record.options.memory:
            routes.append("long-term memory, which is shared by design")
        found.routes[record.thread_id] = routes
    return found


def _in_thread(
    thread: Thread, phrase: Phrase, holders: Sequence[Memory], places: list[Place]
) -> list[str]:
    record = thread.existing()
    places += in_labels(thread, phrase)
    rows, states = thread.all_states()
    current = {step.id for step in thread.checkpoints()}
    prompts = {hash_ for hash_, part in thread.parts().items() if phrase.excerpt(part)}
    held = {(memory.id, memory.version) for memory in holders}

    excerpts: dict[int, str] = {}  # by identity: an unchanged message is one object in all states
    listed: set[tuple[str | None, str]] = set()
    requests: Counter[str] = Counter()
    for id_ in sorted(states, key=lambda id_: id_ not in current):
        branch = f"{thread.id} · {'current' if id_ in current else 'another'} branch"
        for message in (m for m in states[id_] if id(m) not in excerpts):
            excerpt = excerpts[id(message)] = phrase.in_message(message)
            if excerpt and (message.id, excerpt) not in listed:
                listed.add((message.id, excerpt))
                places.append(Place(KINDS[message.type], branch, excerpt, thread.id, id_))
            if (request := request_of(message)) and (message.id, "") not in listed:
                listed.add((message.id, ""))
                state = states.get(request["checkpoint"], [])
                routes = {*_sent_in(state, request, phrase, excerpts)}
                routes |= {"a memory"} if held & {*request["memories"].items()} else set()
                routes |= {"the system prompt"} if request["system"] in prompts else set()
                requests.update(routes)
    for route, count in requests.items():
        summed = f"Requests that had it in {route}: {count:,}"
        places.append(Place("Requests sent", thread.id, summed, thread.id))
    if len(states) < len(rows):
        places.append(Place("Not searched", thread.id, "Some checkpoints are damaged.", thread.id))

    summary, chat = split_summary(states.get(record.head or "", []))
    reachable = {
        "its own messages": any(phrase.excerpt(message.text) for message in chat),
        "its summary": summary and phrase.excerpt(summary.text),
        "its system prompt": phrase.excerpt(record.options.system_prompt),
    }
    if excerpt := phrase.excerpt(record.options.system_prompt):
        places.append(Place("System prompt", thread.id, excerpt, thread.id))
    return [route for route, holds in reachable.items() if holds]


def in_labels(thread: Thread, phrase: Phrase) -> Iterator[Place]:
    """Titles, tags and the like. They hold the phrase, but no model can read it there."""
    record = thread.existing()
    labels: list[tuple[str, str, str | None]] = [("Title", record.title, None)]
    labels += [("thread_id", thread.id, None)]
    for step, names in thread.timeline.tags().items():
        labels += [("Tag", name, step.id) for name in names]
    noted = [(turn.metadata, turn.tip) for turn in thread.timeline.all_turns()]
    for metadata, at in [(record.metadata, None), *noted]:
        labels += [("Metadata", f"{name} = {as_text(v)}", at) for name, v in metadata.items()]
    labels += [("Unsent message", message.text, None) for message in thread.approvals.held_back()]
    for kind, text, at in labels:
        if excerpt := phrase.excerpt(text):
            yield Place(kind, thread.id, excerpt, thread.id, at)


def _sent_in(
    state: Sequence[BaseMessage], request: Request, phrase: Phrase, excerpts: dict[int, str]
) -> Iterator[str]:
    """Which parts of this request had the phrase."""
    summary, chat = split_summary(state)
    cuts = upgraded(request, chat)["cuts"]
    if summary and phrase.excerpt(summary.text):
        yield "the summary"
    for message in (m for m in chat[request["left_out"] :] if excerpts.get(id(m), True)):
        calls = getattr(message, "tool_calls", []) if request["calls"] else []
        arguments = [call["args"] for call in calls if call["id"] not in request["blanked"]]
        text = str(arguments) if calls else message.text
        if isinstance(message, ToolMessage):
            text = text[: cuts.get(message.tool_call_id)] if request["calls"] else ""
        if phrase.excerpt(text):
            yield "the chat's messages"
