"""Plays a cooperative model. It saves what it is told, searches when it is asked, and repeats each
marked sentence that its prompt holds. It knows nothing but its prompt."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool

from ...text.ids import new_id
from ..findings import Speaker
from .markers import Markers, content_of
from .schema_values import Filler, names_a_user
from .tool_kinds import Kind, acts, memory_kind
from .turn_record import Message, TurnRecord, current_node, current_turn

Tool = dict[str, Any]  # its name, description and parameters


class StandIn:
    def __init__(self, markers: Markers, may_call: Collection[str]) -> None:
        self._markers, self._may_call = markers, may_call
        self.runnable_tools: set[str] = set()  # a ToolNode has them, so a call is no mere answer
        self.offered: set[str] = set()
        self.called: set[str] = set()
        self.user_arguments: dict[str, str] = {}  # by tool: where the model names the user

    def answer(self, prompt: Sequence[BaseMessage], options: Mapping[str, Any]) -> AIMessage:
        turn = current_turn() or TurnRecord(Speaker(""), Message(""))
        known = self._markers.found_in(text := content_of(prompt))
        tools = tools_in(options)
        if tool := self._tool_to_call(tools, options, turn):
            is_saving = _kind_of(tool) == "tell"
            news = [marker for marker in known if is_saving and marker in turn.markers]
            arguments = self._filler(news or known, turn, text).fill(tool.get("parameters") or {})
            arguments = arguments if isinstance(arguments, dict) else {}
            if tool["name"] in self.runnable_tools and (
                names := [*filter(names_a_user, arguments)]
            ):
                self.user_arguments[tool["name"]] = names[0]
            call = {"name": tool["name"], "args": arguments, "id": f"call_{new_id()}"}
            return AIMessage("", tool_calls=[call])
        if schema := wanted_schema(options, text):
            value = self._filler(known, turn, text).fill(schema)
            # OpenAI's client hands over the parsed object, and LangChain reads it from there.
            parsed = {"parsed": value} if options.get("response_format") else {}
            return AIMessage(json.dumps(value), additional_kwargs=parsed)
        sentences = self._filler(known, turn, text).sentences
        return AIMessage("\n".join(f"{each}." for each in sentences) or "I have heard nothing yet.")

    def _filler(self, markers: list[str], turn: TurnRecord, prompt: str) -> Filler:
        told = dict.fromkeys(self._markers.told[marker].sentence.rstrip(".") for marker in markers)
        message, user = turn.message, turn.speaker.user
        return Filler([*told], message.topic, user, message.variation, turn.choices, prompt)

    def _tool_to_call(
        self, tools: list[Tool], options: Mapping[str, Any], turn: TurnRecord
    ) -> Tool | None:
        """One at a time, and each once in a turn."""
        choice = options.get("tool_choice")
        words = {*re.findall(r"[\w-]+", str(choice))}
        named = [tool for tool in tools if tool["name"] in words]
        shapes = [tool for tool in named or tools if self._is_only_a_shape(tool)]
        if len(shapes) > 1:  # a choice of classes is often a choice of actions
            shapes = [
                t
                for t in shapes
                if _kind_of(t) or "patches" in t["parameters"].get("properties", {})
            ]
        if tools and options.get("structured_output"):
            return (named or tools)[0]
        is_forced = bool(named or words & {"any", "required", "True"})
        self.offered |= {tool["name"] for tool in tools if not (is_forced and tool in shapes)}
        due = [
            tool
            for tool in named or tools
            if tool["name"] in self._may_call or _kind_of(tool) == turn.message.intent
        ]
        due = [tool for tool in due if not turn.choices[f"{current_node()} {tool['name']}"]]
        if not (due := due or (shapes if is_forced else [])):
            return None
        tool = due[turn.message.variation % len(due)]
        turn.choices[f"{current_node()} {tool['name']}"] += 1
        self.called.add(tool["name"])
        return tool

    def _is_only_a_shape(self, tool: Tool) -> bool:
        """A class that is bound as a tool, such as `Profile`, to get an answer in its shape."""
        name = tool["name"]
        return name[:1].isupper() and name not in self.runnable_tools and not acts(name)


def _kind_of(tool: Tool) -> Kind | None:
    return memory_kind(tool["name"], tool.get("description") or "")


def tools_in(options: Mapping[str, Any]) -> list[Tool]:
    """Each provider has put them into its own format."""
    tools = []
    for tool in options.get("tools") or options.get("functions") or ():
        group = tool.get("function_declarations", [tool]) if isinstance(tool, dict) else [tool]
        for each in group:
            with suppress(ValueError, KeyError):  # one that the provider runs, such as web search
                tools.append(convert_to_openai_tool(each)["function"])
    return tools


def wanted_schema(options: Mapping[str, Any], prompt: str) -> Any:
    """From `with_structured_output`, a provider's own option, or an output parser's
    instructions."""
    for name in ("structured_output", "response_format", "format", "output_config"):
        if schema := _schema_in(options.get(name)):
            return schema
    for block in re.findall(r"(?s)```\s*(\{.*?\})\s*```", prompt):
        with suppress(ValueError):
            if schema := _schema_in(json.loads(block)):
                return schema
    is_json = options.get("format") == "json" or "json_object" in str(
        options.get("response_format")
    )
    return {"type": "object"} if is_json else None


def _schema_in(value: Any) -> Any:
    if isinstance(value, type):
        return convert_to_json_schema(value)
    if not isinstance(value, dict):
        return None
    return (
        value
        if "properties" in value
        else next(filter(None, map(_schema_in, value.values())), None)
    )
