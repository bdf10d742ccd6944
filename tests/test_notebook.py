"""What a notebook shows and awaits."""

import asyncio
import re
from xml.etree import ElementTree

import pytest

from threadglass import ModelError, Reply, Token, check_isolation

from .support.fake_ollama import Gate, call, fault

HOSTILE = "<img src=x onerror=alert(1)> & $a$"


def as_tree(html):
    return ElementTree.fromstring(f"<div>{html}</div>")


def words(element):
    return "".join(element.itertext())


def test_a_thread_and_a_state_show_as_a_picture_and_a_table(alice, ollama):
    thread = alice.thread("<b>")
    assert "no checkpoint yet" in thread._repr_html_()
    ollama.will(call("calculate", expression="6*7"))
    thread.send(HOSTILE)
    shown = as_tree(thread._repr_html_())
    assert {"agent", "tools"} <= {each.text for each in shown.iterfind(".//{*}text")}
    cells = [*map(words, shown.iter("td"))]
    assert cells[:4] == ["human", HOSTILE, "ai", "calculate({'expression': '6*7'})"]
    assert not [*shown.iter("img")]
    assert "Next: agent" in thread.state(thread.checkpoints()[-2].id)._repr_html_()


def test_any_graph_shows_its_fields_and_a_report_its_evidence(open_workspace):
    thread = open_workspace(graph="examples:trip").user("a").thread()
    assert len(re.findall("<rect", thread._repr_html_())) > 4
    report = check_isolation("agent.isolation.examples:leaky", watch=lambda *_: None)
    assert "Leak" in [*map(words, as_tree(report._repr_html_()).iter("td"))]


def test_async_for_leaves_the_callers_loop_free(thread, ollama):
    async def read():
        ollama.will("one", gate := Gate(), " two")
        events = []
        async for event in thread.stream("hi"):
            events.append(event)
            if event == Token("one"):
                asyncio.get_running_loop().call_later(0.05, gate.set)
        assert (events[-1].text, type(events[-1])) == ("one two", Reply)

        ollama.will(gate := Gate(), "late")
        run = thread.start("again")
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.05):
                [_ async for _ in run]
        gate.set()
        assert [event async for event in run][-1].text == "late"

        ollama.will(fault(500))
        with pytest.raises(ModelError):
            [_ async for _ in thread.stream("fail")]

    asyncio.run(read())
