"""A chat in the terminal. Replies go to standard output and all else to standard error."""

import json
import shlex
import sys
from collections.abc import Iterator
from typing import Annotated, Any, cast

import typer

import threadglass
from threadglass import ThreadglassError

from .common import (
    ContextOption,
    GraphOption,
    ModelOption,
    TenantKeyOption,
    TenantOption,
    UserKeyOption,
    UserOption,
    model_ready,
    open_workspace,
    show,
    use_graph,
)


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
    graph: GraphOption = None,
    user_key: UserKeyOption = None,
    tenant_key: TenantKeyOption = None,
    values: ContextOption = None,
) -> None:
    """Chat in the terminal."""
    model = model or context.obj
    use_graph(graph, user_key, tenant_key, values)
    with model_ready(model), open_workspace(in_its_folder=True) as workspace:
        thread = workspace.user(user, tenant).thread(thread_id)
        if memory is not None:
            thread.configure(memory=memory)
        if model and not workspace.settings.graph:
            thread.configure(model=workspace.settings.ollama_model)
        name = workspace.settings.graph or thread.model or workspace.settings.ollama_model
        registry = workspace.models.registry
        if not workspace.settings.graph and (host := registry.remote(name)):
            name = f"{name}, on {host}: chats and memories go there"
        name = "practice model: rules, not AI" if name == "practice" else name
        show(f"[{thread.id} · {name}]", aside=True)
        failed = False
        for text in _typed_lines() if message is None else [message]:
            if not (text.strip() or message is not None or _paused_before(thread)):
                continue
            try:
                print_turn(thread, _start(thread, text))
            except ThreadglassError as error:
                show(str(error), aside=True)
                failed = True
    raise typer.Exit(failed)


def _paused_before(thread: "threadglass.Thread") -> str | None:
    """Only a graph of your own pauses."""
    is_own = isinstance(thread, threadglass.GraphThread) and not thread.approvals.waiting()
    return next((step.next for step in thread.checkpoints(1)), None) if is_own else None


def _start(thread: Any, text: str) -> "threadglass.Run":
    """While a graph of your own waits at an interrupt, the line is the answer: JSON, or text."""
    if (waiting := thread.approvals.waiting()) and waiting.interrupts:
        from ..graphs.custom.fields import StateField

        answer = {waiting.interrupts[0].id: StateField("The answer").parse(text)}
        return cast("threadglass.Run", thread.answer_each(answer))
    goes_on = not text.strip() and _paused_before(thread)
    return cast("threadglass.Run", thread.retry() if goes_on else thread.start(text))


def _typed_lines() -> Iterator[str]:
    while True:
        if sys.stdin.isatty():
            show("> ", end="", aside=True)
        if not (line := sys.stdin.readline()):
            return
        yield line.rstrip("\r\n")


def print_turn(thread: "threadglass.Thread", run: "threadglass.Run") -> None:
    from ..events import Reply, Token, ToolAnswered, ToolCalled
    from ..messages.notes import ENDINGS, notes_of

    has_text = False
    for event in run:
        match event:
            case Token(text):
                show(text, end="")
                has_text = True
            case ToolCalled(call):
                show(f"[{call['name']} {call['args']}]", aside=True)
            case ToolAnswered(result):
                reused = "reused: " if notes_of(result).get("reused") else ""
                show(f"[{reused}{result.text}]", aside=True)
            case Reply(text, _, ending):
                show("" if has_text else text)
                if ending == "paused":
                    show(
                        f"[Paused before {_paused_before(thread)}. An empty line goes on.]",
                        aside=True,
                    )
                elif ending in ENDINGS:
                    show(f"[{ENDINGS[ending]}]", aside=True)
    print_approval(thread)


def print_approval(thread: "threadglass.Thread") -> None:
    if (approval := thread.approvals.waiting()) and approval.interrupts:
        asked = approval.interrupts[0]
        value = json.dumps(asked.value, ensure_ascii=False)
        show(f"{asked.node} asks: {value}\nYour next message is the answer.", aside=True)
    elif approval:
        for number, call in enumerate(approval.calls, 1):
            show(f"Call {number}: {call['name']} {call['args']}", aside=True)
        account = thread.memories.account
        command = ["threads", "answer", thread.id, approval.id, "--user", account.name]
        command += ["--tenant", account.tenant.name]
        command += [f"--approve={number + 1}" for number in range(len(approval.calls))]
        show(f"To go on: {shlex.join(command)} (or --decline)", aside=True)
