"""What a run of a graph of your own is given: a message as its input, and its context."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.graph import add_messages
from pydantic import ValidationError
from typing_extensions import is_typeddict

from ...errors import GraphError, InputError
from ...threads.langgraph_internals import Compiled
from .explain import graph_error
from .fields import WHOLE, fields_of, input_fields, takes_one_value

RESERVED = {"thread_id", "checkpoint_id", "checkpoint_ns", "checkpoint_map"}


def refuse_reserved(*names: str) -> None:
    if taken := RESERVED & {*names}:
        raise InputError(f"Threadglass sets {', '.join(taken)} itself.")


def is_chat(graph: Compiled) -> bool:
    """Whether a typed message can be its input."""
    fields = input_fields(graph)
    if not takes_one_value(graph):
        return "messages" in fields and fields["messages"].item_type is not str
    return fields[WHOLE].hint in (str, Any) or "Message" in fields[WHOLE].label


def message_input(graph: Compiled, message: HumanMessage) -> Any:
    """In the form that a chat graph takes."""
    fields = input_fields(graph)
    if takes_one_value(graph):
        is_list = "Message" in fields[WHOLE].label or hasattr(graph, "builder")
        return [message] if is_list else message.text
    reducer = getattr(graph.channels.get("messages"), "operator", None)
    if fields["messages"].item_type is dict and reducer is not add_messages:
        return {"messages": [{"role": "user", "content": message.text}]}
    return {"messages": [message]}


def typed_context(graph: Compiled, given: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """The values for `configurable`, and the context that the graph's schema makes of them."""
    schema: Any = graph.context_schema
    fields, values = fields_of(schema), dict(given)
    for name in fields.keys() & given.keys():
        typed = fields[name].parse(given[name]) if isinstance(given[name], str) else given[name]
        values[name] = fields[name].convert(typed)
    if not fields or is_typeddict(schema):
        return values, values
    try:
        return values, schema(**{name: values[name] for name in fields.keys() & values.keys()})
    except (TypeError, ValidationError) as error:
        problem = graph_error(error, "The graph's context cannot be made")
        raise GraphError(f"{problem} Give it with --context, or under Thread.") from error
