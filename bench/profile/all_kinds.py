"""Programs with every kind of loss. They test `truepeak profile`, but two of its rules were corrected on them.

The first change of each mends its planted loss. The others are those that might be offered too.
"""

from models import decoder, diffusion_transformer, recurrent, speech, text, unet, vision
from steps import Program

GPT2 = {"kind": "gpt2", "batch": 12, "length": 1024, "n_layer": 4, "attn_pdrop": 0.0}
WIDE = {"hidden_size": 2048, "num_hidden_layers": 3, "num_attention_heads": 16, "vocab_size": 32000}
QWEN = WIDE | {"kind": "qwen2", "batch": 3, "length": 2048, "intermediate_size": 8192, "num_key_value_heads": 4}
NEOX = WIDE | {"kind": "gpt_neox", "batch": 8, "length": 1024, "intermediate_size": 8192, "num_hidden_layers": 5}
MISTRAL = WIDE | {"kind": "mistral", "batch": 16, "length": 1024, "intermediate_size": 7168, "num_key_value_heads": 8}
WHISPER = {"batch": 24, "d_model": 768, "encoder_layers": 4, "encoder_attention_heads": 12, "encoder_ffn_dim": 3072}
T5 = {"kind": "t5", "batch": 32, "length": 256, "num_layers": 2, "num_decoder_layers": 2, "d_model": 1024, "d_ff": 4096}
DEIT = {"name": "deit_base_patch16_224", "batch": 256, "depth": 3}
DENOISER = {"batch": 32, "length": 512, "width": 1024, "layers": 4}

PROGRAMS = {
    "gpt2-vocabulary": Program(text, GPT2, ["pad", "compile", "cuda-graph"], {"vocab_size": 50304}),
    "deit-odd-width": Program(vision, DEIT | {"mlp_ratio": 4.005}, ["pad", "compile"], {"mlp_ratio": 4.084}),
    "qwen-attention": Program(text, QWEN | {"fused": False}, ["fused-attention", "compile"]),
    "whisper-attention": Program(
        speech, WHISPER | {"fused": False}, ["fused-attention", "compile"], precision="weights", optimizer=None
    ),
    "t5-fp32": Program(text, T5, ["tf32", "bf16"], precision="default"),
    "swin-fp32": Program(
        vision,
        {"name": "swin_tiny_patch4_window7_224", "batch": 192, "depths": (1, 1, 2, 1)},
        ["bf16", "tf32", "compile"],
        precision="default",
    ),
    "resnext-layout": Program(vision, {"name": "resnext26ts", "batch": 256}, ["channels-last", "compile"]),
    "inception-layout": Program(
        vision,
        {"name": "inception_v3", "batch": 512, "side": 299},
        ["channels-last", "compile"],
        precision="weights",
        optimizer=None,
    ),
    "neox-optimizer": Program(text, NEOX, ["fused-optimizer", "compile"], optimizer="loop"),
    "mistral-eager": Program(text, MISTRAL, ["compile"]),
    "denoiser-eager": Program(
        diffusion_transformer, DENOISER | {"batch": 96}, ["compile"], precision="weights", optimizer=None
    ),
    "unet-sampling": Program(
        unet,
        {"batch": 1, "side": 32, "widths": [128, 256, 256]},
        ["cuda-graph", "compile"],
        precision="weights",
        optimizer=None,
        reads_result=True,
    ),
    "decoding": Program(
        decoder,
        {"batch": 8, "width": 2048, "hidden": 8192, "layers": 12, "cached": 512},
        ["cuda-graph", "compile"],
        precision="weights",
        optimizer=None,
        reads_result=True,
    ),
    "gru": Program(
        recurrent, {"batch": 128, "length": 48, "width": 1024, "cell": "GRUCell"}, ["cuda-graph"], precision="tf32"
    ),
    "compiled-loader": Program(
        vision, DEIT | {"batch": 384}, ["prefetch"], compiled=True, loading_seconds=0.025, reads_result=True
    ),
    "compiled-fp32": Program(
        diffusion_transformer, DENOISER | {"layers": 2}, ["tf32", "bf16"], precision="default", compiled=True
    ),
    "graphed-fp32": Program(
        diffusion_transformer, DENOISER | {"batch": 8}, ["tf32", "bf16", "compile"], precision="default", graphed=True
    ),
    "resnet26-upload": Program(
        vision, {"name": "resnet26", "batch": 256}, ["overlap-copies", "compile"], channels_last=True, upload="pageable"
    ),
}
