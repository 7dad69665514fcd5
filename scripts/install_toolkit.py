"""Installs from conda-forge into the folder given: the packages named after it, or else the CUDA toolkit."""

import asyncio
import sys

import rattler

# CUDA 12.9 is the last to build for Maxwell, Pascal and Volta, and runs on drivers from 525.
PACKAGES = [
    "cuda-version 12.9.*",
    "cuda-nvcc-impl",
    "cuda-cudart-dev",
    "cuda-nvml-dev",
    "cuda-nvtx-dev",
    "libcublas-dev",
]


async def install(folder: str, packages: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:] or PACKAGES))
