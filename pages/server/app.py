"""Puts the server together, and starts and stops what it holds."""

import asyncio
import importlib
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from threadglass import ThreadglassError
from threadglass.agent.settings import load_settings

from .exactly_once import ExactlyOnce
from .origin_policy import OriginPolicy
from .require_sign_in import RequireSignIn
from .resources import served, shared_database, shared_sign_ins, shared_workspace

OPEN_FILES = 10_000


def middleware() -> list[Middleware]:
    """Outermost first."""
    try:
        shared = load_settings().share
    except ThreadglassError:  # the first page will show this error
        shared = False
    guard = [Middleware(RequireSignIn)] if shared else []
    return [Middleware(OriginPolicy, shared), *guard, Middleware(ExactlyOnce)]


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
        if served().open and not served().graph:
            shared_database()
        elif (settings := shared_workspace().settings).share:
            from .invitation import print_invitation

            secret = None if settings.teacher_secret else shared_sign_ins().secret
            print_invitation(shared_sign_ins().classes.current().code, secret)
    except ThreadglassError as error:
        print(error, file=sys.stderr)
    importlib.import_module("pandas")  # or write_stream would, and hold up the first reply
