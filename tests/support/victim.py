"""A process that works at random until it is killed, and writes down what it was promised."""

import json
import random

from threadglass import Decision, Workspace
from threadglass.agent.threads.files.export import to_json

ACTIONS = ["send"] * 4 + ["approve", "import", "fork", "delete", "clear", "erase a memory"]


def work(settings, journal, seed, ready):
    rng = random.Random(seed)
    with Workspace(settings) as workspace, journal.open("a", buffering=1) as notes:
        alice = workspace.user("alice")

        def note(*entry):
            notes.write(json.dumps(entry) + "\n")

        def start(thread, text):
            run = thread.start(text)
            note("sent", thread.id, text)  # from here on, a page shows it
            return run

        ready.set()
        for number in range(10**6):
            name, action = f"s{seed}n{number}", rng.choice(ACTIONS)
            thread = alice.thread(rng.choice([*(r.thread_id for r in alice.threads(3)), name]))
            note("doing", thread.id, action := action if thread.messages() else "send")
            if action == "send":
                runs = [
                    start(thread, f"What is {number}*{n}? {name}") for n in range(rng.randint(1, 3))
                ]
                runs[-1].result()
            elif action == "approve":
                alice.memories.add(f"My code is {name}")
                start(thread, f"Forget my code {name}").result()
                thread.approvals.answer_all(
                    thread.approvals.waiting(), Decision(action="approve")
                ).result()
            elif action in ("import", "fork"):
                note("copying", name, thread.id)
                if action == "fork":
                    thread.fork(name)
                else:
                    alice.import_thread(to_json(thread).encode(), name)
                note("copied", name, None)
            elif action in ("delete", "clear"):
                note("removing", thread.id, None)
                getattr(thread, action)()
                note("removed", thread.id, None)
            else:
                alice.memories.erase(alice.memories.add(f"Secret {name}").key)
