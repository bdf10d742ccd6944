"""Follows a running turn. It only reads, so a click or refresh that ends it loses nothing."""

import re
from collections import deque
from collections.abc import Callable, Iterator

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadglass import Event, InLine, Run, Step, Thought, Token, ToolAnswered, ToolCalled

from ..common import PageContext, plain
from ..common.markdown import reply_markdown
from .stored import draw_tool_step, reply_box, thinking_panel

FRAME_SECONDS = 0.04
WAIT_SECONDS = 0.15  # for an event, before the rest of the page is brought up to date
# A page that has just opened fills in its widgets only between frames, so it needs long pauses.
OPENING_PAUSES = (1.0, 1.0, 2.0, 0.5)
# The end of a text that may still turn out to be a formula, an image or a product.
_UNSETTLED = re.compile(r"(?:[*`~$\\!:<>=-]\S{0,20}|\\[(\[][^\n]{0,80})\Z")


class Feed:
    """A run's events from its start, waiting for those still to come."""

    def __init__(
        self,
        run: Run,
        waits: bool,
        meanwhile: Callable[[], object] | None,
        on_frame: Callable[[], object],
        just_opened: bool,
    ) -> None:
        self._run, self._on_frame = run, on_frame
        self._meanwhile = meanwhile
        self._waits = waits
        self._ready = deque(run.read(0, timeout=0)[0])
        self._position = len(self._ready)
        self._pauses = iter(OPENING_PAUSES if just_opened else ())

    def peek(self) -> Event | None:
        done = not self._waits
        while not self._ready and not done:
            self._on_frame()
            events, done = self._run.read(self._position, WAIT_SECONDS)
            if not events:
                self.pause()
            self._position += len(events)
            self._ready += events
            st.session_state.get("alive")  # Streamlit can end this script only inside its own calls
        return self._ready[0] if self._ready else None

    def pause(self) -> None:
        """The first pause is used to draw the rest of the page."""
        if meanwhile := self._meanwhile:
            self._meanwhile = None
            meanwhile()

    def take(self) -> None:
        self._ready.popleft()

    def growing(self, kind: type[Token | Thought]) -> Iterator[str]:
        """The text so far, frame by frame. Each frame resends it all, so a long text gets fewer."""
        text = ""
        while isinstance(self.peek(), kind):
            while self._ready and isinstance(piece := self._ready[0], kind):
                text += piece.text
                self.take()
            yield text
            self.pause()
            self._on_frame()
            if self._waits:
                self._run.wait(next(self._pauses, min(FRAME_SECONDS + len(text) / 100_000, 0.4)))


def follow(
    page: PageContext,
    run: Run,
    *,
    meanwhile: Callable[[], object] | None = None,
    on_frame: Callable[[], object] = lambda: None,
) -> None:
    """`meanwhile` is called once, as soon as there is nothing new to show, and `on_frame` often."""
    # A click in an open dialog would wait for this script, so then it does not stay for the end.
    feed = Feed(run, not page.in_dialog, meanwhile, on_frame, page.just_opened)
    with reply_box():
        body, status = st.container(gap="xsmall"), st.empty()
    _show_status(status, doing := "Starting")
    with body:
        while event := feed.peek():
            match event:
                case Token():
                    _stream_reply(feed)
                case Thought():
                    slot = thinking_panel().empty()
                    for text in feed.growing(Thought):
                        slot.text(text.strip())
                case ToolCalled(call):
                    feed.take()
                    with (slot := st.empty()).container(gap="xsmall"):
                        draw_tool_step(call, None, running=True)
                    if isinstance(answered := feed.peek(), ToolAnswered):
                        with slot.container(gap="xsmall"):
                            draw_tool_step(call, answered.result, running=True)
                case Step(node):
                    feed.take()
                    what = page.workspace.adapter.schema.nodes.get(node)
                    doing = f"Node {node}: {what}" if what else f"Node {plain(node)}"
                    _show_status(status, doing)
                case InLine(place):
                    feed.take()
                    waiting = f"Waiting for the model: number {place} in line"
                    _show_status(status, waiting if place else doing)
                case _:
                    feed.take()
    if not page.in_dialog:
        status.empty()
    feed.pause()


def _show_status(slot: DeltaGenerator, text: str) -> None:
    slot.markdown(f":blue-badge[:material/hourglass_top: {text}]")


def _frames(feed: Feed) -> Iterator[str]:
    text = ""
    for text in feed.growing(Token):
        yield reply_markdown(_UNSETTLED.sub("", text))
    yield reply_markdown(text)


def _stream_reply(feed: Feed) -> None:
    frames = _frames(feed)
    frame = next(frames, None)

    def additions() -> Iterator[str]:
        nonlocal frame
        shown = ""
        while frame is not None and frame.startswith(shown):
            yield frame[len(shown) :]
            shown, frame = frame, next(frames, None)

    # write_stream can only append. When new text changes how old text is escaped, as a
    # closing $ does, it starts over in the same place.
    slot = st.empty()
    while frame is not None:
        slot.write_stream(additions())
