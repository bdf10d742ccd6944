"""What a model can do. The API has no word for that, so each server's own is read."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..provider import ModelInfo
from .request_body import OPTIONAL, THINKING_SWITCH

# In a list of models: LM Studio, llama.cpp, vLLM, and then hosted services.
WINDOWS = ("loaded_context_length", "n_ctx", "max_model_len", "context_length", "context_window")
_NOT_FOR_CHAT = re.compile(r"(?i)embed|rerank|whisper|dall-e|moderation|\btts\b")
_WINDOW_IN_ERROR = re.compile(
    r"(?i)context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d{3,})"
)


def abilities_of(name: str, about: Mapping[str, Any], context: int) -> ModelInfo:
    """`about` is its entry in the list, with whatever else its server has told."""
    about = {**about, **(about.get("meta") or {}), **about.get("default_generation_settings", {})}
    windows = [about[key] for key in WINDOWS if isinstance(about.get(key), int) and about[key] > 0]
    template = about.get("chat_template") or ""
    has_switch = "enable_thinking" in template or about.get("owned_by") == "vllm"
    return ModelInfo(
        name,
        chat=about.get("type") != "embeddings" and not _NOT_FOR_CHAT.search(name),
        tools=about.get("chat_template_caps", {}).get("supports_tools", True),
        thinking=has_switch,
        window=min([context, *windows[:1]]),
        omits=frozenset(() if has_switch else [THINKING_SWITCH]),
    )


def is_overfull(reason: str) -> bool:
    return bool(re.search(r"(?i)context[ _](length|size|window)|prompt is too long", reason))


def corrected(model: ModelInfo, reason: str) -> ModelInfo:
    """`reason` is why the server refused a request."""
    if is_overfull(reason):
        found = _WINDOW_IN_ERROR.search(reason)
        return replace(model, window=min(model.window, int(found[1]))) if found else model
    if re.search(
        r"(?i)tool.choice|not support(ed)? (for )?tool|tools .*(requires|not supported)", reason
    ):
        return replace(model, tools=False)
    if re.search(r"(?i)unsupported|unrecognized|not supported|not permitted|unknown", reason):
        return replace(model, omits=model.omits | {field for field in OPTIONAL if field in reason})
    return model
