"""Puts OpenAI's smallest Whisper model into faster-whisper's format, with no need for PyTorch.

python -m tests.real.whisper FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import numpy
from ctranslate2.specs import WhisperSpec
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def fetch(name):
    return Path(hf_hub_download("openai/whisper-tiny", name))


def convert(folder):
    weights = {name.removeprefix("model."): it for name, it in load_file(fetch("model.safetensors")).items()}
    sizes, generation = (
        json.loads(fetch(name).read_text()) for name in ("config.json", "generation_config.json")
    )
    spec = WhisperSpec(
        *(sizes[f"{half}_{it}"] for half in ("encoder", "decoder") for it in ("layers", "attention_heads"))
    )

    def linear(target, *names):
        """Several projections become one. The keys' has no bias."""
        target.weight = numpy.concatenate([weights[f"{it}.weight"] for it in names])
        zeros = numpy.zeros(len(target.weight) // len(names), "float32")
        target.bias = numpy.concatenate([weights.get(f"{it}.bias", zeros) for it in names])

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target, name, *groups):
        for projection, group in zip(target.linear, [*groups, ["out"]], strict=True):
            linear(projection, *(f"{name}.{it}_proj" for it in group))
        norm(target.layer_norm, f"{name}_layer_norm")

    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            prefix = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{prefix}.self_attn", "qkv")
            if name == "decoder":
                attention(layer.attention, f"{prefix}.encoder_attn", "q", "kv")
            linear(layer.ffn.linear_0, f"{prefix}.fc1")
            linear(layer.ffn.linear_1, f"{prefix}.fc2")
            norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
    # One token is empty, and by that CTranslate2 knows that the prompt must name a language.
    spec.register_vocabulary([tokenizer.id_to_token(it) for it in range(sizes["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))
    shutil.copyfile(fetch("tokenizer.json"), folder / "tokenizer.json")


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
