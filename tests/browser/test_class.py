"""A class, as students and the teacher see it."""

import csv

import pytest
from playwright.sync_api import expect

from ..support.crowd import invitation
from ..support.fake_ollama import Gate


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


def test_the_teacher_follows_and_manages_the_class(app, student, visit):
    code, secret = invitation(app)
    teacher = visit(app, "/class")
    teacher.page.get_by_label("Secret").fill(secret)
    teacher.page.keyboard.press("Enter")
    teacher.shows(code)
    teacher.shows("Nobody has joined yet")

    sam = student("Sam", "/lessons?lesson=thread-isolation")
    sam.click("Yes")
    teacher.shows("of 1 predictions right")
    rows = list(
        csv.reader(download(teacher, "Progress as CSV").path().read_text("utf-8").splitlines())
    )
    assert (rows[1][0], rows[1][4]) == ("Sam", "1")
    sam.go("Chat")
    sam.ask("marzipan")
    teacher.page.reload()
    teacher.page.get_by_role("link", name="Chats").click()
    teacher.chat_is("marzipan", "You said: marzipan")

    teacher.go("Class")
    teacher.menu("Manage", "Reset the student")
    teacher.click("Reset for good")
    sam.shows("See what an agent remembers")
    teacher.lacks("predictions right")
    teacher.menu("Manage", "Reset the passcode")
    teacher.click("Make a new passcode")
    passcode = teacher.dialog.locator("code").inner_text()
    teacher.close_dialog()
    sam.shows("Join the class")
    sign_in(sam, code, "Sam", "open sesame")
    sam.shows("not its passcode")
    sign_in(sam, code, "Sam", passcode)
    sam.shows("Signed in as Sam")

    teacher.click("Start a new class")
    teacher.click("Start it")
    teacher.shows("Join class-2")
    sam.shows("Join the class")
