"""Starts the app as a fork of a process that has imported the libraries, which saves seconds."""

import multiprocessing
import os
import sys

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        "threadglass.agent.workspace",
        "threadglass.agent.cli",
        "alembic.command",
        "pandas",
        "streamlit.web.cli",
        "uvicorn",
    ]
)


def _run(arguments, folder, environment, log):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = ["threadglass", *arguments]
    from threadglass.agent.cli import main

    main()


class Forked(_context.Process):
    """With as much of `Popen` as `App` needs."""

    def __init__(self, *how):
        super().__init__(target=_run, args=how)
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        assert self.exitcode is not None, "the app did not end"
