"""Times each program and each of its changes without a profiler, and then traces it.

It writes NAME.json.gz, NAME@CHANGE.json.gz, times.json, and planted.json with each program's first change. Each runs in
a process of its own, because launches stay slower once a process has been profiled. They load and compile side by side,
and are then measured one at a time.
"""

import argparse
import gzip
import importlib
import json
import multiprocessing
import os
import re
import time
import traceback
from itertools import pairwise
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from statistics import median
from typing import Any

import torch
from steps import Program, Step, changed, step_of

SIDE_BY_SIDE = 20


def seconds_of(step: Step) -> float:
    """The median period on the GPU, over the later two thirds of a second's steps, so that the clock has settled."""
    ends: list[torch.cuda.Event] = []
    until = time.perf_counter() + 1
    while len(ends) < 12 or time.perf_counter() < until:
        step()
        ends.append(torch.cuda.Event(enable_timing=True))
        ends[-1].record()
    torch.cuda.synchronize()
    settled = ends[len(ends) // 3 :]
    return float(median(one.elapsed_time(other) for one, other in pairwise(settled))) / 1e3


def traced(step: Step, stacks: bool) -> torch.profiler.profile:
    schedule = torch.profiler.schedule(wait=0, warmup=3, active=3, repeat=1)
    with torch.profiler.profile(schedule=schedule, record_shapes=True, with_stack=stacks) as profiler:
        for _ in range(6):
            step()
            profiler.step()
    return profiler


def warmed_up(program: Program) -> Step:
    step = step_of(program)
    for _ in range(20):
        try:
            step()
            step()
            break
        except torch.OutOfMemoryError:  # the others give theirs back soon
            pass
        torch.cuda.empty_cache()
        time.sleep(1)
    torch.cuda.empty_cache()
    return step


def record(
    name: str, program: Program, folder: Path, locks: dict[str, Any], results: "SimpleQueue[tuple[str, float]]"
) -> None:
    step = None
    try:
        with locks["compiling" if program.compiled else "loading"]:
            step = warmed_up(program)
    except Exception:
        print(name, traceback.format_exc()[-400:], flush=True)
        step = None
    locks["ready"].wait()
    if not step:
        return
    with locks["gpu"]:
        seconds = seconds_of(step)
        profiler = traced(step, program.stacks)
        del step
        torch.cuda.empty_cache()
    plain = folder / f"{name}.json"
    profiler.export_chrome_trace(str(plain))
    plain.with_suffix(".json.gz").write_bytes(gzip.compress(plain.read_bytes(), 6))
    plain.unlink()
    results.put((name, seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", choices=["fitting", "all_kinds", "held_out"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for NAME or NAME@CHANGE")
    arguments = parser.parse_args()
    programs = importlib.import_module(arguments.programs).PROGRAMS
    runs = [
        (f"{name}@{change}".rstrip("@"), changed(program, change))
        for name, program in programs.items()
        for change in ["", *program.changes]
    ]
    runs = sorted((run for run in runs if re.search(arguments.only, run[0])), key=lambda run: not run[1].compiled)
    # Loaded once for all the processes. None of this may start CUDA, which does not survive a fork.
    os.environ.update(PYTORCH_NVML_BASED_CUDA_CHECK="1", TORCHINDUCTOR_COMPILE_THREADS="3")
    for module in ("transformers.modeling_utils", "transformers.generation.utils", "torch._dynamo"):
        importlib.import_module(module)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    planted = {name: program.changes[0] for name, program in programs.items()}
    (arguments.folder / "planted.json").write_text(json.dumps(planted, indent=1) + "\n")
    processes = multiprocessing.get_context("fork")
    times: dict[str, float] = {}
    for first in range(0, len(runs), SIDE_BY_SIDE):
        start, group, results = time.time(), runs[first : first + SIDE_BY_SIDE], processes.SimpleQueue()
        locks = {
            "loading": processes.Semaphore(4),
            "compiling": processes.Semaphore(SIDE_BY_SIDE),
            "ready": processes.Barrier(len(group), timeout=300),
            "gpu": processes.Lock(),
        }
        workers = [processes.Process(target=record, args=(*run, arguments.folder, locks, results)) for run in group]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        while not results.empty():
            times.update([results.get()])
        (arguments.folder / "times.json").write_text(json.dumps(dict(sorted(times.items())), indent=1) + "\n")
        print(f"{len(times)} of {len(runs)} are recorded; this group took {time.time() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
