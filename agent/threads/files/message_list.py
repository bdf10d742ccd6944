"""A chat as other programs save it: a list of `{"role", "content"}`, as in OpenAI's API."""

from typing import Any

from langchain_core.messages import SystemMessage, convert_to_messages

from ...errors import InputError
from ...text.ids import new_id, readable_id
from ...text.preview import preview
from ...thread_options import ThreadOptions
from .schema import FORMAT, VERSION, Message


def from_message_list(entries: list[Any]) -> dict[str, Any]:
    """The content of a thread file with one checkpoint."""
    chat: list[Message] = []
    system: list[str] = []
    for number, entry in enumerate(entries, 1):
        try:
            role, content = entry["role"].lower(), entry["content"] or ""
            [message] = convert_to_messages([entry | {"role": role, "content": content}])
        except (ValueError, TypeError, LookupError, AttributeError):
            raise InputError(
                f"Message {number} needs a `content`, and a `role` of system, user, assistant or "
                "tool. A tool's result also needs a `tool_call_id`."
            ) from None
        if isinstance(message, SystemMessage):
            system.append(message.text)
        else:
            chat.append(Message.of(message.model_copy(update={"id": new_id()})))
    if not chat:
        raise InputError("This file holds no messages.")
    if chat[0].role != "user":
        raise InputError("A chat must begin with the user's message. Remove what comes before it.")
    options = ThreadOptions().changed(system_prompt="\n\n".join(system)) if system else None
    step = {"id": "1", "parent": None, "node": "copy", "write": [m.model_dump() for m in chat]}
    return {
        "format": FORMAT,
        "version": VERSION,
        "thread_id": readable_id(),
        "title": preview(chat[0].text),
        "options": (options or ThreadOptions()).model_dump(),
        "head": "1",
        "checkpoints": [step],
    }
