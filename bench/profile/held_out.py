"""The programs that judge `truepeak profile`. No rule was fitted to them.

The first change of each mends its planted loss.
"""

from models import text, vision
from steps import Program

OPT = {"kind": "opt", "batch": 8, "length": 2048, "num_hidden_layers": 3, "vocab_size": 8192}
GPT2 = {"kind": "gpt2", "batch": 16, "length": 512, "n_layer": 3, "n_embd": 1536, "vocab_size": 16384}

PROGRAMS = {
    "densenet-layout": Program(
        vision, {"name": "densenet121", "batch": 512}, ["channels-last"], precision="weights", optimizer=None
    ),
    "resnet26d-layout": Program(vision, {"name": "resnet26d", "batch": 192}, ["channels-last"]),
    "xception-layout": Program(vision, {"name": "legacy_xception", "batch": 128}, ["channels-last"]),
    "gpt2-fp32": Program(text, GPT2, ["tf32"], precision="default"),
    "mixer-fp32": Program(vision, {"name": "mixer_s16_224", "batch": 256}, ["tf32"], precision="default"),
    "opt-attention": Program(text, OPT | {"fused": False}, ["fused-attention"]),
    "deit-attention": Program(
        vision,
        {"name": "deit_small_patch16_224", "batch": 96, "side": 384, "img_size": 384, "depth": 4, "fused": False},
        ["fused-attention"],
    ),
    "roberta-vocabulary": Program(
        text,
        {"kind": "roberta", "batch": 48, "length": 384, "num_hidden_layers": 2, "vocab_size": 50265},
        ["pad"],
        {"vocab_size": 50304},
    ),
}
