"""What the model saw. A request is stored by reference, and built again here by the same code.

The result is checked against a hash of the prompt that was sent, so it is exact or it says not.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..context import Replay
from ..errors import InputError, NotFoundError
from ..memory.memory import Memory
from ..messages.chat import replies_in, split_summary
from ..messages.notes import Request, fold_of, request_of
from ..models.ollama.langchain_internals import request_body
from ..prompts.old_requests import OLD_LAYOUT, upgraded
from ..prompts.rendering import Rendering, digest_of, render, saved_by_call
from ..text.prompt_text import Layout
from ..text.tokens import count_tokens, size_of
from .base import ThreadBase
from .runs.run import Run

ERASED = "[erased]"


@dataclass(frozen=True)
class Inspection:
    reply: AIMessage
    request: Request
    state: list[BaseMessage]  # what the prompt was made from
    system: str
    summary: BaseMessage | None
    memories: list[Memory]  # as they read then; first, with scores, those that bear on the message
    history: list[BaseMessage]  # as sent, after the system message
    tools: list[dict[str, Any]]
    body: dict[str, Any]  # the JSON that Ollama received
    exact: bool  # False only where an erased memory had to be blanked

    @property
    def left_out(self) -> list[str]:
        """In words, all that the chat held and this request did not."""
        request = self.request
        covered = fold_of(self.summary)["covers"] if self.summary else 0
        dropped = request["folded"] - covered + request["left_out"]
        results = [message for message in self.state if message.type == "tool"]
        omissions = {
            f"{covered:,} older messages, which the summary stands for": covered,
            f"{dropped:,} older messages that did not fit": dropped,
            "the end of a long tool result": request["calls"] and request["cuts"],
            "text written beside a tool call": request["calls"]
            and any(m.text and m.tool_calls for m in replies_in(self.state)),
            "tool calls, which this model cannot read": results and not request["calls"],
            "the words of memory calls that no memory holds": request["calls"]
            and request["blanked"],
        }
        return [what for what, applies in omissions.items() if applies]

    @property
    def tokens(self) -> dict[str, int]:
        """Our estimate for each part."""
        parts = {
            "System prompt": count_tokens(self.system),
            "Summary": count_tokens(self.summary.text) if self.summary else 0,
            "Memories": sum(count_tokens(memory.text) for memory in self.memories),
            "Tools": count_tokens(json.dumps(self.tools)) if self.tools else 0,
        }
        return parts | {"History": size_of(self.history) - parts["Memories"]}


class Inspector:
    def __init__(self, thread: ThreadBase) -> None:
        self._thread = thread

    def request(self, reply_id: str, *, at: str | None = None) -> Inspection:
        """For a reply on the current branch, or on the one that ends at `at`."""
        reply, request, state = self._state_before(reply_id, at)
        summary, chat = split_summary(state)
        chat = chat[[message.id for message in chat].index(request["span"][0]) :]
        request = upgraded(request, chat)
        parts = self._thread.services.catalogue.parts(self._thread.existing())
        tools = json.loads(parts[request["tools"]]) if request["tools"] else []
        layout = Layout(**json.loads(parts[request["layout"]])) if request["layout"] else OLD_LAYOUT
        saved = saved_by_call(chat)
        versions = self._thread.memories.resolve_versions(request["memories"])
        newest = self._thread.memories.resolve({id_ for ids in saved.values() for id_ in ids})
        erased = {id_ for id_, memory in newest.items() if not memory.value}
        erased_calls = [call for call, ids in saved.items() if erased & ids.keys()]
        how = Rendering(
            system=parts[request["system"]],
            recalled=request["recalled"],
            memories={
                i: m if m.value else replace(m, value={"text": ERASED}) for i, m in versions.items()
            },
            with_calls=request["calls"],
            utc_offset=request["utc_offset"],
            spelled_tools=tools if request["spelled_tools"] else [],
            blanked=[*request["blanked"], *erased_calls],
            cuts=request["cuts"],
            layout=layout,
        )
        prompt, shown = render(summary, chat, how)
        exact = digest_of(prompt) == request["digest"]
        if not exact and not erased_calls and all(memory.value for memory in versions.values()):
            is_own = self._thread.services.steps.get(self._thread.existing(), request["checkpoint"])
            raise NotFoundError(_CHANGED if is_own else _COPIED)
        scored = [replace(m, score=request["recalled"].get(m.id) or None) for m in shown]
        return Inspection(
            reply=reply,
            request=request,
            state=state,
            system=parts[request["system"]],
            summary=summary,
            memories=sorted(scored, key=lambda memory: -(memory.score or 0)),
            history=prompt[1:],
            tools=tools,
            body=request_body(reply.response_metadata["model"], prompt, tools, request),
            exact=exact,
        )

    def rerun(self, reply_id: str, *, without: str, at: str | None = None) -> Run:
        """The whole turn again, lacking one memory. It saves nothing, and changes no memory."""
        record, seen = self._thread.existing(), self.request(reply_id, at=at)
        if not record.options.memory:
            raise InputError("Memory is off in this thread, so a rerun would lack every memory.")
        if without not in seen.request["memories"]:
            raise NotFoundError(f"That reply's prompt did not hold the memory {without}.")
        asked = max(n for n, message in enumerate(seen.state) if isinstance(message, HumanMessage))
        # What has been deleted since must stay out of this prompt too.
        newest = self._thread.memories.resolve(seen.request["memories"])
        kept = {m.id: m for m in seen.memories if m.id != without and newest[m.id].status == "live"}
        run = Run(None, None, model=seen.reply.response_metadata["model"])
        turn = self._thread.turn(record, run)
        options = turn.options.changed(
            system_prompt=seen.system,
            temperature=seen.request["temperature"],
            thinking=seen.request["think"] not in (False, "low"),
        )
        turn = replace(
            turn, options=options, replay=Replay(seen.request["recalled"], kept, seen.tools)
        )
        self._thread.services.pace(record.profile)
        return self._thread.services.runner.dry_run(run, turn, seen.state[: asked + 1])

    def _state_before(
        self, reply_id: str, at: str | None
    ) -> tuple[AIMessage, Request, list[BaseMessage]]:
        for depth in (8, None):
            transcript = self._thread.transcript(depth, at=at)
            if reply := next((m for m in transcript.messages if m.id == reply_id), None):
                break
        if not isinstance(reply, AIMessage):
            raise NotFoundError(f"This branch has no reply {reply_id}.")
        if (request := request_of(reply)) is None:
            raise NotFoundError("This reply was imported, and its request was not.")
        if self._thread.services.steps.get(self._thread.existing(), request["checkpoint"]):
            return reply, request, self._thread.state(request["checkpoint"]).messages
        # A fork has the messages but not the checkpoints, and only the last summary.
        whole = self._thread.transcript(at=at)
        return reply, request, _copied_state(whole.messages, whole.summary, reply, request)


_CHANGED = "This request cannot be rebuilt exactly, because stored data that it used has changed."
_COPIED = "This reply was copied here without all that its request held. Inspect it in its source."


def _copied_state(
    chat: Sequence[BaseMessage], summary: BaseMessage | None, reply: AIMessage, request: Request
) -> list[BaseMessage]:
    live = list(chat[request["folded"] : chat.index(reply)])
    if not request["folded"]:
        return live
    if summary is None or fold_of(summary)["count"] != request["folded"]:
        raise NotFoundError(_COPIED)
    return [summary, *live]
