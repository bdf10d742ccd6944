"""Downloads from Hugging Face, with progress."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .errors import ModelError
from .progress import Progress, Report

# Read by huggingface_hub when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def list_files(repository: str) -> list[str]:
    from huggingface_hub import HfApi

    return _explained(repository, lambda: HfApi().list_repo_files(repository))


def download(repository: str, files: Sequence[str], folder: Path, report: Report) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(disable=True, total=options["total"], initial=options["initial"])

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(Progress(f"Downloading {repository}", int(self.n), int(self.total or 0)))

    def fetch() -> list[str]:
        return [hf_hub_download(repository, f, local_dir=folder, tqdm_class=Bar) for f in files]

    _explained(repository, fetch)


def _explained(repository: str, request: Callable[[], list[str]]) -> list[str]:
    try:
        return request()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Could not get {repository} from Hugging Face. "
            f"Check the name and your connection. ({cause})"
        ) from error
