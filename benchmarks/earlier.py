"""Version 0.2.0, to measure beside this one. It comes from the project's git history."""

import json
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from tests.support.app import ROOT, as_a_user

COMMIT = "29cc197"


@contextmanager
def checkout(commit=COMMIT):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def measured_in(folder, name, *arguments, **environment):
    """What a function of workloads.py returns, when it runs on the code in that folder."""
    command = [sys.executable, Path(__file__).with_name("workloads.py"), name, *map(str, arguments)]
    environment = as_a_user() | environment | {"PYTHONPATH": str(folder)}
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))
