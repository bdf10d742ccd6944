"""The JSON form of a thread. Each checkpoint lists only what it changed.

It has no field for memory references, recorded requests or approvals, so none can be imported.
"""

from heapq import heappop, heappush
from itertools import chain
from typing import Annotated, Any, Final, Literal

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from ...messages.notes import Ending, Fold, Notes, ending_of, fold_of, notes_of, said_at, with_notes
from ...text.dates import LAST_MOMENT
from ...text.storable import storable
from ...thread_options import ThreadOptions

FORMAT: Final = "threadglass-thread"
VERSION: Final = 1

Text = Annotated[str, BeforeValidator(storable)]
Role = Literal["user", "assistant", "tool", "summary"]


class FileModel(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Call(FileModel):
    id: Text
    name: Text
    arguments: Annotated[dict[str, Any], BeforeValidator(storable)]


class Message(FileModel):
    id: str = Field(min_length=1, max_length=100)
    role: Role
    text: Text
    edited: bool = False
    memory: bool = True  # of a user's message: False if it was said with memory off
    said_at: float = Field(default=0, ge=0, le=LAST_MOMENT)  # of a user's message, if known
    model: str | None = None
    ending: Ending = "complete"
    thinking: Text = ""
    calls: list[Call] = []
    call_id: str = ""  # of a tool's result
    tool: str | None = None
    failed: bool = False
    fold: Fold | None = None  # of a summary

    @classmethod
    def of(cls, message: BaseMessage) -> "Message":
        notes = notes_of(message)
        fields: dict[str, Any]
        match message:
            case AIMessage():
                fields = {
                    "role": "assistant",
                    "model": notes.get("model"),
                    "ending": ending_of(message),
                    "thinking": message.additional_kwargs.get("reasoning_content", ""),
                    "calls": [{**call, "arguments": call["args"]} for call in message.tool_calls],
                }
            case ToolMessage():
                fields = {"role": "tool", "call_id": message.tool_call_id, "tool": message.name}
                fields["failed"] = message.status == "error"
            case SystemMessage():
                fields = {"role": "summary", "fold": fold_of(message)}
            case _:
                memory = notes.get("memory", True)
                fields = {"role": "user", "memory": memory, "said_at": said_at(message)}
        fields["edited"] = notes.get("edited", False)
        return cls(id=message.id or "", text=message.text, **fields)

    def restore(self) -> BaseMessage:
        message: BaseMessage
        if self.role == "user":
            message = with_notes(HumanMessage(self.text), memory=self.memory, at=self.said_at)
        elif self.role == "summary" and self.fold:  # validation ensures the fold
            message = with_notes(SystemMessage(self.text), fold=self.fold)
        elif self.role == "tool":
            message = ToolMessage(self.text, tool_call_id=self.call_id, name=self.tool)
            message.status = "error" if self.failed else "success"
        else:
            message = AIMessage(
                self.text,
                tool_calls=[ToolCall(id=c.id, name=c.name, args=c.arguments) for c in self.calls],
                additional_kwargs={"reasoning_content": self.thinking} if self.thinking else {},
                response_metadata=Notes(model=self.model or "unknown model", ending=self.ending),
            )
        message.id = self.id
        return with_notes(message, edited=True) if self.edited else message


class ExportedCheckpoint(FileModel):
    id: str
    parent: str | None
    node: str
    saved_at: float = 0  # for the reader; an import is saved anew
    write: list[Message] = []  # new, or in place of the message with the same id
    remove: list[str] = []
    tags: list[str] = []
    metadata: dict[str, Any] = {}  # of the turn that ends here


def _parents_first(steps: list[ExportedCheckpoint]) -> list[ExportedCheckpoint]:
    """Otherwise in the file's order. Those that lead back to no start come last, to be refused."""
    children: dict[str | None, list[int]] = {}
    for number, step in enumerate(steps):
        children.setdefault(step.parent, []).append(number)
    ready, order = children.pop(None, []), []
    while ready:
        order.append(number := heappop(ready))
        for child in children.pop(steps[number].id, ()):
            heappush(ready, child)
    return [steps[number] for number in order + sorted(chain(*children.values()))]


class ThreadFile(FileModel):
    format: Literal["threadglass-thread"]
    version: Literal[1]
    thread_id: str
    title: str = ""
    options: ThreadOptions = ThreadOptions()
    metadata: dict[str, Any] = {}
    head: str | None
    checkpoints: Annotated[list[ExportedCheckpoint], AfterValidator(_parents_first)]
    unreadable: list[str] = []  # of a damaged thread: words whose checkpoints are lost
