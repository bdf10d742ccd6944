"""What happens around each call that ToolNode makes: approval, reuse, Stop and errors."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any, cast

from langchain_core.messages import BaseMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolRuntime
from langgraph.prebuilt.tool_node import ToolCallRequest
from pydantic import ValidationError

from ..approval import decision_on, declined
from ..background.stop_signal import StoppedError
from ..context import Context
from ..errors import ThreadglassError, ToolError, describe
from ..events import ToolAnswered, ToolCalled
from ..messages.chat import replies_in
from ..messages.notes import notes_of, with_notes
from ..text.ids import new_id
from ..text.prompt_text import MEMORY_TOOLS

log = logging.getLogger(__name__)

Execute = Callable[[ToolCallRequest], Any]


def needs_approval(call: ToolCall, context: Context) -> bool:
    # If a person has been asked, their answer is used even if the policy has changed since.
    if call["id"] in context.asked_about:
        return True
    is_offered = call["name"] in context.tools
    return is_offered and context.options.policy(call["name"]) == "ask" and not context.replay


async def run_call(request: ToolCallRequest, execute: Execute) -> ToolMessage:
    """Every call gets a result, even if that is an error."""
    call, runtime = request.tool_call, cast(ToolRuntime[Context], request.runtime)
    # ToolNode starts all calls at once. Order matters when `forget` follows `remember`.
    async with runtime.context.tool_lock:
        runtime.stream_writer(ToolCalled(call))  # for the page to show at once
        try:
            result = await _answer(request, execute, runtime.context)
        except Exception as error:
            result = ToolMessage(_explain(error, call), tool_call_id="", status="error")
        result = result.model_copy(
            update={"id": new_id(), "name": call["name"], "tool_call_id": call["id"]}
        )
        runtime.context.tool_results.append(result)
        runtime.stream_writer(ToolAnswered(result))
    return result


async def _answer(request: ToolCallRequest, execute: Execute, context: Context) -> ToolMessage:
    call, messages = request.tool_call, request.state["messages"]
    decision = decision_on(call["id"], replies_in(messages)[-1])
    if decision and decision.action == "decline":
        return declined(call, decision.reason)
    if (tool := context.tools.get(call["name"])) is None:
        raise ToolError(f"There is no tool called {call['name']} in this thread.")
    must_ask = context.options.policy(tool.name) == "ask"
    if context.replay and (must_ask or tool.name in MEMORY_TOOLS):
        raise ToolError(f"{tool.name} does not run in a rerun.")
    if must_ask and decision is None:
        raise ToolError(f"{tool.name} did not run, because nobody approved it.")
    if earlier := reuse(tool, call, [*messages, *context.tool_results]):
        return earlier
    request = request.override(tool=tool, tool_call={**call, "args": _arguments(tool, call)})
    if tool.name in MEMORY_TOOLS and not context.stop.is_set():
        # Cancelling could hide a write that has happened, so Stop ends only its model requests.
        result: ToolMessage = await execute(request)
    else:
        result = await context.stop.race(execute(request))
    return with_notes(result, at=time.time())


def _arguments(tool: BaseTool, call: ToolCall) -> dict[str, Any]:
    """A model may send 42 where the tool takes "42"."""
    return {
        name: json.dumps(value, default=str, ensure_ascii=False)
        if tool.args.get(name, {}).get("type") == "string" and not isinstance(value, str)
        else value
        for name, value in call["args"].items()
        if value is not None
    }


def reuse(tool: BaseTool, call: ToolCall, messages: Sequence[BaseMessage]) -> ToolMessage | None:
    """A fresh result for the same call. Only this thread's state is searched for one."""
    oldest = time.time() - (tool.metadata or {}).get("fresh_seconds", 0)
    calls = [earlier for reply in replies_in(messages) for earlier in reply.tool_calls]
    same = {earlier["id"] for earlier in calls if _signature(earlier) == _signature(call)}
    for result in reversed(messages):
        if isinstance(result, ToolMessage) and result.tool_call_id in same:
            # The copy keeps the first result's time, so reuse never makes it fresher.
            notes = notes_of(result)
            is_genuine = result.status == "success" and not notes.get("edited")
            if is_genuine and "at" in notes and notes["at"] > oldest:
                return with_notes(result, reused=True)
    return None


def _signature(call: ToolCall) -> tuple[str, dict[str, list[str]]]:
    return call["name"], {name: str(value).lower().split() for name, value in call["args"].items()}


def _explain(error: Exception, call: ToolCall) -> str:
    if isinstance(error, StoppedError):
        return f"The user stopped {call['name']} before it finished."
    if isinstance(cause := error.__cause__, ValidationError):
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in cause.errors())
        return f"Wrong arguments for {call['name']} ({faults})."
    if not isinstance(error, ThreadglassError):
        log.error("The tool %s failed", call["name"], exc_info=error)
    return describe(error)
