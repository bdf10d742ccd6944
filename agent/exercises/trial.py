"""What a check is given: the student's program, fresh, and a record of what it sent to a model.

The practice model answers for whichever model the program names, so a mark depends on no server.
Each reply ends in a random word, which a program cannot have made up.
"""

import asyncio
import inspect
import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from ..isolation.custom.langchain_internals import models_replaced
from ..isolation.custom.stand_in import tools_in, wanted_schema
from ..lessons.course_files import run_file
from ..models.embedders.shared_words import embed
from ..models.practice.embeddings import DIMENSIONS
from ..models.practice.model import in_words
from ..models.practice.replies import facts_in, respond
from ..models.practice.tool_calls import filled

MAX_STEPS = 30  # LangGraph's own limit is over 10,000


class Trial:
    def __init__(self, file: Path, seed: int) -> None:
        self.file, self.random = file, random.Random(seed)
        self.prompts: list[list[BaseMessage]] = []  # one for each call to a model
        self.replies: list[AIMessage] = []
        self.tools: list[str] = []  # the names of those that the last call offered
        self.next_replies: list[AIMessage] = []  # the model gives these first
        self.synonyms: dict[str, str] = {}  # to any embedder, each key means the same as its value
        self.program: Any = None

    @contextmanager
    def playing_the_model(self) -> Iterator[None]:
        with models_replaced(self._answer, embed=self._embed, in_chunks=in_words):
            yield

    def restart(self) -> None:
        """Run the file again, so that nothing is left in its variables."""
        self.program = run_file(self.file)

    def word(self) -> str:
        """A made-up name, such as Dovakemi."""
        choose = self.random.choice
        return "".join(choose("bdfgkmnprtvz") + choose("aiou") for _ in range(4)).title()

    def get(self, name: str) -> Any:
        assert hasattr(self.program, name), f"The check needs `{name}`, and your file has none."
        return getattr(self.program, name)

    def call(self, name: str, *arguments: Any) -> Any:
        """One of the program's functions, which may be async."""
        result = self.get(name)(*arguments)
        return asyncio.run(result) if inspect.iscoroutine(result) else result

    @property
    def graph(self) -> Any:
        graph = self.get("graph")
        assert not isinstance(graph, StateGraph), "`graph` is still a builder. Call `.compile()`."
        assert isinstance(graph, Pregel), "`graph` should be what `builder.compile()` returns."
        return graph

    def config(self, thread: str = "chat") -> RunnableConfig:
        return {
            "configurable": {"thread_id": thread},
            "recursion_limit": MAX_STEPS,
        }

    def run(self, value: Any, thread: str = "chat", user: str = "alice") -> Any:
        """Runs `graph` with the user in its context, and returns its state."""
        return asyncio.run(
            self.graph.ainvoke(value, self.config(thread), context={"user_id": user})
        )

    def say(self, text: str, thread: str = "chat", user: str = "alice") -> list[Any]:
        """Sends a message, and returns all the messages of the state."""
        return [*self.run({"messages": [HumanMessage(text)]}, thread, user).get("messages", ())]

    def state(self, thread: str = "chat") -> Any:
        return self.graph.get_state(self.config(thread))

    @property
    def prompt(self) -> str:
        """All that the model was sent last."""
        assert self.prompts, "The model was never called."
        return "\n".join(message.text for message in self.prompts[-1])

    def _answer(self, prompt: Sequence[BaseMessage], options: Mapping[str, Any]) -> AIMessage:
        tools = tools_in(options)
        self.prompts.append([*prompt])
        self.tools = [tool["name"] for tool in tools]
        if self.next_replies:
            reply = self.next_replies.pop(0)
        elif not tools and (schema := wanted_schema(options, "")):
            values = filled(schema, facts_in(prompt))
            parsed = {"parsed": values} if options.get("response_format") else {}
            reply = AIMessage(json.dumps(values), additional_kwargs=parsed)
        elif not (reply := respond(prompt, tools, options.get("tool_choice"))).tool_calls:
            # Its own words could carry a fact to a later prompt, and so hide a loss.
            reply = AIMessage(f"The model answers {self.word()}.")
        self.replies.append(reply)
        return reply

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        meant = [re.sub(r"\w+", lambda w: self.synonyms.get(w[0], w[0]), text) for text in texts]
        return embed(meant, DIMENSIONS)
