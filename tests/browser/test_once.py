"""Whatever the browser repeats happens once, and what is destroyed is what the dialog showed."""

import time

from playwright.sync_api import expect

from ..support.fake_ollama import Gate, call
from ..support.http import eventually
from ..support.reading import texts

# The timer by which a tab redraws after a change fires at the very moment of an Enter.
TIMERS_MEET_ENTER = """
    const timers = new Map(), [start, stop] = [setInterval, clearInterval];
    window.setInterval = (tick, ms) => {
        const isHeld = Math.round(ms) === 150 && window.hold;
        const id = start(tick, isHeld ? 1e9 : ms);
        if (isHeld) timers.set(id, tick), (window.hold = false);
        return id;
    };
    window.clearInterval = (id) => (timers.delete(id), stop(id));
    addEventListener("keydown", (event) => {
        if (event.key === "Enter") timers.forEach((tick) => (window.met = true, tick()));
    });
"""
EVERY_REQUEST_TWICE = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        send.call(this, data);
        if (window.twice) send.call(this, data);
    };
"""


def test_sends_and_clicks_happen_once(app, visit, ollama, alice, workspace):
    tab = visit(app, script=TIMERS_MEET_ENTER + EVERY_REQUEST_TWICE)
    tab.button("I live in Lisbon").dblclick(delay=40)
    tab.chat_is("I live in Lisbon", "You said")
    tab.idle()
    tab.page.evaluate("window.hold = true")
    alice.thread("a").rename("Changed elsewhere")
    eventually(lambda: not tab.page.evaluate("window.hold"))
    tab.ask("with a timer")
    assert tab.page.evaluate("window.met")
    tab.page.evaluate("window.twice = true")
    tab.ask("in two frames")
    tab.page.evaluate("window.twice = false")
    for _ in range(2):
        tab.send("on purpose")
    asked = ["I live in Lisbon", "with a timer", "in two frames", "on purpose", "on purpose"]
    tab.chat_is(*(text for question in asked for text in (question, question)))

    # A message that was queued waits for an approval, which shows in the sidebar meanwhile.
    for text in ("I like tea", "I like jazz", "I like rain"):
        alice.memories.add(text)
    ollama.will("hm", gate := Gate(), call("forget", fact="I like coffee"))
    tab.send("forget it")
    tab.send("queued")
    tab.shows("Waiting for the reply above")
    tab.click("New thread", tab.sidebar)
    tab.shows("See what an agent remembers")
    tab.idle()
    gate.set()
    tab.open_thread("needs approval")
    tab.shows("Waiting for your answer above")
    tab.page.get_by_label("fact").fill("I like tea")
    tab.button("Approve").dblclick(delay=40)
    tab.shows("You said: queued")
    tab.shows("arguments edited")
    tab.lacks("no longer waiting")
    assert texts(alice.thread("a").messages())[:10:2] == asked

    # The second click of a slow double click would land on the row that moves up.
    tab.go("Memory")
    expect(tab.button("Delete")).to_have_count(2)
    tab.idle()
    box = tab.button("Delete").nth(0).bounding_box()
    tab.page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(tab.button("Delete")).to_have_count(1)
    tab.idle()
    box = tab.button("Delete").bounding_box()
    tab.page.mouse.move(box["x"] + 9, box["y"] + 9)
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.click("Add")
    tab.dialog.get_by_label("Memory").fill("I like jazz")
    tab.click("Save")
    tab.shows("Already there")

    # Cleanup goes by the number that was typed, even without Enter.
    for name, days in (("recent", 45), ("ancient", 400)):
        alice.thread(name).rename(f"The {name} one")
        idle_since = time.time() - days * 86400
        workspace.tables.threads.change(alice.thread(name).record(), updated_at=idle_since)
    tab.go("Storage")
    tab.page.get_by_role("tab", name="Cleanup").click()
    tab.shows("The recent one")
    tab.page.get_by_label("Threads idle for more days than").fill("365")
    tab.page.locator(".st-key-remove-idle button").click()
    for words in ("365 days", "The ancient one"):
        expect(tab.dialog).to_contain_text(words)
    tab.click("Remove for good")
    tab.shows("Threads removed: 1")
    assert [record.thread_id for record in alice.threads()] == ["a", "recent"]

    # A dialog that was left open does not destroy a namesake of what it showed.
    tab.page.goto(f"{app.url}/?user=alice&thread=recent")
    tab.click("Delete", tab.sidebar)
    expect(tab.dialog).to_contain_text("The recent one (alice's thread recent)")
    alice.thread("recent").delete()
    alice.thread("recent").rename("Another")
    tab.click("Delete thread")
    tab.shows("gone already")
    assert alice.thread("recent").title == "Another"
