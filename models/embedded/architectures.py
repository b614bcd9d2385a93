"""The architectures that can be converted to GGUF. Each is a row of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Architecture:
    """A model with Llama's tensors, and what llama.cpp must be told about it besides."""

    gguf_name: str
    # Each further number's GGUF key, and its key in config.json.
    numbers: Mapping[str, str] = field(default_factory=dict)


# By the `model_type` in config.json.
ARCHITECTURES = {
    "llama": Architecture("llama"),
    "granite": Architecture(
        "granite",
        {
            "attention.scale": "attention_multiplier",
            "embedding_scale": "embedding_multiplier",
            "residual_scale": "residual_multiplier",
            "logit_scale": "logits_scaling",
        },
    ),
}
