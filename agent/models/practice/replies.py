"""How the practice model replies. It does each request whole, or says that it cannot."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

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
_ASKING = r"(?:(?:can|could) you )?(?:(?:what(?: is|'s)|how(?: is|'s| much is)|tell me) )?"
_FORGET = any_case(r"(?:(?:can|could) you )?forget(?: that| about)? (.+)")
_WEATHER = any_case(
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
_ABOUT_ME = any_case(r".*\babout (?:me|myself)|who am i|what do you (?:remember|know)")
_PERSONAL = any_case(r"\b(?:my|i|me)\b")
_SOMEONE_ELSES = any_case(
    r"\b(?:your|his|her|their|its)\b|\b(?:are|do) (?:you|they)(?! know| remem)"
)
_DATE = re.compile(re.escape(LAYOUT.date).replace(re.escape("{day}"), ".*"))


def respond(prompt: Sequence[BaseMessage], tools: Collection[str]) -> AIMessage:
    if prompt[0].text == SUMMARISE:
        lines = re.sub(r"(?m)^(?:Assistant|Tool|Date): .*$|^User: ", "", prompt[-1].text)
        kept = [f"{s.text}." for line in lines.splitlines() for s in statements(line)]
        return AIMessage(" ".join(kept[-20:]) or "Small talk.")

    asked = next(message for message in reversed(prompt) if isinstance(message, HumanMessage))
    said = _read(asked)[1]
    if is_not_ones_own(said):
        return AIMessage(CANNOT)
    known = [*_known(prompt)]
    parts = clauses(said, lambda clause: _answer(clause, known))
    plans = {part: [c for c in _calls(part) if c["name"] in tools] for part in parts}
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


def _calls(clause: Clause) -> list[ToolCall]:
    def calls(tool: str, argument: str, *values: str) -> list[ToolCall]:
        return [ToolCall(name=tool, args={argument: value}, id=value) for value in values]

    if len(text := clause.text) > MAX_CLAUSE_LENGTH:
        return []
    if found := _FORGET.fullmatch(text):
        return calls("forget", "fact", found[1])
    if (statement := statement_in(clause)) and statement.is_lasting:
        return calls("remember", "fact", statement.text)
    if (found := _WEATHER.fullmatch(text)) and not _ANOTHER_TIME.search(found[1]):
        return calls("get_weather", "place", *found[1].split(" and "))
    for words, sign in _SPOKEN.items():
        text = words.sub(sign, text)
    if (found := _SUM.fullmatch(text)) and _OPERATION.search(found[1]):
        return calls("calculate", "expression", found[1].strip())
    return []


def _answer(clause: Clause, known: Known) -> str:
    """Empty if it has none."""
    if statement := statement_in(clause):
        return f"Noted for this thread: {statement.as_you}."
    if calls := _calls(clause):
        return f"I have no {calls[0]['name']} tool in this thread."
    if len(clause.text) > MAX_CLAUSE_LENGTH:
        return ""
    if _WEATHER.fullmatch(clause.text):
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
    summary = prompt[0].text.partition(LAYOUT.summary)[2]
    yield from ((fact, "the summary") for fact in statements(summary))
    for message in prompt:
        if isinstance(message, HumanMessage):
            recalled, said = _read(message)
            for memory in recalled:
                facts = statements(memory) or [Statement(memory, True, thing=_thing(memory))]
                yield from ((fact, "long-term memory") for fact in facts)
            yield from ((fact, "this thread") for fact in statements(said))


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
