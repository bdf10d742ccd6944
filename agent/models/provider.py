"""What the app needs from a model server. `ollama/` and `openai_api/` implement it."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from ..background.progress import Reporter
from ..errors import ModelError


@dataclass(frozen=True)
class ModelInfo:
    name: str
    chat: bool
    tools: bool
    thinking: bool
    window: int  # tokens for prompt and reply together
    always_thinks: bool = False  # with thinking off, its reasoning lands in the answer
    thinks_by_level: bool = False  # it ignores true and false
    garbles_tools: bool = False  # its server misformats the tool list, so the prompt names them too
    lacks_template: bool = False
    is_metered: bool = False  # a request may cost money, so none is made just to be quick later
    omits: frozenset[str] = frozenset()  # fields of a request that its server does not take

    def think(self, wanted: bool) -> bool | str:
        """What to ask for: on, off, or a level."""
        if self.thinks_by_level:
            return "medium" if wanted else "low"
        return self.thinking and (wanted or self.always_thinks)


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float | None = None
    thinking: bool = False
    schema: dict[str, Any] | None = None  # the answer must be JSON of this shape
    may_repeat: bool = False  # switches off the server's penalty on repeated words


class Provider(Protocol):
    name: str
    address: str  # safe to show
    remote: str  # the same if it is not on this computer, and else empty

    def canonical(self, model: str) -> str:
        """The one spelling of a model's name."""

    async def list_models(self) -> dict[str, str]:
        """Each name, with a version that changes when the model does."""

    async def describe(self, model: str) -> ModelInfo: ...

    def chat(self, model: ModelInfo, sampling: Sampling) -> BaseChatModel:
        """The last chunk of a reply must have a `finish_reason`."""

    def request_body(
        self, reply: AIMessage, prompt: list[BaseMessage], tools: list[dict[str, Any]]
    ) -> dict[str, Any]:
        """The JSON that the server received when it was asked for this reply."""

    def explain(self, error: Exception, model: str) -> ModelError: ...

    def corrected(self, model: ModelInfo, error: Exception) -> ModelInfo:
        """What the model can really do, going by a request that its server refused."""

    async def close(self) -> None: ...


class ManagedProvider(Provider, Protocol):
    """One that the app can install, start and add models to."""

    suggestions: dict[str, str]  # models to offer, with their download sizes; the smallest last
    notes: dict[str, str]  # Markdown for pages: on "install", and on a model with no "template"

    def state(self) -> Literal["remote", "installed", "missing"]: ...

    def remedy(self) -> str:
        """What to do if the server does not answer."""

    def set_up(self, source: str | None, report: Reporter) -> str | None:
        """Install and start the server, and get the model, as far as needed. Returns its name."""

    def start_once(self) -> None:
        """Start the server if it is installed here, and this is the first contact."""

    async def warm(self, model: ModelInfo) -> None:
        """Load the model, so that the first reply need not."""

    def stop(self) -> None:
        """Stop the server, if this process started it."""
