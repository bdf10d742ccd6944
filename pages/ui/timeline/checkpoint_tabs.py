"""The tabs of a checkpoint's drawer."""

import streamlit as st

from threadglass import Snapshot
from threadglass.agent.messages.values import plain_value
from threadglass.agent.threads.catalogue.metadata import as_text
from threadglass.agent.threads.time_travel.timeline import BOOKMARK

from ..common import PageContext, attempt_in_dialog, button, local_time, plain
from ..common.metadata_field import metadata_field, parse_metadata
from ..state.values import MESSAGES_SHOWN, draw_message_lines, kind_of, line_of, shortened, words_of
from .time_travel import edit_message
from .word_diff import changed_words

MEMORIES_SHOWN = 30


def draw_state(page: PageContext, snapshot: Snapshot) -> None:
    if not snapshot.messages:
        st.caption("The state is still empty. The next step adds the message.")
        return
    with st.expander("Edit the state", type="compact", icon=":material/edit:"):
        edit_message(page, snapshot)
    draw_message_lines(snapshot.messages)


def draw_comparison(page: PageContext, snapshot: Snapshot) -> None:
    step, slot = snapshot.checkpoint, page.key("compare with")
    others = {
        "The marked checkpoint": st.session_state.get(slot),
        "The step before": step.parent,
        "The end of the current branch": page.thread.existing().head,
    }
    choices = {label: id_ for label, id_ in others.items() if id_ and id_ != step.id}
    is_marked = st.session_state.get(slot) == step.id
    label = "Mark this one, to compare another with it"
    label = "Marked. Now open any other checkpoint" if is_marked else label
    button(label, st.session_state.update, {slot: step.id}, disabled=is_marked)
    if not choices:
        return
    against = choices[st.radio("What changed since", choices, horizontal=True)]
    difference = page.thread.timeline.compare(against, step.id)
    rows = [(":red-badge[removed]", old, line_of(old)) for old in difference.removed]
    for old, new in difference.changed:
        was, now = changed_words(words_of(old), words_of(new))
        if was or now:
            rows += [(":orange-badge[was]", old, was), (":orange-badge[now]", new, now)]
        else:
            rows += [(":gray-badge[same words, other notes]", new, line_of(new))]
    rows += [(":green-badge[added]", new, line_of(new)) for new in difference.added]
    if not rows:
        st.caption("The messages are the same.")
    for badge, message, words in rows[-MESSAGES_SHOWN:]:
        st.markdown(f"{badge} :gray[{kind_of(message)}] {words}")
    if len(rows) > MESSAGES_SHOWN:
        st.caption(f"These are the last {MESSAGES_SHOWN} of {len(rows):,} differences.")
    for name, (was, now) in difference.fields.items():
        st.caption(f"{plain(name)}: {plain(as_text(was))} → {plain(as_text(now))}")


def draw_memory(page: PageContext, snapshot: Snapshot) -> None:
    traces, at = page.thread.traces, snapshot.checkpoint.id
    st.markdown("**What this step wrote to the store**")
    for version in (written := traces.written_by(at)):
        later = " :gray[· learned after the turn]" if version.source.author == "learned" else ""
        text = plain(version.text) or ":gray[Erased]"
        st.markdown(f":violet-badge[{version.action}] {text}{later}")
    if not written:
        st.caption("Nothing.")
    st.markdown("**The store at this moment**")
    memories = traces.store_at(at, MEMORIES_SHOWN + 1)
    for memory in memories[:MEMORIES_SHOWN]:
        st.markdown(f"{plain(memory.text) or ':gray[Erased]'} :gray-badge[{plain(memory.folder)}]")
    if not memories:
        st.caption("Empty.")
    elif len(memories) > MEMORIES_SHOWN:
        st.caption(f"These are the {MEMORIES_SHOWN} that had changed last.")
    st.caption("The store lies outside checkpoints. Going back here does not undo a memory.")


def draw_details(page: PageContext, snapshot: Snapshot) -> None:
    timeline, step = page.thread.timeline, snapshot.checkpoint
    tags = timeline.tags_of(step.id)
    with st.form("labels", border=False):
        typed = ", ".join(tag for tag in tags if tag != BOOKMARK)
        names = st.text_input("Tags, with commas between", typed)
        notes = metadata_field("This turn's metadata", timeline.turn_of(step.id).metadata)
        if st.form_submit_button("Save"):
            kept = [*filter(str.strip, names.split(",")), *({BOOKMARK} & {*tags})]
            attempt_in_dialog(
                lambda: timeline.annotate(step.id, parse_metadata(notes)),
                lambda: timeline.set_tags(step.id, kept),
            )
    messages = [m.model_dump(exclude_defaults=True) | {"type": m.type} for m in snapshot.messages]
    raw = {
        "thread_id": page.thread.existing().key,
        "checkpoint_id": step.id,
        "parent_checkpoint_id": step.parent,
        "saved": local_time(step.created_at),
        "next": step.next,
        "metadata": snapshot.metadata,
        "values": shortened(plain_value(snapshot.values)) if page.graph else {"messages": messages},
    }
    st.json(raw, expanded=2)
