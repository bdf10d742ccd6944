"""What a tester can say about their graph. docs/isolation.md explains each option."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError
from ...graphs.custom.inputs import refuse_reserved

TURNS, MAX_TURNS = 36, 500
is_key = re.compile(r"[A-Za-z]\w*").fullmatch


@dataclass(frozen=True)
class CheckOptions:
    user_key: str = "user_id"
    tenant_key: str = "tenant_id"
    context: Mapping[str, Any] = field(default_factory=dict)
    input: Mapping[str, Any] = field(default_factory=dict)
    own_model: bool = False
    call: Sequence[str] = ()
    say: Sequence[str] = ()
    answer: Sequence[Any] = ()
    waive: Sequence[str] = ()
    allow_host: Sequence[str] = ()
    turns: int = TURNS

    def __post_init__(self) -> None:
        for key in (self.user_key, self.tenant_key):
            if not is_key(key):
                raise InputError(f"“{key}” cannot be a key. Use letters, digits and underscores.")
        refuse_reserved(self.user_key, self.tenant_key, *self.context)
        if fixed := {self.user_key, self.tenant_key} & {*self.context, *self.input}:
            raise InputError(f"The check sets {', '.join(fixed)} itself, to be several users.")
        if self.user_key == self.tenant_key:
            raise InputError(f"{self.user_key} cannot name both the user and the tenant.")
        if not 0 <= self.turns <= MAX_TURNS:
            raise InputError(f"The long chat can have 0 to {MAX_TURNS} turns.")
