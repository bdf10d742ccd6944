"""Reads one reply to its end, and keeps what arrived however it ends."""

import time
from collections.abc import Sequence
from contextlib import aclosing

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import Runnable

from ..background.stop_signal import StoppedError, StopSignal
from ..errors import ModelError, UnusableReplyError
from ..messages.notes import Ending, Notes
from ..text.ids import new_id
from ..text.storable import storable
from .fair_queue import Requester
from .provider import ModelInfo
from .registry import ModelRegistry
from .thinking import split_thinking

MAX_REPLY_LENGTH = 1_000_000


async def read_reply(
    chat: Runnable[LanguageModelInput, BaseMessage],
    prompt: Sequence[BaseMessage],
    model: ModelInfo,
    models: ModelRegistry,
    stop: StopSignal,
    requester: Requester,
) -> AIMessage:
    """Raises if there is nothing to keep."""
    chunks: list[AIMessageChunk] = []
    started = time.perf_counter()
    notes = Notes(model=model.name)

    async def read() -> bool:
        """False if the server goes on for longer than any reply can."""
        length = 0
        async with models.acquire(requester, model), aclosing(chat.astream(prompt)) as stream:  # type: ignore[type-var]
            async for chunk in stream:
                notes.setdefault("first_token", round(time.perf_counter() - started, 3))
                if isinstance(chunk, AIMessageChunk):
                    chunks.append(chunk)
                    length += len(chunk.text + chunk.additional_kwargs.get("reasoning_content", ""))
                if length > MAX_REPLY_LENGTH or len(chunks) > 2 * model.window:
                    return False
        return True

    failure: ModelError | StoppedError | None = None
    has_an_end = True
    try:
        has_an_end = await stop.race(read())
    except StoppedError as stopped:
        failure = stopped
    except Exception as error:
        # LangChain raises this for an empty stream, which is reported more clearly below.
        if "No generation chunks" not in str(error):
            failure = models.explain(error, model)

    whole = add_ai_message_chunks(AIMessageChunk(content=""), *chunks)
    reason = whole.response_metadata.get("finish_reason") if has_an_end else "length"
    if not failure and not reason:
        failure = ModelError("The model's reply broke off before its end.")
    if not failure and reason != "length" and whole.invalid_tool_calls:
        failure = UnusableReplyError("The model made a tool call that cannot be read.")
    thought, text = split_thinking(whole.text)
    is_unasked = thought.strip() or (
        "reasoning_content" in whole.additional_kwargs and not model.thinking
    )
    if is_unasked and not model.always_thinks:
        models.note_thinking(model)
    thought = whole.additional_kwargs.get("reasoning_content", "") + thought
    # Some servers stream a call in pieces, and half of its arguments would still be parsed.
    calls = [] if failure or reason == "length" else whole.tool_calls
    if not text.strip() and not calls:
        raise failure or UnusableReplyError(
            "The model ran out of room while thinking."
            if reason == "length"
            else "The model sent an empty reply."
        )

    ending: Ending = "length" if reason == "length" else "complete"
    if isinstance(failure, StoppedError):
        ending = "stopped"
    elif failure:
        ending, notes["problem"] = "broken", str(failure)
    notes |= Notes(ending=ending, seconds=round(time.perf_counter() - started, 3))
    return AIMessage(
        text,
        id=new_id(),
        tool_calls=[{**call, "args": storable(call["args"]), "id": new_id()} for call in calls],
        additional_kwargs={"reasoning_content": thought} if thought.strip() else {},
        usage_metadata=whole.usage_metadata,
        response_metadata=notes,
    )
