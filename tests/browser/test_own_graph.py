"""A graph of your own, in the browser."""

import pytest
from playwright.sync_api import expect

from ..support.fake_ollama import Gate, call
from ..support.graphs import SHOUT
from ..support.tab import Tab

LIT = "rgb(11, 110, 117)"


def node(tab, name):
    return tab.page.locator(".st-key-diagram .node").filter(has_text=name).locator("path")


def open_tab(tab, name):
    tab.dialog.get_by_role("tab", name=name).first.click()


def test_watch_it_think_and_then_change_its_store(serve, visit, ollama):
    tab = visit(serve("--graph", "examples:facts"))
    timeline = tab.page.locator(".st-key-timeline")
    ollama.will("Noted, ", gate := Gate(), "Alice")
    tab.send("Remember that I keep *bees*")
    for _ in ("while it runs", "after a refresh"):
        tab.shows("Noted,")
        expect(node(tab, "answer")).to_have_css("fill", LIT)
        expect(node(tab, "remember")).not_to_have_css("fill", LIT)
        expect(timeline).to_contain_text("store.put memories/alice")
        expect(timeline).to_contain_text("Step 1 · remember")
        tab.page.reload()
    gate.set()
    tab.shows("Noted, Alice")
    tab.idle()
    expect(node(tab, "answer")).not_to_have_css("fill", LIT)

    tab.turn_menu(0, "Model and store calls")
    tab.dialog.get_by_text("qwen3").click()
    tab.shows("Be friendly. The user has told you: - I keep *bees*")
    tab.close_dialog()

    tab.menu("Thread", "Context")
    tab.dialog.get_by_label("tone").fill("terse")
    tab.click("Save")
    expect(tab.dialog).to_have_count(0)
    tab.go("Memory")
    tab.shows("Written by the node remember, in alice's thread a")
    tab.menu("Options", "Edit")
    tab.dialog.get_by_role("textbox").fill('{"fact": "I keep goats"}')
    tab.click("Save")
    tab.shows("written by hand")
    tab.choose("As it was at", "Step 1")
    tab.shows("I keep *bees*")
    tab.go("Chat")
    tab.ask("Well?")
    assert ollama.chats[-1]["messages"][0]["content"].endswith(
        "terse. The user has told you:\n- I keep goats"
    )


def test_a_form_an_interrupt_and_time_travel(serve, visit):
    tab = visit(serve("--graph", "examples"))
    tab.choose("Graph", "trip")
    tab.page.get_by_label("city").fill("Oslo")
    tab.page.get_by_label("days").fill("two")
    tab.click("Run")
    tab.shows("days is not valid")
    tab.page.get_by_label("days").fill("2")
    tab.click("Run")
    tab.shows("Book Oslo for 290 euros?")
    tab.page.get_by_label("Your answer").fill('"yes"')
    tab.click("Answer as JSON")
    tab.shows("outcome: booked")
    tab.idle()

    tab.row("Step 3 · book")
    open_tab(tab, "Writes")
    tab.dialog.get_by_text("Its subgraph's steps").click()
    tab.dialog.get_by_text("Step 1 · confirm").click()
    tab.shows("agreed")
    open_tab(tab, "Compare")
    tab.choose("What changed since", "Step 0")
    expect(tab.dialog).to_contain_text("added total 290")
    tab.close_dialog()

    tab.row("Step 2 · add_up")
    tab.dialog.get_by_text("Edit the state").click()
    tab.choose("Field", "total")
    expect(value := tab.dialog.get_by_label("Value (int)")).to_have_value("290")
    value.fill("7")
    tab.click("Save on a new branch")
    tab.shows("Paused before book")
    tab.click("Continue")
    tab.shows("Book Oslo for 7 euros?")


def test_stepping_stopping_editing_and_forking(serve, visit, ollama):
    tab = visit(serve("--graph", "examples/tutorial.py:graph"))
    tab.menu("Thread", "Breakpoints")
    tab.switch("tools")
    tab.click("Save")
    expect(tab.dialog).to_have_count(0)
    ollama.will(call("multiply", a=6, b=7))
    tab.send("Six sevens?")
    tab.shows("Paused before tools")
    tab.row("· assistant")
    tab.dialog.get_by_text("Edit the state").click()
    value = tab.dialog.get_by_label("Value (list")
    value.fill(value.input_value().replace('"b": 7', '"b": 8'))
    tab.click("Save on a new branch")
    expect(tab.dialog).to_have_count(0)
    tab.idle()
    tab.click("Next step")
    expect(tab.page.locator(".st-key-timeline")).to_contain_text("Result: 48")
    tab.shows("Paused before assistant")
    ollama.will("Forty ", gate := Gate(), "two")
    tab.click("Continue")
    tab.shows("Forty")
    tab.click("Stop")
    tab.shows("These words are not in the state")
    gate.set()

    tab.turn_menu(0, "Edit my message")
    tab.dialog.get_by_role("textbox").fill("Hello")
    tab.click("Send")
    tab.chat_is("Hello", "You said: Hello")
    tab.shows("3 of 3")
    tab.turn_menu(0, "Fork")
    tab.click("Make the fork")
    expect(tab.box).to_have_attribute("placeholder", "Message in a-fork")
    tab.chat_is("Hello", "You said: Hello")


@pytest.mark.slow
def test_the_page_follows_the_file_as_it_is_mended_and_broken(serve, visit, tmp_path):
    (file := tmp_path / "mine.py").write_text("import not_installed_yet")
    tab = visit(serve("--graph", str(file)))
    tab.shows("pip install not-installed-yet")
    odd = 'a \\\\" <b>&amp; [x](y)'
    file.write_text(f"{SHOUT}builder.add_node('{odd}', lambda _: None).add_edge('shout', '{odd}')")
    tab.ask("one")
    expect(tab.page.locator(".st-key-diagram")).to_contain_text('a \\" <b>&amp; [x](y)')
    file.write_text(f"{SHOUT}builder.add_sequence([('p', id), ('q', id)]).add_edge('shout', 'p')")
    expect(node(tab, "q")).to_have_count(1)
    file.write_text(SHOUT)
    expect(node(tab, "q")).to_have_count(0)
    file.write_text("\n\n1 / 0")
    tab.shows("mine.py, line 3. ZeroDivisionError")
    tab.ask("two")
    tab.chat_is("one", "ONE", "two", "TWO")


def test_a_narrow_window_starts_without_the_timeline(app, chromium):
    with chromium.new_context(viewport={"width": 800, "height": 900}) as context:
        tab = Tab(context.new_page(), app.url)
        tab.ask("hello")
        expect(tab.page.get_by_label("Timeline")).not_to_be_checked()
        expect(tab.page.locator(".st-key-timeline")).to_have_count(0)


LEAKY = """
from langchain_ollama import ChatOllama
from langgraph.graph import MessagesState, StateGraph
import os

SAID = []
model = ChatOllama(model="qwen3", base_url=os.environ["OLLAMA_BASE_URL"])

def chat(state):
    SAID.append(state["messages"][-1].text)
    return {"messages": [model.invoke([("system", str(SAID)), *state["messages"]])]}

graph = StateGraph(MessagesState).add_node(chat).set_entry_point("chat")
"""


def test_the_lab_checks_compares_and_traces_the_graph_being_served(serve, visit, ollama, tmp_path):
    (file := tmp_path / "leaky.py").write_text(LEAKY)
    tab = visit(serve("--graph", f"{file}:graph"), "/isolation")
    tab.click("Run the check")
    expect(tab.page.get_by_text("leaky:graph: Failed")).to_be_visible(timeout=60_000)
    tab.shows("the module variable SAID in leaky.py")
    tab.page.locator('[class*="st-key-cell-leak"] button').first.click()
    expect(tab.dialog.get_by_test_id("stCode").first).to_contain_text("my locker code is Zq")
    tab.close_dialog()
    assert ollama.chats == []

    tab.page.get_by_text("Side by side").click()
    tab.click("Two users")
    tab.idle()
    for side, text in [("Left", "I keep bees"), ("Right", "Hello")]:
        tab.page.get_by_text(side, exact=True).click()
        tab.idle()
        tab.send(text)
        tab.shows(f"You said: {text}")
        tab.idle()
    # The check's markers never got into the graph that is being served.
    assert ollama.chats[-1]["messages"][0]["content"] == "['I keep bees', 'Hello']"
    tab.page.get_by_text("How the two last prompts differ").click()
    expect(tab.page.get_by_test_id("stCode")).to_contain_text("+['I keep bees', 'Hello']")
    tab.page.get_by_role("link", name="Trace a fact").last.click()
    tab.page.get_by_label("A word or phrase").fill("bees")
    tab.page.keyboard.press("Enter")
    tab.shows("Requests that had it: 1")
