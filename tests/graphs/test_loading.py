"""A graph is loaded as it is shipped, and again when it is saved."""

import json
import os
import subprocess
import sys

import pytest

from threadglass import GraphError, InputError

from ..support.app import ROOT, as_a_user, python
from ..support.graphs import SHOUT, chain, says, shout
from ..support.reading import texts

FORMS = {
    "builder": "made = builder",
    "compiled": "made = builder.compile()",
    "with its own checkpointer": """
from langgraph.checkpoint.memory import MemorySaver
made = builder.compile(MemorySaver())""",
    "our factory": "def made(checkpointer, store): return builder.compile(checkpointer)",
    "factory": "def made(): return builder",
    "async factory": "async def made(config): assert 'configurable' in config; return builder",
    "context manager": """
from contextlib import asynccontextmanager
@asynccontextmanager
async def made(settings): yield builder.compile()""",
    "server runtime": """
from langgraph_sdk.runtime import ServerRuntime
def made(runtime: ServerRuntime): assert runtime.store; return builder""",
    "entrypoint": """
from langgraph.func import entrypoint, task
@task
def loud(text): return text.upper()
@entrypoint()
def made(text: str): return loud(text).result()""",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_chats_and_keeps_its_threads(form, write, open_workspace):
    write("mine.py", SHOUT + FORMS[form])
    with open_workspace(graph="mine.py:made") as workspace:
        assert workspace.user("alice").thread("t").send("one").text == "ONE"
    thread = open_workspace(graph="mine.py:made").user("alice").thread("t")
    assert thread.send("two").text == "TWO"
    assert [turn.question.text for turn in thread.turns()] == ["one", "two"]


@pytest.mark.parametrize(
    "target",
    ["kit.flow:builder", "kit/flow.py:builder", "kit/flow.py", ".", "langgraph.json", ".:b"],
)
def test_each_kind_of_target(target, write, chat):
    write("kit/__init__.py")
    write("kit/parts.py", SHOUT)
    write("kit/flow.py", "from .parts import builder")
    graphs = {"a": "./kit/flow.py:builder", "b": {"path": "kit.flow:builder"}}
    write("langgraph.json", json.dumps({"graphs": graphs}))
    assert chat(target).send("hi").text == "HI"


def test_a_projects_env_dependencies_and_index(write, chat):
    write("shared/src/lengths.py", "def embed(texts): return [[len(t), 5] for t in texts]")
    write(".env", "\ufeffGREETING='grüß dich'\r\nTHREADGLASS_HOME=/nowhere\r\n")
    write(
        "app/flow.py",
        """
        import os, lengths
        from langgraph.graph import START, MessagesState, StateGraph
        def find(state, store):
            for key in ("a very long text indeed", "tiny", "a middling one"):
                store.put(("words",), key, {"text": key, "other": "x" * 50})
            best = store.search(("words",), query="four", limit=1)[0]
            return {"messages": [("ai", f"{os.environ['GREETING']} {best.key} {best.score:.1f}")]}
        graph = StateGraph(MessagesState).add_node(find).add_edge(START, "find")
        """,
    )
    index = {"embed": "../shared/src/lengths.py:embed", "dims": 2, "fields": ["text"]}
    config = {"graphs": {"g": "flow.py:graph"}, "dependencies": ["../shared", "numpy"]}
    write("app/langgraph.json", json.dumps(config | {"env": "../.env", "store": {"index": index}}))
    assert chat("app").send("hi").text == "grüß dich tiny 1.0"
    assert os.environ["THREADGLASS_HOME"] != "/nowhere"


@pytest.mark.parametrize(
    ("code", "target", "cause"),
    [
        ("import langchain_nosuch", "g.py:x", "g.py, line 1. .* pip install langchain-nosuch$"),
        ("\ndef broken(:", "g.py:x", "g.py, line 2. SyntaxError"),
        ("raise SystemExit(3)", "g.py:x", "g.py, line 1. SystemExit"),
        (SHOUT, "g.py:grpah", "nothing called grpah. Its graphs are: builder"),
        ("x = 3", "g.py:x", "It should be a compiled graph"),
        ("def x(model, tools): ...", "g.py:x", "needs `model`"),
        (SHOUT + "builder.add_edge('shout', 'lost')", "g.py", "unknown node `lost`"),
        ("", "missing.py:x", "There is no file"),
        ("", "missing:x", "There is no module missing"),
        ("", "nonsense", "is not a graph"),
    ],
)
def test_a_graph_that_cannot_load_says_why(code, target, cause, write, chat):
    write("g.py", code)
    with pytest.raises(GraphError, match=cause):
        chat(target)


@pytest.mark.parametrize("text", ["{", "[]", '{"graphs": {}}', '{"graphs": {"a": 1}}'])
def test_a_broken_langgraph_json_is_named(text, write, chat):
    write("langgraph.json", text)
    with pytest.raises(GraphError, match=r"langgraph\.json is not valid"):
        chat(".")


def test_saving_reloads_and_an_error_keeps_the_last_good_graph(write, chat):
    write("style.py", "change = str.upper")
    write(
        "g.py",
        "import style"
        + SHOUT.replace(".upper()", "")
        .replace("(state[", "(style.change(state[")
        .replace(".text)", ".text))"),
    )
    thread = chat("g.py:builder")
    assert thread.send("one").text == "ONE"

    write("style.py", "change = str.title")
    assert thread.send("two").text == "Two"

    write("style.py", "\n\nchange = undefined")
    assert thread.send("three").text == "Three"
    assert "style.py, line 3. NameError" in thread.adapter.problem

    write("style.py", "change = str.upper")
    assert thread.send("four").text == "FOUR"
    assert thread.adapter.problem is None
    assert texts(thread.messages())[1::2] == ["ONE", "Two", "Three", "FOUR"]


@pytest.mark.parametrize(
    ("line", "packages"),
    [("from .parts import builder", []), ("from kit.parts import builder", ["src", "src/kit"])],
)
def test_imports_work_with_too_few_or_too_many_init_files(line, packages, write, chat):
    for folder in packages:
        write(f"{folder}/__init__.py")
    write("src/kit/parts.py", SHOUT)
    write("src/kit/flow.py", line)
    assert chat("src/kit/flow.py:builder").send("hi").text == "HI"


def test_with_no_name_it_takes_the_files_own_graph(write, chat):
    write("helper.py", SHOUT.replace("upper", "title") + "sub = builder.compile()")
    write("g.py", "from helper import sub" + SHOUT)
    assert chat("g.py").send("hi").text == "HI"


@pytest.mark.parametrize("module", ["tols", "langgraph.prebuild"])
def test_a_slip_in_an_import_gets_no_advice_to_install_it(module, write, chat):
    write("tools.py")
    write("g.py", f"import {module}")
    with pytest.raises(GraphError, match=f"No module named '{module}'$"):
        chat("g.py")


def test_a_thread_can_be_forked_after_its_node_is_renamed(write, chat):
    write("g.py", SHOUT)
    (thread := chat("g.py")).send("one")
    write("g.py", SHOUT.replace("shout", "yell"))
    thread.adapter.reload()
    assert thread.fork("fork").send("two").text == "TWO"


def test_the_terminal_runs_in_the_projects_folder_and_goes_on_after_a_pause(write):
    write("prompt.txt", "shout")
    write("g.py", SHOUT + "graph = builder.compile(interrupt_before=[open('prompt.txt').read()])")
    config = write("langgraph.json", '{"graphs": {"g": "g.py:graph"}}')
    result = python("-m", "agent", "chat", "--graph", config, input="hello\n\n\n")
    assert "Paused before shout" in result.stderr
    assert (result.returncode, result.stdout.split()) == (0, ["HELLO"])


def test_a_state_class_survives_a_reload(write, chat):
    code = """
        from pydantic import BaseModel
        from langgraph.graph import START, StateGraph
        class Count(BaseModel):
            n: int
        class State(BaseModel):
            word: str
            count: Count = Count(n=0)
        def count(state): return {"count": Count(n=state.count.n + STEP)}
        graph = StateGraph(State).add_node(count).add_edge(START, "count")
        STEP = """
    write("g.py", code + "1")
    (thread := chat("g.py")).send({"word": "a"})
    write("g.py", code + "10")
    thread.send({"word": "b"})
    assert thread.turns(1)[0].fields["count"].n == 11


def test_graphs_keep_their_data_apart(open_workspace):
    def whisper(state, store):
        return says(len(store.search(())))

    def keep(state, store):
        store.put(("all",), "k", {"v": 1})

    open_workspace().user("alice").thread("t").send("built in")
    open_workspace(graph=chain(keep, shout)).user("alice").thread("t").send("loud")
    thread = open_workspace(graph=chain(whisper)).user("alice").thread("t")
    assert thread.send("quiet").text == "0"
    assert texts(thread.messages()) == ["quiet", "0"]


def test_the_thread_id_cannot_be_set(chat):
    with pytest.raises(InputError, match="sets thread_id itself"):
        chat(chain(shout), graph_context={"thread_id": "everyone"})


@pytest.mark.parametrize("launcher", [[ROOT / "threadglass.py"], ["-m", "agent"]], ids=str)
def test_a_package_called_agent_chats_in_the_terminal(launcher, write):
    write("src/agent/__init__.py", "from agent.graph import builder")
    write("src/agent/state.py", SHOUT)
    write("src/agent/graph.py", "from agent.state import builder")
    config = write("langgraph.json", '{"graphs": {"agent": "./src/agent/graph.py:builder"}}')
    command = [sys.executable, *launcher, "chat", "--graph", config, "hello"]
    result = subprocess.run(command, cwd=ROOT, env=as_a_user(), capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "HELLO\n"), result.stderr
