"""Gathers all that one model call needs: recalled memories, tools, and a prompt that fits."""

from collections.abc import Sequence

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable

from .memory.recall import recall
from .memory.record import Memory
from .models.registry import ModelInfo
from .prompts import memory_ids, recalled_in
from .state import replies_in, split_summary, split_turns
from .tools import schemas_for
from .turn import Turn
from .window import Budget, Prompt, fit


def prepare(
    messages: Sequence[BaseMessage],
    turn: Turn,
    model: ModelInfo,
    *,
    tools: bool,
    search: bool = True,
) -> Prompt:
    recalled: dict[str, float] = {}
    live: dict[str, Memory] = {}
    if turn.memories is not None:
        this_turn = split_turns(split_summary(messages)[1])[-1]
        if replies_in(this_turn):
            recalled = recalled_in(this_turn)
        elif search:
            found = recall(turn.memories, this_turn[0].text, Budget(model.window).memories)
            recalled = {memory.id: memory.score or 0 for memory in found}
        newest = turn.memories.resolve(memory_ids(messages) | recalled.keys())
        live = {id_: memory for id_, memory in newest.items() if memory.status == "live"}
    return fit(
        messages,
        turn.options.system_prompt,
        schemas_for(turn) if tools and model.tools else [],
        recalled=recalled,
        memories=live,
        with_calls=model.tools,
        window=model.window,
    )


def chat_for(
    prompt: Prompt, turn: Turn, model: ModelInfo
) -> Runnable[LanguageModelInput, BaseMessage]:
    chat = turn.models.chat(
        model,
        thinking=turn.options.thinking,
        temperature=turn.options.temperature,
        num_predict=prompt.reply_tokens,
    )
    return chat.bind(tools=prompt.tools) if prompt.tools else chat
