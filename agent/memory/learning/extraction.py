"""Finds the lasting facts in a message, and the memories that they put out of date.

The model only labels and chooses. A fact is always whole sentences of the user's, unedited, because
no check in code can tell whether a rewording has kept the meaning.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...text.keywords import fingerprint, overlap
from ...text.sentences import before_question, is_question, is_surely_one, sentences
from ..memories import Memories
from ..memory import Memory, is_plain_text
from .judge import Judge
from .questions import (
    CONTEXT,
    FACTS,
    JOINER,
    KIND,
    MEANT,
    MEMO,
    NOT_ONES_OWN,
    OUTDATED,
    SUBJECTS,
    Question,
)

MAX_SENTENCES = 40  # of one message; each costs a request
MAX_FACT_LENGTH = 1000
MAX_ANSWER_LENGTH = 200  # of a reply to the model's question, and of that question
CANDIDATES = 12
MAX_OUTDATED = 3
NOTE_LENGTH = 120
MIN_OVERLAP = 0.5  # the share of words that a memory must have in common with a request to forget


@dataclass
class Fact:
    text: str
    quote: str | None  # the user's sentences; None for words that a person approved
    outdated: list[Memory] = field(default_factory=list)  # these cannot be true any more
    doubted: Memory | None = None  # this one may not be


async def facts_in(message: str, asked: str, judge: Judge) -> list[Fact]:
    """`asked` is the question that the model's previous reply ended with, if any."""
    parts = [part for part in sentences(message)[:MAX_SENTENCES] if len(part) <= MAX_FACT_LENGTH]
    if not parts:
        return []
    whole = message.strip()[:MAX_FACT_LENGTH]
    if asked and max(len(asked), len(whole)) <= MAX_ANSWER_LENGTH and not is_question(whole):
        # "Yes, two" is worth nothing without its question.
        answer = f"{whole} (asked: “{asked}”)"
        if await _needs(asked, whole, judge) and await judge.ask(KIND, answer) in FACTS:
            return [Fact(answer, whole)]

    labels: dict[str, str] = {}

    async def label(text: str) -> str:
        if text not in labels:
            labels[text] = await judge.ask(KIND, text)
        return labels[text]

    async def is_fact(text: str) -> bool:
        if not is_question(text):
            return await label(text) in FACTS
        # Small models take "What is my name?" for a fact, so the asking part is left out.
        rest = before_question(text)
        return await label(text) == MEMO or (bool(rest) and await label(rest) in FACTS)

    if await label(whole) in NOT_ONES_OWN:
        return []
    stated = [part for part in parts if await is_fact(part)]
    if any(found in NOT_ONES_OWN for found in labels.values()):
        return []
    if not stated and whole == message.strip() and not is_question(whole) and await is_fact(whole):
        stated = [whole]  # no single sentence is a fact, but together they are one

    passages: list[list[str]] = []
    for sentence in dict.fromkeys(stated):
        before = parts[parts.index(sentence) - 1] if sentence in parts[1:] else ""
        if not before or not await _needs(before, sentence, judge):
            passages.append([sentence])
        elif passages and passages[-1][-1] == before:
            passages[-1].append(sentence)
        else:
            passages.append([before, sentence])
    return [Fact(text, text) for passage in passages for text in _joined(passage)]


async def compare(
    fact: Fact, memories: Memories, judge: Judge, unsaved: Sequence[Memory] = ()
) -> None:
    """Fills in what the fact puts out of date. The model must name a memory, then confirm it."""
    close = await asyncio.to_thread(_candidates, memories, fact.text)
    candidates = [*unsaved[-MAX_OUTDATED:], *close]
    candidates = [m for m in candidates if fingerprint(m.text) != fingerprint(fact.text)]
    while len(fact.outdated) < MAX_OUTDATED:
        if (old := await _named(OUTDATED, candidates, fact.text, judge)) is None:
            return
        first, second, verdict = await judge.fill(SUBJECTS, old.text, fact.text)
        is_same_subject = fingerprint(first) == fingerprint(second)
        is_confirmed = (
            is_same_subject
            and verdict == "replaced"
            and await judge.ask(JOINER, old.text, fact.text) == "instead"
        )
        # One sentence must not overwrite a whole paragraph or a JSON object.
        is_single = is_plain_text(old.value or {}) and is_surely_one(old.text)
        if not (is_confirmed and is_single):
            fact.doubted = old if is_same_subject or verdict == "replaced" else None
            return
        fact.outdated.append(old)
        candidates.remove(old)


async def memory_meant(words: str, memories: Memories, judge: Judge) -> Memory | None:
    """The one memory that has these words, or that the model says they mean."""
    alike = await asyncio.to_thread(memories.alike, [words])
    if exact := [memory for memory in alike if memory.status == "live"]:
        return exact[0]
    # A small model always picks one, so offer only memories that share many of these words.
    close = await asyncio.to_thread(_candidates, memories, words)
    close = [memory for memory in close if overlap(memory.text, words) >= MIN_OVERLAP]
    return await _named(MEANT, close, words, judge)


async def _needs(first: str, second: str, judge: Judge) -> bool:
    return await judge.ask(CONTEXT, first, second) == "needs the first"


def _joined(passage: list[str]) -> list[str]:
    text = " ".join(passage)
    return [text] if len(text) <= MAX_FACT_LENGTH else passage


async def _named(
    question: Question, candidates: list[Memory], text: str, judge: Judge
) -> Memory | None:
    notes = [" ".join(memory.text.split())[:NOTE_LENGTH] for memory in candidates]
    position = await judge.choose(question, notes, text) if notes else None
    return None if position is None else candidates[position]


def _candidates(memories: Memories, text: str) -> list[Memory]:
    """The user's closest memories, however far off, and the newest proposals."""
    owners = [owner] if (owner := memories.owner()) else []
    closest = memories.store.search_index.rank(owners, text, CANDIDATES, with_floor=False)
    return [*closest, *memories.list(status="proposed", limit=CANDIDATES // 2)]
