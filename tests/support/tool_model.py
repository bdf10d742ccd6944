"""A small real model that calls tools: ibm-granite/granite-4.0-350m (Apache 2.0), in Ollama.

Ollama 0.24 cannot import its safetensors, so the weights are rewritten here as a GGUF file in
llama.cpp's dense `granite` layout, at 8 bits (380 MB). To add it to a running Ollama as `granite`:

    python -m tests.support.tool_model http://127.0.0.1:11434
"""

import ast
import json
import re
import sys
import tempfile
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from ollama import Client
from safetensors.numpy import load_file

from threadglass.agent.models.huggingface import download

REPOSITORY, NAME = "ibm-granite/granite-4.0-350m", "granite"
FILES = ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]
END = "<|end_of_text|>\n"


def add_tool_model(url):
    with Client(url, trust_env=False) as client, tempfile.TemporaryDirectory() as folder:
        if f"{NAME}:latest" not in [model.model for model in client.list().models]:
            source, target = Path(folder), Path(folder, "granite.gguf")
            download(REPOSITORY, FILES, source, lambda _: None)
            convert(source, target)
            blob = {target.name: client.create_blob(target)}
            client.create(NAME, files=blob, template=ollama_template(source))


def tool_model_file(downloads):
    """The GGUF file itself, for llama.cpp."""
    if not (target := downloads / "granite.gguf").exists():
        with tempfile.TemporaryDirectory(dir=downloads) as folder:
            download(REPOSITORY, FILES, Path(folder), lambda _: None)
            convert(Path(folder), Path(folder, target.name))
            Path(folder, target.name).rename(target)
    return target


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    out = gguf.GGUFWriter(target, "granite")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["shared_intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(kv_heads)
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // heads)
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_vocab_size(config["vocab_size"])
    out.add_attention_scale(config["attention_multiplier"])
    out.add_embedding_scale(config["embedding_multiplier"])
    out.add_residual_scale(config["residual_multiplier"])
    out.add_logit_scale(config["logits_scaling"])

    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    kinds = {
        token["id"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("dbrx")
    out.add_token_list(sorted(vocabulary, key=vocabulary.get))
    out.add_token_types([kinds.get(i, gguf.TokenType.NORMAL) for i in range(len(vocabulary))])
    out.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template((source / "chat_template.jinja").read_text("utf-8"))

    weights = load_file(source / "model.safetensors")

    def add(name: str, tensor: np.ndarray) -> None:
        tensor = tensor.astype(np.float32)
        if tensor.ndim == 1:
            out.add_tensor(f"{name}.weight", tensor)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            out.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)

    def interleave(tensor: np.ndarray, count: int) -> np.ndarray:
        """llama.cpp rotates neighbouring rows of a head, where transformers rotates its halves."""
        return tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)

    add("token_embd", weights["model.embed_tokens.weight"])
    add("output_norm", weights["model.norm.weight"])
    for n in range(config["num_hidden_layers"]):
        prefix = f"model.layers.{n}."
        layer = {
            k[len(prefix) : -len(".weight")]: v for k, v in weights.items() if k.startswith(prefix)
        }
        gate, up = np.split(layer["shared_mlp.input_linear"], 2)
        for name, tensor in {
            "attn_norm": layer["input_layernorm"],
            "attn_q": interleave(layer["self_attn.q_proj"], heads),
            "attn_k": interleave(layer["self_attn.k_proj"], kv_heads),
            "attn_v": layer["self_attn.v_proj"],
            "attn_output": layer["self_attn.o_proj"],
            "ffn_norm": layer["post_attention_layernorm"],
            "ffn_gate": gate,
            "ffn_up": up,
            "ffn_down": layer["shared_mlp.output_linear"],
        }.items():
            add(f"blk.{n}.{name}", tensor)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def ollama_template(source: Path) -> str:
    """The words around the tools are the model's own, read from its Jinja template."""
    jinja = (source / "chat_template.jinja").read_text("utf-8")
    before, after = (
        ast.literal_eval(re.search(rf"set tools_system_message_{side} = ('.*')", jinja)[1])
        for side in ("prefix", "suffix")
    )

    def role(name: str) -> str:
        return f"<|start_of_role|>{name}<|end_of_role|>"

    tools = (
        "{{ if .Tools }}\n\n"
        + before
        + "{{ range .Tools }}\n{{ json . }}{{ end }}"
        + after
        + "{{ end }}"
    )
    function = '{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}'
    call = f"<tool_call>\n{function}\n</tool_call>"
    return "".join([
        role("system"), "{{ .System }}", tools, END,
        "{{ range .Messages }}",
        '{{ if eq .Role "user" }}', role("user"), "{{ .Content }}", END,
        '{{ else if eq .Role "assistant" }}', role("assistant"), "{{ .Content }}",
        "{{ if .ToolCalls }}{{ range .ToolCalls }}", call, "{{ end }}{{ end }}", END,
        '{{ else if eq .Role "tool" }}', role("user"),
        "\n<tool_response>\n{{ .Content }}\n</tool_response>", END,
        "{{ end }}{{ end }}", role("assistant"),
    ])  # fmt: skip


if __name__ == "__main__":
    add_tool_model(*sys.argv[1:])
