"""A chat in the terminal. Replies go to standard output and all else to standard error."""

import shlex
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

import threadglass
from threadglass import ThreadglassError

from .common import ModelOption, TenantOption, UserOption, model_ready, open_workspace, show


def chat(
    context: typer.Context,
    user: UserOption,
    tenant: TenantOption,
    message: Annotated[str | None, typer.Argument(help="Without it, reads line by line.")] = None,
    thread_id: Annotated[str | None, typer.Option("--thread", help="Default: a new one.")] = None,
    memory: Annotated[
        bool | None, typer.Option("--memory/--no-memory", help="Switch the thread's memory.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Chat in the terminal."""
    model = model or context.obj
    with model_ready(model), open_workspace() as workspace:
        thread = workspace.user(user, tenant).thread(thread_id)
        if memory is not None:
            thread.configure(memory=memory)
        if model:
            thread.configure(model=workspace.settings.ollama_model)
        name = thread.model or workspace.settings.ollama_model
        name = "practice model: rules, not AI" if name == "practice" else name
        show(f"[{thread.id} · {name}]", aside=True)
        failed = False
        for text in _typed_lines() if message is None else [message]:
            try:
                print_turn(thread, thread.start(text))
            except ThreadglassError as error:
                show(str(error), aside=True)
                failed = True
    raise typer.Exit(failed)


def _typed_lines() -> Iterator[str]:
    while True:
        if sys.stdin.isatty():
            show("> ", end="", aside=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.rstrip("\r\n")


def print_turn(thread: "threadglass.Thread", run: "threadglass.Run") -> None:
    from ..events import Reply, Token, ToolAnswered, ToolCalled
    from ..messages.notes import ENDINGS, notes_of

    for event in run:
        match event:
            case Token(text):
                show(text, end="")
            case ToolCalled(call):
                show(f"[{call['name']} {call['args']}]", aside=True)
            case ToolAnswered(result):
                reused = "reused: " if notes_of(result).get("reused") else ""
                show(f"[{reused}{result.text}]", aside=True)
            case Reply(ending=ending):
                show("")
                if ending in ENDINGS:
                    show(f"[{ENDINGS[ending]}]", aside=True)
    print_approval(thread)


def print_approval(thread: "threadglass.Thread") -> None:
    if approval := thread.approvals.waiting():
        for number, call in enumerate(approval.calls, 1):
            show(f"Call {number}: {call['name']} {call['args']}", aside=True)
        account = thread.memories.account
        command = ["threads", "answer", thread.id, approval.id, "--user", account.name]
        command += ["--tenant", account.tenant.name]
        command += [f"--approve={number + 1}" for number in range(len(approval.calls))]
        show(f"To go on: {shlex.join(command)} (or --decline)", aside=True)
