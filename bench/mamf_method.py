"""Times multiplies by the method behind mamf-finder's published H100 records, for figures that compare with them.

The method is that of compute/accelerator/benchmarks/mamf-finder.py in github.com/stas00/ml-engineering, as of 2025.
Its records are at 2048x2048x13312 in BF16, and at 1024x9216x14336 in FP8, where its output is FP8 and ours is BF16.
docs/figures.md sets its results beside truepeak's.
"""

import argparse
import time
from collections.abc import Callable
from statistics import mean, median

import torch

DISCARDED_CALLS = 50
COUNTED_CALLS = 100
FLUSHED_BYTES = 256 << 20
FORMATS = {"bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn}


def shape(text: str) -> tuple[int, int, int]:
    m, n, k = map(int, text.lower().split("x"))
    if min(m, n, k) < 1:
        raise ValueError(text)
    return m, n, k


def normal(rows: int, columns: int, number_format: str) -> torch.Tensor:
    return torch.randn(rows, columns, device="cuda").to(FORMATS[number_format])


def multiply_into(output: torch.Tensor, k: int, number_format: str) -> Callable[[], object]:
    m, n = output.shape
    a, b = normal(m, k, number_format), normal(n, k, number_format).T
    if number_format == "bf16":
        return lambda: torch.mm(a, b, out=output)
    one = torch.ones(1, device="cuda")
    return lambda: torch._scaled_mm(a, b, one, one, out=output)


def one_round(m: int, n: int, k: int, number_format: str) -> list[float]:
    """The seconds of each counted call. The output has the format of the inputs, FP8 included."""
    noise = normal(m, n, number_format)
    output = torch.empty_like(noise)
    multiply = multiply_into(output, k, number_format)
    flushed = torch.empty(FLUSHED_BYTES // 4, dtype=torch.int32, device="cuda")
    calls = DISCARDED_CALLS + COUNTED_CALLS
    brackets = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(calls)]
    for before, after in brackets:
        flushed.zero_()
        output.copy_(noise)
        before.record()
        multiply()
        after.record()
    torch.cuda.synchronize()
    return [before.elapsed_time(after) / 1000 for before, after in brackets[DISCARDED_CALLS:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="+", type=shape, metavar="MxNxK")
    parser.add_argument("--metric", choices=FORMATS, default="bf16")
    parser.add_argument("--warm-up", type=float, default=4, help="seconds for each shape; mamf-finder takes 30, once")
    options = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {options.metric}, TFLOPS")
    print(f"{'shape':<20}{'max':>8}{'median':>8}{'mean':>8}")
    for m, n, k in options.shapes:
        warm_at = time.monotonic() + options.warm_up
        seconds = one_round(m, n, k, options.metric)
        while time.monotonic() < warm_at:
            seconds = one_round(m, n, k, options.metric)
        rates = (2 * m * n * k / summary(seconds) / 1e12 for summary in (min, median, mean))
        print(f"{m}x{n}x{k}".ljust(20) + "".join(f"{rate:8.1f}" for rate in rates), flush=True)


if __name__ == "__main__":
    main()
