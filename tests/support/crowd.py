"""A class that chats on a shared server."""

import asyncio
import random
import re

import httpx

from .http import eventually
from .wire_tab import wire_tab


def invitation(app):
    """The class code and the teacher's secret, as the server printed them."""
    return eventually(
        lambda: re.search(r"(?s)Class code: +(\S+).*secret: +(\S+)", app.log), 60
    ).groups()


def join(app, name, passcode="open sesame"):
    """The student's token."""
    form = {"code": invitation(app)[0], "name": name, "passcode": passcode}
    reply = httpx.post(f"{app.url}/join", data=form, trust_env=False, verify=False, timeout=60)
    return reply.cookies["threadglass"]


async def chat(app, tokens, turns, pause, question=""):
    """Each sends `s3t7x …`, and waits for `Re-s3t7x`. Returns the waits, and what went wrong."""
    waits, faults, everyone = [], [], asyncio.Barrier(len(tokens))

    async def student(number, token):
        rng = random.Random(number)
        async with wire_tab(app, token) as tab:
            await tab.rerun()
            await tab.idle()
            await everyone.wait()
            await asyncio.sleep(rng.uniform(0, pause))
            for turn in range(turns):
                await tab.rerun(f"s{number}t{turn}x {question}")
                waits.append(await tab.until(lambda: tab.shows(f"Re-s{number}t{turn}x")))  # noqa: B023
                await asyncio.sleep(rng.uniform(pause / 2, pause * 1.5))
                seen = set(re.findall(r"s(\d+)t\d+x", " ".join(tab.texts)))
                faults.extend(f"{number} saw {other}" for other in seen - {str(number)})
            await tab.idle()
            faults.extend(tab.errors)

    await asyncio.gather(*(student(*each) for each in enumerate(tokens)))
    return waits, faults


def misplaced(workspace, students, turns):
    """Those whose thread is not exactly their own messages, each followed by its reply."""

    def is_whole(number):
        thread = workspace.user(f"student {number}", "class-1").thread("t")
        wanted = [f"{kind}s{number}t{turn}x" for turn in range(turns) for kind in ("", "Re-")]
        return [message.text.split()[0] for message in thread.messages()] == wanted

    return [number for number in range(students) if not is_whole(number)]
