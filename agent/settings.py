"""Settings, from the environment or a `.env` file. `.env.example` lists them."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import AliasChoices, Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from . import APP_FOLDER
from .errors import InputError

OLLAMA_PORT = 11434
POSTGRES = ("postgresql://", "postgres://")
HOURS_IN = {"hour": 1, "day": 24, "week": 7 * 24}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="THREADGLASS_",
        env_file=(APP_FOLDER / ".env", ".env"),
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    ollama_base_url: str = Field(
        default="127.0.0.1", validation_alias=AliasChoices("ollama_base_url", "ollama_host")
    )
    ollama_model: str = Field(default="qwen3", validation_alias="ollama_model", min_length=1)
    ollama_num_parallel: int = Field(default=0, validation_alias="ollama_num_parallel", ge=0)
    api_url: str | None = None
    api_key: SecretStr | None = Field(default=None, repr=False)
    home: Path = Field(default_factory=lambda: user_data_path("threadglass", appauthor=False))
    cache: Path = Field(default_factory=lambda: user_cache_path("threadglass", appauthor=False))
    database: str = Field(default="sqlite", repr=False)  # an address may hold a password
    backups: int = Field(default=7, ge=0)
    retention: str | None = None
    size_warning_mb: float = Field(default=1000, gt=0, allow_inf_nan=False)
    share: bool = False
    teacher_secret: str | None = Field(default=None, min_length=12, max_length=200, repr=False)
    rate: int = Field(default=60, ge=1)
    context: int = Field(default=8192, ge=2048, le=1_048_576)
    overflow: Literal["summarise", "trim"] = "summarise"
    timeout: float = Field(default=300, gt=0, allow_inf_nan=False)
    embedder: str = "default"
    graph: str | None = None
    user_key: str = Field(default="user_id", pattern=r"^[A-Za-z]\w*$")
    tenant_key: str = Field(default="tenant_id", pattern=r"^[A-Za-z]\w*$")
    graph_context: dict[str, Any] = Field(default={}, repr=False)
    open: str | None = Field(default=None, repr=False)
    course: Path | None = None
    geocoding_url: HttpUrl = HttpUrl("https://geocoding-api.open-meteo.com/v1/search")
    forecast_url: HttpUrl = HttpUrl("https://api.open-meteo.com/v1/forecast")

    @field_validator("ollama_base_url")
    @classmethod
    def _complete_address(cls, address: str) -> str:
        """Accept every spelling that Ollama does; ChatOllama silently drops some of them."""
        has_scheme = "://" in address
        if re.fullmatch(r"[\da-fA-F.]*(:[\da-fA-F.]*){2,}", address):  # IPv6, without brackets
            address = f"[{address}]"
        url = urlsplit(address if has_scheme else f"http://{address}")
        if url.scheme not in ("http", "https") or " " in address:
            raise ValueError("should look like http://127.0.0.1:11434")
        port = url.port or ({"http": 80, "https": 443}[url.scheme] if has_scheme else OLLAMA_PORT)
        host = _host_to_connect_to(url.hostname or "")
        login, at, _ = url.netloc.rpartition("@")
        return f"{url.scheme}://{login}{at}{host}:{port}{url.path.rstrip('/')}"

    @field_validator("api_url")
    @classmethod
    def _api_address(cls, address: str | None) -> str | None:
        """As servers print it: with or without `/v1`, or with the endpoint after it."""
        if address is None:
            return None
        url = urlsplit(address if "://" in address else f"http://{address}")
        if url.scheme not in ("http", "https") or not url.hostname or " " in address:
            raise ValueError("should look like http://127.0.0.1:8080/v1")
        if "@" in url.netloc or url.query:
            raise ValueError("should hold no password or query. Use THREADGLASS_API_KEY")
        host = _host_to_connect_to(url.hostname) + (f":{url.port}" if url.port else "")
        path = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/models")
        return f"{url.scheme}://{host}{path or '/v1'}"

    @field_validator("api_key")
    @classmethod
    def _plain_key(cls, key: SecretStr | None) -> SecretStr | None:
        """An HTTP client would quote a bad one in its error."""
        text = key.get_secret_value().strip().removeprefix("Bearer ") if key else ""
        if not re.fullmatch(r"[!-~]*", text):
            raise ValueError("should have no spaces or accents")
        return SecretStr(text) if text else None

    @field_validator("open")
    @classmethod
    def _whole_path(cls, target: str | None) -> str | None:
        """The server may move to a graph's folder."""
        if not target or target.startswith(POSTGRES):
            return target
        return str(Path(target.removeprefix("sqlite:///")).expanduser().absolute())

    @field_validator("home", "cache", "course")
    @classmethod
    def _expand_folder(cls, folder: Path | None) -> Path | None:
        if folder is None:
            return None
        folder = folder.expanduser().absolute()
        if folder.is_file():
            raise ValueError("should be a folder, but is a file")
        return folder

    @field_validator("database")
    @classmethod
    def _known_database(cls, value: str) -> str:
        if value not in ("sqlite", "memory") and not value.startswith(POSTGRES):
            raise ValueError(
                "should be sqlite, memory, or postgresql://USER:PASSWORD@HOST/DATABASE"
            )
        return value

    @field_validator("retention")
    @classmethod
    def _readable_age(cls, age: str | None) -> str | None:
        if age is not None and seconds_in(age) < 3600:
            raise ValueError("should be at least an hour. Leave it unset to keep threads for good")
        return age

    @property
    def storage(self) -> str:
        """The kind of database: "sqlite", "memory" or "postgres"."""
        return "postgres" if self.database.startswith(POSTGRES) else self.database

    @property
    def model_slots(self) -> int:
        """How many requests Ollama is sent at once; 0 is any number."""
        return self.ollama_num_parallel or int(self.share)

    @property
    def ollama_address(self) -> str:
        """Host and port alone: safe to show, since the URL may hold a password."""
        return urlsplit(self.ollama_base_url).netloc.rpartition("@")[2]

    @property
    def ollama_is_local(self) -> bool:
        return is_loopback(urlsplit(self.ollama_base_url).hostname or "")


def seconds_in(age: str) -> float:
    """`30d`, `12 hours` or `6w`. A bare number is days."""
    pattern = r"(\d{1,6}(?:\.\d{1,9})?) ?(h|d|w|hours?|days?|weeks?|)"
    if not (found := re.fullmatch(pattern, age.strip().lower())):
        raise InputError("An age looks like 30d, 12h or 6w.")
    unit = next(name for name in HOURS_IN if name[0] == (found[2] or "d")[0])
    return float(found[1]) * HOURS_IN[unit] * 3600


def _host_to_connect_to(name: str) -> str:
    """As it is written in a URL."""
    # These mean "listen everywhere", and Windows cannot connect to them.
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(name, name)
    return f"[{host}]" if ":" in host else host


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


def load_settings(**overrides: Any) -> Settings:
    """Read the settings, naming each bad one."""
    if unknown := overrides.keys() - Settings.model_fields.keys():
        raise InputError(f"There is no setting called {', '.join(sorted(unknown))}.")
    try:
        settings = Settings(**overrides)
    except UnicodeDecodeError:
        raise InputError("The .env file is not UTF-8 text. Save it again as UTF-8.") from None
    except SettingsError:
        raise InputError("THREADGLASS_GRAPH_CONTEXT should be a JSON object.") from None
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            name = str(fault["loc"][0]).upper()
            name = name if name.startswith("OLLAMA_") else f"THREADGLASS_{name}"
            reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
            faults.append(f"The setting {name} is not valid: {reason}.")
        raise InputError(" ".join(faults)) from None
    if settings.open and settings.share:
        raise InputError("--open shows all of a database, so it cannot be used with --share.")
    return settings
