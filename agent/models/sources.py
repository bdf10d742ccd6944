"""Gets a model into Ollama: from its library, from Hugging Face, or from a folder."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ollama import Client

from .. import hub
from ..errors import ModelError
from ..progress import Progress, Report


def is_folder(source: str) -> bool:
    """A bare name is always a model's, even if a folder here has that name too."""
    looks_like_path = source.startswith((".", "~")) or Path(source).is_absolute()
    return looks_like_path or (len(Path(source).parts) > 1 and Path(source).is_dir())


def model_name(source: str) -> str:
    """What Ollama will call the model."""
    if source.startswith("hf:"):
        name = source.rpartition("/")[2]
    elif is_folder(source):
        name = Path(source).expanduser().resolve().name
    else:
        return source
    return re.sub(r"[^a-z0-9._-]+", "-", name.lower()).strip("-.")[:80] or "local-model"


def fetch_model(client: Client, source: str, cache: Path, report: Report) -> None:
    if source.startswith("hf:"):
        repository = source.removeprefix("hf:")
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
            raise ModelError(f"{source} should look like hf:OWNER/NAME.")
        folder = cache / "downloads" / repository
        files = _model_files(hub.list_files(repository), source)
        hub.download(repository, files, folder, report)
        _create(client, source, folder, files, report)
        shutil.rmtree(folder)  # Ollama has its own copy now
    elif is_folder(source):
        folder = Path(source).expanduser()
        if not folder.is_dir():
            raise ModelError(f"There is no folder {folder}.")
        files = _model_files([file.name for file in folder.iterdir()], source)
        _create(client, source, folder, files, report)
    else:
        _pull(client, source, report)


def _model_files(files: Sequence[str], source: str) -> list[str]:
    files = sorted(file for file in files if "/" not in file)
    if any(file.endswith(".safetensors") for file in files):
        return [f for f in files if f.endswith((".safetensors", ".json", "tokenizer.model"))]
    # A GGUF repository holds one model at several precisions. Q4_K_M is Ollama's usual one.
    if ggufs := [file for file in files if file.endswith(".gguf") and "mmproj" not in file]:
        return [next((file for file in ggufs if "q4_k_m" in file.lower()), ggufs[0])]
    raise ModelError(f"{source} holds no .safetensors or .gguf file.")


def _create(client: Client, source: str, folder: Path, files: list[str], report: Report) -> None:
    name = model_name(source)
    report(Progress(f"Handing {name} to Ollama"))
    digests = {file: client.create_blob(folder / file) for file in files}
    client.create(name, files=digests)


def _pull(client: Client, name: str, report: Report) -> None:
    layers: dict[str, tuple[int, int]] = {}
    status = None
    for line in client.pull(name, stream=True):
        status = line.status
        if line.digest and line.total:
            layers[line.digest] = (line.completed or 0, line.total)
        done, total = (sum(sizes[side] for sizes in layers.values()) for side in (0, 1))
        report(Progress(f"Downloading {name}", done, total))
    if status != "success":
        raise ModelError(f"The download of {name} broke off. Trying again continues it.")
