"""A chat template for an imported model whose own one Ollama does not recognise.

Hugging Face's templates are Jinja, and Ollama's are Go. So the Jinja one is filled with a sample
chat, and what it puts around the messages is kept. That gives roles, but no tools.
"""

import json
import re
import time
from dataclasses import dataclass
from pathlib import Path

from gguf import GGUFReader
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

MARK = "THREADGLASSMARK"
SAMPLE = [{"role": role, "content": MARK} for role in ("system", "user", "assistant", "user")]


@dataclass(frozen=True)
class ChatTemplate:
    text: str
    stop: list[str]


def template_in(folder: Path, files: list[str]) -> ChatTemplate | None:
    try:
        start, after_system, after_user, after_reply, end = _filled(folder, files).split(MARK)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, TemplateError):
        return None

    def words(text: str) -> str:
        return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}"

    text = (
        f"{words(start)}{{{{ .System }}}}{words(after_system)}"
        '{{ range $i, $_ := .Messages }}{{ if ne .Role "system" }}{{ .Content }}'
        f'{{{{ if eq .Role "assistant" }}}}{words(after_reply)}'
        f"{{{{ else if eq (len (slice $.Messages $i)) 1 }}}}{words(end)}"
        f"{{{{ else }}}}{words(after_user)}{{{{ end }}}}{{{{ end }}}}{{{{ end }}}}"
    )
    return ChatTemplate(text, re.findall(r"<[^<>]+>|\S+", after_reply)[:1])


def _from_files(folder: Path) -> tuple[str, str]:
    """The Jinja source, and the token that ends a text."""
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    file, eos = folder / "chat_template.jinja", config.get("eos_token") or ""
    source = file.read_text("utf-8") if file.exists() else config["chat_template"]
    return source, eos["content"] if isinstance(eos, dict) else eos


def _from_gguf(file: Path) -> tuple[str, str]:
    fields = GGUFReader(file).fields
    eos = fields["tokenizer.ggml.tokens"].contents(fields["tokenizer.ggml.eos_token_id"].contents())
    return fields["tokenizer.chat_template"].contents(), eos


def _filled(folder: Path, files: list[str]) -> str:
    is_gguf = files[0].endswith(".gguf")
    source, eos = _from_gguf(folder / files[0]) if is_gguf else _from_files(folder)
    # As transformers fills it. The tokenizer adds the first token itself.
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    return jinja.from_string(source).render(
        messages=SAMPLE,
        add_generation_prompt=True,
        bos_token="",
        eos_token=eos,
        strftime_now=time.strftime,
    )
