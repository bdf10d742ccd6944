"""Reasoning that a model writes into its answer, where Ollama has not set it apart."""

from collections.abc import Iterator

from langchain_core.messages import AIMessageChunk

from ..events import Thought, Token

OPEN, CLOSE = "<think>", "</think>"


def split_thinking(text: str) -> tuple[str, str]:
    """(reasoning, answer). The opening tag is often missing, and one in code is only quoted."""
    before, closed, after = text.partition(CLOSE)
    if before.lstrip().startswith(OPEN):
        return before.lstrip().removeprefix(OPEN), after.lstrip()
    is_quoted = OPEN in before or before.endswith("`") or before.count("```") % 2
    return (before.lstrip(), after.lstrip()) if closed and not is_quoted else ("", text)


class ThinkingStream:
    """The same while a reply streams, for one that opens with the tag."""

    def __init__(self) -> None:
        self._held = ""  # what may yet turn out to be a tag
        self._awaits = OPEN

    def add(self, chunk: AIMessageChunk) -> Iterator[Thought | Token]:
        if reasoning := chunk.additional_kwargs.get("reasoning_content"):
            yield Thought(reasoning)
        text, self._held = self._held + chunk.text, ""
        is_last = chunk.chunk_position == "last"
        if self._awaits == OPEN:
            if text.lstrip().startswith(OPEN):
                text, self._awaits = text.lstrip().removeprefix(OPEN), CLOSE
            elif OPEN.startswith(text.lstrip()) and not is_last:
                text, self._held = "", text
            else:
                self._awaits = ""
        if self._awaits == CLOSE:
            thought, closed, text = text.partition(CLOSE)
            if closed:
                text, self._awaits = text.lstrip(), ""
            elif (start := thought.rfind("<")) >= 0 and CLOSE.startswith(thought[start:]):
                thought, self._held = thought[:start], thought[start:]
            if thought:
                yield Thought(thought)
        if text:
            yield Token(text)
        if is_last:
            self._held, self._awaits = "", OPEN  # a turn with tools has several replies
