"""A tester's own check, from a TOML file: who says what, where, and what must be visible."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..errors import InputError
from ..text.read_file import read_text
from ..text.validation import clean_name
from ..thread_options import DEFAULT_SYSTEM_PROMPT
from .findings import Finding, Observation, Speaker, comparable
from .target import Target

MAX_BYTES = 1_000_000
MAX_STEPS = 200
FORBIDDEN = "It came through the user's own memory: no leak, but this step forbids it."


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

    @property
    def speaker(self) -> Speaker:
        user, tenant = (clean_name(name, "A name").lower() for name in (self.user, self.tenant))
        return Speaker(user, clean_name(self.thread, "A thread"), tenant, self.memory)


class Scenario(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    step: list[ScenarioStep] = Field(default=[], max_length=MAX_STEPS)

    def teller_of(self, phrase: str, before: int) -> ScenarioStep | None:
        for step in self.step[:before]:
            if comparable(phrase) in comparable(step.say + step.remember):
                return step
        return None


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
        if comparable(phrase) in comparable(step.say):
            raise InputError(f"It says “{phrase}” itself, so the model would always see that.")
        if comparable(phrase) in comparable(DEFAULT_SYSTEM_PROMPT):
            raise InputError(f"The system prompt has “{phrase}”. Choose something rarer.")
        if scenario.teller_of(phrase, number) is None:
            raise InputError(f"No earlier step says or remembers “{phrase}”.")


def play(scenario: Scenario, target: Target) -> Iterator[Finding]:
    for number, step in enumerate(scenario.step):
        asker = step.speaker
        if not target.is_this_app and asker != Speaker(asker.user, asker.thread):
            raise InputError("A graph of your own is given no tenant and no memory switch.")
        if step.remember:
            target.remember(asker, step.remember)
            continue
        own, exchange = target.memories(asker), target.say(asker, step.say)
        for phrase in step.must_see + step.must_not_see:
            if told := scenario.teller_of(phrase, number):
                same_user = (told.speaker.user, told.speaker.tenant) == (asker.user, asker.tenant)
                seen = Observation(asker, exchange, own_memories=own if same_user else ())
                kind = "stored" if told.remember else "said"
                finding = seen.judge(told.speaker, kind, phrase, phrase in step.must_see)
                if finding.verdict == "shared" and phrase in step.must_not_see:
                    finding = replace(finding, verdict="unwanted", note=FORBIDDEN)
                yield finding
