"""Gets a model into Ollama: from its library, from Hugging Face, or from a folder."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import httpx
from ollama import Client, ResponseError

from ...background.progress import Progress, Reporter
from ...errors import ModelError
from ...settings import Settings
from .. import huggingface
from .capabilities import lacks_template
from .client import client_options
from .install import OFFICIAL_INSTALLER

CONFIG = "config.json"
JOINS_SHARDS = (0, 30)  # an older Ollama would make a model of the first file alone
_SHARD = re.compile(r"-\d{5}-of-\d{5}")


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


def fetch_model(client: Client, source: str, settings: Settings, report: Reporter) -> None:
    if source.startswith("hf:"):
        repository = source.removeprefix("hf:")
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
            raise ModelError(f"{source} should look like hf:OWNER/NAME.")
        folder = settings.cache / "downloads" / repository
        files = _model_files(huggingface.list_files(repository), source, settings)
        if CONFIG in files:
            huggingface.download(repository, [CONFIG], folder, report)
            _check_architecture(client, source, folder)
        huggingface.download(repository, files, folder, report)
        _create(client, source, folder, files, report)
        shutil.rmtree(folder)  # Ollama has its own copy now
    elif is_folder(source):
        folder = Path(source).expanduser()
        if not folder.is_dir():
            raise ModelError(f"There is no folder {folder}.")
        files = _model_files([file.name for file in folder.iterdir()], source, settings)
        _create(client, source, folder, files, report)
    else:
        _pull(client, source, report)


def _model_files(files: Sequence[str], source: str, settings: Settings) -> list[str]:
    files = sorted(file for file in files if "/" not in file)
    if any(file.endswith(".safetensors") for file in files):
        wanted = (".safetensors", ".json", "tokenizer.model", "chat_template.jinja")
        return [file for file in files if file.endswith(wanted)]
    models: dict[str, list[str]] = {}
    for file in files:
        if file.endswith(".gguf") and "mmproj" not in file:
            models.setdefault(_SHARD.sub("", file), []).append(file)
    if not models:
        raise ModelError(f"{source} holds no .safetensors or .gguf file.")
    # A GGUF repository holds one model at several precisions. Q4_K_M is Ollama's usual one.
    shards = models[min(models, key=lambda name: ("q4_k_m" not in name.lower(), len(models[name])))]
    if len(shards) > 1 and _ollama_version(settings) < JOINS_SHARDS:
        raise ModelError(
            f"{source} is split into {len(shards)} files, which only Ollama 0.30 or newer can "
            f"join. Get that at {OFFICIAL_INSTALLER}, or choose a model in one file."
        )
    return shards


def _ollama_version(settings: Settings) -> tuple[int, ...]:
    with httpx.Client(**client_options(settings, settings.timeout)) as http:
        version = http.get(f"{settings.ollama_base_url}/api/version").json()["version"]
    return tuple(map(int, re.findall(r"\d+", version)))


def _check_architecture(client: Client, source: str, folder: Path) -> None:
    """Before the weights are downloaded. Ollama reads the configuration first, so an import of
    that alone fails either for its architecture, or for lack of the rest."""
    digest = client.create_blob(folder / CONFIG)
    try:
        client.create(model_name(source), files={CONFIG: digest, "model.safetensors": digest})
    except ResponseError as error:
        if "architecture" in error.error:
            raise ModelError(
                f"Ollama cannot import {source}: {error.error:.200}. Try a GGUF version of it."
            ) from error


def _create(client: Client, source: str, folder: Path, files: list[str], report: Reporter) -> None:
    name, digests = model_name(source), {}
    for file in files:
        report(Progress(f"Handing {name} to Ollama"))
        digests[file] = client.create_blob(folder / file)
    client.create(name, files=digests)
    if lacks_template(client.show(name)):
        from .templates import template_in

        if (template := template_in(folder, files)) is None:
            client.delete(name)
            raise ModelError(
                f"{source} has no chat template that Ollama can use, so the model would get "
                "the messages without their roles, and no system prompt. Choose a model from "
                "Ollama's library, or import this one with `ollama create` and a TEMPLATE."
            )
        client.create(name, from_=name, template=template.text, parameters={"stop": template.stop})


def _pull(client: Client, name: str, report: Reporter) -> None:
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
