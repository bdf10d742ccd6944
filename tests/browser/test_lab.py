from pathlib import Path

from playwright.sync_api import expect

from ..support.fake_ollama import Gate


def test_the_check_shows_a_leak_its_evidence_and_its_fix(app, visit, tmp_path):
    tab = visit(app, "/isolation")
    tab.choose("Set-up", "Broken: prefix-match")
    tab.click("Run the check")
    expect(tab.page.get_by_text("Failed (leak: 9")).to_be_visible(timeout=90_000)
    tab.page.locator('[class*="st-key-cell-leak"] button').first.click()
    expect(tab.dialog).to_contain_text("Told by alice · chat-1, asked by al · chat-1")
    expect(tab.dialog).to_contain_text("- My locker code is zq")
    tab.close_dialog()
    tab.page.get_by_text("The mistake, and its fix").click()
    tab.shows("agent/isolation/broken_setups.py")

    with tab.page.expect_download() as download:
        tab.click("HTML")
    tab.page.set_content(Path(download.value.path()).read_text("utf-8"))
    tab.page.locator("td.leak a").first.click()
    expect(tab.page.get_by_role("heading", name="asked by al ·").first).to_be_visible()


def test_two_chats_side_by_side_then_a_trace(app, visit, ollama, workspace):
    workspace.user("alice", "lab").memories.add("My cat is Marzipan")
    tab = visit(app, "/isolation?view=pair")
    tab.click("Memory on and off")
    tab.idle()
    ollama.will("first words", gate := Gate())
    ollama.will("other words", gate)
    tab.shows("Memories that this user has already: 1")
    tab.send("How is my cat?")
    tab.shows("first words")
    tab.shows("other words")
    gate.set()
    left, right = (tab.page.get_by_test_id("stColumn").nth(n) for n in range(2))
    expect(left).to_contain_text("Given 1 memory")
    expect(right).to_contain_text("memory off")
    tab.idle()
    tab.page.get_by_text("How the two last prompts differ").click()
    expect(tab.page.get_by_test_id("stCode")).to_contain_text("-- My cat is Marzipan")

    tab.page.get_by_text("Right", exact=True).click()
    tab.idle()
    tab.send("only here")
    expect(right).to_contain_text("You said: only here")
    expect(left).not_to_contain_text("only here")

    tab.page.reload()
    expect(right).to_contain_text("You said: only here")
    left.get_by_role("link", name="Trace a fact").click()
    tab.page.get_by_label("A word or phrase").fill("marzipan")
    tab.page.keyboard.press("Enter")
    for text in ("had it in a memory: 1", "through long-term memory", "Cannot"):
        tab.shows(text)


def test_the_demo_script(app, visit):
    tab = visit(app, "/")
    tab.click("Or look around a demo with sample data")
    tab.page.get_by_text("Given 4 memories").click()
    expect(
        tab.page.get_by_test_id("stExpanderDetails").get_by_role("listitem").first
    ).to_contain_text("My name is Alice")
    tab.turn_menu(0, "What the model saw")
    tab.button("Rerun without it").first.click()
    expect(tab.dialog.get_by_text("I don't know")).to_be_in_viewport()
    tab.close_dialog()
    tab.open_thread("trip-budget")
    tab.shows("2 of 2")
    tab.open_thread("waiting")
    tab.click("Approve")
    tab.shows("Forgot: I am vegetarian")
    tab.click("Reset demo")
    expect(tab.sidebar).to_contain_text("needs approval")
    tab.click("Leave demo")
    tab.shows("Only guest's threads")
