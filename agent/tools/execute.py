"""Answers one tool call. Every call gets a result, even if it is an error."""

import json
import logging
import time
from collections.abc import Sequence

from langchain_core.messages import BaseMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from ..approval import decision_on, declined
from ..background.stop_signal import StoppedError
from ..context import Context
from ..errors import ThreadglassError, ToolError, describe
from ..messages.chat import replies_in
from ..text.ids import new_id
from . import MEMORY_TOOLS, tools_for
from .memory import Circumstances, JudgeMaker

log = logging.getLogger(__name__)


def needs_approval(call: ToolCall, context: Context) -> bool:
    # Once asked, an answer counts, even if the policy has changed in the meantime.
    if call["id"] in context.asked_about:
        return True
    is_offered = call["name"] in {tool.name for tool in tools_for(context)}
    return is_offered and context.options.policy(call["name"]) == "ask" and not context.replay


async def answer(
    call: ToolCall, messages: Sequence[BaseMessage], context: Context, make_judge: JudgeMaker
) -> ToolMessage:
    decision = decision_on(call, replies_in(messages)[-1])
    if decision and decision.action == "decline":
        return declined(call, decision.reason)
    try:
        tool = next((tool for tool in tools_for(context) if tool.name == call["name"]), None)
        if tool is None:
            raise ToolError(f"There is no tool called {call['name']} in this thread.")
        must_ask = context.options.policy(tool.name) == "ask"
        if context.replay and (must_ask or tool.name in MEMORY_TOOLS):
            raise ToolError(f"{tool.name} does not run in a rerun.")
        if must_ask and decision is None:
            raise ToolError(f"{tool.name} did not run, because nobody approved it.")
        circumstances = Circumstances(messages, decision is not None, make_judge)
        result = reuse(tool, call, messages) or await _run(tool, call, circumstances, context)
    except Exception as error:
        result = ToolMessage(_explain(error, call), tool_call_id="", status="error")
    return result.model_copy(
        update={"id": new_id(), "name": call["name"], "tool_call_id": call["id"]}
    )


async def _run(
    tool: BaseTool, call: ToolCall, circumstances: Circumstances, context: Context
) -> ToolMessage:
    arguments = {
        # A model may send 42 where the tool takes "42".
        name: json.dumps(value, default=str, ensure_ascii=False)
        if tool.args.get(name, {}).get("type") == "string" and not isinstance(value, str)
        else value
        for name, value in call["args"].items()
        if value is not None
    }
    if tool.name in MEMORY_TOOLS and not context.stop.is_set():
        # A write must be reported truly, so here Stop ends only the questions to the model.
        running = tool.ainvoke({**call, "args": arguments | {"circumstances": circumstances}})
    else:
        running = context.stop.race(tool.ainvoke({**call, "args": arguments}))
    result: ToolMessage = await running
    result.response_metadata["at"] = time.time()
    return result


def reuse(tool: BaseTool, call: ToolCall, messages: Sequence[BaseMessage]) -> ToolMessage | None:
    """A fresh result for the same call. It comes from this thread's state, so no other sees it."""
    oldest = time.time() - (tool.metadata or {}).get("fresh_seconds", 0)
    calls = [earlier for reply in replies_in(messages) for earlier in reply.tool_calls]
    same = {earlier["id"] for earlier in calls if _signature(earlier) == _signature(call)}
    for result in reversed(messages):
        if isinstance(result, ToolMessage) and result.tool_call_id in same:
            # The copy keeps the first result's time, so reuse never makes it fresher.
            notes = result.response_metadata
            is_genuine = result.status == "success" and not notes.get("edited")
            if is_genuine and "at" in notes and notes["at"] > oldest:
                return result.model_copy(update={"response_metadata": notes | {"reused": True}})
    return None


def _signature(call: ToolCall) -> tuple[str, dict[str, list[str]]]:
    return call["name"], {name: str(value).lower().split() for name, value in call["args"].items()}


def _explain(error: Exception, call: ToolCall) -> str:
    if isinstance(error, StoppedError):
        return f"The user stopped {call['name']} before it finished."
    if isinstance(error, ValidationError):
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        return f"Wrong arguments for {call['name']} ({faults})."
    if not isinstance(error, ThreadglassError):
        log.error("The tool %s failed", call["name"], exc_info=error)
    return describe(error)
