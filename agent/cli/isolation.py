"""`check-isolation`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import threadglass
from threadglass import InputError

from ..errors import describe
from .common import ModelOption, model_ready, read_bytes, settings, show, write_privately

if TYPE_CHECKING:
    from ..isolation.report import Report

LeakName = Literal["shared-thread", "shared-namespace", "prefix-match", "no-checkpointer"]
FAULTS_SHOWN = 12


def check_isolation(
    context: typer.Context,
    scenarios: Annotated[
        list[Path] | None, typer.Argument(help="TOML files to run instead.")
    ] = None,
    report: Annotated[
        list[Path] | None, typer.Option(help="Write a .html, .json or .xml file. Repeatable.")
    ] = None,
    leak: Annotated[
        LeakName | None, typer.Option(help="Check a broken set-up, to see it fail.")
    ] = None,
    graph: Annotated[str | None, typer.Option(help="A graph of your own: module:factory.")] = None,
    model: ModelOption = None,
) -> None:
    """Check on scratch data that memory stays where it belongs, by default with the practice
    model. Exits with 0 on a pass, 1 on a leak or a loss, and 2 if it could not check."""
    from ..isolation.report_formats import FORMATS

    try:
        if (graph := graph or settings().graph) and (leak or model):
            raise InputError("--leak and --model are for this app, not for --graph.")
        for file in report or ():
            if file.suffix.lower() not in FORMATS:
                raise InputError(f"{file.name} should end in {', '.join(FORMATS)}.")
        with model_ready(model or context.obj or "practice"):
            result = _run(scenarios or [], leak, graph)
        _print(result)
        for file in report or ():
            write_privately(file, FORMATS[file.suffix.lower()](result))
    except Exception as error:
        show(f"Could not check. {describe(error)}", aside=True)
        raise typer.Exit(2) from None
    if leak:
        from ..isolation.broken_setups import LEAKS

        show(f"The mistake: {LEAKS[leak].story}")
    raise typer.Exit(result.exit_code)


def _run(files: list[Path], leak: str | None, graph: str | None) -> "Report":

    from ..isolation.broken_setups import LEAKS
    from ..isolation.check import check_app, check_graph
    from ..isolation.scenario import MAX_BYTES, read_scenario

    def watch(done: float, check: str) -> None:
        if check not in started or done - started[check] >= 0.2:
            started[check] = done
            show(f"{done:4.0%}  {check}", aside=True)

    started: dict[str, float] = {}
    scenarios = []
    for file in files:
        if not file.is_file():
            raise InputError(f"There is no file {file}.")
        scenarios.append(read_scenario(file.name, read_bytes(file, MAX_BYTES)))
    if graph:
        return check_graph(graph, scenarios, watch)
    workspace_type = LEAKS[leak].workspace_type if leak else threadglass.Workspace
    return check_app(settings(), workspace_type, scenarios, watch)


def _print(report: "Report") -> None:
    from ..isolation.findings import VERDICTS
    from ..isolation.report import gravest

    faults = [finding for finding in report.findings if finding.is_fault]
    for check in report.cells():
        its_faults = [fault for fault in faults if fault.check == check]
        show(f"{VERDICTS[gravest(its_faults)] if its_faults else 'ok':<24}{check}")
    notes = [f.note for f in report.findings if f.note and f.marker and not f.is_fault]
    for note in dict.fromkeys(notes):
        show(f"Note: {note}")
    for fault in faults[:FAULTS_SHOWN]:
        show(f"  {fault.teller} -> {fault.asker}: {fault.explanation}")
    if len(faults) > FAULTS_SHOWN:
        show(f"  and {len(faults) - FAULTS_SHOWN} more. --report FILE.html shows them all.")
    show(
        f"{report.subject}: {report.headline}. Model: {report.model}. Storage: {report.storage}. "
        f"{report.seconds:.1f} s."
    )
