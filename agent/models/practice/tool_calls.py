"""Which tool calls the practice model reads in a clause, and how it fills a schema."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import ToolCall

from ...text.ids import new_id
from .english import MAX_CLAUSE_LENGTH, Clause, Statement, any_case, statement_in

Tool = Mapping[str, Any]  # its name and parameters, as OpenAI writes them

_ASKING = r"(?:(?:can|could) you )?(?:(?:what(?: is|'s)|how(?: is|'s| much is)|tell me) )?"
_FORGET = any_case(r"(?:(?:can|could) you )?forget(?: that| about)? (.+)")
WEATHER = any_case(
    rf"{_ASKING}(?:the )?(?:current )?weather(?: like)?(?: today| now)? (?:in|for|at) "
    r"(.+?)(?: like)?(?: today| right)?"
)
_ANOTHER_TIME = any_case(
    r"\b(?:tomorrow|tonight|yesterday|later|next|last|this|weekend|(?:mon|tues|wednes|thurs|fri"
    r"|satur|sun)day|in|at)\b|\d"
)
_SUM = any_case(
    rf"(?:use (?:your|the) calculator[:,] )?{_ASKING}(?:calculate |compute |work out )?((?:"
    r"\d(?:e[-+]?\d)?|[\s()+*/^%×÷−.,π-]|(?:sqrt|abs|round|log|ln|sin|cos|tan|exp)\(|pi)+)=?"
)
_OPERATION = re.compile(r"[\d)iπ]\s*[-+*/^%×÷−]|[a-z]\(")
_SPOKEN = {
    any_case(r" (?:times|multiplied by) |(?<=[\d)]) ?x ?(?=[\d(])"): "*",
    any_case(r" divided by "): "/",
    any_case(r" plus "): "+",
    any_case(r" minus "): "-",
}
_BY_NAME = any_case(r"(?:use|call) (?:the |your )?([\w-]+)(?: tool)?(?: (?:with|on|for) (.+))?")
_BEFORE_THE_VALUE = any_case(
    r"\A.*?\b(?:is|are|am|i'm|in|to|me|as|like|love|hate|prefer|speak) (?:called |named |an? )?"
    r"| years old\Z"
)


def calls_for(clause: Clause, tools: Sequence[Tool]) -> list[ToolCall]:
    """Any tool can be asked for by name: "Use multiply with 3 and 4"."""
    by_name = {tool["name"]: _properties(tool) for tool in tools}
    if (found := _BY_NAME.fullmatch(clause.text)) and found[1] in by_name:
        fields, words = by_name[found[1]], found[2] or ""
        values = re.split(r",? and |, ", words, maxsplit=len(fields) - 1) if fields else []
        return [_call(found[1], fields, values if len(fields) > 1 else [words])]
    name, values = wanted_by(clause)
    return [_call(name, by_name[name], [value]) for value in values if name in by_name]


def wanted_by(clause: Clause) -> tuple[str, list[str]]:
    """A tool's name and, if it is one of the built-in agent's, the argument of each call."""
    if len(text := clause.text) > MAX_CLAUSE_LENGTH:
        return "", []
    if (found := _BY_NAME.fullmatch(text)) and " with " in text:
        return found[1], []
    if found := _FORGET.fullmatch(text):
        return "forget", [found[1]]
    if (statement := statement_in(clause)) and statement.is_lasting:
        return "remember", [statement.text]
    if (found := WEATHER.fullmatch(text)) and not _ANOTHER_TIME.search(found[1]):
        return "get_weather", found[1].split(" and ")
    for words, sign in _SPOKEN.items():
        text = words.sub(sign, text)
    if (found := _SUM.fullmatch(text)) and _OPERATION.search(found[1]):
        return "calculate", [found[1].strip()]
    return "", []


def filled(schema: Mapping[str, Any], facts: Sequence[Statement]) -> dict[str, Any]:
    """A field such as `city` gets what answers "What is my city?". Other fields are left out."""
    values = {}
    for name, field in schema.get("properties", {}).items():
        question = f"What is my {name.replace('_', ' ')}"
        if found := [_BEFORE_THE_VALUE.sub("", f.text) for f in facts if f.answers(question)]:
            values[name] = found if "array" in _types(field) else _typed(found[-1], field)
    return values


def _call(name: str, fields: Mapping[str, Any], values: Sequence[str]) -> ToolCall:
    pairs = zip(fields.items(), filter(None, values), strict=False)
    arguments = {key: _typed(value, field) for (key, field), value in pairs}
    return ToolCall(name=name, args=arguments, id=new_id())


def _properties(tool: Tool) -> Mapping[str, Any]:
    return dict(tool.get("parameters", {}).get("properties", {}))


def _types(field: Mapping[str, Any]) -> list[Any]:
    return [each.get("type") for each in field.get("anyOf", [field])]


def _typed(text: str, field: Mapping[str, Any]) -> Any:
    if "string" not in _types(field):
        with suppress(ValueError):
            return json.loads(text)
    return text
