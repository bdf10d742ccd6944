"""The JSON of a chat request. It is made here both to be sent and for the inspector."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from ...messages.chat import ROLES
from ..provider import Sampling

PREFIX = "api:"  # so that a thread with an Ollama model of the same name is never sent here
THINKING_SWITCH = "chat_template_kwargs"
OPTIONAL = ("temperature", "max_tokens", "stream_options", THINKING_SWITCH)


def request_body(
    model: str,
    prompt: Sequence[BaseMessage],
    tools: Sequence[dict[str, Any]],
    sampling: Sampling,
    omits: Collection[str],
) -> dict[str, Any]:
    schema = {"type": "json_schema", "json_schema": {"name": "answer", "schema": sampling.schema}}
    fields = {
        "model": model.removeprefix(PREFIX),
        "stream": True,
        "stream_options": {"include_usage": True},
        # Local servers know the first name, and OpenAI's newer models only the second.
        "max_completion_tokens" if "max_tokens" in omits else "max_tokens": sampling.max_tokens,
        "temperature": sampling.temperature,
        THINKING_SWITCH: {"enable_thinking": sampling.thinking},
        "response_format": schema if sampling.schema else None,
        "messages": [*map(_message, prompt)],
        "tools": [*tools] or None,
    }
    return {k: value for k, value in fields.items() if value is not None and k not in omits}


def _message(message: BaseMessage) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": ROLES[message.type], "content": str(message.text)}
    if isinstance(message, ToolMessage):
        fields["tool_call_id"] = message.tool_call_id
    if isinstance(message, AIMessage) and message.tool_calls:
        fields["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": json.dumps(call["args"])},
            }
            for call in message.tool_calls
        ]
    return fields
