"""Turns the state into what the model reads.

A local model caches its last prompt, and skips the start of the next one if that is identical. So
the prompt only grows at its end: the date and the memories go with the message that first needs
them, not in the system prompt. Memories are read from the store each time, so a deleted one is gone
from the next prompt.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from itertools import groupby
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)

from ..memory.memory import Memory
from ..messages.chat import plain_message, replies_in, split_turns
from ..messages.notes import first_request, said_at
from ..text.dates import day_of
from ..text.keywords import fingerprint
from ..text.prompt_text import MEMORY_TOOLS, Layout


@dataclass(frozen=True)
class Rendering:
    """All that a prompt depends on besides the messages. A reply's request records it."""

    system: str
    layout: Layout
    recalled: Mapping[str, float]  # id and score of the memories that go with the last message
    memories: Mapping[str, Memory]  # by id; any other is left out
    with_calls: bool  # a model without tools cannot read tool calls
    utc_offset: int
    spelled_tools: Sequence[dict[str, Any]] = ()  # named in the system prompt as well
    blanked: Collection[str] = ()  # calls to memory tools that go without their words
    cuts: Mapping[str, int] = field(default_factory=dict)  # characters kept of long results


def render(
    summary: BaseMessage | None, messages: Sequence[BaseMessage], how: Rendering
) -> tuple[list[BaseMessage], list[Memory]]:
    """The prompt, and the memories in it."""
    prompt: list[BaseMessage] = [SystemMessage(_system(summary, how))]
    shown: dict[str, Memory] = {}
    today = ""
    turns = split_turns(messages)
    for turn in turns:
        ids = how.recalled if turn is turns[-1] else recalled_in(turn)
        new = {id_: how.memories[id_] for id_ in ids if id_ in how.memories and id_ not in shown}
        shown |= new
        results = {m.tool_call_id: m for m in turn if isinstance(m, ToolMessage)}
        for message in turn:
            if isinstance(message, HumanMessage):
                day = day_of(at, how.utc_offset) if (at := said_at(message)) else today
                date, today = how.layout.date.format(day=day) if day != today else "", day
                prompt.append(HumanMessage(date + _memory_block(new.values(), how) + message.text))
            elif isinstance(message, AIMessage) and message.tool_calls and how.with_calls:
                prompt += _tool_round(message.tool_calls, results, how)
            elif isinstance(message, AIMessage) and message.text:
                prompt.append(AIMessage(message.text))
    return prompt, list(shown.values())


def recalled_in(turn: Sequence[BaseMessage]) -> dict[str, float]:
    """A turn recalls once, and its first reply records what it found."""
    return request["recalled"] if (request := first_request(turn)) else {}


def memory_ids(messages: Sequence[BaseMessage]) -> set[str]:
    """Every memory that these messages recalled or saved."""
    recalled = {id_ for turn in split_turns(messages) for id_ in recalled_in(turn)}
    return recalled | {id_ for saved in saved_by_call(messages).values() for id_ in saved}


def calls_to_blank(messages: Sequence[BaseMessage], memories: Mapping[str, Memory]) -> list[str]:
    """A memory-tool call keeps its words only while all that it saved is live and unchanged."""
    saved = saved_by_call(messages)

    def still_holds(call: ToolCall) -> bool:
        prints = saved.get(call["id"] or "", {})
        return bool(prints) and all(
            id_ in memories and fingerprint(memories[id_].text) == print_
            for id_, print_ in prints.items()
        )

    calls = [call for reply in replies_in(messages) for call in reply.tool_calls]
    return [c["id"] or "" for c in calls if c["name"] in MEMORY_TOOLS and not still_holds(c)]


def saved_by_call(messages: Sequence[BaseMessage]) -> dict[str, dict[str, str]]:
    """For each `remember` call, the id and the fingerprint of each memory that it saved."""
    saved = {}
    for result in messages:
        if isinstance(result, ToolMessage) and result.name in MEMORY_TOOLS and result.artifact:
            # Stored formats 1 and 2 named one memory, without its fingerprint.
            old = result.artifact.get("memory")
            saved[result.tool_call_id] = {old: ""} if old else result.artifact["saved"]
    return saved


def as_part(content: str | list[dict[str, Any]] | Layout) -> tuple[str, str]:
    """(hash, text) of a system prompt, tool schemas or a layout. A request records the hash."""
    plain = asdict(content) if isinstance(content, Layout) else content
    text = plain if isinstance(plain, str) else json.dumps(plain, default=str)
    return sha256(text.encode()).hexdigest()[:16], text


def digest_of(prompt: Sequence[BaseMessage]) -> str:
    return as_part([plain_message(message) for message in prompt])[0]


def _system(summary: BaseMessage | None, how: Rendering) -> str:
    text = how.system
    if functions := [tool["function"] for tool in how.spelled_tools]:
        signatures = [f"{f['name']}({', '.join(f['parameters']['properties'])})" for f in functions]
        text += how.layout.tools.format(tools=", ".join(signatures))
    return text + how.layout.summary + summary.text if summary and summary.text else text


def _memory_block(memories: Collection[Memory], how: Rendering) -> str:
    layout, lines = how.layout, []
    for day, group in groupby(memories, lambda memory: day_of(memory.said_at, how.utc_offset)):
        lines += [layout.said_on.format(day=day)] if layout.said_on else []
        # One line each, so that no memory can close the block.
        lines += [f"- {' '.join(memory.text.split())}" for memory in group]
    return layout.memories_open + "\n".join(lines) + layout.memories_close if lines else ""


def _tool_round(
    calls: list[ToolCall], results: Mapping[str, ToolMessage], how: Rendering
) -> list[BaseMessage]:
    layout, sent, answers = how.layout, [], []
    for call in calls:
        id_, name, arguments = call["id"] or "", call["name"], call["args"]
        if name in MEMORY_TOOLS:
            arguments = {"fact": layout.blanked if id_ in how.blanked else arguments["fact"]}
        sent.append(ToolCall(name=name, args=arguments, id=id_))
        # A turn that was cut short leaves calls unanswered, which confuses a model.
        text: str = results[id_].text if id_ in results else layout.not_run.format(tool=name)
        if (kept := how.cuts.get(id_)) is not None:
            text = text[:kept] + layout.cut.format(count=len(text) - kept)
        answers.append(
            ToolMessage(text, tool_call_id=id_, name=name if layout.names_results else None)
        )
    # No text beside the calls: qwen3's template would show that text instead of them.
    return [AIMessage("", tool_calls=sent), *answers]
