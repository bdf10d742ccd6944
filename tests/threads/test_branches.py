"""Any order of sending and going back, against a tree of plain lists."""

import itertools
import tempfile
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from threadglass import Workspace
from threadglass.agent.threads.files.export import to_json

from ..support.examples import EXAMPLES
from ..support.fake_ollama import typed
from ..support.reading import texts

PADDING = " word" * 110  # a few turns of this fill the smallest window
PICK = st.integers(0, 999)


@dataclass(eq=False)
class Node:
    chat: list
    parent: "Node | None" = None
    children: list = field(default_factory=list)
    used: int = 0
    born: int = 0

    def path(self):
        return [*self.parent.path(), self] if self.parent else []

    def below(self):
        return [self, *(node for child in self.children for node in child.below())]


@pytest.mark.parametrize("database", ["sqlite", "memory"])
def test_the_tree_matches_its_reference(database, ollama):
    clock = itertools.count(1)
    ollama.otherwise = lambda _: [f"reply {len(ollama.chats)}"]

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = tempfile.TemporaryDirectory()
            self.open()
            self.heads, self.name = {"t": Node([])}, "t"
            self.send()

        def open(self):
            self.workspace = Workspace.open(database=database, home=self.folder.name, context=2048)
            self.alice = self.workspace.user("alice")
            self.alice.learning = "off"

        def teardown(self):
            self.workspace.close()
            self.folder.cleanup()

        @property
        def thread(self):
            return self.alice.thread(self.name)

        @property
        def head(self):
            return self.heads[self.name]

        def grow(self, parent, chat):
            parent.children.append(node := Node(chat, parent, used=next(clock), born=next(clock)))
            self.heads[self.name] = node

        def answered(self, parent, chat, reply):
            sent = [*map(typed, ollama.chats[-1]["messages"][1:])]
            assert sent == chat[-len(sent) :]
            self.grow(parent, [*chat, reply.text])

        def turn_at(self, pick):
            """A question's place in the chat, and the turn that a change to it stands beside."""
            position = pick % (len(self.head.chat) // 2) * 2
            return position, next(node for node in self.head.path() if len(node.chat) > position)

        @rule()
        def send(self):
            for _ in range(2):
                text = f"question {next(clock)}{PADDING}"
                self.answered(self.head, [*self.head.chat, text], self.thread.send(text))

        @rule(pick=PICK)
        def edit(self, pick):
            (position, node), text = self.turn_at(pick), f"edit {next(clock)}"
            reply = self.thread.branches.edit(self.thread.messages()[position].id, text).result()
            self.answered(node.parent, [*self.head.chat[:position], text], reply)

        @rule(pick=PICK)
        def regenerate(self, pick):
            position, node = self.turn_at(pick)
            reply = self.thread.branches.regenerate(
                self.thread.messages()[position + 1].id
            ).result()
            self.answered(node.parent, self.head.chat[: position + 1], reply)

        @rule()
        def edit_the_state(self):
            text, at = f"by hand {next(clock)}", self.thread.checkpoints(1)[0].id
            self.thread.branches.edit_state(at, self.thread.messages()[-1].id, text)
            self.grow(self.head.parent, [*self.head.chat[:-1], text])

        @precondition(lambda self: any(len(node.parent.children) > 1 for node in self.head.path()))
        @rule(pick=PICK, other=PICK)
        def switch(self, pick, other):
            forks = [node for node in self.head.path() if len(node.parent.children) > 1]
            node = forks[pick % len(forks)]
            choice = other % len(node.parent.children)
            question = self.thread.messages()[len(node.chat) - 2]
            self.thread.branches.switch(
                self.thread.branches.alternatives()[question.id].turns[choice]
            )
            leaf = max(node.parent.children[choice].below(), key=lambda node: node.used)
            leaf.used, self.heads[self.name] = next(clock), leaf

        @rule(pick=PICK)
        def fork(self, pick):
            back = pick % len(self.head.path())
            rows, current = self.thread.timeline.turns()
            tip = [turn.tip for turn in rows if turn.id in current][back]
            chat, name = self.head.path()[-1 - back].chat, f"fork {next(clock)}"
            self.thread.fork(name, at=tip)
            self.name = name
            self.grow(Node([]), chat)

        @rule()
        def export_and_import(self):
            """The copy takes the place of the original, and must behave the same from then on."""
            data = to_json(self.thread).encode()
            self.thread.delete()
            self.alice.import_thread(data)
            # A file does not say which of the other branches was visited last.
            for node in sorted(self.head.path()[0].parent.below(), key=lambda node: node.born):
                node.used = next(clock)
            self.head.used = next(clock)

        @precondition(lambda self: len(self.heads) > 1)
        @rule(pick=PICK)
        def delete(self, pick):
            doomed = sorted(self.heads)[pick % len(self.heads)]
            self.alice.thread(doomed).delete()
            del self.heads[doomed]
            self.name = self.name if self.name in self.heads else min(self.heads)

        @precondition(lambda _: database == "sqlite")
        @rule()
        def reopen(self):
            self.workspace.close()
            self.open()

        @invariant()
        def agrees(self):
            assert {record.thread_id for record in self.alice.threads()} == self.heads.keys()
            for name, head in self.heads.items():
                assert texts(self.alice.thread(name).messages()) == head.chat
            shown = [
                (a.position, len(a.turns)) for a in self.thread.branches.alternatives().values()
            ]
            families = [
                (n.parent.children.index(n), len(n.parent.children)) for n in self.head.path()
            ]
            assert shown == [family for family in families if family[1] > 1]
            # Nothing was destroyed: every turn of every branch still reads as it did.
            stored = [
                texts(self.thread.messages(at=turn.tip)) for turn in self.thread.timeline.turns()[0]
            ]
            assert sorted(stored) == sorted(
                node.chat for node in self.head.path()[0].parent.below()[1:]
            )

    run_state_machine_as_test(
        Machine, settings=settings(max_examples=EXAMPLES, stateful_step_count=14)
    )
