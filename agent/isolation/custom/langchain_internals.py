"""Steps in between a graph and every LangChain model, through LangChain's private methods.

A global cache would be the public way, but `stream` passes it by. So the base classes hand out
other methods while the check runs. That also covers subclasses that are imported later.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import (
    ChatGeneration,
    ChatGenerationChunk,
    ChatResult,
    Generation,
    GenerationChunk,
    LLMResult,
)

from ...graphs.custom.explain import is_own_class
from ...models.embedders import shared_words
from ...text.ids import new_id

Answer = Callable[[Sequence[BaseMessage], Mapping[str, Any]], AIMessage]
Embed = Callable[[Sequence[str]], list[list[float]]]
Hear = Callable[[Sequence[BaseMessage]], None]
Overrides = dict[str, Callable[[Any, Any], Any]]  # by name: from the object and its own attribute


@contextmanager
def overridden(base: type, overrides: Overrides) -> Iterator[None]:
    """Changes attributes of every instance of every subclass."""

    def attribute(instance: Any, name: str) -> Any:
        value = object.__getattribute__(instance, name)
        return overrides[name](instance, value) if name in overrides else value

    with patch.object(base, "__getattribute__", attribute):
        yield


@contextmanager
def models_heard(hear: Hear) -> Iterator[None]:
    """The graph keeps its models. `hear` is told each prompt."""

    def heard(_: Any, method: Any) -> Any:
        def call(prompt: Any = None, *rest: Any, **options: Any) -> Any:
            parts = [prompt] if isinstance(prompt, str) else prompt
            hear([HumanMessage(part) if isinstance(part, str) else part for part in parts])
            return method(prompt, *rest, **options)

        call.__wrapped__ = method  # type: ignore[attr-defined]  # LangChain reads its signature
        return call

    names = ("_generate", "_agenerate", "_stream", "_astream")
    names += ("_stream_chat_model_events", "_astream_chat_model_events")  # type: ignore[assignment]
    overrides: Overrides = dict.fromkeys(names, heard)
    with overridden(BaseChatModel, overrides), overridden(BaseLLM, overrides):
        yield


def _one_chunk(reply: AIMessage) -> list[ChatGenerationChunk]:
    calls = [{**call, "args": json.dumps(call["args"]), "index": 0} for call in reply.tool_calls]
    more: Any = {"tool_call_chunks": calls, "additional_kwargs": reply.additional_kwargs}
    return [ChatGenerationChunk(message=AIMessageChunk(content=reply.text, **more))]


@contextmanager
def models_replaced(
    answer: Answer,
    pause: Callable[[], float] = lambda: 0,
    embed: Embed = shared_words.embed,
    in_chunks: Callable[[AIMessage], Iterable[ChatGenerationChunk]] = _one_chunk,
) -> Iterator[None]:
    """`answer` is asked instead of any model, after `pause()` seconds."""

    def chat(prompt: list[BaseMessage], options: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=answer(prompt, options))])

    def chat_chunks(prompt: list[BaseMessage], options: Any) -> Iterable[ChatGenerationChunk]:
        return in_chunks(answer(prompt, options))

    def text_chunks(prompt: str, options: Any) -> list[GenerationChunk]:
        return [GenerationChunk(text=answer([HumanMessage(prompt)], options).text)]

    def text(prompts: list[str], options: Any) -> LLMResult:
        return LLMResult(
            generations=[[Generation(text=text_chunks(p, options)[0].text)] for p in prompts]
        )

    # A cache is keyed by this string, so the stand-in's answers never pass for a real model's.
    name = f"stand-in {new_id()}"
    shared: dict[str, Any] = {
        "get_num_tokens": lambda text: len(text) // 4,  # a tokenizer would be downloaded
        "get_num_tokens_from_messages": lambda messages, *_, **__: count_tokens_approximately(
            messages
        ),
    }
    for_chat = {
        **_methods(chat, chat_chunks, pause),
        **shared,
        "rate_limiter": None,
        "_stream_chat_model_events": None,
        "_astream_chat_model_events": None,
        "_requires_finish_signal": lambda: False,
        "_get_llm_string": lambda **options: f"{name} {options}",
    }
    for_text = {**_methods(text, text_chunks, pause), **shared, "cache": False}
    passes_schema = dict.fromkeys(("generate", "agenerate", "stream", "astream"), _passing_schema)
    with ExitStack() as patches:
        more = passes_schema | {"bind_tools": _binding_tools}
        patches.enter_context(overridden(BaseChatModel, _constant(for_chat) | more))
        patches.enter_context(overridden(BaseLLM, _constant(for_text)))
        patches.enter_context(overridden(Embeddings, _constant(_embedding_methods(embed))))
        yield


def _methods(whole: Any, chunks: Any, pause: Callable[[], float]) -> dict[str, Any]:
    def generate(prompt: Any, *_: Any, make: Any = whole, **options: Any) -> Any:
        time.sleep(pause())
        return make(prompt, options)

    async def agenerate(prompt: Any, *_: Any, make: Any = whole, **options: Any) -> Any:
        await asyncio.sleep(pause())
        return make(prompt, options)

    def stream(prompt: Any, *_: Any, **options: Any) -> Iterator[Any]:
        yield from generate(prompt, make=chunks, **options)

    async def astream(prompt: Any, *_: Any, **options: Any) -> AsyncIterator[Any]:
        for chunk in await agenerate(prompt, make=chunks, **options):
            yield chunk

    return {"_generate": generate, "_agenerate": agenerate, "_stream": stream, "_astream": astream}


def _constant(values: Mapping[str, Any]) -> Overrides:
    return {name: partial(lambda value, *_: value, value) for name, value in values.items()}


def _passing_schema(_: Any, method: Any) -> Any:
    """LangChain takes the schema of `with_structured_output` away before the model sees it."""

    def call(*arguments: Any, **options: Any) -> Any:
        if wanted := options.get("ls_structured_output_format"):
            options["structured_output"] = wanted
        return method(*arguments, **options)

    return call


def _binding_tools(model: BaseChatModel, method: Any) -> Any:
    """A test's own fake model often drops its tools, and the stand-in needs to see them."""
    if not is_own_class(type(model)):
        return method
    return lambda tools, **options: model.bind(tools=[*tools], **options)


def _embedding_methods(embed: Embed) -> dict[str, Any]:
    async def aembed(texts: Any, *_: Any, **__: Any) -> Any:
        return embed([texts])[0] if isinstance(texts, str) else embed(texts)

    return {
        "embed_documents": lambda texts, *_, **__: embed(texts),
        "embed_query": lambda text, *_, **__: embed([text])[0],
        "aembed_documents": aembed,
        "aembed_query": aembed,
    }
