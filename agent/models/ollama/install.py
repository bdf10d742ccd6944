"""A private Ollama from conda-forge. It needs no administrator and touches only its folder."""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from ...background.progress import Progress, Reporter
from ...errors import ModelError

OFFICIAL_INSTALLER = "https://ollama.com/download"
# The CUDA builds are gigabytes. macOS has one build, which uses Metal.
SPEC = "ollama >=0.24" if sys.platform == "darwin" else "ollama >=0.24 cpu*"


def install_ollama(prefix: Path, report: Reporter) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        try:
            asyncio.run(_install(prefix, report))
        except Exception as error:
            shutil.rmtree(prefix, ignore_errors=True)
            raise ModelError(
                f"Could not install Ollama from conda-forge ({str(error).strip():.200}). "
                f"Check your connection, or use the installer at {OFFICIAL_INSTALLER}."
            ) from error


async def _install(prefix: Path, report: Reporter) -> None:
    import rattler

    downloads = prefix.with_name("packages")
    report(Progress("Looking up Ollama"))
    packages = await rattler.solve(
        ["conda-forge"],
        [SPEC],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    size = sum(package.size or 0 for package in packages)
    report(Progress(f"Installing Ollama ({size / 1e6:.0f} MB)"))
    await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)
    # On Windows, Ollama looks for its CPU back ends below its own folder, not beside it.
    if (back_ends := prefix / "Library/lib/ollama").is_dir():
        shutil.copytree(back_ends, prefix / "Library/bin/lib/ollama", dirs_exist_ok=True)
