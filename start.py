"""Sets Threadglass up in `.venv` and runs it. It needs nothing but Python 3.11 or newer.

python start.py          serve the app
python start.py test     run every check
python start.py --help   the other commands
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = "requirements-lock.txt"  # the exact versions that the tests ran with
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if sys.platform == "win32" else "python"))


def install(requirements: str) -> None:
    """Does nothing if these requirements were installed before."""
    lists = b"".join(file.read_bytes() for file in sorted(ROOT.glob("requirements*.txt")))
    stamp, digest = VENV / f"{requirements}.installed", hashlib.sha256(lists).hexdigest()
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr, flush=True)
    if not Path(PYTHON).exists() or not shutil.which("pip", path=SCRIPTS):
        try:
            venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Cannot make .venv ({error}). On Debian or Ubuntu, install python3-venv.")
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--progress-bar", "off"]
    if subprocess.call([*pip, "-r", requirements, "-c", LOCK], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above. Run this again to continue.")
    stamp.write_text(digest)


def wants_postgres() -> bool:
    files = [file for file in (ROOT / ".env", Path(".env")) if file.is_file()]
    lines = [os.environ.get("THREADGLASS_DATABASE", "")]
    lines += [file.read_text("utf-8", "replace") for file in files]
    return bool(re.search(r"(?m)^[^#\n]*postgres(ql)?://", "\n".join(lines)))


def check(pytest_arguments: "list[str]") -> int:
    install("requirements-dev.txt")
    steps = [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(SCRIPTS / "lint-imports")],
        [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", *pytest_arguments],
    ]
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        steps.insert(0, [PYTHON, "-m", "playwright", "install", "chromium"])
    return max(abs(subprocess.call(step, cwd=ROOT)) for step in steps)


def run(arguments: "list[str]") -> int:
    install("requirements.txt")
    if wants_postgres():
        install("requirements-postgres.txt")
    # Not by changing folder, so that paths in the arguments keep their meaning. -P keeps a
    # folder named `agent` there from standing in for ours.
    paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    command = [PYTHON, "-P", "-m", "agent", *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the app gets Ctrl+C too, and ends in order
    return subprocess.call(command)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Threadglass needs Python 3.11 or newer.")
    sys.exit(check(sys.argv[2:]) if sys.argv[1:2] == ["test"] else run(sys.argv[1:]))
