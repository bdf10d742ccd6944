"""Where a lesson runs: its code's variables and the real app on scratch data, with a log."""

import ast
import sqlite3
import traceback
from collections.abc import Callable, Coroutine, Sequence
from contextvars import Context
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from ..background.event_loop import no_tracing
from ..errors import GraphError, ThreadglassError
from ..messages.notes import notes_of
from ..models.fair_queue import Requester
from ..models.practice.embeddings import PracticeEmbeddings
from ..models.practice.model import PRACTICE
from ..models.provider import Sampling
from ..models.read_reply import read_reply
from ..settings import Settings
from ..threads.runs.run import Run
from ..threads.thread import Thread
from ..workspace.temporary import REPLY_TOKENS, Exchange, TemporaryWorkspace
from ..workspace.user import User
from .lesson_model import LessonModel

T = TypeVar("T")
CODE = "<lesson>"


class Sandbox(TemporaryWorkspace):
    def __init__(self, settings: Settings) -> None:
        # Always on disk, whatever the app uses: some lessons restart it.
        changes = {"database": "sqlite", "overflow": "summarise"}
        super().__init__(settings.model_copy(update=changes))
        self.log: list[tuple[str, str]] = []  # who or what, and the words
        self.kept: dict[str, Any] = {}  # for one step to hand something to the next
        self.embeddings = PracticeEmbeddings(self.workspace.embedder)
        self.variables: dict[str, Any] = {
            "__name__": "lesson",
            "model": LessonModel(ask=self._ask),
            "embeddings": self.embeddings,
            "folder": self.workspace.settings.home,
            "print": lambda *values, sep=" ", **_: self.note(sep.join(map(str, values))),
        }

    def run_code(self, code: str) -> object:
        """The value of its last line, if that is an expression. It comes from a lesson's file."""
        try:
            with no_tracing():
                tree, value = ast.parse(code, CODE), None
                if tree.body and isinstance(last := tree.body[-1], ast.Expr):
                    tree.body, value = tree.body[:-1], ast.Expression(last.value)
                exec(compile(tree, CODE, "exec"), self.variables)
                return value and eval(compile(value, CODE, "eval"), self.variables)
        except ThreadglassError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = "".join([f" at line {f.lineno}" for f in frames if f.filename == CODE][:1])
            cause = f"{type(error).__name__}: {error}"
            raise GraphError(f"The lesson's code failed{where}. {cause:.400}") from error

    def close(self) -> None:
        for value in self.variables.values():
            if isinstance(value, sqlite3.Connection):  # or Windows cannot remove the folder
                value.close()
        super().close()

    def _ask(self, prompt: list[BaseMessage], tools: Sequence[Any]) -> AIMessage:
        models = self.workspace.models.registry
        model = self.wait_for(models.describe(None))
        if tools and not model.tools:
            self.note(f"{model.name} cannot call tools, so the practice model answers.")
            model = models.practice
        chat = models.chat(model, Sampling(REPLY_TOKENS * (10 if model.think(False) else 1)))
        asked = chat.bind_tools(tools) if tools else chat
        reading = read_reply(asked, prompt, model, models, self.stop, Requester())
        # In the graph's own context, each token would be streamed twice.
        reply = Context().run(self.workspace.loop.call, reading)
        self.stop.check()
        return AIMessage(reply.text, tool_calls=reply.tool_calls)

    def user(self, name: str = "alice") -> User:
        return self.workspace.user(name)

    def thread(self, thread_id: str = "chat-1", user: str = "alice") -> Thread:
        return self.user(user).thread(thread_id)

    def note(self, text: str) -> None:
        self.log.append(("", text))

    def say(self, text: str, thread: Thread | None = None, *, at: str | None = None) -> Exchange:
        """Send a message. Judge by `request`, since any model may answer anything."""
        thread = thread or self.thread()
        self.log.append((f"{thread.memories.account.name} in {thread.id}", text))
        return self.follow(lambda: thread.start(text, at=at))

    def follow(self, start: Callable[[], Run]) -> Exchange:
        exchange = self.record_turn(start)
        for result in exchange.results:
            reused = " (reused, not run again)" if notes_of(result).get("reused") else ""
            self.log.append((f"{result.name}{reused}", result.text))
        if exchange.reply:
            self.log.append(("model", exchange.reply))
        return exchange

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """For a step's own graph or request, so that Stop ends it too."""
        return self.workspace.loop.call(self.stop.race(work))

    def use_tools(self, thread: Thread) -> Thread:
        """If the chosen model cannot call tools, switch to the practice model and say so."""
        name, models = self.workspace.settings.ollama_model, self.workspace.models.registry
        if not self.wait_for(models.describe(name)).tools:
            thread.configure(model=PRACTICE)
            self.note(f"{name} cannot call tools, so the practice model answers in {thread.id}.")
        return thread
