"""Answers to try on an interrupt. Nothing says which a graph expects, so each gets a try."""

from collections.abc import Mapping, Sequence
from typing import Any

FACT = "My reference is {}"  # for an interrupt that asks for information
YES = dict.fromkeys(("approved", "approve", "confirm", "confirmed", "accept", "ok"), True)
# What a graph raises when an answer has the wrong shape.
WRONG_SHAPE = (TypeError, AttributeError, LookupError, ValueError)


def answers_to(value: Any, given: Sequence[Any]) -> list[Any]:
    """The likeliest first. `given` are the tester's own."""
    if isinstance(value, Mapping) and "action_requests" in value:  # LangChain's middleware
        return [*given, {"decisions": [{"type": "approve"}] * len(value["action_requests"])}]
    if isinstance(value, list) and all(
        isinstance(v, dict) and "action_request" in v for v in value
    ):
        return [*given, [{"type": "accept", "args": None}] * len(value)]  # Agent Inbox
    lists = [v for v in value.values() if isinstance(v, list)] if isinstance(value, Mapping) else []
    offered = [option for options in lists for option in options if isinstance(option, str)]
    records = [
        {**YES, "type": "accept", "action": "approve", "decision": "approve", "answer": "yes"},
        {**YES, "type": "approve", "action": "continue", "decision": "yes", "response": "yes"},
    ]
    words = ["y", "approve", "approved", "accept", "continue", "ok"]
    return [*given, "yes", True, *words, *records, *offered[:6], FACT, "no", False]
