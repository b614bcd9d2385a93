"""Safetensors to GGUF, for models with Llama's tensors, without torch."""

import json
import logging
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from indict.models.embedded.architectures import ARCHITECTURES
from indict.models.embedded.disk import require_room
from indict.schema.errors import InputError

_QUANTS = {
    "q8_0": (gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
    "q4_0": (gguf.GGMLQuantizationType.Q4_0, gguf.LlamaFileType.MOSTLY_Q4_0),
}
_DTYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}
# llama.cpp knows pre-tokenizers by name. A wrong one loads, and quietly spoils every prompt.
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
_VOCABULARY_BYTES = 20_000_000


def convert(repo: str, source: Path, target: Path, quant: str) -> None:
    """Write `target` whole or not at all. The caller holds the lock on it."""
    partial = target.with_suffix(".partial")
    # The package warns of each special token that it has no field for.
    logging.getLogger("gguf").setLevel(logging.ERROR)
    try:
        config = _read_config(repo, source)
        architecture = ARCHITECTURES[config["model_type"]]
        with closing(gguf.GGUFWriter(partial, architecture.gguf_name)) as writer:
            writer.add_name(repo)
            writer.add_file_type(_QUANTS[quant][1])
            writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
            _add_shape(writer, config)
            for key, name in architecture.numbers.items():
                writer.add_float32(f"{architecture.gguf_name}.{key}", config[name])
            _add_vocabulary(writer, source, config["vocab_size"])
            _write_tensors(writer, _map_tensors(source, config), config, quant, target)
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, gguf.QuantError) as error:
        raise _cannot_convert(repo, f"its files are not as expected ({error!r:.100})") from None
    finally:
        partial.unlink(missing_ok=True)


def _cannot_convert(repo: str, why: str) -> InputError:
    return InputError(f"{repo} cannot be converted: {why}. Name a repository of GGUF files.")


def _read_config(repo: str, source: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((source / "config.json").read_bytes())
    if (kind := config.get("model_type")) not in ARCHITECTURES:
        known = " or ".join(name.capitalize() for name in ARCHITECTURES)
        raise _cannot_convert(repo, f"its architecture is {kind!r}, not {known}")
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise _cannot_convert(repo, "it uses RoPE scaling")
    if _pre_tokenizer(json.loads((source / "tokenizer.json").read_bytes())) is None:
        raise _cannot_convert(repo, "its tokenizer is not of the SmolLM or GPT-2 kind")
    defaults = {
        "rope_theta": rope.get("rope_theta", 10_000),
        "num_key_value_heads": config["num_attention_heads"],
        "head_dim": config["hidden_size"] // config["num_attention_heads"],
    }
    return defaults | {name: value for name, value in config.items() if value is not None}


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str | None:
    first = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(step.get("type") for step in first.get("pretokenizers", [first]))
    return _PRE_TOKENIZERS.get(steps)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, size: int) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{number}]" for number in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for token, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(_pre_tokenizer(tokenizer)))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _map_tensors(source: Path, config: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """The tensors under their GGUF names, mapped from disk and not yet read."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    whole = source / "model.safetensors"
    tensors = {}
    for path in [whole] if whole.exists() else sorted(source.glob("model-*.safetensors")):
        with gguf.utility.SafetensorsLocal(path) as stored:
            for name, tensor in stored.items():
                if name.endswith("rotary_emb.inv_freq"):
                    continue
                renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
                if renamed is None:
                    raise KeyError(name)
                values = tensor.mmap_bytes().view(_DTYPES[tensor.dtype])
                tensors[renamed] = values.reshape(tensor.shape)
    return tensors


def _write_tensors(
    writer: gguf.GGUFWriter,
    tensors: dict[str, NDArray[Any]],
    config: dict[str, Any],
    quant: str,
    target: Path,
) -> None:
    """Declare all, then write one at a time, so that the model is never whole in memory."""
    kinds = {name: _kind(name, tensor, quant) for name, tensor in tensors.items()}
    total = _VOCABULARY_BYTES
    for name, tensor in tensors.items():
        block, block_bytes = gguf.GGML_QUANT_SIZES[kinds[name]]
        size = tensor.size // block * block_bytes
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kinds[name])
        total += size
    require_room(target.parent, total, target.name)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, tensor in tensors.items():
        values = np.asarray(tensor, dtype=np.float32)
        if ".attn_q." in name or ".attn_k." in name:
            values = _interleave_rotary_halves(values, config["head_dim"])
        writer.write_tensor_data(gguf.quantize(values, kinds[name]))


def _kind(name: str, tensor: NDArray[Any], quant: str) -> gguf.GGMLQuantizationType:
    if tensor.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The vocabulary's matrices suffer most from rounding.
    return _QUANTS["q8_0" if name in ("token_embd.weight", "output.weight") else quant][0]


def _interleave_rotary_halves(values: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates a head's two halves against each other; llama.cpp, adjacent rows."""
    halves = values.reshape(-1, 2, head_size // 2, *values.shape[1:])
    return halves.swapaxes(1, 2).reshape(values.shape)
