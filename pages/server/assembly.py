"""Puts the server together, and starts and stops what it holds."""

import asyncio
import importlib
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from agent.errors import ThreadglassError
from agent.settings import load_settings

from ..ui.resource import shared_door, shared_workspace
from .boundary import Boundary
from .gate import Gate
from .relay import Relay

OPEN_FILES = 10_000


def middleware() -> list[Middleware]:
    """Outermost first."""
    try:
        shared = load_settings().share
    except ThreadglassError:  # the first page meets it again, and shows it
        shared = False
    gate = [Middleware(Gate)] if shared else []
    return [Middleware(Boundary, shared), *gate, Middleware(Relay)]


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    _allow_many_files()
    # The browser loads its scripts meanwhile.
    opening = asyncio.create_task(asyncio.to_thread(_open_early))
    yield
    await opening
    await asyncio.to_thread(st.cache_resource.clear)  # closes the workspace, and any sandboxes


def _allow_many_files() -> None:
    """Each sandbox keeps a dozen files open, and macOS allows a process only 256 at first."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
        if 0 <= now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _open_early() -> None:
    try:
        if (settings := shared_workspace().settings).share:
            from .invitation import print_invitation

            door = shared_door()
            print_invitation(
                door.classes.current().code, None if settings.teacher_secret else door.secret
            )
    except ThreadglassError as error:
        print(error, file=sys.stderr)
    importlib.import_module("pandas")  # or write_stream would, and hold up the first reply
