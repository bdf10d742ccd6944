"""SIGKILL at random moments. `--kills 100` is the full measure."""

import json
import multiprocessing
import random
import time
from collections import Counter, defaultdict

from sqlalchemy import text

from threadglass import Workspace
from threadglass.agent.settings import load_settings

from ..support import victim
from ..support.backends import SHARED

pytestmark = SHARED


def promises(journal, said):
    """Updates what each thread must hold. Returns those that may also be empty, and the action
    that was cut short."""
    either, action = set(), None
    for line in journal.read_text().splitlines():
        event, thread, detail = json.loads(line)
        if event == "doing":
            action = detail
        elif event == "sent":
            said[thread].append(detail)
        elif event == "copying":
            said[thread] = list(said[detail])
        elif event == "removed":
            said[thread] = []
        either = {thread} if event in ("copying", "removing") else set()
    journal.unlink()
    return either, action


def questions(thread):
    return [message.text for message in thread.messages() if message.type == "human"]


def assert_agreement(workspace):
    with workspace.backend.catalogue.connect() as db:
        ours = db.execute(
            text("SELECT key, steps.id FROM steps JOIN threads ON threads.id = thread")
        )
        theirs = db.execute(text("SELECT thread_id, checkpoint_id FROM checkpoints"))
        assert set(ours) == set(theirs)
        for leftovers in ("threads WHERE pending IS NOT NULL", "outbox", "scrubs"):
            assert db.execute(text(f"SELECT * FROM {leftovers}")).all() == []
    live = workspace.store.history.page(
        owner := ("default", "users", "alice"), "live", owner, None, 0
    )
    stored = workspace.store.search(owner, limit=10_000)
    assert {memory.key for memory in live} == {item.key for item in stored}


def test_nothing_that_was_shown_as_sent_is_lost(request, tmp_path):
    settings, journal = load_settings(ollama_model="practice"), tmp_path / "journal"
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        [
            victim.__name__,
            "threadglass.agent.storage.sqlite.backend",
            "threadglass.agent.storage.postgres.backend",
        ]
    )
    rng, said, cut_short = random.Random(6), defaultdict(list), Counter()
    for seed in range(request.config.getoption("--kills")):
        ready = processes.Event()
        process = processes.Process(target=victim.work, args=(settings, journal, seed, ready))
        process.start()
        assert ready.wait(60)
        time.sleep(rng.uniform(0.02, 0.5))
        assert process.is_alive()
        process.kill()
        process.join()
        if settings.storage == "postgres":
            time.sleep(0.1)  # for the server to notice, and free its locks

        either, action = promises(journal, said)
        cut_short[action] += 1
        with Workspace(settings) as workspace:
            alice = workspace.user("alice")
            for name in {*said, *(record.thread_id for record in alice.threads())}:
                found, promised = questions(alice.thread(name)), said[name]
                # One more may have been stored just before its sender could say so.
                assert promised in (found, found[:-1]) or (name in either and not found), seed
                said[name] = found
            assert_agreement(workspace)
            for record in alice.threads(3):
                thread = alice.thread(record.thread_id)
                if seed % 2 and not record.approval and any(c.next for c in thread.checkpoints(1)):
                    thread.retry().result()
                assert thread.send("What is 6*7?").text == "6*7 = 42"
                said[thread.id].append("What is 6*7?")
            for record in alice.threads()[6:]:
                alice.thread(record.thread_id).delete()
                del said[record.thread_id]
    print("Killed during:", dict(cut_short))
