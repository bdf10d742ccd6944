"""Downloads from Hugging Face, with progress."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..background.progress import Progress, Reporter
from ..errors import ModelError

# Read by huggingface_hub when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def list_files(repository: str) -> list[str]:
    from huggingface_hub import HfApi

    return _explained(repository, lambda: HfApi().list_repo_files(repository))


def download(repository: str, files: Sequence[str], folder: Path, report: Reporter) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    bars: list[tqdm] = []
    cancelled: list[Exception] = []

    class Bar(tqdm):  # type: ignore[misc]
        """Plain HTTP makes one for a file. Xet makes two: bytes written, and bytes received."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(disable=True, total=total, initial=initial)
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            done, total = int(max(bar.n for bar in bars)), int(bars[0].total or 0)
            try:
                report(Progress(f"Downloading {repository}", min(done, total), total))
            except Exception as error:
                if len(bars) == 1:
                    raise
                # Xet would only print the error, and go on.
                from huggingface_hub.utils._xet import abort_xet_session

                cancelled.append(error)
                abort_xet_session()  # type: ignore[no-untyped-call]

    def fetch(file: str) -> str:
        bars.clear()
        try:
            return hf_hub_download(repository, file, local_dir=folder, tqdm_class=Bar)
        finally:
            if cancelled:
                raise cancelled[0]

    _explained(repository, lambda: [*map(fetch, files)])


def _explained(repository: str, request: Callable[[], list[str]]) -> list[str]:
    try:
        return request()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Could not get {repository} from Hugging Face. "
            f"Check the name and your connection. ({cause})"
        ) from error
