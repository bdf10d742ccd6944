"""The package, installed as a user would, far from this checkout."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from .support.app import ROOT, App, as_a_user

LOCK = ROOT / "requirements-lock.txt"
PAGES = {
    "Memory": "What is remembered",
    "Lab": "Run the check",
    "Lessons": "Make your prediction",
    "Storage": "RAM in use",
    "Class": "Teach a class",
}


def run(*command, **options):
    options["env"] = as_a_user()
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def uv(*arguments):
    """It installs what pip would, in a tenth of the time."""
    return run(sys.executable, "-m", "uv", *arguments)


def requirements(file):
    lines = file.read_text().splitlines()
    return [Requirement(line) for line in lines if line[:1].isalpha()]


def test_dependencies_are_bounded_and_the_lock_is_what_the_tests_run_with():
    pins = {
        pin.name: pin.specifier
        for pin in requirements(LOCK)
        if not pin.marker or pin.marker.evaluate()
    }
    for file in {*ROOT.glob("requirements*.txt")} - {LOCK}:
        for wanted in requirements(file):
            assert {bound.operator for bound in wanted.specifier} == {">=", "<"}, wanted
            if wanted.marker and not wanted.marker.evaluate():
                continue
            assert wanted.name.lower() in pins
            assert version(wanted.name) in wanted.specifier
    assert [name for name, pin in pins.items() if version(name) not in pin] == []


@pytest.mark.timeout(600)  # a first run downloads every dependency
@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_it_installs_and_serves_beside_packages_with_our_folders_names(source, tmp_path, visit):
    copy, environment, elsewhere = (tmp_path / name for name in ("copy", "env", "elsewhere"))
    unwanted = shutil.ignore_patterns(".git", ".venv", ".env", ".*_cache", "__pycache__", "build")
    shutil.copytree(ROOT, copy, ignore=unwanted)
    if source == "wheel":
        uv("build", "--wheel", copy)
        [package] = copy.glob("dist/*.whl")
    else:
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-C", copy]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *step)
        package = f"threadglass @ git+{copy.as_uri()}"
    uv("venv", "--python", sys.executable, environment)
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    uv("pip", "install", "--python", scripts / "python", "--constraint", LOCK, package)
    shutil.rmtree(copy)

    [site] = environment.glob("**/site-packages")
    for folder in (parent / name for parent in (site, elsewhere) for name in ("agent", "pages")):
        folder.mkdir(parents=True)
        (folder / "__init__.py").write_text("STRANGER = True")
    run(
        scripts / "python",
        "-c",
        "import agent, threadglass.agent.workspace; agent.STRANGER",
        cwd=tmp_path,
    )

    (elsewhere / "mine.py").write_text(
        (ROOT / "agent/exercises/course/solutions/02_chat.py").read_text()
    )
    said = run(scripts / "threadglass", "chat", "Thanks", "--graph", "mine.py", cwd=elsewhere)
    assert said == "You're welcome.\n"
    run(scripts / "threadglass", "exercises", "start", "work", "--solved", cwd=elsewhere)
    marks = run(scripts / "threadglass", "exercises", "check", "work/10_store.py", cwd=elsewhere)
    assert "1 of 1 exercises pass" in marks

    if source == "git":  # the same files, so the pages need not be opened twice
        assert (site / "threadglass/pages/ui/assets/page.js").is_file()
        assert "You said: hi" in run(scripts / "threadglass", "chat", "hi", cwd=elsewhere)
        return

    command = ["--no-browser", "--port"]
    with App(program=scripts / "threadglass", command=command, folder=elsewhere) as app:
        tab = visit(app)
        tab.ask("hello")
        tab.chat_is("hello", "You said: hello")
        colour = tab.button("New thread").evaluate(
            "button => getComputedStyle(button).backgroundColor"
        )
        assert colour == "rgb(11, 110, 117)"
        for page, words in PAGES.items():
            tab.go(page)
            tab.shows(words)
        assert "Traceback" not in app.log
    assert "hello" in run(
        scripts / "threadglass", "threads", "list", "--user", "alice", cwd=elsewhere
    )
