"""From a bare machine to a model that answers: install Ollama, start it, get the model."""

from ollama import Client, ResponseError

from ...background.progress import Progress, Report
from ...errors import ModelError
from ..practice.model import PRACTICE
from ..registry import short_name
from .client import client_options, explain
from .download_model import fetch_model, model_name
from .install import install_ollama
from .local_server import LocalServer

SMALLER_MODEL = "qwen3:1.7b"
DOWNLOAD_SIZES = {"qwen3": "5.2 GB", SMALLER_MODEL: "1.4 GB"}


def start_ollama(server: LocalServer, report: Report) -> None:
    if server.settings.ollama_is_local and not server.is_listening():
        if server.program() is None:
            install_ollama(server.prefix, report)
        report(Progress("Starting Ollama"))
        server.start()


def set_up(server: LocalServer, source: str, report: Report) -> str:
    """Do only the steps that are still needed. Returns the model's name."""
    settings, name = server.settings, short_name(model_name(source))
    if name == PRACTICE:
        return name
    start_ollama(server, report)
    try:
        with Client(settings.ollama_base_url, **client_options(settings, None)) as client:
            if name not in {short_name(model.model or "") for model in client.list().models}:
                fetch_model(client, source, settings, report)
    except ResponseError as error:
        raise ModelError(f"Ollama could not get {source}: {error.error:.300}") from error
    except Exception as error:
        if isinstance(error, OSError) and not isinstance(error, ConnectionError):
            raise ModelError(f"Could not set up {source}: {error}") from error
        raise explain(error, settings, name) from error
    return name
