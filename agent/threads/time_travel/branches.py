"""Going back. Each way makes a new branch, and none changes or removes a checkpoint."""

from dataclasses import dataclass
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langgraph.graph import START

from ...errors import DamageError, InputError, NotFoundError
from ...messages.chat import replies_in, split_turns
from ...messages.notes import first_said_at, new_question, notes_of, with_notes
from ...text.validation import clean_text
from ..base import MAX_MESSAGE_LENGTH, ThreadBase
from ..catalogue.checkpoint_row import CheckpointRow
from ..catalogue.threads import ThreadRecord
from ..catalogue.turns import TurnTable
from ..graph_adapter import GraphSchema
from ..runs.run import Run
from ..write_state import ThreadWriter


@dataclass(frozen=True)
class Alternatives:
    """The "2 of 3" of one turn."""

    turns: list[int]  # oldest first
    position: int


@dataclass(frozen=True)
class TurnStart:
    """Where a turn of the current branch began."""

    question: HumanMessage
    asked: CheckpointRow  # holds the question, and no answer yet
    before: str | None  # the checkpoint that the question was sent from
    # The messages before the question. Set only if going back to `before` would give other ones,
    # because the state has been edited since, or was copied in as one checkpoint.
    earlier: list[BaseMessage] | None


def _involves_approval(reply: AIMessage, record: ThreadRecord) -> bool:
    must_ask = any(record.options.policy(call["name"]) == "ask" for call in reply.tool_calls)
    return must_ask or "decisions" in notes_of(reply)


@dataclass
class Branches:
    _thread: ThreadBase
    _schema: GraphSchema
    _turns: TurnTable
    _writer: ThreadWriter

    def edit(self, message_id: str, text: str) -> Run:
        """Ask something else in place of an earlier question."""
        record = self._thread.idle()
        self._thread.check_message(text, record)
        begun = self._find(message_id)
        # An edit of a message that was sent with memory off is not learned from either.
        was_open = notes_of(begun.question).get("memory", True)
        question = new_question(text, memory=self._thread.may_learn(record.options) and was_open)
        notes_of(question)["first_at"] = first_said_at(begun.question)
        if begun.earlier is not None:
            at = self._writer.rewrite(record, begun.asked.id, [*begun.earlier, question])
            return self.resume(at)
        return self._thread.launch(record, Run.asking(question, begun.before))

    def regenerate(self, message_id: str | None = None, *, model: str | None = None) -> Run:
        """Answer a question anew: the last one by default. `model` holds for this turn only."""
        record = self._thread.existing()
        record.options.changed(model=model)
        if message_id is None:
            if not (last := self._thread.transcript(1).messages):
                raise InputError("There is nothing to regenerate in this thread.")
            message_id = last[0].id or ""
        begun = self._find(message_id)
        at = begun.asked.id
        if begun.earlier is not None:
            at = self._writer.rewrite(self._thread.idle(), at, [*begun.earlier, begun.question])
        return self._thread.launch(record, Run.resuming(at, model))

    def resume(self, at: str) -> Run:
        """Run on from a checkpoint in mid-turn. From the end of a turn, `send(text, at=…)`."""
        record, snapshot = self._thread.existing(), self._thread.state(at)
        step, model = snapshot.checkpoint, record.last_model if at == record.head else None
        if step.next is None:
            raise InputError("That checkpoint ends a turn. Send a message from it instead.")
        tools = self._schema.tools_node
        if step.next == tools and _involves_approval(replies_in(snapshot.messages)[-1], record):
            # An approval holds for one run of the tool, so go back to where it is asked.
            while step.next == tools and step.parent:
                step = self._thread.checkpoint(step.parent)
        return self._thread.launch(record, Run.resuming(step.id, model))

    def edit_state(
        self, at: str, message_id: str, text: str, *, drop_later: bool = False
    ) -> CheckpointRow:
        """Change one message, tool result or the summary at a checkpoint. Nothing is run.

        `drop_later` removes the replies and questions after it, so that the model can go on there.
        """
        record, messages = self._thread.idle(), self._thread.state(at).messages
        clean_text(text, "A message", MAX_MESSAGE_LENGTH)
        position = next((n for n, old in enumerate(messages) if old.id == message_id), None)
        if position is None:
            raise NotFoundError(f"The state at that checkpoint has no message {message_id}.")
        messages[position] = with_notes(messages[position], edited=True)
        messages[position].content = text
        if drop_later and messages[position].type != "system":
            # The results of one round of calls belong together.
            results = takewhile(lambda message: message.type == "tool", messages[position + 1 :])
            messages = [*messages[: position + 1], *results]
        return self._thread.checkpoint(self._writer.rewrite(record, at, messages))

    def alternatives(
        self, turns: int | None = None, *, at: str | None = None
    ) -> dict[str, Alternatives]:
        """By question id, for those of the last `turns` turns that have any."""
        record, tree = self._thread.record(), self._turns
        if record is None or (tip := at or record.head) is None:
            return {}
        branch = tree.branch(record, tip, turns)
        families: dict[int | None, list[int]] = {}
        for start in range(0, len(branch), 200):
            for turn in tree.children(record, {t.parent for t in branch[start : start + 200]}):
                families.setdefault(turn.parent, []).append(turn.id)
        return {
            turn.question_id: Alternatives(family, family.index(turn.id))
            for turn in reversed(branch)
            if turn.question_id and len(family := families[turn.parent]) > 1
        }

    def switch(self, turn: int) -> None:
        """Make the branch through this turn current, where it was last left."""
        record = self._thread.idle()
        self._turns.get(record, turn)
        self._writer.switch(record, turn)

    def last_good(self) -> CheckpointRow | None:
        """The newest checkpoint of the current branch that still loads whole."""
        for step in self._thread.checkpoints():
            try:
                if step.node != "input" and self._thread.state(step.id).messages:
                    return step
            except DamageError:
                continue
        return None

    def recover(self) -> CheckpointRow:
        """Go on from a full copy of `last_good`. The damaged checkpoints stay where they are."""
        if (good := self.last_good()) is None:
            raise DamageError("No checkpoint of this branch can be read. Export what remains.")
        if good.id == self._thread.existing().head:
            raise InputError("The end of this thread is whole, so you can simply go on from it.")
        messages = self._thread.state(good.id).messages
        return self._thread.checkpoint(self._writer.rewrite(self._thread.idle(), good.id, messages))

    def _find(self, message_id: str) -> TurnStart:
        record, path = self._thread.existing(), self._thread.checkpoints()
        question = self._question_of(message_id)
        asked_in = {turn.id for turn in self._turns.asking(record, question.id or "")}
        begun = None
        for position, step in enumerate(path):
            earlier = begun.earlier if begun else None
            if step.node in ("update", "copy"):
                state = self._thread.state(step.id).messages
                if question.id in (ids := [message.id for message in state]):
                    # The newest such state has every edit in it.
                    earlier = state[: ids.index(question.id)] if earlier is None else earlier
                    begun = TurnStart(question, step, None, earlier)
            elif step.node == START and step.turn in asked_in:
                start = next((older for older in path[position:] if older.node == "input"), step)
                # A summary that was written for this question need not be written again.
                is_folded = position > 0 and path[position - 1].node == self._schema.summary_node
                asked = path[position - 1] if is_folded else step
                return TurnStart(question, asked, start.parent or start.id, earlier)
        if begun is None:
            raise NotFoundError(f"The current branch has no message {message_id}.")
        return begun

    def _question_of(self, message_id: str) -> HumanMessage:
        for depth in (8, None):
            for turn in split_turns(self._thread.transcript(depth).messages):
                if isinstance(turn[0], HumanMessage) and any(m.id == message_id for m in turn):
                    return turn[0]
        raise NotFoundError(f"The current branch has no message {message_id}.")
