"""Runs programs on a GPU with and without `truepeak profile -- COMMAND`, and sets its answer beside their own clocks.

For each it prints the median step alone, in the timing window, in the untraced pause and after the report; the step
that truepeak gave; how long the answer took; and its first fix. The reports, profiles and traces go into the folder.
"""

import argparse
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import IO

LIVE = Path(__file__).parent / "live"
SECONDS_ALONE = 3.5
SECONDS_AFTERWARDS = 2


class Run:
    def __init__(self, name: str, before: list[str], folder: Path) -> None:
        self.command = [*before, sys.executable, str(LIVE / "run_steps.py"), name]
        if name == "torchrun":
            self.command[len(before) : -2] = ["torchrun", "--standalone", "--nproc-per-node=2"]
        if name == "stencil":
            self.command = [*before, str(folder / "stencil")]
        self.is_gated = name not in {"torchrun", "stencil"}
        self.lines: list[tuple[float, str]] = []
        self.news: queue.Queue[tuple[float, str]] = queue.Queue()
        if self.is_gated:
            self.start()

    def start(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        streams = (self.process.stdout, self.process.stderr)
        self.readers = [threading.Thread(target=self.read, args=(stream,)) for stream in streams]
        for reader in self.readers:
            reader.start()

    def read(self, stream: IO[str]) -> None:
        for line in stream:
            self.lines.append((time.time(), line))
            self.news.put(self.lines[-1])
        self.news.put((time.time(), ""))

    def wait_for(self, text: str, seconds: float) -> float:
        """When a line with this text came."""
        until = time.time() + seconds
        found = [(moment, line) for moment, line in self.lines if text in line]
        while not found:
            moment, line = self.news.get(timeout=max(0, until - time.time()))
            if not line:
                raise queue.Empty
            found = [(moment, line)] if text in line else []
        return found[0][0]

    def go(self) -> float:
        """When its steps became steady."""
        if not self.is_gated:
            self.start()
        elif self.process.stdin:
            print(file=self.process.stdin, flush=True)
        return time.time() if self.command[-1].endswith("stencil") else self.wait_for("steady\n", 90)

    def end(self) -> list[float]:
        """When each step ended."""
        if self.process.poll() is None:
            os.kill(self.process.pid, signal.SIGTERM)
        for reader in self.readers:
            reader.join(10)
        self.process.kill()
        ends = [float(line) for _, line in self.lines if line[:10].isdigit() and line.count(".") == 1]
        return ends[: next((i + 1 for i, (one, other) in enumerate(pairwise(ends)) if other < one), len(ends))]

    def text(self) -> str:
        return "".join(line for _, line in self.lines if not line[:10].isdigit())


def step_between(ends: list[float], start: float, end: float) -> float:
    steps = [other - one for one, other in pairwise(ends) if start <= one and other <= end]
    return median(steps) if steps else float("nan")


def time_alone(run: Run) -> float:
    steady = run.go()
    time.sleep(SECONDS_ALONE)
    return step_between(run.end(), steady + SECONDS_ALONE / 3, time.time())


def measure(run: Run, alone: float, saved: Path) -> str:
    steady = run.go()
    _, answered = run.wait_for("A step repeats", 25), run.wait_for("Where the time goes", 30)
    found = max(moment for moment, line in run.lines if "A step repeats" in line)
    time.sleep(SECONDS_AFTERWARDS)
    ends = run.end()
    step = json.loads(saved.read_text())["devices"][0]["step"]
    saved.with_suffix(".ends").write_text(json.dumps({"found": found, "answered": answered, "ends": ends[:20000]}))
    windows = [(found - 1.4, found - 0.1), (found + 0.2, min(found + 3, answered)), (answered + 0.2, answered + 99)]
    times = [alone, *(step_between(ends, *window) for window in windows), step["seconds"]]
    first = step["fixes"][0] if step["fixes"] else {"change": "none", "cause": step["ledger"]["verdict"]}
    figures = "".join(f"{1e3 * each:10.3f}" for each in times)
    return f"{figures}{answered - steady:7.1f} s  {first['change']} ({first['cause']})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truepeak")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+", help="stencil, or as in bench/live/live_programs.py")
    parser.add_argument("--not-alone", nargs="*", default=[], help="more names, which are run only with truepeak")
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    runs = {}
    for name in arguments.names + arguments.not_alone:
        stem = folder / name.rpartition(":")[2]
        profile = [arguments.truepeak, "profile", "--json", f"{stem}.json", "--save-trace", f"{stem}.trace.gz", "--"]
        runs[stem] = (None if name in arguments.not_alone else Run(name, [], folder), Run(name, profile, folder))
    if "stencil" in arguments.names + arguments.not_alone:
        subprocess.run(["nvcc", "-O2", "-arch=native", "-o", folder / "stencil", LIVE / "stencil.cu"], check=True)
    for run in (run for pair in runs.values() for run in pair if run and run.is_gated):
        run.wait_for("ready\n", 120)
        if "truepeak: warning" in run.text():
            print(run.text(), flush=True)
            os._exit(1)  # which closes the input that all of them wait for
    print(f"{'ms':24}     alone    timing     pause     after  truepeak   answer  first fix", flush=True)
    for stem, (alone, profiled) in runs.items():
        try:
            line = measure(profiled, time_alone(alone) if alone else float("nan"), Path(f"{stem}.json"))
        except (queue.Empty, FileNotFoundError):
            profiled.end()
            line = f" no answer, and the status {profiled.process.wait()}"
        Path(f"{stem}.txt").write_text(profiled.text())
        print(f"{stem.name:24}{line}", flush=True)


if __name__ == "__main__":
    main()
