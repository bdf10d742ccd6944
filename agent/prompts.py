"""Turns the state into what the model reads.

The prompt only grows at its end, because Ollama skips what it has read before only while the start
is identical. So memories go with the message that recalled them, not in the system prompt. Their
words come from the store as it is now: delete one, and the next prompt has lost it.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)

from . import wording
from .memory.record import Memory
from .models.wire import wire_message
from .state import replies_in, request_of, split_turns
from .tokens import clip
from .tools import MEMORY_TOOLS
from .words import gist


def render(
    system: str,
    summary: BaseMessage | None,
    messages: Sequence[BaseMessage],
    *,
    recalled: Collection[str],
    memories: Mapping[str, Memory],
    blanked: Collection[str],
    with_calls: bool,
    result_tokens: int,
) -> tuple[list[BaseMessage], list[Memory]]:
    """The prompt, and the memories in it. `recalled` is what the last turn found."""
    if summary and summary.text:
        system += wording.SUMMARY_HEADING + summary.text
    prompt: list[BaseMessage] = [SystemMessage(system)]
    shown: dict[str, Memory] = {}
    turns = split_turns(messages)
    for turn in turns:
        ids = recalled if turn is turns[-1] else recalled_in(turn)
        new = {id_: memories[id_] for id_ in ids if id_ in memories and id_ not in shown}
        shown |= new
        results = {m.tool_call_id: m for m in turn if isinstance(m, ToolMessage)}
        for message in turn:
            if isinstance(message, HumanMessage):
                prompt.append(HumanMessage(_memory_block(new.values()) + message.text))
            elif isinstance(message, AIMessage) and message.tool_calls and with_calls:
                prompt += _tool_round(message.tool_calls, results, blanked, result_tokens)
            elif isinstance(message, AIMessage) and message.text:
                prompt.append(AIMessage(message.text))
    return prompt, list(shown.values())


def recalled_in(turn: Sequence[BaseMessage]) -> dict[str, float]:
    """A turn recalls once, and its first reply records what it found."""
    request = next(filter(None, map(request_of, turn)), None)
    return request["recalled"] if request else {}


def memory_ids(messages: Sequence[BaseMessage]) -> set[str]:
    """Every memory that these messages recalled or saved."""
    recalled = {id_ for turn in split_turns(messages) for id_ in recalled_in(turn)}
    return recalled | set(saved_by_call(messages).values())


def calls_to_blank(messages: Sequence[BaseMessage], memories: Mapping[str, Memory]) -> list[str]:
    """A memory-tool call keeps its words only while a live memory still says the same."""
    saved = saved_by_call(messages)

    def still_holds(call: ToolCall) -> bool:
        memory = memories.get(saved.get(call["id"] or "", ""))
        return memory is not None and gist(memory.text) == gist(str(call["args"].get("fact")))

    calls = [call for reply in replies_in(messages) for call in reply.tool_calls]
    return [c["id"] or "" for c in calls if c["name"] in MEMORY_TOOLS and not still_holds(c)]


def as_part(content: str | list[dict[str, Any]]) -> tuple[str, str]:
    """(hash, text) of a system prompt or of tool schemas. A request records only the hash."""
    text = content if isinstance(content, str) else json.dumps(content, default=str)
    return sha256(text.encode()).hexdigest()[:16], text


def digest_of(prompt: Sequence[BaseMessage]) -> str:
    return as_part([wire_message(message) for message in prompt])[0]


def saved_by_call(messages: Sequence[BaseMessage]) -> dict[str, str]:
    """The id of the memory that each `remember` call saved."""
    results = [m for m in messages if isinstance(m, ToolMessage) and m.name in MEMORY_TOOLS]
    return {result.tool_call_id: result.artifact["memory"] for result in results if result.artifact}


def _memory_block(memories: Collection[Memory]) -> str:
    # One line each, so that no memory can close the block.
    lines = "\n".join(f"- {' '.join(memory.text.split())}" for memory in memories)
    return wording.MEMORIES_OPEN + lines + wording.MEMORIES_CLOSE if lines else ""


def _tool_round(
    calls: list[ToolCall],
    results: Mapping[str, ToolMessage],
    blanked: Collection[str],
    result_tokens: int,
) -> list[BaseMessage]:
    sent, answers = [], []
    for call in calls:
        id_, arguments = call["id"] or "", call["args"]
        if call["name"] in MEMORY_TOOLS:
            arguments = {"fact": wording.BLANKED if id_ in blanked else arguments["fact"]}
        sent.append(ToolCall(name=call["name"], args=arguments, id=id_))
        # A turn that was cut short leaves calls unanswered, which confuses a model.
        text = results[id_].text if id_ in results else f"{call['name']} did not run."
        answers.append(ToolMessage(clip(text, result_tokens), tool_call_id=id_))
    # No text beside the calls: qwen3's template would show that text instead of them.
    return [AIMessage("", tool_calls=sent), *answers]
