"""The programs that the rules of `truepeak profile` were fitted to."""

from models import decoder, diffusion_transformer, perceptron, recurrent, text, unet, vision
from steps import Program

LLAMA = {
    "kind": "llama",
    "batch": 4,
    "length": 1024,
    "hidden_size": 2048,
    "num_hidden_layers": 3,
    "intermediate_size": 5632,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
}
BERT = {"kind": "bert", "batch": 32, "length": 512, "num_hidden_layers": 4}
VIT = {"name": "vit_base_patch16_224", "batch": 128, "depth": 4}
DIT = {"batch": 16, "length": 1024, "width": 1152, "layers": 3, "head": 72}

PROGRAMS = {
    "llama-eager": Program(
        text, LLAMA | {"fused": False}, ["fused-attention", "compile", "fused-attention+compile"], stacks=True
    ),
    "llama-fp32": Program(text, LLAMA, ["tf32", "bf16"], precision="default"),
    "llama-loop": Program(text, LLAMA, ["fused-optimizer", "compile"], precision="weights", optimizer="loop"),
    "llama-foreach": Program(text, LLAMA, ["fused-optimizer"], optimizer="foreach"),
    "bert": Program(text, BERT, ["pad", "compile", "pad+compile"], {"vocab_size": 30528}),
    "bert-eager-fp32": Program(
        text,
        BERT | {"fused": False},
        ["tf32", "bf16", "fused-attention", "tf32+pad"],
        {"vocab_size": 30528},
        precision="default",
    ),
    "bert-small": Program(text, BERT | {"batch": 2, "length": 64, "vocab_size": 30528}, ["compile"], optimizer="loop"),
    "vit-fp32": Program(vision, VIT, ["tf32", "bf16", "bf16+compile"], precision="default"),
    "vit-eager": Program(vision, VIT | {"fused": False}, ["fused-attention", "channels-last"]),
    "vit-upload": Program(vision, VIT | {"batch": 256}, ["overlap-copies"], upload="pinned"),
    "vit-loader": Program(vision, VIT | {"batch": 256}, ["prefetch"], loading_seconds=0.04),
    "resnet50": Program(
        vision,
        {"name": "resnet50", "batch": 128},
        ["channels-last", "channels-last+compile", "compile"],
        optimizer="foreach",
        algorithm="SGD",
    ),
    "resnet34-fp32": Program(
        vision,
        {"name": "resnet34", "batch": 128},
        ["tf32", "bf16", "channels-last", "tf32+channels-last", "bf16+channels-last"],
        precision="fp32",
    ),
    "resnet18-small": Program(
        vision, {"name": "resnet18", "batch": 8}, ["cuda-graph"], channels_last=True, reads_result=True
    ),
    "resnet18-loader": Program(
        vision,
        {"name": "resnet18", "batch": 256},
        ["prefetch", "overlap-copies", "compile"],
        channels_last=True,
        loading_seconds=0.02,
        upload="pageable",
        reads_result=True,
    ),
    "efficientnet": Program(vision, {"name": "efficientnet_b0", "batch": 128}, ["channels-last"]),
    "mobilenet-inference": Program(
        vision,
        {"name": "mobilenetv2_100", "batch": 512},
        ["channels-last", "compile"],
        precision="weights",
        optimizer=None,
    ),
    "convnext": Program(
        vision, {"name": "convnext_tiny", "batch": 128, "depths": (1, 1, 3, 1)}, ["channels-last", "compile"]
    ),
    "vgg": Program(vision, {"name": "vgg11", "batch": 128}, ["channels-last"]),
    "unet": Program(unet, {"batch": 64, "side": 64, "widths": [128, 256, 512]}, ["channels-last", "compile"]),
    "unet-default": Program(
        unet,
        {"batch": 64, "side": 64, "widths": [128, 256], "groups": False},
        ["bf16", "channels-last"],
        precision="default",
    ),
    "dit": Program(diffusion_transformer, DIT, ["compile"]),
    "dit-sampling": Program(
        diffusion_transformer,
        DIT | {"fused": False},
        ["fused-attention", "compile", "fused-attention+compile"],
        precision="weights",
        optimizer=None,
    ),
    "decode": Program(
        decoder,
        {"batch": 1, "width": 4096, "hidden": 11008, "layers": 8, "cached": 1024},
        ["cuda-graph", "compile"],
        precision="weights",
        optimizer=None,
        reads_result=True,
    ),
    "prefill": Program(
        decoder,
        {"batch": 4, "width": 2048, "hidden": 5461, "layers": 4, "length": 2048},
        ["pad", "pad+compile"],
        {"hidden": 5504},
        precision="weights",
        optimizer=None,
    ),
    "perceptron": Program(
        perceptron,
        {"batch": 16384, "widths": [1002, 4100, 4100, 2001, 10]},
        ["pad", "compile"],
        {"widths": [1024, 4160, 4160, 2048, 16]},
    ),
    "lstm": Program(recurrent, {"batch": 64, "length": 64, "width": 512}, ["cuda-graph"], precision="default"),
}
