"""Checks a graph that is being served, in a process of its own.

In the server's process, markers would get into the graph's module variables, real users' words
into the report, and the stand-in into real chats.
"""

import json
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ... import python_running
from ...background.stop_signal import StopSignal
from ...errors import GraphError
from ...graphs.custom.source import GraphSource
from ..report import Report


def check_in_own_process(
    source: GraphSource,
    flags: Sequence[str],
    scenarios: Mapping[str, str],
    watch: Callable[[float, str], None],
    stop: StopSignal,
) -> Report:
    """`scenarios` has each file's text by its name. The settings are passed on by environment."""
    if source.project is None:
        raise GraphError("Only a graph that is loaded from a file can be checked here.")
    with TemporaryDirectory(prefix="threadglass-") as folder:
        report, files = Path(folder, "report.json"), []
        for number, (name, text) in enumerate(scenarios.items()):
            files.append(Path(folder, str(number), re.sub(r"[^\w .-]|^\.", "_", name)[:60]))
            files[-1].parent.mkdir()
            files[-1].write_text(text, "utf-8")
        command = [*python_running("import threadglass.agent.__main__"), "check-isolation", *flags]
        command += [f"--graph={source.project.target(source.name)}", f"--report={report}"]
        with subprocess.Popen(
            [*command, *map(str, files)],
            cwd=source.project.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process:
            stop.then(process.kill)
            line = ""
            for line in process.stderr or ():
                if progress := re.fullmatch(r" *(\d+)%  (.+)\n", line):
                    watch(min(int(progress[1]), 100) / 100, progress[2])
        stop.check()
        if not report.exists():
            raise GraphError(line.strip() or "The check ended without a verdict.")
        return Report.from_dict(json.loads(report.read_bytes()))
