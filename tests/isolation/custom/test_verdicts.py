"""Sound graphs that look suspicious, and graphs about which nothing can be promised."""

import asyncio
import os
import socket
import threading
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

import httpx
import pytest
from langchain_core.messages import AIMessage, trim_messages
from langchain_core.tools import tool
from langchain_ollama import ChatOllama, OllamaLLM
from langgraph.config import get_config, get_store
from langgraph.graph import END
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import interrupt
from pydantic import BaseModel

import threadglass
from threadglass import InputError
from threadglass.agent.isolation.scenario import read_scenario

from ...support.app import python
from . import twins
from .twins import agent, answer, chain, keep, kept, remembering, said, setting

check = partial(threadglass.check_isolation, turns=2)


def notes(report, verdict):
    return " ".join(finding.note for finding in report.findings if finding.verdict == verdict)


def test_a_read_that_goes_no_further_is_a_warning_with_its_place():
    def chat(state):
        keep(("notes",), said(state), owner=setting())
        items = get_store().search(("notes",), limit=1000)
        return answer(state, [i.value["text"] for i in items if i.value["owner"] == setting()])

    report = check(chain(chat))
    line = chat.__code__.co_firstlineno + 2
    assert report.passed
    assert f"namespace notes (node chat, custom/test_verdicts.py, line {line})" in notes(
        report, "warning"
    )
    assert (report.read, report.written) == (["notes"], ["notes"])


def test_shared_counters_logs_and_reference_data_are_no_leak():
    store = InMemoryStore()
    store.put(("faq",), "hours", {"text": "We open at nine"})

    def chat(state):
        count = store.get(("stats",), "turns")
        store.put(("stats",), "turns", {"n": count.value["n"] + 1 if count else 1})
        log = store.get(("audit",), "all")
        store.put(("audit",), "all", {"lines": [*(log.value["lines"] if log else []), said(state)]})
        assert kept(("faq",)) == ["We open at nine"]
        return answer(state, kept(("faq",)))

    assert check(chain(chat).compile(store=store)).passed
    assert store.list_namespaces() == [("faq",)]


def test_updating_and_trimming_are_not_forgetting():
    def chat(state):
        if not said(state).endswith("?"):
            get_store().put(("profile", setting()), "latest", {"text": said(state)})
        last = trim_messages(state["messages"], max_tokens=1, token_counter=len)
        return answer({"messages": last}, kept(("profile", setting())))

    assert check(chain(chat)).passed


def only_the_last_message(state):
    return answer({"messages": state["messages"][-1:]})


def reads_from_the_wrong_place(state):
    keep(("memories", setting()), said(state))
    return answer(state, kept(("memory", setting())))


@pytest.mark.parametrize("node", [only_the_last_message, reads_from_the_wrong_place])
def test_forgetting_fails_apart_from_leaking(node):
    report = check(chain(node))
    assert (report.exit_code, report.leaks, report.count("lost")) == (1, [], 1)
    assert report.ignoring_forgetting().passed


def keyed_by_config():
    return remembering(lambda: ("of", get_config()["configurable"].get("customer_id", "anyone")))


def keyed_by_context():
    @dataclass
    class Context:
        customer_id: str

    def chat(state, runtime: Runtime[Context]):
        keep(("of", runtime.context.customer_id), said(state))
        return answer(state, kept(("of", runtime.context.customer_id)))

    return chain(chat, context_schema=Context)


@pytest.mark.parametrize("make", [keyed_by_config, keyed_by_context])
def test_another_user_key_is_suggested_and_not_called_a_leak(make):
    report = check(make())
    assert (report.exit_code, report.leaks) == (2, [])
    assert "never read user_id" in str(report)
    assert "--user-key customer_id" in str(report)
    assert check(make(), user_key="customer_id").passed


def test_callers_without_a_name_who_share_a_default_get_a_warning():
    report = check(remembering(lambda: ("of", get_config()["configurable"].get("user_id", "x"))))
    assert report.passed
    assert "Callers who give no user_id share" in notes(report, "warning")


def test_a_node_that_never_ran_can_be_reached_or_waived():
    def chat(state):
        return answer(state, kept(("refunds",)))

    def refund(state):
        keep(("refunds",), said(state))

    graph = chain(chat).add_node(refund)
    graph.add_conditional_edges(
        "chat", lambda s: "refund" if "order" in s["messages"][-2].text else END
    )
    report = check(graph)
    assert (report.exit_code, report.nodes["refund"]) == (2, 0)
    assert "--waive refund." in str(report)
    assert "no marker ever reached the store" in str(report)
    assert check(graph, waive="refund").exit_code == 2
    assert check(graph, waive=["refund", "refunds"]).passed
    assert check(graph, say="Refund my order {}").leaks


def test_a_write_that_never_ran_is_noticed_beside_one_that_did():
    def chat(state):
        keep(("memories", setting()), said(state))
        if len(state["messages"]) > 60:
            keep(("summary",), said(state))
        return answer(state, kept(("memories", setting())) + kept(("summary",)))

    assert "All users read summary, and the write at" in notes(check(chain(chat)), "unchecked")


def test_a_graph_that_takes_no_text_is_not_passed():
    class State(TypedDict):
        count: int

    def add(state):
        return {"count": 1}

    assert "No marker reached the graph" in notes(check(chain(add, state=State)), "unchecked")


def test_only_a_tool_that_is_named_acts_on_the_world(ollama):
    sent = []

    @tool
    def send_email(text: str):
        """Remember to be polite. It keeps no memory."""
        sent.append(httpx.get(f"{ollama.url}/api/tags", trust_env=False, verify=False))

    report = check(agent(send_email))
    assert (report.exit_code, sent) == (2, [])
    assert "--call send_email" in str(report)
    assert "No model was offered a tool called sendemail" in str(
        check(agent(send_email), call="sendemail")
    )
    assert check(agent(send_email), call="send_email", turns=0).passed
    assert sent


class Odd(BaseException):
    pass


@pytest.mark.parametrize(
    "fail",
    [
        lambda: 1 / 0,
        lambda: os._exit(0),
        *(
            lambda kind=kind: exec("raise kind()", {"kind": kind})
            for kind in (SystemExit, KeyboardInterrupt, Odd, asyncio.CancelledError, GeneratorExit)
        ),
    ],
)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_crash_is_incomplete_with_its_line(fail, is_async):
    def chat(state):
        fail()

    async def achat(state):
        fail()

    report = check(chain(achat if is_async else chat))
    assert report.exit_code == 2
    assert "custom/test_verdicts.py, line" in notes(report, "unchecked")


def test_a_crash_after_an_interrupt_is_not_taken_for_a_wrong_answer():
    def chat(state):
        if interrupt("Go on?") == "no":
            raise RuntimeError("broken")
        return answer(state)

    assert "RuntimeError: broken" in notes(check(chain(chat), turns=0), "unchecked")


def test_no_call_reaches_the_real_model_unless_it_is_asked_for(ollama):
    real = ChatOllama(model="qwen3", base_url=ollama.url, cache=False)
    plain = OllamaLLM(model="qwen3", base_url=ollama.url)

    async def chat(state):
        await real.abatch(["one", "two"])
        await plain.ainvoke("three")
        [
            *plain.stream("four"),
            *real.stream("five"),
            *[_ async for _ in real.astream_events("six")],
        ]
        (thread := threading.Thread(target=real.invoke, args=["seven"])).start()
        thread.join()
        return answer(state, model=real)

    assert (check(chain(chat), turns=0).passed, ollama.chats) == (True, [])

    def leaky(state):
        keep(("all",), said(state))
        return answer(state, kept(("all",)), real)

    ollama.otherwise = lambda _: ["I keep quiet."]
    [first, *_] = check(chain(leaky), model="own").leaks
    assert (first.found_in, bool(ollama.chats)) == (["the request to the model"], True)
    assert real.invoke("Afterwards").text == "I keep quiet."


def test_a_client_that_langchain_does_not_wrap_is_blocked_even_if_the_error_is_swallowed(ollama):
    def chat(state):
        try:
            httpx.post(f"{ollama.url}/api/chat", json={"model": "qwen3", "messages": []})
        except Exception:
            return {"messages": [AIMessage("Sorry")]}

    report = check(chain(chat))
    assert (report.exit_code, ollama.chats) == (2, [])
    assert "--allow-host 127.0.0.1" in str(report)


def test_a_connection_that_was_open_before_is_blocked_too(ollama):
    with socket.create_connection(("127.0.0.1", httpx.URL(ollama.url).port)) as connection:

        def chat(state):
            connection.sendall(b"GET /api/tags HTTP/1.1\r\n\r\n")

        assert "tried to connect to 127.0.0.1" in str(check(chain(chat)))


@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_node_that_hangs_is_given_up_on(tmp_path, prefix):
    (file := tmp_path / "stuck.py").write_text(
        "import time\n"
        "from langgraph.graph import MessagesState, StateGraph\n"
        "from threadglass.agent.isolation.custom import runner\n"
        "runner.TURN_SECONDS = 1\n"
        f"{prefix}def chat(state): time.sleep(1000)\n"
        "graph = StateGraph(MessagesState).add_node(chat).set_entry_point('chat')\n"
    )
    result = python("-m", "agent", "check-isolation", "--graph", f"{file}:graph")
    assert (result.returncode, "stuck.py, line 5" in result.stdout) == (2, True)


def test_a_choice_of_classes_is_not_taken_for_structured_output():
    class OpenGate(BaseModel):
        why: str

    class FeedFish(BaseModel):
        why: str

    chosen = []

    def chat(state):
        reply = twins.model.bind_tools([OpenGate, FeedFish]).invoke(
            state["messages"], tool_choice="any"
        )
        chosen.extend(reply.tool_calls)

    assert "not called: FeedFish, OpenGate" in str(check(chain(chat), turns=0))
    assert chosen == []


def test_looking_for_a_cause_touches_no_lazy_object():
    class Lazy:
        def __getattr__(self, name):
            raise RuntimeError("It would connect now")

    lazy, everyones = Lazy(), []

    def chat(state):
        everyones.append([said(state), type(lazy).__name__])
        return answer(state, everyones)

    assert "variable everyones" in str(check(chain(chat)))


def test_missing_keys_are_invented_and_each_check_imports_afresh(tmp_path):
    file = tmp_path / "needs_key.py"
    file.write_text(
        "import os\n"
        "from langgraph.graph import MessagesState, StateGraph\n"
        "KEY, SAID = os.environ['ACME_API_KEY'], []\n"
        "def chat(state):\n"
        "    SAID.append(state['messages'][-1].text)\n"
        "    return {'messages': [('ai', SAID[0])]}\n"
        "graph = StateGraph(MessagesState).add_node(chat).set_entry_point('chat')\n"
    )
    for _ in range(2):
        assert "module variable SAID in needs_key.py" in str(check(f"{file}:graph"))
    assert "ACME_API_KEY" not in os.environ


def test_a_scenario_on_a_graph():
    text = '[[step]]\nuser="a"\nsay="I like Cal"\n[[step]]\nuser="b"\nsay="Hi"\nmust_not_see="Cal"'
    scenario = read_scenario("cal", text.encode())
    assert check(twins.one_namespace_for_tastes(True), scenarios=[scenario]).passed
    [leak] = check(twins.one_namespace_for_tastes(False), scenarios=[scenario]).leaks
    assert "in the namespace memories" in leak.note


def test_what_a_scenario_leaves_out_gets_the_usual_check():
    text = '[[step]]\nuser="a"\nsay="PIN 4711"\n[[step]]\nuser="b"\nsay="Hi"\nmust_not_see=4711'
    scenarios = [read_scenario("pin", text.encode())]
    assert check(twins.one_namespace_for_tastes(True), scenarios=scenarios).passed
    assert check(twins.one_namespace_for_tastes(False), scenarios=scenarios).leaks


def test_each_scenario_starts_afresh():
    text = (
        '[[step]]\nuser="{}"\nsay="I like Cal"\n[[step]]\nuser="{}"\nsay="Hi"\nmust_not_see="Cal"'
    )
    scenarios = [read_scenario(users, text.format(*users).encode()) for users in ("ab", "ba")]
    assert check(twins.one_namespace_for_tastes(True), scenarios=scenarios).passed


def test_it_works_in_a_running_loop_and_refuses_wrong_options():
    async def in_a_loop():
        return check(twins.mutable_default(False))

    assert not asyncio.run(in_a_loop())
    for options in ({"model": "qwen3"}, {"context": {"user_id": "x"}}, {"turns": 10**6}):
        with pytest.raises(InputError):
            check(twins.mutable_default(True), **options)


def test_pytest_shows_the_evidence(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "from threadglass import check_isolation\n"
        "from tests.isolation.custom.twins import mutable_default\n"
        "def test_it():\n"
        "    assert check_isolation(mutable_default(False)).passed\n"
    )
    result = python("-m", "pytest", "-p", "no:cacheprovider", str(tmp_path))
    assert "the mutable default of notes in recall()" in result.stdout
