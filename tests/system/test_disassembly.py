"""The machine code holds the instructions that we mean, and exactly as many as the host counts."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD

TOOLS = next(Path(sys.prefix).glob("lib/*/site-packages/nvidia/*/bin/cuobjdump")).parent
THREADS, WARPS = 128, 4

# Each kernel's instruction, as cuobjdump prints it.
WGMMA = {
    "tf32": r"HGMMA\.64x256x8\.F32\.TF32",
    "bf16": r"HGMMA\.64x256x16\.F32\.BF16",
    "fp16": r"HGMMA\.64x256x16\.F32",
    "fp16_acc16": r"HGMMA\.64x256x16\.F16",
    "fp8": r"QGMMA\.64x256x32\.F32\.E4M3\.E4M3",
    "fp8_acc16": r"QGMMA\.64x256x32\.F16\.E4M3\.E4M3",
    "int8": r"IGMMA\.64x256x32\.S8\.S8",
    "sparse_tf32": r"HGMMA\.SP\.64x256x16\.F32\.TF32",
    "sparse_bf16": r"HGMMA\.SP\.64x256x32\.F32\.BF16",
    "sparse_fp16": r"HGMMA\.SP\.64x256x32\.F32",
    "sparse_fp8": r"QGMMA\.SP\.64x256x64\.F32\.E4M3\.E4M3",
    "sparse_int8": r"IGMMA\.SP\.64x256x64\.S8\.S8",
}
TURING = {"fp16": r"HMMA\.168(8|16)\.F32", "fp16_acc16": r"HMMA\.168(8|16)\.F16", "int8": r"IMMA\.\d+\.S8\.S8"}
SPARSE = {
    "sparse_tf32": r"HMMA\.SP\.16816\.F32\.TF32",
    "sparse_bf16": r"HMMA\.SP\.16832\.F32\.BF16",
    "sparse_fp16": r"HMMA\.SP\.16832\.F32",
    "sparse_int8": r"IMMA\.SP\.16864\.S8\.S8",
}
AMPERE = TURING | SPARSE | {"tf32": r"HMMA\.1688\.F32\.TF32", "bf16": r"HMMA\.16816\.F32\.BF16"}
ADA = AMPERE | {
    "fp8": r"QMMA\.16832\.F32\.E4M3\.E4M3",
    "fp8_acc16": r"QMMA\.16832\.F16\.E4M3\.E4M3",
    "sparse_fp8": r"QMMA\.SP\.16864\.F32\.E4M3\.E4M3",
}
FP64 = {"fp64": r"DMMA\.[\dx]+"}
FMA = {"fma_fp64": "DFMA", "fma_fp32": "FFMA", "fma_fp16": r"HFMA2(\.MMA)?"}


def named(prefix, formats):
    return {f"{prefix}_{name}": pattern for name, pattern in formats.items()}


EXPECTED = {
    "sm_75": FMA | named("mma", TURING),
    "sm_80": FMA | named("mma", AMPERE | FP64),
    "sm_86": FMA | named("mma", AMPERE),
    "sm_89": FMA | named("mma", ADA),
    "sm_90a": FMA | named("mma", FP64 | SPARSE) | named("wgmma", WGMMA),
    "sm_100": FMA | named("mma", FP64),
    "sm_120": FMA | named("mma", ADA),
}


def operations_of(instruction):
    """In one block. A sparse instruction's k takes in the zeros."""
    kind, _, rest = instruction.replace(".SP.", ".").partition(".")
    if "FMA" in kind:
        return 2 * THREADS * (2 if kind == "HFMA2" else 1)
    m, n, k = map(int, re.match(r"(16|8|64)x?(8|256)x?(\d+)", rest).groups())
    return 2 * m * n * k * (1 if "GMMA" in kind else WARPS)


def arithmetic_by_kernel(architecture):
    kernels = {}
    for image in ("fma", "tensor_mma", "tensor_sparse_mma", "tensor_wgmma", "tensor_sparse_wgmma"):
        command = [TOOLS / "cuobjdump", "-sass", "-arch", architecture, BUILD / "kernels" / f"{image}.fatbin"]
        listing = subprocess.run(command, env={"PATH": TOOLS}, capture_output=True, text=True, check=True).stdout
        for function in listing.split("Function : ")[1:]:
            # An FMA of -RZ is the compiler's way to load a constant, and a GMMA into RZ is a fence.
            kernels[function.split()[0]] = re.findall(r"\b(\w*(?:FMA2?|[A-Z]MMA)[\w.]*) R\d+, (?!-RZ)", function)
    return kernels


@pytest.mark.parametrize("architecture", EXPECTED)
def test_instructions_and_their_count(architecture):
    counted = dict(map(str.split, subprocess.check_output(BUILD / "tests" / "kernel_work", text=True).splitlines()))
    kernels = arithmetic_by_kernel(architecture)
    for kernel, pattern in EXPECTED[architecture].items():
        instructions = kernels[kernel]
        assert all(re.fullmatch(pattern, instruction) for instruction in instructions), (kernel, set(instructions))
        assert sum(map(operations_of, instructions)) == int(counted[kernel]), kernel
