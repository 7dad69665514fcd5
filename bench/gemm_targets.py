"""Runs `truepeak gemm` on 100 random shapes, and compares its ledgers with the project's targets.

It also holds the five shapes that draw the most power to the rates of longer loads. It takes about three minutes, keeps
the runs, and exits with 1 if a target is missed.
"""

import argparse
import math
import random
import sys
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from targets import Run


def shapes(seed: int, count: int) -> list[str]:
    """Sides from 256 to 16384, even in the logarithm. Two in five are multiples of 64, two of 8 and one of nothing."""
    source = random.Random(seed)

    def side(step: int) -> int:
        return step * round(math.exp(source.uniform(math.log(256), math.log(16384))) / step)

    return ["x".join(str(side(step)) for _ in range(3)) for step in [64, 8, 64, 8, 1] * (count // 5)]


def percent_from_long_loads(program: Path, results: list[dict[str, Any]], saved: Path) -> list[float]:
    arguments = ["gemm", *(each["params"]["shape"] for each in results), "--duration", "4"]
    long_loads = Run(program, saved, *arguments, check=True).device["results"]
    pairs = zip(results, long_loads, strict=True)
    return [100 * (short["sustained"]["value"] / long["sustained"]["value"] - 1) for short, long in pairs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saved", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/truepeak"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    device = Run(options.program, options.saved, "gemm", *shapes(options.seed, options.count), check=True).device
    ledgers = [result["ledger"] for result in device["results"]]
    left = [100 * abs(ledger["steps"][-1]["to"] / ledger["steps"][-1]["from"] - 1) for ledger in ledgers]
    # The first shape also waits for the library to load its kernels.
    seconds = [result["evidence"]["details"]["study_seconds"] for result in device["results"][1:]]
    hungriest = sorted(device["results"], key=lambda result: result["sustained"]["power_w"])[-5:]
    differences = percent_from_long_loads(options.program, hungriest, options.saved.with_suffix(".long.json"))
    figures = [
        ("% from a longer load, at most", max(map(abs, differences)), 1.5),
        ("suspect or impossible", sum(ledger["verdict"] in {"suspect", "impossible"} for ledger in ledgers), 0),
        ("seconds a shape, at most", max(seconds), 2),
    ]
    print(device["name"])
    # These have no target. A slow kernel is left unexplained, so they depend on the library.
    print(f"unexplained: a median of {median(left):.1f}%, and a 90th percentile of {quantiles(left, n=10)[-1]:.1f}%")
    print("from longer loads:", ", ".join(f"{percent:+.1f}%" for percent in differences))
    for name, value, most in figures:
        print(f"{'ok  ' if value <= most else 'MISS'} {name:<32}{value:6.2f}")
    return int(any(value > most for _, value, most in figures))


if __name__ == "__main__":
    sys.exit(main())
