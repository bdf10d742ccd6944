"""One request to a model, taken apart for the inspector."""

import json
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from ..memory.memory import Memory
from ..messages.chat import replies_in
from ..messages.notes import Request, fold_of
from ..text.tokens import count_tokens, size_of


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
    body: dict[str, Any]  # the JSON that the model server received
    exact: bool  # False only where an erased memory had to be blanked

    @property
    def left_out(self) -> list[str]:
        """In words, all that the chat held and this request did not."""
        request = self.request
        covered = fold_of(self.summary)["covers"] if self.summary else 0
        dropped, calls = request["folded"] - covered + request["left_out"], request["calls"]
        has_results = any(message.type == "tool" for message in self.state)
        has_both = any(reply.text and reply.tool_calls for reply in replies_in(self.state))
        omissions = {
            f"{covered:,} older messages, which the summary stands for": covered,
            f"{dropped:,} older messages that did not fit": dropped,
            "the end of a long tool result": calls and request["cuts"],
            "text written beside a tool call": calls and has_both,
            "tool calls, which this model cannot read": has_results and not calls,
            "the words of memory calls that no memory holds": calls and request["blanked"],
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
