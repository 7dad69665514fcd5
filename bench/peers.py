"""PyTorch's figures for the work that truepeak also measures. `peers.py load` just keeps the GPU busy."""

import json
import sys
import time
from collections.abc import Callable

import torch

SIDE = 8192


def rate(work: Callable[[], object], amount: float, seconds: float, batch: int) -> float:
    """`amount` a second, by CUDA events, over that many seconds of calls in batches."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    calls, deadline = 0, time.monotonic() + seconds
    work()
    start.record()
    while time.monotonic() < deadline:
        previous = torch.cuda.Event()
        previous.record()
        for _ in range(batch):
            work()
        calls += batch
        previous.synchronize()  # one batch stays queued, so the GPU never waits
    end.record()
    end.synchronize()
    return amount * calls / (float(start.elapsed_time(end)) / 1000)


def multiply() -> Callable[[], object]:
    a, b, c = (torch.randn(SIDE, SIDE, device="cuda", dtype=torch.bfloat16) for _ in range(3))
    return lambda: torch.mm(a, b.T, out=c)


def measure() -> dict[str, float]:
    work = multiply()
    rate(work, 1, 1.0, 10)
    figures = {"gemm.bf16": rate(work, 2 * SIDE**3, 3.0, 10)}

    source = torch.randint(256, (4 << 30,), device="cuda", dtype=torch.uint8)
    target = torch.empty_like(source)
    figures["memory.copy"] = rate(lambda: target.copy_(source), 2 * source.numel(), 0.5, 5)

    device = source[: 256 << 20]
    host = device.cpu().pin_memory()
    figures["pcie.h2d"] = rate(lambda: device.copy_(host, non_blocking=True), host.numel(), 0.5, 4)
    figures["pcie.d2h"] = rate(lambda: host.copy_(device, non_blocking=True), host.numel(), 0.5, 4)
    return figures


if __name__ == "__main__":
    if sys.argv[1:] == ["load"]:
        busy = multiply()
        rate(busy, 1, 0.5, 10)
        print("loading", flush=True)
        rate(busy, 1, 120, 10)
    else:
        print(json.dumps(measure()))
