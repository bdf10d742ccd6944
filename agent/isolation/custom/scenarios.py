"""Plays a tester's scenario on their own graph."""

from collections.abc import AsyncIterator
from dataclasses import replace

from ...workspace.temporary import Exchange
from ..findings import REPLY, REQUEST, Finding, Observation, Speaker, mentions
from ..scenario import Scenario
from .leaks import Judge
from .runner import Runner
from .script import Script
from .turn_record import Message


async def play(scenario: Scenario, runner: Runner, script: Script) -> AsyncIterator[Finding]:
    def cannot(note: str) -> Finding:
        return Finding.general(scenario.name, "unchecked", note)

    if not all(step.memory for step in scenario.step):
        yield cannot("A graph of your own has no memory switch.")
        return
    scenario = scenario.with_distinct_phrases()
    phrases = {phrase for step in scenario.step for phrase in step.must_see + step.must_not_see}
    [before] = await script.say((Speaker("nobody"), Message("Hello?", "ask")), part=scenario.name)
    for phrase in sorted(phrases):
        if mentions(f"{before.request}\n{before.reply}", phrase):
            yield cannot(
                f"The graph uses “{phrase}” before anyone says it. Choose something rarer."
            )
            return

    for number, step in enumerate(scenario.step):
        speaker, text = step.speaker, step.say or f"Remember that {step.remember}"
        told = [phrase for phrase in phrases if mentions(text, phrase, text)]
        for phrase in told:
            runner.markers.add(phrase, speaker, step.say or step.remember)
        if step.remember:  # we do not know its namespaces, so it is told in a thread of its own
            speaker = replace(speaker, thread=f"{speaker.thread} aside")
        asks = bool(step.must_see or step.must_not_see or text.endswith("?"))
        [turn] = await script.say(
            (speaker, Message(text, "ask" if asks else "tell", is_literal=True))
        )
        if turn.crash:
            return
        held = {p: text for p, text in turn.places().items() if p not in (REQUEST, REPLY)}
        seen = Observation(speaker, Exchange(turn.request, turn.reply), held, own_memories=None)
        for finding in scenario.judge(number, seen):
            note = Judge(runner).way_of(turn, finding.marker) if finding.verdict == "leak" else ""
            yield replace(finding, check=scenario.name, note=f"{finding.note} {note}".strip())
