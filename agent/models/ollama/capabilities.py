"""Reads what a model can do from Ollama's description of it."""

import re

from ollama import ShowResponse

from ..provider import ModelInfo

_FUNCTION_AS_IS = re.compile(r"{{-?\s*\.Function\s*-?}}")


def lacks_template(shown: ShowResponse) -> bool:
    """Ollama then sends the model bare text: no roles, and no system prompt."""
    is_bare = (shown.template or "").strip() == "{{ .Prompt }}"
    can_chat = "completion" in (shown.capabilities or ["completion"])
    return is_bare and can_chat and "\nRENDERER " not in (shown.modelfile or "")


def abilities_of(name: str, shown: ShowResponse, context: int) -> ModelInfo:
    can, facts = shown.capabilities or ["completion"], shown.modelinfo or {}
    trained = [size for key, size in facts.items() if key.endswith(".context_length")]
    template = shown.template or ""
    by_level = "thinking" in can and facts.get("general.architecture") in ("gptoss", "gpt-oss")
    return ModelInfo(
        name,
        chat="completion" in can,
        tools="tools" in can,
        thinking="thinking" in can,
        window=min([context, *trained[:1]]),
        # Such a template ends by opening the reasoning for the model, and never closes it.
        always_thinks=by_level or template.rfind("<think>") > template.rfind("</think>"),
        thinks_by_level=by_level,
        garbles_tools=bool(_FUNCTION_AS_IS.search(template)),
        lacks_template=lacks_template(shown),
    )
