from pathlib import Path

from playwright.sync_api import expect

from ..support.fake_ollama import fault
from ..support.http import eventually
from ..support.reading import texts


def row(tab, text):
    return tab.page.locator('[class*="st-key-memory-"]').filter(has_text=text)


def test_sharing_is_marked_and_a_thread_without_memory_knows_nothing(serve, visit):
    tab = visit(serve("--model", "practice"), "/?user=alice&thread=user-session-2")
    tab.ask("My name is Alice")
    tab.shows("Remembered: My name is Alice")
    tab.click("New thread", tab.sidebar)
    tab.shows("See what an agent remembers")
    tab.ask("What is my name?")
    tab.shows("your name is Alice")
    tab.page.get_by_text("Given 1 memory").click()
    tab.shows("from user-session-2")
    tab.menu("More", "without memory")
    tab.shows("Long-term memory is off")
    tab.ask("What is my name?")
    tab.shows("I don't know")
    tab.lacks("Given 1")

    tab.go("Memory")
    tab.click("Details", row(tab, "default/users/alice/memories"))
    tab.dialog.get_by_role("link", name="user-session-2").click()
    tab.shows("came from this message")
    tab.chat_is("My name is Alice", "Saved")


def test_learning_shows_up_by_itself_with_undo_failure_and_asking(app, visit, ollama, alice):
    tab = visit(app)
    ollama.will_extract(fault(500))
    tab.ask("I keep bees")
    tab.shows("Could not learn from this message")
    ollama.knows("I keep bees")
    tab.click("Try again")
    tab.shows("Remembered: I keep bees")
    tab.click("Undo")
    tab.lacks("Remembered:")
    assert alice.memories.list() == []

    tab.go("Memory")
    tab.sidebar.get_by_text("Ask first").click()
    tab.idle()
    tab.go("Chat")
    ollama.knows("I play chess")
    tab.ask("I play chess")
    tab.shows("Remember this? I play chess")
    tab.click("Remember")
    tab.shows("Remembered: I play chess")


def test_a_correction_is_shown_and_can_be_undone_asked_for_or_refused(serve, visit, alice):
    alice.memories.add("My name is Alice", pinned=True)
    tab = visit(serve("--model", "practice"))
    for text in ("I live in Bern", "I moved to Oslo"):
        tab.ask(text)
    tab.shows("Replaced: I live in Bern → I moved to Oslo")
    tab.click("Undo")
    tab.shows("Remembered: I live in Bern")

    tab.ask("My name is Alicia")
    tab.shows("Still pinned: My name is Alice")
    tab.click("Replace it")
    tab.shows("Replaced: My name is Alice → My name is Alicia")

    alice.learning = "ask"
    tab.ask("I live in Paris")
    tab.shows("Replace this? I live in Bern → I live in Paris")
    tab.go("Memory")
    expect(row(tab, "Alicia")).to_contain_text(["pinned"])
    expect(row(tab, "Alicia")).to_contain_text(["said in a"])
    tab.go("Chat")
    tab.click("Keep both")
    tab.shows("Remembered: I live in Paris")
    assert len(alice.memories.list()) == 3


def test_add_edit_move_pin_delete_undo_and_erase(app, visit, alice):
    alice.thread("a").send("My diet is vegan")
    one, two = (visit(app, "/memory?user=alice") for _ in range(2))
    one.shows("Search is by keyword only")
    one.click("Add")
    one.dialog.get_by_role("textbox", name="Memory").fill('{"diet": vegan}')
    one.switch("This is a JSON object")
    one.click("Save")
    one.shows("not valid JSON")
    one.dialog.get_by_role("textbox", name="Memory").fill('{"diet": "vegan"}')
    one.click("Save")
    expect(row(one, "diet: vegan")).to_contain_text(alice_key(alice))

    two.page.reload()
    for tab, value in ((one, "raw"), (two, "paleo")):
        tab.click("Edit")
        tab.dialog.get_by_role("textbox", name="Memory").fill(f'{{"diet": "{value}"}}')
    one.dialog.get_by_role("textbox", name="Namespace").fill("preferences/food")
    one.click("Save")
    one.shows("alice/preferences/food")
    two.click("Save")
    two.shows("It now reads: diet: raw")
    expect(two.dialog.get_by_role("textbox", name="Memory")).to_have_value('{"diet": "paleo"}')

    one.click("Pin")
    one.shows("Unpin")
    one.click("Delete")
    one.shows("Nothing here yet")
    one.click("Undo")
    one.click("Details")
    expect(one.dialog).to_contain_text("Version 5")
    one.close_dialog()
    one.click("Delete")
    one.sidebar.get_by_text("Deleted").click()
    one.click("Erase")
    expect(one.dialog).to_contain_text("a · My diet is vegan")
    one.click("Erase for good")
    one.lacks("diet: raw")
    assert alice.memories.list(status="deleted") == []


def alice_key(alice):
    return eventually(alice.memories.list)[0].key


def test_import_search_export_and_bulk_delete(app, visit, alice):
    tab = visit(app, "/memory?user=alice")
    tab.click("Import")
    upload = tab.dialog.locator("input[type=file]")
    upload.set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"thing\nx"})
    tab.shows("Nothing was imported")
    lines = "\n".join(["I keep bees", *(f"Filler {n}" for n in range(29))]).encode()
    upload.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": lines})
    tab.shows("memories: I keep bees")
    assert alice.memories.list() == []
    tab.click("Import 30")
    tab.shows("30 memories")

    tab.click("Export")
    with tab.page.expect_download() as download:
        tab.click("As CSV")
    assert len(Path(download.value.path()).read_text("utf-8").splitlines()) == 31
    tab.page.get_by_role("heading").first.click(force=True)

    search = tab.page.get_by_role("searchbox")
    search.fill("bees")
    search.press("Enter")
    expect(row(tab, "score")).to_contain_text(["I keep bees"])
    search.fill("filler")
    search.press("Enter")
    tab.shows("29 memories")
    row(tab, "Filler").first.locator("label").click()
    tab.switch("Select all 29")
    tab.click("Delete 29")
    tab.shows("Deleted 29")
    assert texts(alice.memories.list()) == ["I keep bees"]


def test_far_namespaces_export_alone_and_a_source_on_another_branch_opens(
    alice, tell, thread, app, visit
):
    tell("I keep bees")
    thread.branches.edit(thread.messages()[0].id, "Something else").result()
    for number in range(65):
        alice.memories.add(f"fact {number}", namespace=f"n{number:02}")
    tab = visit(app, "/memory?user=alice")
    tab.choose("more namespaces", "n64")
    expect(tab.page.get_by_test_id("stText")).to_have_text(["fact 64"])
    tab.click("Export")
    with tab.page.expect_download() as download:
        tab.click("As CSV")
    assert download.value.path().read_text("utf-8").count("fact") == 1

    source = alice.memories.list("memories")[0].origin.message_id
    tab.page.goto(f"{app.url}/?user=alice&thread={thread.id}&message={source}")
    tab.shows("turn 1 of another branch")
    tab.click("Show that branch")
    tab.shows("Switch to this branch")
