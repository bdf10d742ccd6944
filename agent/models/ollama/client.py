"""How to talk to Ollama, and what to say when that fails."""

import ssl
from typing import Any

import httpx
from ollama import ResponseError

from ...errors import ModelError
from ...settings import Settings


def client_options(settings: Settings, timeout: float | None) -> dict[str, Any]:
    is_plain = settings.ollama_is_local and settings.ollama_base_url.startswith("http:")
    return {
        # Each client would spend 20 ms reading certificates. With none, TLS can only fail.
        "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
        # Limits each silent gap. Without it the client waits for ever.
        "timeout": httpx.Timeout(timeout, connect=3),
        # HTTP_PROXY would otherwise capture prompts meant for this machine.
        "trust_env": not settings.ollama_is_local,
    }


def explain(error: Exception, settings: Settings, model: str) -> ModelError:
    where = f"Ollama at {settings.ollama_address}"
    match error:
        case ModelError():
            return error
        case ConnectionError() | httpx.ConnectError() | httpx.ConnectTimeout():
            return ModelError(f"Cannot reach {where}. Start it, or choose the practice model.")
        case httpx.TimeoutException():
            return ModelError(
                f"{where} stayed silent for too long. On a slow machine, "
                "choose a smaller model or raise THREADGLASS_TIMEOUT."
            )
        case httpx.TransportError():
            return ModelError(f"The connection to {where} broke off.")
        case ResponseError(status_code=404):
            return ModelError(f"The model {model} is not installed in {where}.")
        case ResponseError():
            return ModelError(f"{where} reported: {error.error[:300]}")
        case _:
            return ModelError(f"{where} sent an answer that cannot be read ({error!s:.200}).")
