"""Times `truepeak profile` beside HolisticTraceAnalysis and Python's json.load, and on traces of 0.2 and 2 GB.

Run it with a Python that has HolisticTraceAnalysis, from PyPI. The large traces repeat the given one, and need 2.2 GB
of temporary disk. It takes about two minutes, and exits with 1 if a target is missed.
"""

import argparse
import gzip
import json
import logging
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

from targets import Scorecard

LARGE_BYTES = 2e9
IDS = "correlation|[Ee]xternal id|id|Sequence number|Python id|Python parent id"
# What must differ in each repeat. A time keeps its fraction, and an id of 0 means that there is none.
SHIFTED = re.compile(rf'("ts": *(?=\d)|ProfilerStep#(?=\d)|"(?:{IDS})": *(?=[1-9]))(\d+)')

Result = TypeVar("Result")


def apart(function: Callable[..., Result], *arguments: object) -> Result:
    """In a process of its own, since a child's peak memory counts that of the process that started it."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def text_of(trace: Path) -> str:
    data = trace.read_bytes()
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode()


def write_repeated(trace: Path, saved: Path, repeats: int) -> None:
    """It edits the text, so that the large trace is laid out as the profiler laid out the small one."""
    text = text_of(trace)
    opening = text.index("[", text.index('"traceEvents"'))
    events, after = json.JSONDecoder().raw_decode(text, opening)
    timed = [event for event in events if event.get("ph") == "X" and event.get("cat") != "Trace"]
    span = math.ceil(max(event["ts"] + event["dur"] for event in timed) - min(event["ts"] for event in timed))
    parts = SHIFTED.split(text[opening + 1 : after - 1])
    labels, numbers = parts[1::3], [int(number) for number in parts[2::3]]
    found = list(zip(labels, numbers, strict=True))
    steps = {number for label, number in found if label == "ProfilerStep#"}
    largest_id = max(number for label, number in found if not label.startswith(('"ts"', "ProfilerStep#")))
    shifts = [
        span if label.startswith('"ts"') else len(steps) if label == "ProfilerStep#" else largest_id for label in labels
    ]
    with saved.open("w") as file:
        file.write(text[: opening + 1])
        for repeat in range(repeats):
            parts[2::3] = [str(number + repeat * shift) for number, shift in zip(numbers, shifts, strict=True)]
            file.write(("," if repeat else "") + "".join(parts))
        file.write(text[after - 1 :])


def unpacked_bytes(trace: Path) -> int:
    return len(text_of(trace).encode())


def seconds_of_json_load(trace: Path) -> float:
    with trace.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    start = time.monotonic()
    with gzip.open(trace) if is_gzipped else trace.open("rb") as file:
        loaded = json.load(file)
        seconds = time.monotonic() - start
    assert loaded["traceEvents"]
    return seconds


def seconds_of_hta(trace: Path) -> tuple[float, float]:
    """Until its first answer, which splits the time into compute and idle: with its imports, and without them."""
    start = time.monotonic()
    from hta.trace_analysis import TraceAnalysis

    imported = time.monotonic()
    logging.disable()
    analysis = TraceAnalysis(trace_files={0: str(trace.resolve())}, trace_dir=str(trace.resolve().parent))
    analysis.get_temporal_breakdown(visualize=False)
    end = time.monotonic()
    return end - start, end - imported


@dataclass
class Timed:
    seconds: float
    gigabytes: float
    kernels: int


def profile(program: Path, trace: Path) -> Timed:
    start = time.monotonic()
    with subprocess.Popen([program.resolve(), "profile", trace, "--json", "-"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.monotonic() - start
    kernels = sum(device["trace"]["kernels"] for device in json.loads(output)["devices"])
    return Timed(seconds, usage.ru_maxrss * 1024 / 1e9, kernels)


def score_peers(card: Scorecard, program: Path, trace: Path, runs: int) -> None:
    rounds = [
        (profile(program, trace).seconds, *apart(seconds_of_hta, trace), apart(seconds_of_json_load, trace))
        for _ in range(runs)
    ]
    ours, hta, hta_imported, json_load = map(median, zip(*rounds, strict=True))
    card.check(f"times as fast as HTA ({ours:.3f} s against {hta:.2f})", [hta / ours], least=20)
    card.check(f"the same, without its imports ({hta_imported:.2f} s; no target)", [hta_imported / ours])
    card.check(f"times as fast as json.load ({ours:.3f} s against {json_load:.2f})", [json_load / ours], least=4)


def score_sizes(card: Scorecard, program: Path, trace: Path, runs: int, folder: Path) -> None:
    repeats = math.ceil(LARGE_BYTES / 10 / apart(unpacked_bytes, trace))
    small, large = folder / "small.json", folder / "large.json"
    apart(write_repeated, trace, small, repeats)
    apart(write_repeated, trace, large, 10 * repeats)
    os.sync()
    smalls, larges = zip(*((profile(program, small), profile(program, large)) for _ in range(runs)), strict=True)
    size = f"{large.stat().st_size / 1e9:.2f} GB"
    lost = 10 * repeats * profile(program, trace).kernels - larges[0].kernels
    card.check(f"{size}, kernels lost of {larges[0].kernels + lost}", [lost], 0, 0)
    card.check(f"{size}, seconds", [run.seconds for run in larges], most=15)
    card.check(f"{size}, GB of memory", [run.gigabytes for run in larges], most=1)
    growth = median(run.seconds for run in larges) / median(run.seconds for run in smalls)
    card.check("ten times the events, times the time", [growth], most=11)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="of PyTorch's profiler, plain or gzipped")
    parser.add_argument("--program", type=Path, default=Path("build/truepeak"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    card = Scorecard()
    score_peers(card, options.program, options.trace, options.runs)
    with tempfile.TemporaryDirectory() as folder:
        score_sizes(card, options.program, options.trace, options.runs, Path(folder))
    return 1 if card.misses else 0


if __name__ == "__main__":
    sys.exit(main())
