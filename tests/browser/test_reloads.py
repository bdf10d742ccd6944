"""A reload or a restart loses no step, report, upload or draft, and nobody waits for another."""

import re

import pytest
from playwright.sync_api import expect

from ..support.fake_ollama import Gate, pause
from ..support.http import eventually
from ..support.long_thread import turns_without_a_summary

SCENARIO = """
    [[step]]
    user = "zoë"
    say = "My PIN is 4711."
    [[step]]
    user = "zoë"
    say = "And?"
    must_not_see = "4711"
"""


@pytest.mark.slow
def test_lessons_go_on_after_a_stop_a_reset_and_a_restart(app, visit, ollama):
    lesson = "/lessons?lesson=thread-isolation&model=plain&user="
    sam, kim = visit(app, lesson + "sam"), visit(app, lesson + "kim")
    for button in ("Stop", "Reset"):
        ollama.will(Gate())
        sam.click("['green']")
        sam.shows("Running")
        sam.click(button)
        sam.shows("Make your prediction")
    eventually(lambda: ollama.hang_ups == 2)

    kim.click("['red', 'green']")
    kim.shows("Step 2 of 3")
    ollama.will(Gate())
    sam.click("['green']")
    sam.shows("Running")
    app.stop()
    app.start()
    sam.shows("You predicted:")
    expect(kim.button("['green']")).to_be_enabled()
    kim.idle()
    kim.click("['red', 'green']")
    kim.shows("Step 3 of 3")
    kim.shows("2 of 2 first predictions were right")


@pytest.mark.slow
def test_the_lab_and_the_chat_keep_what_they_were_given(app, visit, ollama, alice, workspace):
    tab = visit(app, "/isolation?user=alice")
    tab.click("Own scenarios")
    file = {"name": "pin.toml", "mimeType": "text/plain", "buffer": SCENARIO.encode("utf-16")}
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.shows("Instead of the built-in check")
    tab.page.keyboard.press("Escape")

    tab.sidebar.get_by_text("Side by side").click()
    tab.click("Memory on and off")
    tab.shows("memory off")
    tab.page.get_by_text("Left", exact=True).click()
    expect(tab.page).to_have_url(re.compile("send_to=Left"))
    tab.page.reload()
    tab.shows("memory off")
    expect(tab.page.get_by_role("radio", name="Left")).to_be_checked()
    tab.send(too_long := "word " * 6000)
    tab.shows("Send it in parts")
    expect(tab.box).to_have_value(too_long)
    tab.box.fill("")

    tab.sidebar.get_by_text("Isolation check").click()
    tab.click("Run the check")
    tab.shows("Failed (seen, though forbidden: 1)")
    tab.page.reload()
    tab.shows("Failed (seen, though forbidden: 1)")

    alice.thread("old").pin()
    for number in range(16):
        alice.thread(f"t{number}").configure(memory=False)
    tab.page.goto(f"{app.url}/?user=alice")
    expect(tab.sidebar).to_contain_text("old · pinned")
    tab.box.fill("not sent yet")
    tab.page.reload()
    expect(tab.box).to_have_value("not sent yet")
    tab.choose("Model", "plain")
    tab.shows("Tools are off")
    tab.go("Memory")
    tab.shows("What is remembered")
    tab.go("Chat")
    expect(tab.box).to_have_value("not sent yet")
    tab.box.press("Enter")
    tab.chat_is("not sent yet", "You said")
    tab.page.goto(f"{app.url}/?user=alice")
    tab.shows("Tools are off")
    expect(tab.box).to_have_value("")
    tab.ask("first")
    tab.box.fill("stays with its thread")
    tab.page.go_back()
    tab.shows("See what an agent remembers")
    expect(tab.box).to_have_value("")
    tab.page.go_forward()
    expect(tab.box).to_have_value("stays with its thread")

    # A model that could not be added is the concern of whoever asked for it.
    ollama.pull_script = [{"error": "no such model"}]
    tab.menu("Thread", "Add a model")
    tab.dialog.get_by_label("Model").fill("nonsense")
    tab.click("Get it")
    tab.shows("no such model")
    bob = visit(app, "/?user=bob")
    ollama.will(">" * 3000)
    bob.ask("quote")
    expect(bob.messages.last.locator("code")).to_have_text(">" * 3000)
    bob.lacks("no such model")
    tab.click("Dismiss")
    tab.lacks("no such model")


@pytest.mark.slow
def test_a_busy_browser_gets_its_controls_while_a_reply_streams(app, visit, ollama):
    tab = visit(app)
    ollama.will(*(step for n in range(3000) for step in (f" word{n}", pause(0.03))))
    tab.send("go")
    tab.shows("word5")
    tab.page.context.new_cdp_session(tab.page).send("Emulation.setCPUThrottlingRate", {"rate": 3})
    tab.page.reload()
    expect(tab.box).to_be_visible()
    tab.click("Stop")
    tab.shows("Stopped.")


@pytest.mark.slow
def test_a_long_import_outlives_a_reload_and_can_be_stopped(alice, app, visit):
    tab = visit(app)
    tab.menu("More", "Import a thread")
    file = {"name": "a.json", "mimeType": "text/plain", "buffer": turns_without_a_summary(1800)}
    tab.dialog.locator("input[type=file]").set_input_files(file)
    tab.click("Import", tab.dialog)
    tab.shows("Importing long")
    tab.page.reload()
    tab.click("Stop", tab.sidebar)
    tab.shows("The import was stopped")
    assert alice.threads() == []
