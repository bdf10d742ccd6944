"""The shared server from outside, without a browser."""

import asyncio

import httpx
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg

from ..support.app import App
from ..support.crowd import chat, invitation, join, misplaced
from ..support.fake_ollama import Gate, question_in
from ..support.http import eventually
from ..support.reading import texts
from ..support.wire_tab import wire_tab


@pytest.fixture
def app(home):
    with App("--share", forked=True) as app:
        invitation(app)
        yield app
        assert "Traceback" not in app.log


@pytest.mark.slow
def test_thirty_at_once_lose_and_misplace_nothing(app, ollama, workspace):
    ollama.otherwise = lambda request: [f"Re-{question_in(request)}"]
    tokens = [join(app, f"student {number}") for number in range(30)]
    waits, faults = asyncio.run(chat(app, tokens, turns=3, pause=0.05))
    eventually(lambda: not any(r.pending for r in workspace.tables.threads.unsettled()))
    assert (len(waits), faults, misplaced(workspace, 30, 3)) == (90, [], [])


def test_nothing_is_served_without_a_sign_in(app):
    assert {listener.ip for listener in app.listeners()} == {"0.0.0.0"}
    with httpx.Client(base_url=app.url, trust_env=False) as client:
        for path in ("/", "/memory?user=alice", "/storage", "/class", "/app/static/x"):
            assert client.get(path).headers["location"].startswith(("/join?", "/teacher?"))
        for path in ("/media/a.json", "/_stcore/metrics", "/_stcore/agent/interact"):
            assert client.get(path).status_code == 401
        form = {"code": invitation(app)[0], "name": "<b>Sam", "passcode": "open sesame"}
        assert (
            client.post("/join", data=form, headers={"Origin": "http://other"}).status_code == 403
        )
        assert client.post("/join", content=b"x" * 20_000).status_code == 413
        assert "&lt;b&gt;Sam" in client.post("/join", data=form | {"code": "?"}).text
        assert client.post("/teacher", data={"secret": form["code"]}).status_code == 403
        assert "threadglass" not in client.cookies
        joined = client.post("/join", data=form | {"next": "//elsewhere.example"})
        assert (joined.headers["location"], "HttpOnly" in joined.headers["set-cookie"]) == (
            "/",
            True,
        )
        assert [client.get(path).status_code for path in ("/", "/_stcore/metrics")] == [200, 404]

    async def stranger():
        async with wire_tab(app, "made up") as tab:
            await tab.until(lambda: tab.redirect)
            return tab.redirect, tab.texts

    assert asyncio.run(stranger()) == ("/join", [])


def test_a_student_can_take_no_session_and_close_no_workspace(app, ollama):
    async def play():
        async with wire_tab(app, join(app, "Sam")) as sam:
            await sam.rerun()
            await sam.idle()
            ollama.will("half", gate := Gate(), " and whole")
            await sam.rerun("marzipan")
            await sam.until(lambda: sam.shows("half"))
            address = "user=Sam&tenant=class-1&thread=t"
            async with wire_tab(app, join(app, "Kim"), address, sam.session) as kim:
                await kim.socket.send(BackMsg(clear_cache=True).SerializeToString())
                await kim.rerun()
                await kim.idle()
                assert kim.session != sam.session
                assert kim.shows("Only Kim") and not kim.shows("marzipan")
            gate.set()
            await sam.until(lambda: sam.shows("half and whole"))

    asyncio.run(play())


def test_messages_sent_in_one_breath_all_arrive_though_the_tab_closes(app, workspace):
    async def play():
        async with wire_tab(app, join(app, "Sam")) as tab:
            await tab.rerun()
            await tab.idle()
            for number in range(8):
                await tab.rerun(f"m{number}")
                await tab.rerun()  # any click

    asyncio.run(play())
    thread = workspace.user("Sam", "class-1").thread("t")
    eventually(lambda: len(thread.messages()) == 16)
    assert texts(thread.messages())[::2] == [f"m{number}" for number in range(8)]


def test_without_sign_in_a_reachable_server_serves_nobody():
    command = ["-m", "uvicorn", "streamlit_app:app", "--host", "0.0.0.0", "--port"]
    with App(command=command, healthy=403) as app:
        refusal = httpx.get(app.url, trust_env=False)
    assert refusal.status_code == 403
    assert "while other computers can reach it" in refusal.text
    assert "--share" in refusal.text


def test_a_late_request_does_not_undo_a_change_made_elsewhere(thread):
    async def visit(app):
        async with wire_tab(app, query=f"user=alice&thread={thread.id}") as tab:
            await tab.rerun()
            await tab.idle()
            stale = {tab.switches["Memory"]: True}
            thread.configure(memory=False)
            for _ in ("the redraw", "a request that the browser sent before it saw that"):
                await tab.rerun(switches=stale)
                await tab.idle()

    with App(forked=True) as app:
        asyncio.run(visit(app))
    assert not thread.options.memory
