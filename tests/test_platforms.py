"""What must hold on people's own computers, whatever the machine that runs the tests has set."""

import json
import os
import sys

import pytest
from packaging.requirements import Requirement

import start
from threadglass.agent.settings import load_settings

from .support.app import ROOT, App, as_a_user, python
from .support.crowd import invitation
from .support.fake_hub import FakeHub

# uv's name for it, then what Python says there: sys.platform, the machine, and macOS' version.
SYSTEMS = [
    ("x86_64-manylinux_2_28", "linux", "x86_64", 0),
    ("aarch64-manylinux_2_28", "linux", "aarch64", 0),
    ("x86_64-apple-darwin", "darwin", "x86_64", 12),
    ("aarch64-apple-darwin", "darwin", "arm64", 12),
    ("aarch64-apple-darwin", "darwin", "arm64", 13),
    ("aarch64-apple-darwin", "darwin", "arm64", 14),
    ("x86_64-pc-windows-msvc", "win32", "AMD64", 0),
]


def resolve(version, target, system, machine, macos):
    # uv leaves the kernel's version empty, so our own markers are decided here.
    there = {"python_version": version, "sys_platform": system, "platform_machine": machine}
    there["platform_version"] = f"Darwin Kernel Version {macos + 9}.6.0: Mon" if macos else "#1"
    files = (ROOT / "requirements.txt", ROOT / "requirements-postgres.txt")
    lines = [line for file in files for line in file.read_text().splitlines()]
    wanted = [Requirement(line) for line in lines if line[:1].isalpha()]
    wanted = [str(each) for each in wanted if not each.marker or each.marker.evaluate(there)]
    command = ["-m", "uv", "pip", "compile", "-", "-c", start.LOCK, "--only-binary", ":all:"]
    command += [
        "--python",
        sys.executable,
        "--python-version",
        version,
        "--python-platform",
        target,
    ]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos or 14}.0"}
    for network in (["--offline"], []):  # what an earlier one has fetched mostly suffices
        if not (
            result := python(*command, *network, input="\n".join(wanted), env=environment)
        ).returncode:
            break
    return result


@pytest.mark.parametrize("version", start.PYTHONS)
def test_the_lock_has_wheels_wherever_start_accepts(version):
    for target, system, machine, macos in SYSTEMS:
        result = resolve(version, target, system, machine, macos)
        assert result.returncode == 0, (target, macos, result.stderr)
        assert ("\nonnxruntime==" in result.stdout) == (version != "3.15" and macos in (0, 14))


@pytest.mark.parametrize(
    ("version", "built_for", "system", "advice"),
    [
        ((3, 10), "linux-x86_64", "2.36", "3.11 to 3.15"),
        ((3, 16), "win-amd64", "", "3.11 to 3.15"),
        ((3, 13), "win-arm64", "", "x64 Python"),
        ((3, 13), "macosx-10.13-universal2", "11.7.10", "Update macOS"),
        ((3, 13), "linux-x86_64", "2.17", "glibc 2.28"),
        ((3, 13), "linux-riscv64", "2.36", "x86-64 and Arm"),
        ((3, 15), "macosx-10.15-universal2", "13.1", None),
        ((3, 11), "linux-aarch64", "2.28", None),
        ((3, 14), "win-amd64", "", None),
    ],
)
def test_where_it_cannot_install_it_says_what_to_do(version, built_for, system, advice):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(start.sys, "version_info", version)
        patch.setattr(start.sysconfig, "get_platform", lambda: built_for)
        patch.setattr(start.platform, "mac_ver", lambda: (system,))
        patch.setattr(start.platform, "libc_ver", lambda: ("glibc", system))
        reason = start.obstacle()
    assert advice in reason if advice else reason is None


def test_without_the_optional_wheels_search_is_by_keyword_and_says_so():
    script = """if True:
        import sys
        sys.modules.update(onnxruntime=None, Stemmer=None)
        from agent.cli import app
        for command in (["memory", "add", "I like swimming"], ["memory", "search", "swims"]):
            app(command, standalone_mode=False)
    """
    result = python("-c", script, env=as_a_user() | {"THREADGLASS_EMBEDDER": "default"})
    assert result.stdout.count("I like swimming") == 2
    assert "by keyword only. The built-in search by meaning needs onnxruntime" in result.stderr


DOWNLOAD = """if True:
    import json, pathlib, sys
    from agent.errors import ModelError
    from agent.models.huggingface import download, list_files

    def cancel(_):
        raise ModelError("Cancelled.")

    folder, seen = pathlib.Path(sys.argv[1]), []
    try:
        download("owner/name", ["large.bin"], folder, cancel)
    except ModelError as error:
        print(error, file=sys.stderr)
    download("owner/name", list_files("owner/name")[:2], folder, seen.append)
    print(json.dumps([(progress.done, progress.total) for progress in seen]))
"""


@pytest.mark.parametrize("way", ["http", "xet"])
def test_downloads_report_progress_and_can_be_cancelled(way, tmp_path):
    sizes = {"onnx/model.bin": 300_000, "tokenizer.json": 200_000, "large.bin": 25_000_000}
    with FakeHub({name: os.urandom(size) for name, size in sizes.items()}) as hub:
        hub.seconds_a_chunk = 0.005
        environment = {k: v for k, v in as_a_user().items() if not k.startswith("HF_")}
        environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf")}
        environment |= {"HF_HUB_DISABLE_XET": "1"} if way == "http" else {}
        result = python("-c", DOWNLOAD, tmp_path, env=environment)
    assert (result.returncode, "Cancelled." in result.stderr) == (0, True), result.stderr
    assert "Traceback" not in result.stderr
    assert hub.fetched == [(name, way) for name in ("large.bin", *[*sizes][:2])]
    assert not (tmp_path / "large.bin").exists()
    for name in [*sizes][:2]:
        assert (tmp_path / name).read_bytes() == hub.files[name]
    assert json.loads(result.stdout)[-1] == [200_000, 200_000]


def test_a_console_that_is_not_unicode_gets_no_garbled_picture():
    western = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    with App("--share", environment=western | {"PYTHONUTF8": "0"}) as app:
        invitation(app)
        assert "?" not in app.log


@pytest.mark.parametrize("host", ["::1", "[::1]", "::", "[::1]:11434"])
def test_an_ipv6_host_needs_no_brackets(host):
    assert load_settings(ollama_base_url=host).ollama_base_url == "http://[::1]:11434"
