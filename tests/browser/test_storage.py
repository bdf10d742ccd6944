from playwright.sync_api import expect

from ..support.reading import texts


def test_sizes_backups_cleanup_and_moving_a_user(serve, visit, workspace, alice):
    for name in ("old", "pinned", "cleared"):
        alice.thread(name).send(f"said in {name}")
    tab = visit(serve(environment={"THREADGLASS_SIZE_WARNING_MB": "0.1"}), "/?thread=cleared")
    tab.shows("past the warning")
    tab.menu("Thread", "Clear")
    tab.click("Clear thread")
    tab.shows("See what an agent remembers")
    tab.open_thread("said in pinned")
    tab.chat_is("said in pinned", "You said")
    tab.click("Pin")
    tab.shows("Unpin")
    for name in ("old", "pinned"):
        workspace.tables.threads.change(alice.thread(name).record(), updated_at=1e9)

    tab.go("Storage")
    expect(tab.page.get_by_role("row", name="alice").get_by_role("cell")).to_contain_text(
        ["alice", "3", "6", "0"]
    )
    tab.page.get_by_role("tab", name="Backups").click()
    tab.click("Back up now")
    tab.shows("manual-")
    tab.page.get_by_role("tab", name="Cleanup").click()
    tab.shows("said in old")
    tab.click("Remove 1")
    expect(tab.dialog).to_contain_text("manual-")
    tab.click("Remove for good")
    tab.shows("No thread has been idle")

    tab.page.get_by_role("tab", name="Users").click()
    tab.choose("Look at one user", "alice")
    tab.shows("pinned (pinned)")
    with tab.page.expect_download() as started:
        tab.click("Export")
    tab.click("Erase")
    tab.click("Erase for good")
    tab.shows("Nothing is stored yet")
    tab.click("Import a user")
    file = {
        "name": "a.json",
        "mimeType": "application/json",
        "buffer": started.value.path().read_bytes(),
    }
    tab.dialog.locator("input[type=file]").set_input_files(file)
    tab.click("Import", tab.dialog)
    expect(tab.dialog).to_have_count(0)
    alice = workspace.user("alice")
    assert {record.thread_id for record in alice.threads()} == {"pinned", "cleared"}
    assert texts(alice.thread("pinned").messages())[0] == "said in pinned"


def test_the_page_comes_back_after_postgres_with_the_unsent_message(serve, visit, postgres):
    tab = visit(serve(environment={"THREADGLASS_DATABASE": postgres.new_database()}))
    tab.ask("before")
    postgres.stop()
    try:
        tab.send("during")
        tab.shows("This page tries again by itself")
        tab.shows("Postgres does not answer")
    finally:
        postgres.start()
    expect(tab.box).to_have_value("during")
    tab.box.press("Enter")
    tab.chat_is("before", "You said: before", "during", "You said: during")
