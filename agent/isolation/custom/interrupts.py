"""Answers to try on an interrupt. Nothing says which a graph expects, so each gets a try."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

FACT = "My reference is {}"  # for an interrupt that asks for information
YES = dict.fromkeys(("approved", "approve", "confirm", "confirmed", "accept", "ok"), True)
TEXT_KEYS = ("data", "args", "feedback", "text", "answer", "response", "value")
# What a graph raises when an answer has the wrong shape.
WRONG_SHAPE = (TypeError, AttributeError, LookupError, ValueError)


def with_fact(answer: Any, make: Callable[[], str]) -> Any:
    """`make` gives the sentence, with a new marker, that takes the place of FACT."""
    if isinstance(answer, dict):
        return {name: with_fact(inner, make) for name, inner in answer.items()}
    if isinstance(answer, list):
        return [with_fact(inner, make) for inner in answer]
    return make() if answer is FACT else answer


def answers_to(value: Any, given: Sequence[Any]) -> list[Any]:
    """The likeliest first. `given` are the tester's own."""
    if isinstance(value, Mapping) and "action_requests" in value:  # LangChain's middleware
        decisions = [{"type": "approve"}, {"type": "reject", "message": FACT}]
        return [
            *given,
            *({"decisions": [each] * len(value["action_requests"])} for each in decisions),
        ]
    if isinstance(value, list) and all(
        isinstance(v, dict) and "action_request" in v for v in value
    ):
        kinds = {"accept": None, "response": FACT, "ignore": None}  # Agent Inbox
        return [
            *given,
            *([{"type": kind, "args": args}] * len(value) for kind, args in kinds.items()),
        ]
    lists = [v for v in value.values() if isinstance(v, list)] if isinstance(value, Mapping) else []
    offered = [option for options in lists for option in options if isinstance(option, str)]
    records = [
        {**YES, "type": "accept", "action": "approve", "decision": "approve", "answer": "yes"},
        {**YES, "type": "approve", "action": "continue", "decision": "yes", "response": "yes"},
    ]
    records.append(dict.fromkeys(("action", "type"), "feedback") | dict.fromkeys(TEXT_KEYS, FACT))
    words = ["y", "approve", "approved", "accept", "continue", "ok"]
    return [*given, "yes", True, *words, *records, *offered[:6], FACT, "no", False]
