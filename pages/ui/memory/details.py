"""Where a memory came from, and every version of it."""

import streamlit as st

from threadglass import Memory, MemoryCollection

from ...server.routes import link
from ..common import PageContext, dialog, local_time, plain

AUTHORS = {
    "user": "by hand",
    "agent": "by the agent",
    "learned": "from a chat",
    "import": "by import",
    "code": "by code",
}
MAX_VERSIONS = 50


def byline(memory: Memory) -> str:
    """What this version changed."""
    return f"{memory.action} {AUTHORS[memory.source.author]}, {local_time(memory.updated_at)}"


def provenance(memory: Memory) -> str:
    """Where its words came from, whatever was done with them since."""
    origin = memory.origin
    where = f"said in {plain(origin.thread_id)}" if origin.thread_id else ""
    return f"{where or 'added ' + AUTHORS[origin.author]}, {local_time(origin.said_at)}"


@dialog("This memory", width="medium", position="right")
def show_details(page: PageContext, collection: MemoryCollection, memory: Memory) -> None:
    st.caption("As LangGraph's store holds it" if memory.status == "live" else "Not in the store")
    st.json({"namespace": memory.namespace, "key": memory.key, "value": memory.value})
    st.subheader("Versions", anchor=False)
    for version in reversed(collection.history(memory.id)[-MAX_VERSIONS:]):
        source = version.source
        with st.container(border=True, gap="xsmall"):
            st.text(version.text or "Erased")
            st.caption(f"Version {version.version} · {plain(version.folder)} · {byline(version)}")
            if source.quote:
                st.caption(f"You said: “{plain(source.quote)}”")
            if source.thread_id:
                link(
                    "Chat",
                    label=f"Open the message in {plain(source.thread_id)}",
                    icon=":material/forum:",
                    query_params=page.address(thread=source.thread_id, message=source.message_id),
                )
