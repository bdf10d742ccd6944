"""Answering a turn that waits for a person."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from langchain_core.messages import HumanMessage

from ..approval import NO_LONGER_WAITING, Approval, Decision
from ..errors import ConflictError, InputError
from ..text.storable import storable
from ..text.validation import clean_text
from .base import ThreadBase
from .runs.outbox import Outbox
from .runs.run import Run

MAX_ARGUMENTS_LENGTH = 20_000


@dataclass
class Approvals:
    _thread: ThreadBase
    _outbox: Outbox

    def waiting(self) -> Approval | None:
        return record.approval if (record := self._thread.record()) else None

    def held_back(self) -> list[HumanMessage]:
        """Messages sent before the approval appeared. They are sent on once it is answered."""
        record = self._thread.record()
        return self._outbox.held(record) if record and record.approval else []

    def answer(self, approval_id: str, decisions: Mapping[str, Decision]) -> Run:
        """One decision for each waiting call, by the call's id."""
        record = self._thread.existing()
        if record.approval is None or record.approval.id != approval_id:
            raise ConflictError(NO_LONGER_WAITING)
        if decisions.keys() != {call["id"] for call in record.approval.calls}:
            raise InputError("Give one decision for each waiting call.")
        plain = {id_: made.model_dump(exclude_defaults=True) for id_, made in decisions.items()}
        try:
            text = json.dumps(plain, allow_nan=False, ensure_ascii=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"Arguments must be plain JSON: {error}.") from None
        clean_text(text, "An answer", MAX_ARGUMENTS_LENGTH)
        run = Run.answering(record.approval, storable(json.loads(text)))
        return self._thread.launch(record, run)

    def answer_all(self, approval: Approval, decision: Decision) -> Run:
        return self.answer(approval.id, {call["id"] or "": decision for call in approval.calls})
