"""Sets `truepeak gemm --find --cold-cache` beside five minutes of mamf-finder, on an H100 or H200.

It needs version 2 of mamf-finder.py, to which docs/method.md links. That program's own function then times the winners
of both searches and its published shape, in turn and several times, because the fastest call of a search also depends
on the clock that the shape before has left. It takes seven minutes, and exits with 1 if a target is missed.
"""

import argparse
import re
import runpy
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import torch
from targets import Run, Scorecard

TYPES = {"bf16": "bfloat16", "fp8": "float8_e4m3fn"}
# The sides up to which its manual searches, in steps of 1024.
LONGEST_SIDES = {"bf16": 16384, "fp8": 20480}
PUBLISHED = {
    "bf16": {"H100": "2048x2048x13312"},
    "fp8": {"H100": "1024x9216x14336", "H200": "1280x4096x12032"},
}
PEERS_WARM_UP_SECONDS = 40  # with the time to load PyTorch
SETTLING_SECONDS = 2.5
DISCARDED_CALLS, COUNTED_CALLS = 50, 100


def search_by_peer(peer: Path, metric: str, seconds: float, log: Path) -> str:
    """The shape of its fastest call."""
    ranges = [word for side in "mnk" for word in (f"--{side}_range", "0", str(LONGEST_SIDES[metric]), "1024")]
    command = [sys.executable, str(peer), *ranges, "--dtype", TYPES[metric], "--output_file", str(log.resolve())]
    with subprocess.Popen([*command, "--no-verbose"]) as search:
        with suppress(subprocess.TimeoutExpired):
            search.wait(PEERS_WARM_UP_SECONDS + seconds)
        search.send_signal(signal.SIGINT)  # on which it reports its best so far
    found = re.search(r"Tried (\d+) shapes.*\nmax: +(\S+) TFLOPS @ (\S+)", log.read_text(), re.DOTALL)
    if not found:
        sys.exit(f"mamf-finder reported no result; see {log}")
    print("mamf-finder tried {} shapes, and its fastest call was {} TFLOPS at {}".format(*found.groups()), flush=True)
    return found[3]


def time_in_turn(peer: Path, metric: str, shapes: list[str], turns: int) -> dict[str, list[float]]:
    """The TFLOPS of each shape's fastest call in each turn, once the clock has settled."""
    one_round = runpy.run_path(str(peer))["benchmark_mm"]
    arguments = getattr(torch, TYPES[metric]), "cuda:0", COUNTED_CALLS, DISCARDED_CALLS
    rates: dict[str, list[float]] = {shape: [] for shape in shapes}
    for _ in range(turns):
        for shape, of_shape in rates.items():
            sides = [int(side) for side in shape.split("x")]
            settled_at = time.monotonic() + SETTLING_SECONDS
            while time.monotonic() < settled_at:
                one_round(*sides, *arguments)
            _mean, _median, fastest = one_round(*sides, *arguments)
            of_shape.append(fastest)
    return rates


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer", type=Path, metavar="mamf-finder.py")
    parser.add_argument("--metric", choices=TYPES, default="bf16")
    parser.add_argument("--program", type=Path, default=Path("build/truepeak"))
    parser.add_argument("--seconds", type=float, default=300, help="of mamf-finder's search, after its warm-up")
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    folder, metric = options.folder, options.metric
    folder.mkdir(parents=True, exist_ok=True)

    run = Run(options.program, folder / f"find-{metric}.json", "gemm", "--find", "--cold-cache", "--metric", metric)
    [winner] = run.results.values()
    ours = winner["params"]["shape"]
    print(f"{run.device['name']}: truepeak found {ours}, at {winner['cold']['fastest'] / 1e12:.1f} TFLOPS", flush=True)
    rivals = {f"the shape published for the {board}": shape for board, shape in PUBLISHED[metric].items()}
    rivals["mamf-finder's shape"] = search_by_peer(options.peer, metric, options.seconds, folder / f"mamf-{metric}.txt")
    rates = time_in_turn(options.peer, metric, [ours, *rivals.values()], options.turns)
    for shape, of_shape in rates.items():
        print(f"{shape:<20}" + "".join(f"{rate:8.1f}" for rate in of_shape))

    card = Scorecard()
    card.check("truepeak's search, seconds", [run.seconds], most=60)
    for name, shape in rivals.items():
        card.check(f"its shape over {name}", [median(rates[ours]) / median(rates[shape])], 1)
    return 1 if card.misses else 0


if __name__ == "__main__":
    sys.exit(main())
