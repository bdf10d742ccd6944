"""What the model saw for one reply, and the same turn again without one memory."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from langchain_core.messages import AIMessage
from streamlit.delta_generator import DeltaGenerator

from threadglass import Inspection, Memory, Run
from threadglass.agent.messages.chat import plain_message
from threadglass.agent.messages.notes import notes_of
from threadglass.agent.text.preview import preview

from ..common import PageContext, dialog, plain, row
from ..memory.details import provenance
from ..messages.stored import draw_reply, reply_box
from ..messages.streaming import follow
from ..models.picker import model_label


@dialog("What the model saw", width="large")
def inspect_turn(page: PageContext, replies: Sequence[AIMessage], at: str | None) -> None:
    number = len(replies)
    if number > 1:
        number = st.radio(
            "The model was asked once for each round of tools",
            range(1, number + 1),
            index=number - 1,
            format_func="Request {}".format,
            horizontal=True,
        )
    seen = page.thread.inspector.request(replies[number - 1].id or "", at=at)
    _draw_summary_line(seen)
    parts, raw = st.tabs(["In parts", "The exact request"])
    raw.json(seen.body, expanded=3)
    with parts:
        chosen = _draw_parts(seen)
    if chosen:
        without, place = chosen
        with place:
            run = page.thread.inspector.rerun(seen.reply.id or "", without=without.id, at=at)
            _draw_rerun(page, replies[-1], run, without)


def _draw_summary_line(seen: Inspection) -> None:
    notes, usage, request = notes_of(seen.reply), seen.reply.usage_metadata, seen.request
    size = (
        f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
        if usage
        else f"about {request['tokens']:,} tokens in"
    )
    facts = [
        f"**{plain(model_label(notes['model']))}**",
        size,
        f"window {request['window']:,}",
        f"first token after {notes['first_token']:.2f} s, done after {notes['seconds']:.2f} s",
    ]
    st.markdown(" · ".join(facts))
    omitted = f"Left out: {'; '.join(seen.left_out)}." if seen.left_out else "Nothing was left out."
    proof = "This is exactly what was sent." if seen.exact else "Erased words are blanked."
    st.caption(f"{omitted} {proof}")


def _draw_parts(seen: Inspection) -> tuple[Memory, DeltaGenerator] | None:
    """The memory to leave out, if that was asked for, and the place right below it."""
    tokens, chosen = seen.tokens, None

    def section(name: str, detail: str = "", *, expanded: bool = False) -> DeltaGenerator:
        return st.expander(f"**{name}**{detail} :gray[· about {tokens[name]:,} tokens]", expanded)

    section("System prompt").text(seen.system)
    if seen.summary and seen.summary.text:
        section("Summary").text(seen.summary.text)
    with section("Memories", f" ({len(seen.memories)})", expanded=bool(seen.memories)):
        for memory in seen.memories:
            notes = [f"score {memory.score:.2f}"] if memory.score else []
            notes += ["pinned"] if memory.pinned else []
            with row():
                details = " · ".join([*notes, plain(memory.place), provenance(memory)])
                st.markdown(f"{plain(memory.text)}  \n:small[:gray[{details}]]", width="stretch")
                is_chosen = st.button("Rerun without it", key=f"without {memory.id}")
            if is_chosen:
                chosen = memory, st.container()
        if not seen.memories:
            st.caption("None were in this prompt.")
    with section("History", f" ({len(seen.history)})"):
        for message in map(plain_message, seen.history):
            st.text(f"{message['role']}: {message.get('content') or message.get('tool_calls', '')}")
    with section("Tools", f" ({len(seen.tools)})"):
        for tool in (schema["function"] for schema in seen.tools):
            st.markdown(f"**{plain(tool['name'])}** {plain(tool['description'])}")
    return chosen


def _draw_rerun(page: PageContext, reply: AIMessage, run: Run, without: Memory) -> None:
    st.caption("Nothing here is saved. Unless the temperature is 0, replies also differ by chance.")
    before, after = st.columns(2, border=True)
    with before:
        st.markdown("**As it was**")
        with reply_box():
            draw_reply([reply])
    with after:
        st.markdown(f"**Without** “{plain(preview(without.text))}”")
        try:
            follow(replace(page, in_dialog=False, just_opened=False), run)  # to its end
        finally:
            run.stop()  # closing the dialog ends this script, and nobody would read the rest
        run.result()  # raises if the model failed
