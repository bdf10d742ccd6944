"""All that the practice model can do. It knows patterns of English, and no names or topics."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from .. import wording
from ..words import any_case, keywords

HELP = (
    "I am the practice model: a few rules, not an AI. Tell me something (“My name is …”, "
    "“I live in …”), ask for it back (“What is my name?”), or try “What is 12*7?”, "
    "“Weather in Oslo” and “Forget my name”."
)


_SENTENCE_END = any_case(r"(?<=[.!?])\s+|\n|,? and (?=(?:i|my|what|where|who)\b)")
_GREETING = any_case(r"^(?:(?:hi|hello|hey|please|actually|by the way|oh|also)\b[\s,!]*)+")
_QUESTION = any_case(r"\?$|^(?:what|where|who|which|when|how|do|does|am|is|tell me)\b")
_FACT = any_case(
    r"my [\w' -]{1,60} (?:is|are) \S|i(?:'m| am| live| moved| work| like| love| hate| prefer"
    r"| have| own| study| speak| play) \S"
)
_PASSING = any_case(r"\b(?:today|right now|a bit|tired|bored|hungry|sorry|fine|a question)\b")
_REMEMBER = any_case(r"remember(?: that|:)? (.+)")
_FORGET = any_case(r"forget(?: that| about)? (.+)")
_WEATHER = any_case(r"weather(?: like)?(?: today| now)? (?:in|for|at) (.+?)(?: today| now)?$")
_SUM = any_case(r"(?:\b(?:sqrt|abs|round|log|sin|cos|tan)\(|[(\d.-])(?:[\d\s()+*/^%×÷.-]|,\d{3})*")
_OWNER = any_case(r"^my (\w+)'s ")
_YOU = {"i": "you", "i'm": "you're", "my": "your", "me": "you", "am": "are", "mine": "yours"}


def respond(prompt: Sequence[BaseMessage], tools: Collection[str]) -> AIMessage:
    last = prompt[-1]
    if prompt[0].text == wording.SUMMARISE:
        said = re.sub(r"(?m)^(?:Assistant|Tool): .*$|^User: ", "", last.text)
        return AIMessage(" ".join(f"{fact}." for fact in _facts(said)[-20:]) or "Small talk.")
    if last.text.startswith(wording.EXTRACT):
        return AIMessage(_extract(last.text))

    asked = next(message for message in reversed(prompt) if isinstance(message, HumanMessage))
    results = [*takewhile(lambda message: isinstance(message, ToolMessage), reversed(prompt))]
    known = [*_known(prompt)]
    sentences = _sentences(_split_memories(asked.text)[1])
    plans = {sentence: _plan(sentence, known, tools) for sentence in sentences}
    if not results and (calls := [call for call in plans.values() if call]):
        return AIMessage("", tool_calls=calls)
    lines = [str(result.text) for result in reversed(results)]
    lines += [_answer(sentence, known) for sentence, call in plans.items() if not call]
    return AIMessage("\n\n".join(dict.fromkeys(filter(None, lines))) or HELP)


def _plan(sentence: str, known: list[tuple[str, str]], tools: Collection[str]) -> ToolCall | None:
    plain = sentence.rstrip("?")
    sums = [
        found.strip() for found in _SUM.findall(plain) if re.search(r"\d\W*[-+*/^%×÷]|\w\(", found)
    ]
    if found := _FORGET.match(plain):
        name, arguments = "forget", {"fact": found[1]}
    elif (fact := _fact_in(sentence)) and not _PASSING.search(fact):
        outdated = _outdated(fact, [text for text, _ in known])
        name, arguments = "remember", {"fact": fact} | ({"replaces": outdated} if outdated else {})
    elif found := _WEATHER.search(plain):
        name, arguments = "get_weather", {"place": found[1]}
    elif sums:
        name, arguments = "calculate", {"expression": sums[0]}
    else:
        return None
    return ToolCall(name=name, args=arguments, id=sentence) if name in tools else None


def _answer(sentence: str, known: list[tuple[str, str]]) -> str:
    if fact := _fact_in(sentence):
        return f"Noted for this thread: {_as_you(fact)}."
    if _FORGET.match(sentence):
        return "I have no memory tools in this thread."
    if not _QUESTION.search(sentence):
        return ""
    if re.search(r"about me\W*$|who am i", sentence, re.IGNORECASE):
        found = list(dict(known).items())
    else:
        wanted = set(keywords(_as_home(sentence))) - set(keywords("remember say told"))
        # "My dog's name" does not answer "my name".
        known = [
            (f, where) for f, where in known if set(keywords(" ".join(_OWNER.findall(f)))) <= wanted
        ]
        scored = [(len(wanted & {*keywords(_as_home(fact))}), fact, where) for fact, where in known]
        # Of equal matches, the newest wins.
        score, fact, where = max(reversed(scored), key=lambda s: s[0], default=(0, "", ""))
        found = [(fact, where)] if score * 2 > len(wanted) else []
    if not found:
        is_personal = re.search(r"\b(?:my|i|me)\b", sentence, re.IGNORECASE)
        return "I don't know. Nothing in my prompt says so." if is_personal else ""
    return "\n\n".join(f"From {where}: {_as_you(fact)}." for fact, where in found)


def _known(prompt: Sequence[BaseMessage]) -> Iterator[tuple[str, str]]:
    """Each fact in the prompt, oldest first, with where it stands."""
    summary = prompt[0].text.partition(wording.SUMMARY_HEADING)[2]
    yield from ((fact, "the summary") for fact in _facts(summary))
    for message in prompt:
        if isinstance(message, HumanMessage):
            recalled, said = _split_memories(message.text)
            yield from ((fact.rstrip("."), "long-term memory") for fact in recalled)
            yield from ((fact, "this thread") for fact in _facts(said))


def _extract(request: str) -> str:
    known, _, said = request.partition(wording.KNOWN_HEADING)[2].partition(wording.MESSAGE_HEADING)
    facts = [
        {"quote": fact, "fact": fact, "replaces": _outdated(fact, _bullets(known))}
        for fact in _facts(said)
        if not _PASSING.search(fact)
    ]
    return json.dumps({"facts": facts})


def _outdated(fact: str, known: Sequence[str]) -> str:
    """A second "my X is" or "I live in" replaces the first."""

    def subject(text: str) -> str | None:
        found = re.match(r"my .+? (?=is |are )|i live |i work ", _as_home(text).lower())
        return found[0] if found else None

    same = [old for old in known if subject(fact) and subject(old) == subject(fact) and old != fact]
    return same[-1] if same else ""


def _split_memories(text: str) -> tuple[list[str], str]:
    if not text.startswith(wording.MEMORIES_OPEN):
        return [], text
    block, _, said = text.partition(wording.MEMORIES_CLOSE)
    return _bullets(block), said


def _bullets(text: str) -> list[str]:
    return re.findall(r"(?m)^- (.+)$", text)


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(text.replace("’", "'"))
    return [s for part in parts if (s := _GREETING.sub("", part.strip()).rstrip(".! "))]


def _facts(text: str) -> list[str]:
    return [fact for sentence in _sentences(text) if (fact := _fact_in(sentence))]


def _fact_in(sentence: str) -> str | None:
    if _QUESTION.search(sentence):
        return None
    if found := _REMEMBER.match(sentence):
        return found[1]
    return sentence if _FACT.match(sentence) else None


def _as_home(text: str) -> str:
    return re.sub(r"(?i)\bmoved to\b", "live in", text)


def _as_you(fact: str) -> str:
    return re.sub(r"[\w']+", lambda word: _YOU.get(word[0].lower(), word[0]), fact)
