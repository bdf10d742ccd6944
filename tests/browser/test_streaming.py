"""Whatever is clicked, a reply goes on."""

import pytest
from playwright.sync_api import expect

from ..support.fake_ollama import Gate, call, fault, thought
from ..support.http import eventually


def test_clicks_refreshes_and_other_threads_never_cut_a_reply(app, visit, ollama):
    tab = visit(app)
    ollama.will("alpha", first := Gate(), " beta", second := Gate(), " gamma")
    tab.send("go")
    tab.chat_is("go", "alpha")
    tab.shows("Node agent")

    tab.click("New thread", tab.sidebar)
    tab.shows("See what an agent remembers")
    first.set()
    tab.ask("elsewhere")
    tab.chat_is("elsewhere", "You said: elsewhere")
    tab.open_thread("go a")
    tab.chat_is("go", "alpha beta")
    tab.go("Memory")
    tab.shows("What is remembered")
    tab.go("Chat")
    tab.chat_is("go", "alpha beta")
    tab.page.reload()
    tab.chat_is("go", "alpha beta")
    tab.page.close()

    second.set()
    tab = visit(app)
    tab.chat_is("go", "alpha beta gamma")
    tab.ask("next")
    tab.chat_is("go", "alpha beta gamma", "next", "You said: next")


def test_stop_and_retry(app, visit, ollama):
    tab = visit(app)
    ollama.will("one two three four five", Gate())
    tab.send("count")
    tab.shows("four five")
    tab.click("Stop")
    tab.shows("Stopped.")

    ollama.will(Gate())
    tab.send("wait")
    eventually(lambda: len(ollama.chats) == 2)
    tab.click("Stop")
    tab.ask("now")
    eventually(lambda: ollama.hang_ups == 2)
    tab.chat_is("count", "one two three four five", "wait", "now", "You said: now")
    tab.shows("This message got no reply")

    for script, notice in (([], "empty reply"), (["half", fault("no done")], "broke off")):
        ollama.will(*script)
        tab.click("Retry")
        tab.shows(notice)
        tab.idle()
    ollama.will("Better", gate := Gate())
    tab.click("Retry")
    tab.chat_is("count", "five", "wait", "now", "Better")
    expect(tab.messages.last).not_to_contain_text("half")
    gate.set()


@pytest.mark.slow
def test_quick_sends_from_two_tabs_lose_and_double_nothing(app, visit, ollama):
    one, two = visit(app), visit(app)
    ollama.will("slow", gate := Gate())
    two.box.wait_for()
    one.send("m1")
    one.send("m2")
    one.shows("Waiting for the reply above")
    two.send("m3")
    two.chat_is("m1", "slow", "m2", "m3")
    gate.set()
    for tab, text in ((one, "m4"), (two, "m5"), (two, "m6")):
        tab.ask(text)
    turns = [text for n in range(2, 7) for text in (f"m{n}", f"You said: m{n}")]
    for tab in (one, two):
        tab.chat_is("m1", "slow", *turns)


def test_thinking_and_tool_steps_appear_live_and_stay(app, visit, ollama):
    tab = visit(app)
    tab.switch("Thinking")
    both = call("calculate", expression="6*7"), call("get_weather", place="Oslo")
    ollama.will(thought("Two things to look up."), *both)
    ollama.will(gate := Gate(), "Done.")
    tab.send("both")
    for text in ('{"expression": "6*7"}', "6*7 = 42", "Oslo, Norway at 2027"):
        tab.shows(text)
    expect(tab.page.get_by_text("Two things to look up.")).to_be_hidden()
    gate.set()
    tab.shows("Done.")
    tab.idle()
    tab.messages.get_by_text("Thinking").click()
    tab.shows("Two things to look up.")
    expect(tab.page.get_by_role("link", name="Open-Meteo")).to_have_attribute(
        "href", "https://open-meteo.com/"
    )

    ollama.will(both[1])
    tab.ask("again")
    tab.shows("reused")
    tab.choose("Model", "plain")
    tab.shows("Tools are off")
    tab.ask("and now?")
    expect(tab.messages.last).to_contain_text("plain")
    assert [request["think"] for request in ollama.chats] == [True] * 4 + [False]
    assert tab.errors == []


def test_a_killed_app_offers_to_resume(app, visit, ollama):
    ollama.will("never fini", Gate())
    tab = visit(app)
    tab.send("hello")
    tab.shows("never fini")
    app.kill()
    tab.page.close()

    tab = visit(app.start())
    tab.shows("is unfinished")
    tab.click("Resume")
    tab.chat_is("hello", "You said: hello")


def test_the_timeline_and_an_approval_double_nothing_in_mid_reply(app, visit, ollama, alice):
    alice.memories.add("I like tea")
    tab = visit(app)
    ollama.will("half", gate := Gate(), call("forget", fact="I like tea"))
    tab.send("go")
    tab.chat_is("go", "half")
    for is_shown in (tab.lacks, tab.shows):
        tab.switch("Timeline")
        is_shown("Step 0 · __start__")
        tab.chat_is("go", "half")
    gate.set()
    ollama.will("going on", Gate())
    tab.click("Approve")
    tab.chat_is("go", "going on")
    tab.lacks("not run")


def test_a_reply_is_copied_as_it_was_written(app, visit, ollama):
    reply = '**Ünï** "x" --> </style> 100%\n\n```py\n  a < b\n```'
    ollama.will({"content": reply})
    tab = visit(app)
    tab.ask("hello")
    tab.page.get_by_role("button", name="Copy", exact=True).click()
    tab.shows("Copied")
    tab.box.press("Control+v")
    expect(tab.box).to_have_value(reply)


def test_an_idle_tab_sends_nothing_and_is_told_of_a_change(app, visit, alice):
    count = "const s = WebSocket.prototype.send; window.sent = 0;"
    count += "WebSocket.prototype.send = function (x) { sent++; s.call(this, x) }"
    tab = visit(app, script=count)
    tab.ask("hello")
    tab.page.wait_for_timeout(1500)
    before = tab.page.evaluate("sent")
    tab.page.wait_for_timeout(2500)
    assert tab.page.evaluate("sent") == before > 0
    alice.thread("a").send("from a script")
    tab.shows("You said: from a script")


def test_a_switch_that_was_set_elsewhere_during_a_reply_is_shown(app, visit, ollama, alice):
    tab = visit(app)
    tab.ask("hello")
    ollama.will("So far", gate := Gate())
    tab.send("again")
    tab.shows("So far")
    alice.thread("a").configure(memory=False)
    gate.set()
    for is_on, count in ((False, 1), (True, 0)):
        expect(tab.page.get_by_role("switch", name="Memory", checked=is_on)).to_have_count(count)
