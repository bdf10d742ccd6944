"""The private interfaces that the app uses. If one fails after an upgrade, its file says why."""

import inspect
import re
import time
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name

import pytest
import streamlit
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.base.id import uuid6
from langgraph.checkpoint.memory import MemorySaver
from langgraph.graph import START, StateGraph
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from threadglass.agent.state import State, merge_messages
from threadglass.agent.threads import langgraph_internals as langgraph
from threadglass.agent.threads.catalogue import id_internals as ids
from threadglass.pages.server import streamlit_internals as tabs

from .support.reading import texts

STAND_IN = "isolation/custom/langchain_internals.py"
LANGGRAPH = "threads/langgraph_internals.py"
# Each name, with its first parameters and the file that needs it.
CALLED = {
    "langchain_ollama:ChatOllama._acreate_chat_stream": (
        "self messages stop",
        "models/ollama/langchain_internals.py",
    ),
    "langchain_ollama:ChatOllama._convert_messages_to_ollama_messages": (
        "self messages",
        "models/ollama/langchain_internals.py",
    ),
    "langgraph.checkpoint.sqlite.aio:AsyncSqliteSaver.get_next_version": (
        "self current channel",
        "storage/sqlite/checkpointer.py",
    ),
    "streamlit.runtime.scriptrunner:ScriptRunContext.enqueue": (
        "self msg",
        "pages/server/streamlit_internals.py",
    ),
    "langgraph.checkpoint.serde.jsonplus:_create_msgpack_ext_hook": ("allowed", LANGGRAPH),
    "langgraph._internal._serde:collect_allowlist_from_schemas": ("schemas channels", LANGGRAPH),
    "langgraph._internal._runnable:RunnableCallable.ainvoke": ("self input config", LANGGRAPH),
    **{
        f"langchain_core.language_models:BaseChatModel.{name}": (first, STAND_IN)
        for name, first in {
            "_generate": "self messages",
            "_astream": "self messages",
            "_get_llm_string": "self stop",
            "_requires_finish_signal": "self",
        }.items()
    },
    "langgraph.pregel._algo:_xxhash_str": ("namespace parts", LANGGRAPH),
    "langgraph_sdk.runtime:_ExecutionRuntime": ("access_context", LANGGRAPH),
    "langgraph_sdk.runtime:_ReadRuntime": ("access_context", LANGGRAPH),
    "huggingface_hub.utils._xet:abort_xet_session": ("", "models/huggingface.py"),
    "simpleeval:SimpleEval._eval": ("self node", "tools/calculator.py"),
    "threading:_register_atexit": ("func", "workspace/workspace.py"),
}


@pytest.mark.parametrize("name", CALLED)
def test_a_private_function_is_still_there(name):
    wanted, file = CALLED[name]
    try:
        found = " ".join(inspect.signature(resolve_name(name)).parameters)
    except (ImportError, AttributeError):
        pytest.fail(f"{name} is gone, and {file} needs it")
    assert found.startswith(wanted), f"{name} now takes ({found}); update {file}"


def test_the_sqlite_saver_still_writes_under_its_lock(workspace):
    source = inspect.getsource(type(workspace.checkpointer).__base__.aput)
    assert "self.lock" in source, "storage/sqlite/checkpointer.py replaces this lock"


def test_langgraph_makes_ids_from_the_clock_and_they_can_be_kept_rising(monkeypatch):
    assert abs(ids.time_of(str(uuid6())) - time.time()) < 60
    monkeypatch.setattr(ids.checkpoint_ids, "_last_v6_timestamp", None)
    in_an_hour = time.time_ns() + 3600 * 10**9
    with monkeypatch.context() as clock:
        clock.setattr(time, "time_ns", lambda: in_an_hour)
        future = str(uuid6())
    ids.checkpoint_ids._last_v6_timestamp = None  # as in a new process
    ids.keep_ids_above(future)
    assert str(uuid6()) > future


def test_langgraph_writes_states_as_langgraph_internals_expects():
    builder = StateGraph(State).add_node("node", lambda _: None).add_edge(START, "node")
    graph, config = builder.compile(MemorySaver()), {"configurable": {"thread_id": "t"}}
    one, two = (HumanMessage(text, id=text) for text in ("one", "two"))

    given = graph.update_state(config, {"messages": [one]}, langgraph.AS_INPUT)
    assert graph.get_state(given).metadata["source"] == "input"
    first = graph.update_state(given, {"messages": [one]}, "node")
    copy = graph.update_state(first, None, langgraph.AS_COPY)
    assert graph.get_state(copy).metadata["source"] == "fork"

    told = langgraph.with_known_parent(graph, graph.checkpointer, "messages", [two])
    assert texts(told.get_state(first).values["messages"]) == ["two"]
    assert texts(graph.get_state(first).values["messages"]) == ["one"]
    writes = [("task", "messages", [two])]
    assert texts(langgraph.apply_writes(merge_messages, [one], writes)) == ["one", "two"]


def test_streamlit_has_the_inline_script_that_the_policy_allows():
    page = (Path(streamlit.__file__).parent / "static/index.html").read_text("utf-8")
    scripts = re.findall(r"<script>(.*?)</script>", page, re.DOTALL)
    hashes = [f"sha256-{b64encode(sha256(s.encode()).digest()).decode()}" for s in scripts]
    assert hashes == [tabs.INLINE_SCRIPT_HASH], "update pages/server/streamlit_internals.py"


def test_streamlits_messages_have_the_fields_that_streamlit_internals_reads():
    request = BackMsg()
    widgets = request.rerun_script.widget_states.widgets
    widgets.add(id="box").chat_input_value.data = "hello"
    widgets.add(id="button", trigger_value=True)
    widgets.add(id="menu").string_trigger_value.data = "Export"
    widgets.add(id="switch", bool_value=True)
    read = tabs.TabRequest({"bytes": request.SerializeToString()})
    assert (read.has_chat_message(), read.is_harmless(), read.is_from_timer) == (True, True, False)
    read.drop_actions()
    left = BackMsg.FromString(read.message["bytes"]).rerun_script.widget_states.widgets
    assert [widget.id for widget in left] == ["switch"]

    clearing = BackMsg(clear_cache=True).SerializeToString()
    assert not tabs.TabRequest({"bytes": clearing}).is_harmless()
    offer = ForwardMsg()
    offer.backend_operation_response.deferred_file.url = "/media/a"
    assert tabs.download_url(offer.SerializeToString()) == "/media/a"
    assert tabs.redirect("/join").WhichOneof("type") == "auth_redirect"
