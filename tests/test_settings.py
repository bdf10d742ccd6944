import re

import pytest

from threadglass import InputError
from threadglass.agent import APP_FOLDER
from threadglass.agent.settings import Settings, load_settings


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("myhost", "http://myhost:11434"),
        ("myhost:99", "http://myhost:99"),
        (":99", "http://127.0.0.1:99"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("http://myhost", "http://myhost:80"),
        ("https://me:secret@myhost/ollama/", "https://me:secret@myhost:443/ollama"),
    ],
)
def test_every_spelling_of_ollama_host_works(monkeypatch, typed, url):
    monkeypatch.delenv("OLLAMA_BASE_URL")
    monkeypatch.setenv("OLLAMA_HOST", typed)
    settings = Settings(_env_file=None)
    assert settings.ollama_base_url == url
    assert "secret" not in settings.ollama_address


def test_base_url_wins_over_host(monkeypatch, ollama):
    monkeypatch.setenv("OLLAMA_HOST", "elsewhere")
    assert load_settings().ollama_base_url == ollama.url


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("THREADGLASS_CONTEXT", "lots"),
        ("THREADGLASS_DATABASE", "mysql://me:secret@db"),
        ("THREADGLASS_TIMEOUT", "-1"),
        ("THREADGLASS_FORECAST_URL", "nowhere"),
        ("THREADGLASS_HOME", __file__),
        ("OLLAMA_BASE_URL", "ftp://myhost"),
        ("OLLAMA_BASE_URL", "myhost:port"),
    ],
)
def test_a_bad_value_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as refusal:
        load_settings()
    assert "secret" not in str(refusal.value)


def test_env_file_as_notepad_saves_it(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OLLAMA_MODEL")
    lines = 'OLLAMA_MODEL = "llama3.2" # mine\r\nTHREADGLASS_CONTEXT=4096\r\n'
    (tmp_path / ".env").write_bytes(lines.encode("utf-8-sig"))
    assert (load_settings().ollama_model, load_settings().context) == ("llama3.2", 8192)

    (tmp_path / ".env").write_bytes(lines.encode("utf-16"))
    with pytest.raises(InputError, match="UTF-8"):
        load_settings()


def test_the_example_is_valid_and_complete(monkeypatch, tmp_path):
    example = dict(re.findall(r"(?m)^# ([A-Z_]+)=(.*)$", (APP_FOLDER / ".env.example").read_text()))
    for name, value in example.items():
        monkeypatch.setenv(name, value)
    assert load_settings().database == "memory"
    assert {name.removeprefix("THREADGLASS_").lower() for name in example} == {
        *Settings.model_fields
    }
