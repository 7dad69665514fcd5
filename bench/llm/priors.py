"""Which constants of each engine are fitted, and the values that they start from and are drawn towards.

src/core/catalog/language/engines.hpp says what each means. An engine takes all others from the one it is based on.
"""

from __future__ import annotations

from dataclasses import dataclass, field

Constants = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Family:
    """Engines whose rates are fitted together. The first holds the scatter of all."""

    engines: tuple[str, ...]
    priors: Constants
    fixed: Constants = field(default_factory=dict)
    has_sick_machines: bool = False


# What the hardware allows, whatever would fit better.
LIMITS = {"multiply_share": (0.1, 0.98), "attention_share": (0.01, 0.75), "cache_reads": (1, 4), "routing": (0.1, 1)}

FAMILIES = [
    Family(
        ("llama.cpp",),
        {
            "llama.cpp": {
                "layer_cycles": 8e4,
                "expert_layer": 0.5,
                "linear_layer": 0.5,
                "plain_attention_layer": 0.1,
                "latent_layer": 0.5,
                "unpack_cycles": 0.05,
                "further_token": 0.5,
                "nested_unpacking": 1.3,
                "scale_operations": 0.12,
                "nested_scales": 1.5,
                "unpack_operations": 20,
                "tile_operations": 60,
                "tail_cycles": 1e6,
                "dot_product_share": 0.5,
                "emulated_share": 0.1,
                "rereads": 1,
                "activation_bytes": 400,
                "routing": 0.75,
                "cache_reads": 1.1,
                "attention_share": 0.3,
                "attention_rows": 16,
                "group_reads": 0.3,
                "score_bytes": 16,
            }
        },
        {"llama.cpp": {"multiply_share": 0.8, "least_rows": 32, "plain_unpacking": 0.5, "sequence_seconds": 5e-5}},
    ),
    Family(("ollama",), {"ollama": {"pass_seconds": 5e-4}}),
    Family(
        ("llama.cpp-2024",),
        {
            "llama.cpp-2024": {
                "layer_cycles": 1.2e5,
                "tail_cycles": 1e6,
                "unpack_cycles": 0.07,
                "plain_unpacking": 2,
                "multiply_share": 0.5,
                "expanded_bytes": 4,
                "activation_bytes": 300,
            },
            # Only the old rates have several GPUs.
            "llama.cpp": {"pipelining": 0.5},
        },
        {"llama.cpp-2024": {"scale_operations": 0, "unpack_operations": 0, "tile_operations": 0, "rereads": 0}},
    ),
    Family(
        ("llamafile",),
        {"llamafile": {"layer_cycles": 1.2e5, "pass_seconds": 1e-3, "unpack_cycles": 0.07, "expanded_bytes": 4}},
        has_sick_machines=True,
    ),
    Family(
        ("trtllm", "vllm", "sglang"),
        {
            "trtllm": {
                "layer_cycles": 1e5,
                "expert_layer": 0.3,
                "pass_seconds": 3e-4,
                "sequence_seconds": 1e-5,
                "multiply_share": 0.85,
                "unpack_operations": 15,
                "least_rows": 64,
                "activation_bytes": 100,
                "routing": 0.75,
                "cache_reads": 1.1,
                "attention_share": 0.5,
                "attention_rows": 32,
            },
            "vllm": {"layer_cycles": 1e5, "pass_seconds": 1e-3, "sequence_seconds": 3e-5, "multiply_share": 0.8},
            "sglang": {"layer_cycles": 1e5, "pass_seconds": 4e-4},
        },
        # No rate of a server has these kinds of attention or split layers, so these follow llama.cpp or are guesses.
        {"trtllm": {"linear_layer": 0.4, "latent_layer": 0.5, "pipelining": 1, "group_reads": 0.3, "score_bytes": 16}},
    ),
    Family(("transformers",), {"transformers": {"layer_cycles": 1e6, "expert_layer": 10}}),
]
