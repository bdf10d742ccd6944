"""A class, as students and the teacher see it."""

import csv
import re
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from ..support.app import ROOT
from ..support.crowd import invitation
from ..support.fake_ollama import Gate
from ..support.nginx import nginx_before


@pytest.fixture
def app(serve):
    return serve("--share")


@pytest.fixture
def student(app, visit):
    def arrive(name, address="/?thread=t"):
        tab = visit(app, address)
        tab.shows("The teacher can read your chats")
        sign_in(tab, invitation(app)[0], name, "open sesame")
        tab.shows(f"Signed in as {name}")
        return tab

    return arrive


def sign_in(tab, *values):
    for label, value in zip(("Class code", "Your name", "Your passcode"), values, strict=True):
        tab.page.get_by_label(label).fill(value)
    tab.page.get_by_role("button", name="Join").click()


def download(tab, label):
    with tab.page.expect_download() as started:
        tab.click(label)
    return started.value


@pytest.mark.slow
def test_with_your_own_graphs_a_student_sees_only_what_their_runs_wrote(
    serve, visit, open_workspace
):
    app, tabs = serve("--share", "--graph", "examples"), {}
    for name, fact in [("Sam", "marzipan"), ("Kim", "liquorice")]:
        tabs[name] = tab = visit(app, "/")
        sign_in(tab, invitation(app)[0], name, "open sesame")
        tab.choose("Graph", "facts")
        expect(tab.page.get_by_role("heading", name="facts")).to_be_visible()
        tab.ask(f"Remember that I like {fact}")
    tab.row("· answer")
    tab.dialog.get_by_role("tab", name="Store").click()
    expect(tab.dialog).to_contain_text("liquorice")
    tab.lacks("marzipan")
    tab.page.goto(f"{app.url}/memory?graph=facts&user=Sam&tenant=class-1")
    tab.shows("liquorice")
    tab.lacks(re.compile("marzipan|Sam"))
    as_sam = "left_user=Sam&left_tenant=class-1&left_thread=one"
    tab.page.goto(f"{app.url}/isolation?graph=facts&view=pair&{as_sam}")
    tab.shows("Left: Kim in class-1")
    tab.page.goto(f"{app.url}/isolation?graph=facts&view=trace")
    tab.page.get_by_label("A word or phrase").fill("I like")
    tab.page.keyboard.press("Enter")
    tab.shows("memories/")
    tab.lacks("marzipan")

    teacher = visit(app, "/teacher")
    teacher.page.get_by_label("secret").fill(invitation(app)[1])
    teacher.page.keyboard.press("Enter")
    teacher.menu("Manage", "Erase the student", 1)
    teacher.shows("Threads: 1 · memories: 1, in all graphs")
    teacher.click("Erase for good")
    teacher.shows("Sam has been erased")
    store = open_workspace(graph=f"{ROOT / 'examples'}:facts").store
    assert [item.value for item in store.search(())] == [{"fact": "I like liquorice"}]


def test_a_student_is_who_they_signed_in_as_everywhere(app, student, workspace, ollama):
    workspace.user("Sam").memories.add("The owner's own secret")
    sam = student("Sam")
    workspace.knowledge("class-1").add("Lunch is at noon")
    sam.ask("marzipan")
    sam.page.reload()
    sam.chat_is("marzipan", "You said: marzipan")
    sam.menu("Thread", "Export")
    export = download(sam, "Markdown")
    assert "marzipan" in export.path().read_text()
    sam.close_dialog()

    kim = student("Kim", "/memory?user=Sam&tenant=default")
    kim.shows("What is remembered about Kim")
    assert kim.page.evaluate("async url => (await fetch(url)).status", export.url) == 404
    kim.sidebar.get_by_text("Shared knowledge").click()
    expect(kim.page.get_by_test_id("stText")).to_have_text("Lunch is at noon")
    for absent in ("Add", "Import", "Edit", "Delete"):
        expect(kim.button(absent)).to_have_count(0)
    for page in ("storage", "class"):
        kim.page.goto(f"{app.url}/{page}")
        kim.shows("Only the teacher can open this page")
    kim.page.goto(f"{app.url}/isolation?view=pair&left_tenant=class-1&left_user=Sam&left_thread=t")
    kim.shows("Left: Sam in class-1")
    kim.send("in my sandbox")
    kim.chat_is(*["in my sandbox", "You said: in my sandbox"] * 2)
    assert len(workspace.user("Sam", "class-1").thread("t").messages()) == 2
    kim.page.goto(f"{app.url}/?user=Sam&tenant=class-1&thread=t")
    kim.shows("Only Kim's threads")
    kim.lacks("demo")
    expect(kim.page.get_by_role("combobox", name="User")).to_have_count(0)

    ollama.will("slow", gate := Gate())
    sam.send("first")
    sam.shows("slow")
    kim.send("second")
    kim.shows("number 1 in line")
    gate.set()
    kim.chat_is("second", "You said: second")

    [token] = [c["value"] for c in kim.page.context.cookies() if c["name"] == "threadglass"]
    assert not any(token in url for url in kim.requests)
    kim.menu("Signed in as Kim", "Sign out")
    kim.shows("Join the class")
    kim.page.goto(app.url)
    kim.shows("Join the class")


@pytest.mark.slow
def test_the_teacher_follows_and_manages_the_class(app, student, visit):
    code, secret = invitation(app)
    teacher = visit(app, "/class")
    teacher.page.get_by_label("Secret").fill(secret)
    teacher.page.keyboard.press("Enter")
    teacher.shows(code)
    teacher.shows("Nobody has joined yet")

    sam = student("Sam", "/lessons?lesson=thread-isolation")
    sam.click("['red', 'green']")
    teacher.shows("of 1 predictions right")
    teacher.shows("In lesson 3, at step 2")
    teacher.sidebar.get_by_text("Predictions, without names").click()
    teacher.shows("1 of 1 have predicted")
    teacher.lacks("Sam")
    teacher.sidebar.get_by_text("Students", exact=True).click()
    sam.sidebar.get_by_text("Exercises", exact=True).click()
    report = '{"format": "threadglass-exercises", "version": 1, "exercises": {"state": %s}}'
    for mark, words in [
        ("7", "This is not a report"),
        ('{"passed": 4, "checks": 4}', "Handed in: 1 of"),
    ]:
        file = {"name": "r.json", "mimeType": "text/plain", "buffer": (report % mark).encode()}
        sam.page.locator("input[type=file]").set_input_files(file)
        sam.shows(words)
    teacher.shows("exercises, self-reported")
    rows = list(
        csv.reader(download(teacher, "Progress as CSV").path().read_text("utf-8").splitlines())
    )
    assert (rows[1][0], rows[1][4]) == ("Sam", "1")
    sam.go("Chat")
    sam.ask("marzipan")
    teacher.page.reload()
    teacher.page.get_by_role("link", name="Chats").click()
    teacher.chat_is("marzipan", "You said: marzipan")
    for page, words in (("Memory", "remembered about Sam"), ("Lab", "Run the check")):
        teacher.go(page)
        teacher.shows(words)
        expect(teacher.page.get_by_text("You are acting as Sam")).to_be_in_viewport()
    teacher.go("Class")
    teacher.page.get_by_role("link", name="The class's shared knowledge").click()
    teacher.shows("Every user of the tenant class-1")
    teacher.go("Chat")
    teacher.shows("Only guest's threads")
    teacher.lacks("acting as")

    teacher.go("Class")
    teacher.menu("Manage", "Reset the student")
    teacher.click("Reset for good")
    sam.shows("See what an agent remembers")
    teacher.lacks("predictions right")
    teacher.menu("Manage", "Reset the passcode")
    teacher.button("Make a new passcode").dblclick(delay=40)
    passcode = teacher.dialog.locator("code").inner_text()
    teacher.close_dialog()
    sam.shows("Your passcode was changed")
    sign_in(sam, code, "Sam", "open sesame")
    sam.shows("not its passcode")
    sign_in(sam, code, "Sam", passcode)
    sam.shows("Signed in as Sam")

    # The teacher's message to an erased student's chat does not bring them back.
    second = visit(app, "/?tenant=class-1&user=Sam&thread=t", beside=teacher)
    second.shows("You are acting as Sam")
    teacher.menu("Manage", "Erase the student")
    expect(teacher.dialog).to_contain_text("Sam, of the tenant class-1")
    teacher.click("Erase for good")
    sam.shows("may have erased")
    second.page.reload()
    second.shows("Sam is no longer here")
    sign_in(sam, code, "Sam", "a new start")
    sam.shows("Signed in as Sam")

    second.page.goto(f"{app.url}/class")
    second.shows("Join class-1")
    teacher.click("Start a new class")
    teacher.click("Start it")
    second.shows("Join class-2")
    sam.shows("The teacher closed your class")


@pytest.mark.slow
def test_a_class_behind_a_tls_proxy_and_a_restart(serve, visit, tmp_path, downloads, ollama):
    app = serve("--share", environment={"STREAMLIT_SERVER_ADDRESS": "127.0.0.1"})
    code, secret = invitation(app)
    with nginx_before(app, tmp_path, downloads) as url:
        proxy = SimpleNamespace(url=url)
        sam = visit(proxy, "/?thread=t")
        sign_in(sam, code, "Sam", "open sesame")
        ollama.will("first words", gate := Gate(), " and the rest")
        sam.send("hello")
        sam.shows("first words")
        gate.set()
        sam.chat_is("hello", "first words and the rest")
        [cookie] = [each for each in sam.page.context.cookies() if each["name"] == "threadglass"]
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
        sam.idle()
        sam.menu("Thread", "Export")
        file = {"name": "t.json", "mimeType": "application/json"}
        file["buffer"] = download(sam, "JSON").path().read_bytes()
        sam.close_dialog()
        sam.menu("More", "Import a thread")
        sam.dialog.locator("input[type=file]").set_input_files(file)
        sam.dialog.get_by_label("thread_id").fill("copy")
        sam.click("Import", sam.dialog)
        sam.shows("Imported copy")
        assert all(request.startswith((url, "data:", "blob:")) for request in sam.requests)

        # A new sign-in in the same browser ends the first tab's.
        teacher = visit(proxy, "/teacher?next=/class", beside=sam)
        teacher.page.get_by_label("Secret").fill(secret)
        teacher.page.keyboard.press("Enter")
        teacher.shows(url)
        sam.shows("Go on as the teacher")
        sam.page.close()
        app.stop()
        app.start()
        teacher.shows("started again with a new secret")
        teacher.shows("Teacher's sign-in")


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_a_class_on_two_processes_goes_on_when_one_is_killed(
    serve, visit, ollama, postgres, monkeypatch, tmp_path, downloads, open_workspace
):
    monkeypatch.setenv("THREADGLASS_DATABASE", postgres.new_database())
    monkeypatch.setenv("OLLAMA_NUM_PARALLEL", "9")
    apps = [serve("--share") for _ in range(2)]
    code, tabs = invitation(apps[0])[0], {}

    def sockets(app):
        links = psutil.Process(app.process.pid).net_connections()
        return sum(link.laddr.port == app.port and link.status == "ESTABLISHED" for link in links)

    with nginx_before(apps[0], tmp_path, downloads, apps[1]) as url:
        while len(tabs) < 3 or not all(map(sockets, apps)):
            name = f"student{len(tabs)}"
            tabs[name] = tab = visit(SimpleNamespace(url=url), "/?thread=t")
            sign_in(tab, code, name, "open sesame")
            tab.ask(f"one {name}")
        gate, answer = Gate(), ollama.otherwise
        ollama.otherwise = lambda request: ["Well.", gate]
        for name, tab in tabs.items():
            tab.send(f"two {name}")
            tab.shows("Well.")
        apps[0].kill()
        ollama.otherwise = answer
        gate.set()

        resumed = 0
        for name, tab in tabs.items():
            ending = tab.button("Resume").or_(tab.button("Retry"))
            expect(tab.button("Stop")).to_have_count(0, timeout=60_000)
            expect(ending).to_be_enabled()
            if tab.button("Resume").count():
                resumed += 1
                tab.click("Resume")
                tab.shows(f"You said: two {name}")
            tab.idle()
            tab.ask(f"three {name}")
            tab.shows(f"Signed in as {name}")
        assert 0 < resumed < len(tabs)

    workspace = open_workspace()
    for name in tabs:
        said = [message.text for message in workspace.user(name, "class-1").thread("t").messages()]
        assert (said[::2], len(said)) == ([f"{n} {name}" for n in ("one", "two", "three")], 6)
