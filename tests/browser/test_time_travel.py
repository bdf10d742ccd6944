from pathlib import Path

from playwright.sync_api import expect

from ..support.fake_ollama import call, text_of
from ..support.http import eventually
from ..support.reading import results, texts


def test_edit_regenerate_switch_and_fork(app, visit, ollama, alice):
    tab = visit(app)
    tab.ask("one")
    ollama.knows("I keep bees")
    ollama.will(call("remember", fact="I keep bees"))
    tab.ask("I keep bees")
    tab.turn_menu(1, "Edit my message")
    tab.dialog.get_by_role("textbox").fill("deux")
    tab.click("Send", tab.dialog)
    tab.chat_is("one", "You said: one", "deux", "2 of 2")
    tab.page.reload()
    tab.shows("Saved: I keep bees")
    tab.click("Undo them")
    tab.lacks("Going back does not undo")
    assert alice.memories.list() == []

    tab.turn_menu(1, "Regenerate with another model")
    tab.choose("Model for this reply", "plain")
    tab.click("Regenerate", tab.dialog)
    tab.shows("3 of 3")
    expect(tab.messages.last).to_contain_text("plain")
    for position in (2, 1):
        tab.page.get_by_role("button", name="Previous branch").click()
        tab.shows(f"{position} of 3")
    app.stop()
    tab.page.close()

    tab = visit(app.start())
    tab.chat_is("one", "You said: one", "I keep bees", "1 of 3")
    tab.turn_menu(0, "Fork to a new thread")
    tab.click("Make the fork")
    tab.chat_is("one", "You said: one")
    assert tab.address["thread"] == "a-fork"


def test_a_checkpoint_is_inspected_tagged_compared_edited_and_continued(app, visit, ollama, alice):
    ollama.knows("I like sums")
    ollama.will(call("calculate", expression="6*7"), call("remember", fact="I like sums"))
    alice.thread("a").send("I like sums")
    tab = visit(app)
    tab.row("Result: 6*7")
    expect(tab.dialog).to_contain_text("ToolMessage 6*7 = 42")
    expect(tab.dialog).not_to_contain_text("You said")
    expect(tab.dialog.locator('g.node:has([fill="#0b6e75"]) text')).to_have_text("tools")
    for name, text in (("Memory", "added I like sums"), ("Compare", "added ToolMessage 6*7 = 42")):
        tab.dialog.get_by_role("tab", name=name).click()
        expect(tab.dialog).to_contain_text(text)
    tab.click("Bookmark")
    tab.shows("Bookmarked")
    tab.dialog.get_by_role("tab", name="Details").click()
    tab.dialog.get_by_label("Tags").fill("odd")
    tab.dialog.get_by_role("textbox", name="metadata").fill("run = 3")
    tab.click("Save")
    expect(tab.dialog).to_have_count(0)

    search = tab.page.get_by_role("searchbox", name="Filter")
    search.fill("odd, bookmark, run=3, tools")
    search.press("Enter")
    expect(tab.page.locator(".st-key-rows-tree button")).to_have_count(1)
    tab.row("Step 3")
    tab.dialog.get_by_role("tab", name="State").click()
    tab.dialog.get_by_text("Edit the state").click()
    tab.choose("Message", "6*7 = 42")
    expect(tab.dialog.get_by_role("textbox", name="Text")).to_have_value("6*7 = 42")
    tab.dialog.get_by_role("textbox", name="Text").fill("6*7 = 41")
    tab.click("Save on a new branch")
    tab.shows("edited by hand")
    tab.click("Resume")
    tab.shows("You said: I like sums")
    assert "6*7 = 41" in text_of(ollama.chats[-1])
    assert tab.errors == []


def test_an_address_shows_the_past_and_an_unknown_one_is_refused(app, visit, alice):
    thread = alice.thread("a")
    thread.send("one")
    then = thread.checkpoints(1)[0].id
    thread.send("two")
    before = thread.checkpoints()

    tab = visit(app, "/?user=alice&thread=a&checkpoint=nonsense")
    tab.shows("has no checkpoint nonsense")
    tab.send("lost?")
    expect(tab.page.get_by_test_id("stBottom")).to_contain_text("has no checkpoint")
    expect(tab.box).to_have_value("lost?")
    assert thread.checkpoints() == before

    tab = visit(app, f"/?user=alice&thread=a&checkpoint={then}")
    tab.chat_is("one", "You said: one")
    tab.switch("Memory")
    eventually(lambda: not thread.options.memory)
    tab.ask("three")
    tab.chat_is("one", "You said: one", "three", "2 of 2")


def test_approvals_survive_a_restart_and_take_a_decision_for_each_call(
    app, visit, ollama, weather, alice
):
    tab = visit(app)
    tab.menu("Thread", "Tools and approvals")
    tab.dialog.get_by_role("radiogroup", name="weather").get_by_text("Ask first").click()
    tab.click("Save")
    expect(tab.dialog).to_have_count(0)
    ollama.will(call("get_weather", place="Oslo"), call("get_weather", place="Paris"))
    tab.send("weather?")
    expect(tab.sidebar).to_contain_text("needs approval")
    app.kill()
    tab.page.close()

    tab = visit(app.start())
    tab.click("Continue")
    tab.shows("Choose Approve or Decline for each call")
    tab.page.get_by_text("Decline", exact=True).first.click()
    tab.page.get_by_label("Reason").first.fill("Too cold")
    tab.page.get_by_text("Approve", exact=True).last.click()
    tab.page.get_by_label("place").last.fill("Springfield")
    tab.click("Continue")
    tab.shows("You said: weather?")
    tab.idle()
    expect(tab.sidebar).not_to_contain_text("needs approval")
    assert [query["latitude"] for query in weather.forecasts] == ["37.2"]
    assert "Too cold" in results(alice.thread("a"))[0].text


def test_the_inspector_sets_a_rerun_beside_the_reply(serve, visit, alice):
    alice.memories.add("My name is Alice")
    tab = visit(serve("--model", "practice"))
    tab.ask("What is my name?")
    before = alice.thread("a").checkpoints()
    tab.turn_menu(0, "What the model saw")
    for text in ("Nothing was left out", "default/users/alice/memories", "System prompt"):
        expect(tab.dialog).to_contain_text(text)
    tab.click("Rerun without it")
    expect(tab.dialog.get_by_test_id("stColumn")).to_contain_text(
        ["your name is Alice", "I don't know"]
    )
    assert alice.thread("a").checkpoints() == before


def test_export_delete_with_memories_import_and_recover(app, visit, ollama, alice, sql):
    thread = alice.thread("a")
    ollama.knows("I keep bees")
    ollama.will(call("remember", fact="I keep bees"))
    thread.send("I keep bees")
    thread.send("two")
    tab = visit(app)
    tab.menu("Thread", "Export")
    with tab.page.expect_download() as download:
        tab.click("JSON")
    data = Path(download.value.path()).read_bytes()
    tab.close_dialog()
    tab.click("Delete", tab.sidebar)
    expect(tab.dialog).to_contain_text("Saved: I keep bees")
    tab.switch("Undo these too")
    tab.click("Delete thread")
    tab.shows("See what an agent remembers")
    assert alice.memories.list() == []

    tab.menu("More", "Import a thread")
    upload = tab.dialog.locator("input[type=file]")
    upload.set_input_files({"name": "a.json", "mimeType": "application/json", "buffer": data[:99]})
    tab.shows("not valid JSON")
    upload.set_input_files({"name": "a.json", "mimeType": "application/json", "buffer": data})
    tab.click("Import", tab.dialog)
    tab.chat_is("I keep bees", "You said", "two", "You said: two")

    sql("DELETE FROM checkpoints WHERE checkpoint_id = ?", thread.checkpoints()[1].id)
    tab.page.reload()
    tab.shows("is damaged")
    tab.page.get_by_role("button", name="the last good one").click()
    tab.chat_is("I keep bees", "You said")
    tab.ask("three")
    eventually(lambda: texts(thread.messages())[-1] == "You said: three")
