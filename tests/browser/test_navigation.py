from playwright.sync_api import expect

from ..support.fake_ollama import Gate
from ..support.http import eventually, free_port


def test_address_and_content_agree(app, visit, workspace):
    for name in "ab":
        workspace.user("alice", "school").thread(name).send(f"in {name}")
    tab = visit(app, "/memory?user=alice&thread=a&tenant=school")  # a cold deep link
    tab.shows("What is remembered about alice")

    def is_on(name):
        tab.chat_is(f"in {name}", f"You said: in {name}")
        assert tab.address == {"user": "alice", "thread": name, "tenant": "school"}

    tab.go("Chat")
    is_on("a")
    tab.open_thread("in b")
    is_on("b")
    tab.page.go_back()
    is_on("a")
    tab.go("Memory")
    tab.shows("What is remembered about alice")
    tab.go("Chat")
    is_on("a")
    tab.page.reload()
    is_on("a")

    tab.choose("User", "Bob")
    tab.shows("Only Bob's threads")
    tab.chat_is()
    expect(tab.sidebar).not_to_contain_text("in b")
    # A timer's request that crosses the choice does this now and then.
    tab.page.evaluate("history.pushState({}, '', location.search + '&thread=a')")
    tab.page.go_back()
    is_on("a")
    expect(tab.page.get_by_role("combobox", name="User")).to_have_value("alice")
    tab.choose("User", "Bob")
    tab.shows("Only Bob's threads")


def test_opening_writes_nothing_and_a_bad_address_says_why(app, visit, sql):
    visit(app, "/?user=nobody&thread=new").shows("See what an agent remembers")
    visit(app, "/memory?user=nobody").shows("Nothing here yet")
    visit(app, "/?user=" + "x" * 200).shows("A user name can have 100 characters")
    assert sql("SELECT * FROM profiles") == []


def test_threads_can_be_named_tuned_found_renamed_and_deleted(app, visit, ollama, alice):
    tab = visit(app)
    tab.ask("about marmots")
    tab.menu("More", "my own thread_id")
    tab.dialog.get_by_label("thread_id").fill("a")
    tab.click("Start", tab.dialog)
    tab.shows("already have a thread called a")
    tab.dialog.get_by_label("thread_id").fill("user-session-1")
    tab.click("Start", tab.dialog)
    expect(tab.box).to_have_attribute("placeholder", "Message in user-session-1")

    tab.menu("Thread", "System prompt")
    tab.dialog.get_by_label("System prompt").fill("Be brief.")
    tab.click("Save")
    expect(tab.dialog).to_have_count(0)
    tab.ask("about otters")
    assert ollama.chats[-1]["messages"][0]["content"] == "Be brief."
    tab.click("Rename", tab.sidebar)
    tab.dialog.get_by_label("Title").fill("Rivers")
    tab.click("Rename", tab.dialog)
    expect(tab.sidebar).to_contain_text("Rivers")

    tab.sidebar.get_by_role("searchbox").fill("marmot")
    expect(tab.sidebar).not_to_contain_text("Rivers")
    expect(tab.sidebar).to_contain_text("about marmots")
    tab.sidebar.get_by_role("searchbox").fill("")

    ollama.will("still going", Gate())
    tab.send("more")
    tab.shows("still going")
    tab.click("Delete", tab.sidebar)
    tab.click("Delete thread")
    tab.shows("See what an agent remembers")
    assert [thread.thread_id for thread in alice.threads()] == ["a"]


def test_a_long_thread_shows_its_end_its_summary_and_its_limit(serve, visit, open_workspace):
    thread = open_workspace(context=2048).user("alice").thread("a")
    for number in range(12):
        thread.send(f"turn{number} " + "word " * 60)
    tab = visit(serve(environment={"THREADGLASS_CONTEXT": "2048"}))
    tab.shows("of 2,048 tokens")
    tab.shows("reads a summary of")
    tab.lacks("You said: turn0 ")
    tab.page.get_by_role("button", name="Show earlier").click()
    expect(tab.messages).to_have_count(24)

    tab.send(too_big := "word " * 3000)
    tab.shows("Send it in parts")
    expect(tab.box).to_have_value(too_big)


def test_a_first_run_chats_at_once_and_gets_its_model_in_one_click(serve, visit, ollama):
    ollama.models.clear()
    ollama.pull_script.insert(1, gate := Gate())
    tab = visit(serve(environment={"THREADGLASS_DATABASE": "memory"}))
    for text in ("a restart forgets", "is not an AI", "qwen3:1.7b (1.4 GB)"):
        tab.shows(text)
    tab.click("Download qwen3 (5.2 GB)")
    tab.shows("1 of 4 MB")
    tab.ask("What is 4534*21345?")
    expect(tab.messages.last).to_contain_text("4534*21345 = 96778230")
    expect(tab.messages.last).to_contain_text("rules, not AI")
    gate.set()
    tab.click("Use qwen3")
    tab.ask("hello")
    tab.shows("You said: hello")
    eventually(lambda: ollama.loads)


def test_a_thread_whose_model_is_down_says_so(serve, visit, alice):
    alice.thread("a").send("first")
    tab = visit(serve(environment={"OLLAMA_BASE_URL": f":{free_port()}", "PATH": ""}))
    tab.send("My name is Alice")
    tab.shows("Cannot reach Ollama")
    tab.shows("Install Ollama and qwen3")
    tab.chat_is("first", "You said: first", "My name is Alice")
