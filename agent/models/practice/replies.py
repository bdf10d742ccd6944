"""How the practice model replies. It does each request whole, or says that it cannot."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)

from ...text.ids import new_id
from ...text.prompt_text import LAYOUT, SUMMARISE
from .english import (
    MAX_CLAUSE_LENGTH,
    Clause,
    Statement,
    any_case,
    clauses,
    is_not_ones_own,
    statement_in,
    statements,
)
from .tool_calls import WEATHER, Tool, calls_for, filled, wanted_by

HELP = (
    "I am the practice model: a few rules, not an AI, and I know only simple English. Tell me "
    "something (“My name is …”, “I live in …”), ask for it back (“What is my name?”), or try "
    "“What is 12*7?”, “Weather in Oslo” and “Forget my name”."
)
CANNOT = f"I can't answer that. {HELP}"
UNKNOWN = "I don't know. My rules find no answer to that in my prompt."
Known = list[tuple[Statement, str]]  # each with where in the prompt it stands

_GREETING = any_case(r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?|there")
_PLEASANTRIES = {
    any_case(r"thanks(?: a lot)?|thank you(?: very much)?|cheers"): "You're welcome.",
    any_case(r"(?:good)?bye|good night|see you"): "Goodbye.",
    any_case(r"ok|okay|yes|no|great|good|sorry"): "All right.",
}
_WANTS_A_SUMMARY = any_case(
    r"(?:please )?(?:summari[sz]e|\w+ (?:a|the) summary of) (?:the|this|our) (?:conversation|chat)"
)
_ABOUT_ME = any_case(r".*\babout (?:me|myself)|who am i|what do you (?:remember|know)")
_PERSONAL = any_case(r"\b(?:my|i|me)\b")
_SOMEONE_ELSES = any_case(
    r"\b(?:your|his|her|their|its)\b|\b(?:are|do) (?:you|they)(?! know| remem)"
)
_DATE = re.compile(re.escape(LAYOUT.date).replace(re.escape("{day}"), ".*"))


def respond(prompt: Sequence[BaseMessage], tools: Sequence[Tool], choice: Any = None) -> AIMessage:
    """`choice` is LangChain's `tool_choice`, with which `with_structured_output` asks."""
    if prompt and prompt[0].text == SUMMARISE:
        lines = re.sub(r"(?m)^(?:Assistant|Tool|Date): .*$|^User: ", "", prompt[-1].text)
        return _summary([fact for line in lines.splitlines() for fact in statements(line)])
    if tools and choice not in (None, "auto", "none"):
        tool = next((tool for tool in tools if tool["name"] in str(choice)), tools[0])
        values = filled(tool.get("parameters", {}), facts_in(prompt))
        return AIMessage("", tool_calls=[ToolCall(name=tool["name"], args=values, id=new_id())])

    asked = next((m for m in reversed(prompt) if isinstance(m, HumanMessage)), None)
    if asked is None:
        return AIMessage("My prompt has no message from you.")
    said = _read(asked)[1]
    if _WANTS_A_SUMMARY.match(said):
        return _summary([*facts_in(prompt[:-1]), *_listed(asked.text)])
    if is_not_ones_own(said):
        return AIMessage(CANNOT)
    known = [*_known(prompt)]
    parts = clauses(said, lambda clause: _answer(clause, known))
    plans = {part: calls_for(part, tools) for part in parts}
    results = [*takewhile(lambda message: isinstance(message, ToolMessage), reversed(prompt))]
    if not results and (calls := [call for plan in plans.values() for call in plan]):
        return AIMessage("", tool_calls=calls)

    answers = {part: _answer(part, known) for part, plan in plans.items() if not plan}
    if not results and not any(answers.values()):
        return AIMessage(CANNOT)
    if len(parts) == 1 and _GREETING.fullmatch(parts[0].text):
        return AIMessage(f"Hello! {HELP}")
    replies = [str(result.text) for result in reversed(results)]
    replies += [text or f"I can't answer “{part.text[:80]}”." for part, text in answers.items()]
    return AIMessage("\n\n".join(dict.fromkeys(replies)))


def facts_in(prompt: Sequence[BaseMessage]) -> list[Statement]:
    return [fact for fact, _ in _known(prompt)]


def _summary(facts: Sequence[Statement]) -> AIMessage:
    return AIMessage(" ".join(f"{fact.text}." for fact in facts[-20:]) or "Small talk.")


def _answer(clause: Clause, known: Known) -> str:
    """Empty if it has none."""
    if statement := statement_in(clause):
        return f"Noted for this thread: {statement.as_you}."
    if tool := wanted_by(clause)[0]:
        return f"I have no {tool} tool in this thread."
    if len(clause.text) > MAX_CLAUSE_LENGTH:
        return ""
    if WEATHER.fullmatch(clause.text):
        return "I can only give the weather as it is now."
    if _GREETING.fullmatch(clause.text):
        return "Hello!"
    if not clause.asks:
        return next((text for p, text in _PLEASANTRIES.items() if p.fullmatch(clause.text)), "")

    if not _ABOUT_ME.fullmatch(clause.text):
        if _SOMEONE_ELSES.search(clause.text):
            return ""
        known = [(fact, where) for fact, where in known if fact.answers(clause.text)]
        if not known and not _PERSONAL.search(clause.text):
            return ""
    # Of two names or homes, the later one holds.
    latest = {fact.only_one or fact.as_you: (fact, where) for fact, where in known}
    return "\n\n".join(f"From {where}: {f.as_you}." for f, where in latest.values()) or UNKNOWN


def _known(prompt: Sequence[BaseMessage]) -> Iterator[tuple[Statement, str]]:
    """Oldest first."""
    for message in prompt:
        if isinstance(message, SystemMessage):
            instructions, _, summary = message.text.partition(LAYOUT.summary)
            yield from ((fact, "the system prompt") for fact in _listed(instructions))
            yield from ((fact, "the summary") for fact in statements(summary))
        elif isinstance(message, HumanMessage):
            recalled, said = _read(message)
            for memory in recalled:
                facts = statements(memory) or [Statement(memory, True, thing=_thing(memory))]
                yield from ((fact, "long-term memory") for fact in facts)
            yield from ((fact, "this thread") for fact in statements(said))


def _listed(text: str) -> list[Statement]:
    """From lines, bullets or a printed list, after any heading."""
    parts = re.split(r"""\n|: |; |['"], ['"]""", text)
    return [fact for part in parts for fact in statements(part.strip("-*• []{}'\""))]


def _thing(memory: str) -> str:
    return found[1] if (found := re.search(r"(?i)\b(?:my|our) (\w+)", memory)) else ""


def _read(message: BaseMessage) -> tuple[list[str], str]:
    """(the memories that came with it, what the user typed)"""
    text: str = message.text
    text = text[found.end() :] if (found := _DATE.match(text)) else text
    if not text.startswith(LAYOUT.memories_open):
        return [], text
    block, _, said = text.partition(LAYOUT.memories_close)
    return re.findall(r"(?m)^- (.+)$", block), said
