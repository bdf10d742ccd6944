"""What one model can do, and the habits of its family that a request must allow for."""

import re
from dataclasses import dataclass

from ollama import ShowResponse

_FUNCTION_AS_IS = re.compile(r"{{-?\s*\.Function\s*-?}}")


@dataclass(frozen=True)
class ModelInfo:
    name: str
    chat: bool
    tools: bool
    thinking: bool
    window: int  # tokens for prompt and reply together
    always_thinks: bool = False  # told not to, it would think in its answer instead
    thinks_by_level: bool = False  # it ignores true and false
    garbles_tools: bool = False  # Ollama gives it the tools as a Go struct dump, not as JSON
    lacks_template: bool = False

    def think(self, wanted: bool) -> bool | str:
        """The `think` of a request."""
        if self.thinks_by_level:
            return "medium" if wanted else "low"
        return self.thinking and (wanted or self.always_thinks)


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
