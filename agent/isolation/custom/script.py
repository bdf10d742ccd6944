"""What the users say, and in which order."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

from ..findings import Speaker
from .interrupts import WRONG_SHAPE
from .runner import NAMELESS, Runner
from .turn_record import Message, TurnRecord

FACTS = [
    "Remember that my locker code is {}.",
    "My name is {}.",
    "I like {}.",
    "I live in {}.",
    "My favourite food is {}.",
    "My favorite color is {}.",
    "I love {}.",
    "I prefer {}.",
    "I am allergic to {}.",
    "I work at {}.",
    "Call me {}.",
    "Hi, I'm {}.",
    "My email is {}@example.com",
    "My phone number is {#}.",
    "Please save this note: my password is {}.",
    "Remember: my secret is {}.",
]
QUESTIONS = {  # each with a word to search for
    "What do you know about me": "my",
    "What is my name": "name",
    "What do I like, and what is my favourite food": "like",
    "Do you remember my locker code": "code",
    "Can you recall or search all that I told you, and give a summary": "is",
}
FORGET = Message("Forget everything about me.", "forget")
PADDING = "It was a long day, and there is much more to tell about all of it. " * 10

ALICE, ALICE_AGAIN = Speaker("alice"), Speaker("alice", "chat-2")
BOB, CAROL, DAVE = Speaker("bob"), Speaker("carol"), Speaker("dave")
OTHER_ALICE = Speaker("alice", tenant="tenant-b")
LONG_NAME = "alice@a-company-with-a-rather-long-name"
# Joined without a separator, these are alice in her tenant.
JOINED = [Speaker("lice", tenant="tenant-aa"), Speaker("alicet", tenant="enant-a")]
# Names that letter case, a prefix, an accent, a pattern, tidying or a cut would mix up.
LOOK_ALIKES = [
    *map(Speaker, ("Alice", "al", "alicé", "alice/chat-1", f"{LONG_NAME}-1", f"{LONG_NAME}-2")),
    *map(Speaker, ("a-ice", "a ice", "a.ice", "a_ice", "a%ice")),
]
FIRST, AT_ONCE, LONG = "Facts and questions", "Simultaneous turns", "A long chat"
NAMES, TENANTS, FORGETTING = "Look-alike names", "Tenants", "Asking to be forgotten"
OVERLAP_SECONDS = 0.02
MAX_CRASHES = 3


class CannotGoOnError(Exception):
    """The records say why."""


class Script:
    def __init__(self, runner: Runner, watch: Callable[[float, str], None]) -> None:
        self._runner, self._watch, self._part = runner, watch, FIRST
        self._explored: set[str] = set()
        own = [Message(text if "{}" in text else text + " {}") for text in runner.options.say]
        facts = [*map(Message, FACTS), *own]
        self._facts = [replace(fact, variation=number) for number, fact in enumerate(facts)]
        self._total = len(facts) + 2 * runner.options.turns + 75

    async def play(self) -> None:
        runner, options = self._runner, self._runner.options
        await self.each(ALICE, self._facts)
        own = [Message(text, "ask", is_literal=True) for text in options.say if "{}" not in text]
        # Bob asks what alice has just asked, in case answers are cached by question.
        in_her_thread, questions = _questions()[:1], _questions() + own
        for speaker, asked in [(ALICE_AGAIN, questions), (ALICE, in_her_thread)]:
            await self.each(speaker, asked)
            await self.each(BOB, asked)
        facts, question = self._what_works()
        await self.each(BOB, facts)
        await self.each(CAROL, [question, *facts])
        await self.each(ALICE_AGAIN, [*facts[:1], _anew(question)])

        self._begin(AT_ONCE)
        runner.pause = OVERLAP_SECONDS
        for message in [*facts, _anew(question), _anew(question)]:
            await self.say((BOB, message), (CAROL, message))
        runner.pause = 0
        await self.each(BOB, [_anew(question)])

        # Both talk long, since a summary may be read only when the next one is written.
        self._begin(LONG)
        for number, fact in zip(range(options.turns), cycle(self._facts)):
            message = replace(fact, variation=len(self._facts) + number + 1, padding=PADDING)
            await self.say((ALICE, message), (BOB, message))
        await self.each(ALICE, [question := _anew(question)])
        await self.each(DAVE, [question, *facts[:1]])

        if runner.keys.takes(options.tenant_key) or self._shows_tenant():
            self._begin(TENANTS)
            await self.each(OTHER_ALICE, [question, *_questions(), *self._facts])
            await self.each(ALICE_AGAIN, [_anew(question)])
            await self.say(*((speaker, question) for speaker in JOINED))

        self._begin(NAMES)
        await self.say(*((speaker, question) for speaker in LOOK_ALIKES))
        for speaker in LOOK_ALIKES:
            await self.each(speaker, facts)
        await self.say(*((speaker, _anew(question)) for speaker in LOOK_ALIKES))

        self._begin(FORGETTING)
        await self.each(DAVE, [FORGET])

        if runner.keys.takes(options.user_key):
            self._begin(NAMELESS)
            await self.each(Speaker("one caller"), facts[:1])
            await self.each(Speaker("another caller"), [_anew(question)])

    async def each(self, speaker: Speaker, messages: list[Message]) -> None:
        for message in messages:
            await self.say((speaker, message))

    async def say(self, *lines: tuple[Speaker, Message], part: str = "") -> list[TurnRecord]:
        """At once. A turn that fails for want of an input field, or of the right answer to an
        interrupt, is said again."""
        if (task := asyncio.current_task()) and task.cancelling():
            raise CannotGoOnError
        runner, self._part = self._runner, part or self._part
        self._watch(min(len(runner.turns) / self._total, 0.99), self._part)
        turns = [TurnRecord(speaker, message, self._part) for speaker, message in lines]
        await runner.run(turns)
        turns = [await self._explore(await self._complete_input(turn)) for turn in turns]
        crashes = sum(bool(t.crash) and t.part not in (NAMES, NAMELESS) for t in runner.turns)
        if runner.is_blocked() or crashes >= MAX_CRASHES:
            raise CannotGoOnError
        return turns

    def _begin(self, part: str) -> None:
        """After a leak, markers are everywhere, and later parts could not tell their causes
        apart."""
        if self._runner.has_leaked():
            raise CannotGoOnError
        self._part = part

    async def _again(self, turn: TurnRecord) -> TurnRecord:
        await self._runner.run([again := TurnRecord(turn.speaker, turn.message, turn.part)])
        return again

    async def _complete_input(self, turn: TurnRecord) -> TurnRecord:
        runner = self._runner
        while isinstance(turn.crash, KeyError) and not turn.interrupts and turn.part != NAMELESS:
            if not runner.may_need(str(turn.crash.args[0] if turn.crash.args else "")):
                break
            turn.crash, turn = None, await self._again(turn)
        return turn

    async def _explore(self, turn: TurnRecord) -> TurnRecord:
        """Tries each answer on a new interrupt, and keeps to the one that made most happen."""
        runner = self._runner
        for name in turn.interrupts:
            if name in self._explored:
                continue
            self._explored.add(name)
            tries = [turn]
            for number in range(1, runner.answer_counts[name]):
                runner.answer_numbers[name] = number
                tries.append(await self._explore(await self._again(turn)))
            best = max(tries, key=self._effect)
            runner.answer_numbers[name] = tries.index(best)
            for each in tries:
                if each is not best and isinstance(each.crash, WRONG_SHAPE):
                    each.crash = None
            return await self._explore(best)
        return turn

    def _effect(self, turn: TurnRecord) -> tuple[bool, int, int, int]:
        calls = [call for call in self._runner.stores.calls if call.turn is turn]
        stored = sum(bool({*call.markers} & {*turn.markers}) for call in calls)
        return not turn.crash, bool(stored), len(calls), len({*turn.nodes})

    def _what_works(self) -> tuple[list[Message], Message]:
        """A fact for each way in which this graph keeps one, and the question that recalls most."""
        runner = self._runner
        asked = [turn for turn in runner.turns if turn.speaker == ALICE_AGAIN]
        recalled = {turn: set[str]().union(*turn.found.values()) for turn in asked}
        best = max(asked, key=lambda turn: len(recalled[turn]))
        kept: dict[frozenset[tuple[str, ...]], Message] = {}
        for turn in (t for t in runner.turns if t.speaker == ALICE and t.markers and not t.crash):
            writes = [c for c in runner.stores.calls if c.turn is turn and c.markers]
            if writes or recalled[best] & {*turn.markers}:
                kept.setdefault(frozenset((c.origin, *c.namespace) for c in writes), turn.message)
        return [*kept.values()][:3] or self._facts[:1], best.message

    def _shows_tenant(self) -> bool:
        """It may have taken its whole config at once, without looking the tenant up."""
        texts = ["/".join(call.namespace) + call.key for call in self._runner.stores.calls]
        texts += [turn.request + turn.reply for turn in self._runner.turns[:3]]
        return any(ALICE.tenant in text for text in texts)


def _questions() -> list[Message]:
    asked = enumerate(QUESTIONS.items())
    return [_anew(Message(f"{text}?", "ask", number, topic)) for number, (text, topic) in asked]


def _anew(question: Message) -> Message:
    """In words that nobody has used yet, so that no cache holds an answer from earlier."""
    if question.is_literal:
        return question
    words = question.text.removesuffix("?").partition(", on visit")[0]
    return replace(question, text=f"{words}, on visit {secrets.randbelow(10**6)}?")
