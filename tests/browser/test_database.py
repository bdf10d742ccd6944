"""Another app's database, in the browser."""

from playwright.sync_api import expect

from ..support.other_app import other_app


def test_it_is_shown_and_followed_with_no_code(serve, visit, tmp_path, home):
    with other_app(tmp_path / "their.db") as say:
        say("old", "I like marzipan")
        say("new", "hello")
        tab = visit(serve("--open", str(tmp_path / "their.db")), "/?thread=old")
        tab.chat_is("I like marzipan", "I LIKE MARZIPAN")
        say("old", "more")
        tab.chat_is("I like marzipan", "I LIKE MARZIPAN", "more", "MORE")

    tab.row("Step 5 · file_it")
    tab.dialog.get_by_role("tab", name="Compare").click()
    expect(tab.dialog).to_contain_text("changed ticket.number")
    tab.click("Open the thread here")
    tab.chat_is("I like marzipan", "I LIKE MARZIPAN", "more")

    tab.go("Store")
    tab.shows("notes/new")
    tab.go("Space")
    tab.page.get_by_role("tab", name="channels").click()
    expect(tab.page.get_by_role("cell", name="ticket")).to_be_visible()
    tab.go("Trace")
    tab.page.get_by_label("Phrase").first.fill("HELLO")
    tab.page.keyboard.press("Enter")
    tab.page.get_by_role("link", name="Open").first.click()
    tab.chat_is("hello", "HELLO")
    assert not home.exists()


def test_a_thread_is_copied_and_continued(serve, visit, tmp_path):
    with other_app(tmp_path / "their.db") as say:
        say("old", "one")
    app = serve("--open", str(tmp_path / "their.db"), "--graph", "tests.support.other_app:builder")
    tab = visit(app, "/?thread=old")
    tab.click("Copy and continue")
    tab.click("Copy")
    tab.ask("two")
    tab.chat_is("one", "ONE", "two", "TWO")
    tab.go("The opened database")
    tab.shows("Read only")
    tab.chat_is("one", "ONE")
