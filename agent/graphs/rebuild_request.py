"""Our agent stores a request by reference. This builds it again, with the code that first did.

The result is checked against a hash of the prompt that was sent.
"""

import json
from dataclasses import replace

from langchain_core.messages import AIMessage, BaseMessage

from ..memory.memory import by_score
from ..messages.chat import split_summary
from ..messages.notes import notes_of
from ..models.provider import Provider
from ..prompts.old_requests import OLD_LAYOUT, upgraded
from ..prompts.rendering import Rendering, digest_of, render, saved_by_call
from ..text.prompt_text import Layout
from ..threads.base import ThreadBase
from ..threads.inspection import Inspection

ERASED = "[erased]"


def rebuild_request(
    reply: AIMessage, state: list[BaseMessage], thread: ThreadBase, provider: Provider
) -> Inspection | None:
    request, parts, memories = notes_of(reply)["request"], thread.parts(), thread.memories
    summary, chat = split_summary(state)
    chat = chat[[message.id for message in chat].index(request["span"][0]) :]
    request = upgraded(request, chat)
    tools = json.loads(parts[request["tools"]]) if request["tools"] else []
    layout = Layout(**json.loads(parts[request["layout"]])) if request["layout"] else OLD_LAYOUT
    saved = saved_by_call(chat)
    versions = memories.resolve_versions(request["memories"])
    newest = memories.resolve({id_ for ids in saved.values() for id_ in ids})
    erased = {id_ for id_, memory in newest.items() if not memory.value}
    erased_calls = [call for call, ids in saved.items() if erased & ids.keys()]
    how = Rendering(
        system=parts[request["system"]],
        recalled=request["recalled"],
        memories={i: replace(m, value=m.value or {"text": ERASED}) for i, m in versions.items()},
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
        return None
    scored = [replace(m, score=request["recalled"].get(m.id) or None) for m in shown]
    return Inspection(
        reply=reply,
        request=request,
        state=state,
        system=parts[request["system"]],
        summary=summary,
        memories=sorted(scored, key=by_score),
        history=prompt[1:],
        tools=tools,
        body=provider.request_body(reply, prompt, tools),
        exact=exact,
    )
