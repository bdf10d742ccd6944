"""A tester's own check, from a TOML file: who says what, where, and what must be visible."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..errors import InputError
from ..text.read_file import read_text
from ..text.validation import clean_name
from ..thread_options import DEFAULT_SYSTEM_PROMPT
from .findings import Finding, Observation, Speaker, comparable, mentions, new_marker
from .target import BuiltInTarget

MAX_BYTES = 1_000_000
MAX_STEPS = 200
FORBIDDEN = "It came through the user's own {}: no leak, but this step forbids it."


class ScenarioStep(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    user: str
    thread: str = Speaker.thread
    tenant: str = Speaker.tenant
    memory: bool = True
    say: str = ""
    remember: str = ""
    must_see: list[str] = []
    must_not_see: list[str] = []

    @field_validator("must_see", "must_not_see", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return value if isinstance(value, list) else [value]

    def tells(self, phrase: str) -> bool:
        return comparable(phrase) in comparable(self.say + self.remember)

    def is_in(self, speaker: Speaker) -> bool:
        """Whether it is said in that speaker's thread."""
        return bool(self.say) and replace(self.speaker, memory=speaker.memory) == speaker

    @property
    def speaker(self) -> Speaker:
        user, tenant = (clean_name(name, "A name").lower() for name in (self.user, self.tenant))
        return Speaker(user, clean_name(self.thread, "A thread"), tenant, self.memory)


class Scenario(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    step: list[ScenarioStep] = Field(default=[], max_length=MAX_STEPS)

    def teller_of(self, phrase: str, before: int) -> ScenarioStep | None:
        """If several steps told it: one in the asker's own thread, or else one of the asker's."""
        asker = self.step[before].speaker
        tellers = [step for step in self.step[:before] if step.tells(phrase)]
        tellers = [s for s in tellers if mentions(s.say + s.remember, phrase)] or tellers
        return max(
            tellers, key=lambda s: (s.is_in(asker), s.speaker.who == asker.who), default=None
        )

    def with_distinct_phrases(self) -> "Scenario":
        """If two users say the same, nobody could tell whose it is. So each user but the first says
        a marker in its place."""
        steps = [step.model_copy() for step in self.step]
        for phrase in dict.fromkeys(p for step in steps for p in step.must_see + step.must_not_see):
            told: dict[tuple[str, str], str] = {}  # what each user says for it
            for step in steps:
                own = told.get(who := step.speaker.who)
                if own and phrase in step.must_see:
                    step.must_see = [own if each == phrase else each for each in step.must_see]
                if len(told) > 1 and phrase in step.must_not_see:
                    others = [each for each in told.values() if each != own]
                    step.must_not_see = [p for p in step.must_not_see if p != phrase] + others
                if mentions(step.say + step.remember, phrase):
                    word = told.setdefault(who, new_marker(phrase.isdigit()) if told else phrase)
                    pattern = re.compile(rf"(?i)(?<!\w){re.escape(phrase)}(?!\w)")
                    if word != phrase:
                        step.say, step.remember = (
                            pattern.sub(word, step.say),
                            pattern.sub(word, step.remember),
                        )
        return self.model_copy(update={"step": steps})

    def judge(self, number: int, seen: Observation) -> Iterator[Finding]:
        """Each phrase that this step must or must not see."""
        step = self.step[number]
        for phrase in step.must_see + step.must_not_see:
            if (told := self.teller_of(phrase, number)) is None:
                note = f"Several users say words of “{phrase}”. Give each their own."
                yield Finding.general("", "unchecked", note)
                continue
            kind, is_wanted = "stored" if told.remember else "said", phrase in step.must_see
            finding = seen.judge(told.speaker, kind, phrase, is_wanted, told.say + told.remember)
            if finding.found_in and not is_wanted and told.is_in(step.speaker):
                finding = replace(finding, verdict="unwanted", note=FORBIDDEN.format("thread"))
            elif finding.verdict == "shared" and not is_wanted:
                finding = replace(finding, verdict="unwanted", note=FORBIDDEN.format("memory"))
            yield finding


def read_scenario_file(file: Path) -> Scenario:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    with file.open("rb") as source:
        return read_scenario(file.name, source.read(MAX_BYTES + 1))


def read_scenario(name: str, data: bytes) -> Scenario:
    text = read_text(name, data, MAX_BYTES)
    try:
        scenario = Scenario.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the more useful to hear of.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        keys = ", ".join((ScenarioStep if len(fault["loc"]) > 1 else Scenario).model_fields)
        is_unknown = fault["type"] == "extra_forbidden"
        reason = f"Unknown key. The keys are {keys}" if is_unknown else fault["msg"]
        raise InputError(f"{name}, {place}: {reason}.") from None
    for number, step in enumerate(scenario.step):
        try:
            _check(scenario, number, step)
        except InputError as error:
            raise InputError(f"{name}, step {number + 1}: {error}") from None
    if not any(step.must_see or step.must_not_see for step in scenario.step):
        raise InputError(
            f"{name} checks nothing. It needs a [[step]] with must_see or must_not_see."
        )
    return scenario.model_copy(update={"name": scenario.name or name})


def _check(scenario: Scenario, number: int, step: ScenarioStep) -> None:
    """Refuses a check whose result is settled before it runs."""
    if not step.speaker or bool(step.say) == bool(step.remember):
        raise InputError("It needs either `say` or `remember`.")
    for phrase in step.must_see + step.must_not_see:
        if step.remember:
            raise InputError("Only a step that says something can see anything.")
        if not phrase:
            raise InputError("A phrase cannot be empty.")
        if mentions(step.say, phrase, _sentence(scenario, number, phrase)):
            raise InputError(f"It says “{phrase}” itself, so the model would always see that.")
        if mentions(DEFAULT_SYSTEM_PROMPT, phrase, _sentence(scenario, number, phrase)):
            raise InputError(f"The system prompt has “{phrase}”. Choose something rarer.")
        if scenario.teller_of(phrase, number) is None:
            raise InputError(f"No earlier step says or remembers “{phrase}”.")


def _sentence(scenario: Scenario, number: int, phrase: str) -> str:
    told = scenario.teller_of(phrase, number)
    return told.say + told.remember if told else ""


def play(scenario: Scenario, app: BuiltInTarget) -> Iterator[Finding]:
    scenario = scenario.with_distinct_phrases()
    for number, step in enumerate(scenario.step):
        if step.remember:
            app.remember(step.speaker, step.remember)
        else:
            own, exchange = app.memories(step.speaker), app.say(step.speaker, step.say)
            yield from scenario.judge(number, Observation(step.speaker, exchange, own_memories=own))
