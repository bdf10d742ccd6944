"""A Llama of a few kilobytes and no sense, as a Hugging Face folder without a chat template."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH = 64


def write_tiny_model(folder):
    folder.mkdir()
    tokens = ["<s>", "</s>", *map(chr, range(33, 324)), "ab"]
    config = {
        "architectures": ["LlamaForCausalLM"],
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "max_position_embeddings": 2048,
        "rms_norm_eps": 1e-5,
    }
    vocabulary = {"vocab": {token: n for n, token in enumerate(tokens)}, "merges": ["a b"]}
    end = {"id": 1, "content": "</s>", "special": True}
    files = {"config": config, "tokenizer": {"model": vocabulary, "added_tokens": [end]}}
    for name, content in (files | {"tokenizer_config": {"eos_token": "</s>"}}).items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    squares = [f"self_attn.{part}_proj" for part in "qkvo"]
    squares += [f"mlp.{part}_proj" for part in ("gate", "up", "down")]
    shapes = {"embed_tokens": (len(tokens), WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}": (WIDTH, WIDTH) for name in squares}
    shapes |= {f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    weights = {f"model.{name}.weight": np.ones(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
