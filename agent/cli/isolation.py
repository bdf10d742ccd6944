"""`check-isolation`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import threadglass
from threadglass import InputError

from ..errors import describe
from .common import (
    ContextOption,
    GraphOption,
    TenantKeyOption,
    UserKeyOption,
    model_ready,
    named_values,
    settings,
    show,
    write_privately,
)

if TYPE_CHECKING:
    from threadglass import Report

LeakName = Literal["shared-thread", "shared-namespace", "prefix-match", "no-checkpointer"]


def _many(metavar: str, about: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{about} Repeatable.")


def check_isolation(
    context: typer.Context,
    scenarios: Annotated[
        list[Path] | None, typer.Argument(help="TOML files to run instead.")
    ] = None,
    report: Annotated[
        list[Path] | None, _many("FILE", "Write a .html, .json or .xml file.")
    ] = None,
    leak: Annotated[
        LeakName | None, typer.Option(help="Check a broken set-up, to see it fail.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            help="A model for the built-in agent. With --graph, `own` leaves it its model."
        ),
    ] = None,
    leaks_only: Annotated[bool, typer.Option("--leaks-only", help="Ignore forgetting.")] = False,
    graph: GraphOption = None,
    user_key: UserKeyOption = None,
    tenant_key: TenantKeyOption = None,
    values: ContextOption = None,
    input: Annotated[list[str] | None, _many("NAME=VALUE", "For a field of its input.")] = None,
    call: Annotated[list[str] | None, _many("TOOL", "Let the stand-in call this tool.")] = None,
    say: Annotated[list[str] | None, _many("TEXT", "Say this too. {} becomes a marker.")] = None,
    answer: Annotated[list[str] | None, _many("VALUE", "Text or JSON for an interrupt.")] = None,
    waive: Annotated[list[str] | None, _many("NAME", "A node or namespace to leave out.")] = None,
    allow_host: Annotated[list[str] | None, _many("HOST", "Let it connect to this host.")] = None,
    turns: Annotated[int | None, typer.Option(help="Of the long chat. Default: 36.")] = None,
) -> None:
    """Check on scratch data that memory stays where it belongs. Exits with 0 if it passed, 1 on a
    leak or a loss, and 2 if the check is incomplete."""
    from ..graphs.custom.fields import StateField
    from ..isolation.report_formats import FORMATS

    try:
        for file in (files := [file.absolute() for file in report or ()]):
            if file.suffix.lower() not in FORMATS:
                raise InputError(f"{file.name} should end in {', '.join(FORMATS)}.")
        answers = [*map(StateField("--answer").parse, answer or ())]
        options: Any = {"input": named_values("--input", input or []), "call": call, "say": say}
        options |= {"answer": answers, "waive": waive, "allow_host": allow_host}
        options |= {"user_key": user_key, "tenant_key": tenant_key}
        options |= {"context": named_values("--context", values or [])}
        options = {name: value for name, value in options.items() if value}
        options |= {} if turns is None else {"turns": turns}
        result = _run(
            scenarios or [], leak, model or context.obj, graph or settings().graph, options
        )
        result = result.ignoring_forgetting() if leaks_only else result
        show(result.details())
        show(
            f"{result.subject}: {result.headline}. Model: {result.model}. "
            f"Storage: {result.storage}. {result.seconds:.1f} s."
        )
        for file in files:
            write_privately(file, FORMATS[file.suffix.lower()](result))
    except Exception as error:
        show(f"Could not check. {describe(error)}", aside=True)
        raise typer.Exit(2) from None
    if leak:
        from ..isolation.broken_setups import LEAKS

        show(f"The mistake: {LEAKS[leak].story}")
    raise typer.Exit(result.exit_code)


def _run(
    files: list[Path], leak: str | None, model: str | None, graph: str | None, options: Any
) -> "Report":
    from ..graphs.custom.source import enter_project
    from ..isolation.broken_setups import LEAKS
    from ..isolation.check import check_app
    from ..isolation.scenario import read_scenario_file

    def watch(done: float, check: str) -> None:
        if check not in started or done - started[check] >= 0.2:
            started[check] = done
            show(f"{done:4.0%}  {check}", aside=True)

    started: dict[str, float] = {}
    scenarios = [*map(read_scenario_file, files)]
    if graph:
        if leak:
            raise InputError("--leak is for the built-in agent, not for --graph.")
        source = enter_project(graph)
        return threadglass.check_isolation(
            source, scenarios=scenarios, model=model, watch=watch, **options
        )
    if options or model == "own":
        flag = next(iter(options), "model own").replace("_", "-")
        raise InputError(f"--{flag} needs --graph.")
    with model_ready(model or "practice"):
        workspace_type = LEAKS[leak].workspace_type if leak else threadglass.Workspace
        return check_app(settings(), workspace_type, scenarios, watch)
