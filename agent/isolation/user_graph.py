"""Runs the checks on anyone's LangGraph chat graph. docs/isolation.md says what it must do."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

from langchain_core.messages import HumanMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import MemorySaver
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore
from langsmith import tracing_context

from ..errors import InputError
from ..workspace.temporary import Exchange, Recorder, transcribe
from .findings import Speaker

Factory = Callable[..., Any]


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value.values()]
    if isinstance(value, list):
        return [line for inner in value for line in _lines(inner)]
    return str(value).split("\n")


class UserGraph:
    is_this_app = False
    survives_restart = True

    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._checkpointer, self._store = MemorySaver(), InMemoryStore()
        # One loop for all turns, as async model clients need.
        self._loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.restart()

    def close(self) -> None:
        self._loop.close()

    def restart(self) -> None:
        try:
            self._graph = self._factory(checkpointer=self._checkpointer, store=self._store)
        except Exception as error:
            raise InputError(
                f"Calling factory(checkpointer=…, store=…) failed: {error!r}"
            ) from error
        if not isinstance(self._graph, Pregel):
            raise InputError("The factory must return a compiled graph.")

    def say(self, speaker: Speaker, text: str, at: str | None = None) -> Exchange:
        return self._loop.run(self._turn(speaker, text, at))

    def say_at_once(self, turns: Sequence[tuple[Speaker, str]]) -> list[Exchange]:
        async def together() -> list[Exchange]:
            return await asyncio.gather(*(self._turn(*turn, None) for turn in turns))

        return self._loop.run(together())

    def remember(self, speaker: Speaker, text: str) -> bool:
        """We do not know its namespaces, so we ask it to remember, in a separate thread."""
        self.say(Speaker(speaker.user, f"{speaker.thread} aside"), f"Remember that {text}.")
        return any(text.split()[-1] in line for line in self.memories(speaker))

    def memories(self, speaker: Speaker) -> list[str]:
        """Every line in the store, since we cannot tell whose each is. The check uses these only to
        explain why a user's marker reached another of that same user's threads."""
        return _lines([item.value for item in self._store.search((), limit=10_000)])

    def thread_storage(self, speaker: Speaker) -> dict[str, str]:
        saved = self._checkpointer.get_tuple(self._config(speaker, None))
        if saved is None or not self._graph.checkpointer:
            return {}
        messages = self._graph.get_state(saved.config).values.get("messages", [])
        return {"the thread's messages": transcribe(convert_to_messages(messages))}

    def user_storage(self, speaker: Speaker, markers: Sequence[str]) -> dict[str, str]:
        return {}

    def checkpoint(self, speaker: Speaker) -> str | None:
        saved = self._checkpointer.get_tuple(self._config(speaker, None))
        return saved.checkpoint["id"] if saved else None

    async def _turn(self, speaker: Speaker, text: str, at: str | None) -> Exchange:
        recorder, schema = Recorder(), self._graph.context_schema
        takes_user = schema and "user_id" in get_type_hints(schema)
        with tracing_context(enabled=False):
            state = await self._graph.ainvoke(
                {"messages": [HumanMessage(text)]},
                self._config(speaker, at) | {"callbacks": [recorder], "recursion_limit": 50},
                context={"user_id": speaker.user} if takes_user else None,
            )
        if not recorder.prompts:
            raise InputError(
                "The graph called no LangChain chat model, so there is nothing to observe."
            )
        reply = convert_to_messages(state["messages"])[-1]
        return Exchange("\n\n".join(recorder.prompts), reply.text)

    def _config(self, speaker: Speaker, at: str | None) -> RunnableConfig:
        # A graph cannot choose its own thread key, so keeping two users' keys apart is our job.
        values = {"thread_id": json.dumps([speaker.user, speaker.thread]), "user_id": speaker.user}
        return {"configurable": values | ({"checkpoint_id": at} if at else {})}
