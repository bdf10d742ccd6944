"""Scores a model's learning on `learning_cases.toml`, by really chatting with it."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from threadglass import Decision, Thread

from ..errors import UnusableReplyError
from ..settings import Settings
from ..workspace.temporary import TemporaryWorkspace

CASES = Path(__file__).with_name("learning_cases.toml")
Verdict = Literal["right", "missed", "wrong"]


@dataclass(frozen=True)
class Case:
    message: str
    known: Sequence[str] = ()
    before: Sequence[str] = ()
    save: Sequence[str] = ()
    false: Sequence[str] = ()
    gone: Sequence[str] = ()

    def verdict(self, held: Sequence[str]) -> Verdict:
        """Wrong is a true memory lost or a false one saved. Missed is any other shortfall."""

        def holds(pattern: str) -> bool:
            return any(re.search(pattern, text, re.IGNORECASE) for text in held)

        if {*self.known} - {*self.gone} - {*held} or any(map(holds, self.false)):
            return "wrong"
        return "right" if all(map(holds, self.save)) and not {*self.gone} & {*held} else "missed"


@dataclass(frozen=True)
class Result:
    group: str
    case: Case
    held: list[str]
    problem: str | None  # why the message could not be learned from


def read_cases() -> dict[str, list[Case]]:
    groups = tomllib.loads(CASES.read_text(encoding="utf-8"))
    return {group: [Case(**case) for case in cases] for group, cases in groups.items()}


def score_learning(settings: Settings) -> Iterator[Result]:
    with TemporaryWorkspace(settings.model_copy(update={"database": "memory"})) as scratch:
        for group, cases in read_cases().items():
            for number, case in enumerate(cases):
                user = scratch.workspace.user(f"{group} {number}")
                for text in case.known:
                    user.memories.add(text)
                thread = user.thread()
                # No real weather service is asked: the call waits, and is declined.
                thread.configure(temperature=0, tools={"get_weather": "ask"})
                for text in (*case.before, case.message):
                    _say(scratch, thread, text)
                held = [memory.text for memory in user.memories.list()]
                ids = [message.id or "" for message in thread.messages()]
                unread = scratch.workspace.learner.unread(thread, ids)
                yield Result(group, case, held, next(filter(None, unread.values()), None))


def _say(scratch: TemporaryWorkspace, thread: Thread, text: str) -> None:
    approvals = thread.approvals
    with suppress(UnusableReplyError):  # the message is learned from all the same
        scratch.record_turn(partial(thread.start, text))
        while waiting := approvals.waiting():
            scratch.record_turn(partial(approvals.answer_all, waiting, Decision(action="decline")))
    scratch.workspace.wait()
