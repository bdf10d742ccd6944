"""Sets Threadglass up in `.venv` and runs it. It needs nothing but Python 3.11 to 3.15.

python start.py          serve the app
python start.py test     run the checks
python start.py --help   the other commands
"""

import hashlib
import importlib.util
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = "requirements-lock.txt"  # the exact versions that the tests ran with
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if sys.platform == "win32" else "python"))

# A test resolves the lock for each of these.
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
OLDEST_MACOS, OLDEST_GLIBC = (12,), (2, 28)
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def obstacle() -> "str | None":
    """Why the packages cannot be installed with this Python, and what to do."""
    version, built_for = ".".join(map(str, sys.version_info[:2])), sysconfig.get_platform()
    wanted = f"Threadglass needs the ordinary 64-bit Python {PYTHONS[0]} to {PYTHONS[-1]}."
    is_ordinary = sys.implementation.name == "cpython" and sys.maxsize > 2**32
    if version not in PYTHONS or not is_ordinary or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return f"{wanted} This is {sys.version.splitlines()[0]}. Get one from python.org."
    if built_for == "win-arm64":
        return (
            "sqlite-vec and pyarrow, which Threadglass needs, have no build for Windows on Arm. "
            "Install the x64 Python from python.org, which Windows emulates, and use that."
        )
    if built_for.startswith("macosx") and _numbers(platform.mac_ver()[0]) < OLDEST_MACOS:
        return "pyarrow, which Threadglass needs, has no build for macOS before 12. Update macOS."
    if built_for.startswith("linux"):
        name, release = platform.libc_ver()
        is_new = name == "glibc" and _numbers(release) >= OLDEST_GLIBC
        if not is_new or built_for not in ("linux-x86_64", "linux-aarch64"):
            return (
                "On Linux, the packages that Threadglass needs are built for x86-64 and Arm with "
                "glibc 2.28 or newer. Use a system or container such as Debian 12."
            )
    return None


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def install(requirements: str) -> None:
    """Does nothing if these requirements were installed before."""
    lists = b"".join(file.read_bytes() for file in sorted(ROOT.glob("requirements*.txt")))
    stamp, digest = VENV / f"{requirements}.installed", hashlib.sha256(lists).hexdigest()
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == digest:
        return
    if reason := obstacle():
        sys.exit(reason)
    print("Installing into .venv. That is needed only once.", file=sys.stderr, flush=True)
    try:
        if not Path(PYTHON).exists():
            venv.create(VENV, symlinks=sys.platform != "win32")
        pip = _pip()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make .venv ({error}). On Debian or Ubuntu, install python3-venv.")
    install_with_pip = [*pip, "install", "--disable-pip-version-check", "--progress-bar", "off"]
    # pip is also installed, for the packages that someone's own graph needs.
    wanted = ["-r", requirements, "-c", LOCK, "pip"]
    with_uv = [PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON, *wanted]
    with_uv += ["--compile-bytecode"] * (requirements == "requirements-dev.txt")
    # uv takes a tenth of pip's time. But only pip knows all of a network's own settings.
    has_uv = _succeeds([*install_with_pip, "--quiet", "-c", LOCK, "uv"])
    if not (has_uv and _succeeds(with_uv, _index_for_uv(pip))) and not _succeeds(
        [*install_with_pip, *wanted]
    ):
        sys.exit(
            "The installation failed; pip's message is above. If it names the network or the disk, "
            "mend that and run this again. If it finds no version of a package, delete .venv "
            "first: another Python may have made it."
        )
    stamp.write_text(digest)


def _pip() -> "list[str]":
    """This Python's own, since putting one into .venv takes seconds."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", PYTHON]
    subprocess.check_call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL)
    return [PYTHON, "-m", "pip"]


def _index_for_uv(pip: "list[str]") -> "dict[str, str]":
    """A mirror that pip has been told to use."""
    listed = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    found = sorted(re.findall(r"(?m)^(\S+)\.index-url='(.+)'$", listed))  # ":env:" comes first
    is_told = any(name in os.environ for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))
    return {"UV_DEFAULT_INDEX": found[0][1]} if found and not is_told else {}


def _succeeds(command: "list[str]", more: "dict[str, str] | None" = None) -> bool:
    environment = {**os.environ, **(more or {})}
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr, env=environment) == 0


def make_importable() -> None:
    """So that `.venv`'s Python finds `threadglass` from any folder, as an exercise needs."""
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(VENV)}))
    if packages.is_dir() and not (link := packages / "threadglass.pth").exists():
        link.write_text(os.path.relpath(ROOT, packages.resolve()), "utf-8")


def wants_postgres() -> bool:
    files = [file for file in (ROOT / ".env", Path(".env")) if file.is_file()]
    lines = [os.environ.get("THREADGLASS_DATABASE", "")]
    lines += [file.read_text("utf-8", "replace") for file in files]
    return bool(re.search(r"(?m)^[^#\n]*postgres(ql)?://", "\n".join(lines)))


def link_as_installed() -> Path:
    """mypy and import-linter name a package after its folder, so they read it through links."""
    shutil.rmtree(package := ROOT / "build/threadglass", ignore_errors=True)
    package.mkdir(parents=True)
    (package / "__init__.py").symlink_to("../../threadglass.py")
    for name in ("agent", "pages", "streamlit_app.py"):
        (package / name).symlink_to(f"../../{name}")
    return package.parent


def check(pytest_arguments: "list[str]") -> int:
    install("requirements-dev.txt")
    imports = [str(SCRIPTS / "lint-imports"), str(ROOT / "pyproject.toml")]
    steps = [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        imports,
        [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadgroup", *pytest_arguments],
    ]
    if not any(map(shutil.which, CHROMIUMS)):
        steps.insert(0, [PYTHON, "-m", "playwright", "install", "chromium"])
    linked = link_as_installed()
    return max(abs(subprocess.call(s, cwd=linked if s is imports else ROOT)) for s in steps)


def run(arguments: "list[str]") -> int:
    install("requirements.txt")
    make_importable()
    if wants_postgres():
        install("requirements-postgres.txt")
    command = [PYTHON, str(ROOT / "threadglass.py"), *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the app gets Ctrl+C too, and ends in order
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(check(sys.argv[2:]) if sys.argv[1:2] == ["test"] else run(sys.argv[1:]))
