"""Runs truepeak beside PyTorch on an H100 or H200, and compares the figures with the project's targets.

It takes about ten minutes, keeps every run in the output folder, and exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
AT_THE_LIMIT = ["fp64", "fp32", "tensor.tf32", "tensor.bf16", "tensor.fp16", "tensor.fp8", "tensor.int8"]
SHARE_OF_PINS = {"memory.read": 95.5, "memory.write": 98.0, "memory.copy": 90.5}  # on the H100
SPARSE = [f"sparse.{name}" for name in ("tf32", "bf16", "fp16", "fp8", "int8")]
BF16_RECORD = 794.5  # TFLOPS, mamf-finder's published best on the H100


class Run:
    def __init__(
        self, program: Path, saved: Path, *arguments: str, preload: Path | None = None, check: bool = False
    ) -> None:
        environment = os.environ | ({"LD_PRELOAD": str(preload.resolve())} if preload else {})
        saved.unlink(missing_ok=True)  # since a run that fails would keep it
        started = time.monotonic()
        with saved.with_suffix(".txt").open("w") as text:
            subprocess.run([program.resolve(), *arguments, "--json", saved], stdout=text, env=environment, check=check)
        self.seconds = time.monotonic() - started
        run = json.loads(saved.read_text())
        if not run["complete"]:
            sys.exit(f"{saved} holds only a part of the run")
        self.device = run["devices"][0]
        self.results = {r["id"]: r for r in self.device["results"] if r["status"] != "unavailable"}
        self.ledgers = {name: r["ledger"] for name, r in self.results.items() if "ledger" in r}

    def value(self, name: str, window: str = "sustained") -> float:
        return float(self.results[name][window]["value"])

    def percent_per_cycle(self, name: str, window: str) -> float:
        result, board = self.results[name], self.device["board"]
        rated = board["tensor_boost_mhz" if name.startswith(("tensor", "sparse")) else "boost_mhz"]
        return float(100 * result[window]["value"] / result["peak"] * rated / result[window]["clock_mhz"])

    def percent_unexplained(self, name: str) -> float:
        last = self.ledgers[name]["steps"][-1]
        return float(100 * (last["to"] / last["from"] - 1))


class Scorecard:
    def __init__(self) -> None:
        self.misses = 0

    def check(self, what: str, values: list[float], least: float = -1e99, most: float = 1e99) -> None:
        met = least <= min(values) and max(values) <= most
        self.misses += not met
        print(f"{'ok  ' if met else 'MISS'} {what:<58}{min(values):10.3f} to{max(values):10.3f}", flush=True)


def score_checkups(card: Scorecard, full: list[Run], quick: list[Run]) -> None:
    runs = full + quick
    card.check("check-up, seconds", [run.seconds for run in full], most=18)
    card.check("--quick, seconds", [run.seconds for run in quick], most=5)
    card.check("results not verified", [sum(not r["verified"] for r in run.results.values()) for run in runs], most=0)
    card.check(
        "verdicts not healthy", [sum(v["verdict"] != "healthy" for v in run.ledgers.values()) for run in runs], most=0
    )
    for name in AT_THE_LIMIT:
        for window in ("burst", "sustained"):
            card.check(
                f"{name} {window}, % per counted cycle",
                [run.percent_per_cycle(name, window) for run in full],
                98.5,
                100.5,
            )
    for name, least in SHARE_OF_PINS.items():
        shares = [100 * run.value(name) / run.results[name]["peak"] for run in full]
        card.check(f"{name}, % of the pins", shares, least if "H100" in full[0].device["name"] else 0)
    card.check(
        "memory.copy over the driver's", [run.value("memory.copy") / run.value("memory.memcpy") for run in full], 1
    )
    card.check("gemm.bf16 burst, TFLOPS", [run.value("gemm.bf16", "burst") / 1e12 for run in runs], BF16_RECORD)
    own = [name for name in full[0].ledgers if not name.startswith(("gemm", "pcie"))]
    library = [name for name in full[0].ledgers if name.startswith("gemm")]
    card.check("own kernels, % unexplained", [run.percent_unexplained(name) for run in runs for name in own], -2, 2)
    card.check("multiplies, % unexplained", [run.percent_unexplained(name) for run in runs for name in library], -5, 5)


def score_peers(card: Scorecard, full: list[Run], peers: list[dict[str, Any]]) -> None:
    """Medians. PCIe is the same driver call on both sides, so the best outcome is a tie within the host's noise."""
    for name, least in {"gemm.bf16": 1.04, "memory.copy": 1, "pcie.h2d": 0.99, "pcie.d2h": 0.99}.items():
        ours, theirs = median(run.value(name) for run in full), median(peer[name] for peer in peers)
        scale = 1e12 if name == "gemm.bf16" else 1e9
        card.check(f"{name} over PyTorch ({ours / scale:.1f} against {theirs / scale:.1f})", [ours / theirs], least)


def score_sparse(card: Scorecard, program: Path, saved: Path) -> None:
    run = Run(program, saved, "run", "sparse", "--duration", "2")
    for name in SPARSE:
        card.check(f"{name} sustained, % per counted cycle", [run.percent_per_cycle(name, "sustained")], 98.5, 100.5)


def score_planted_slowdown(card: Scorecard, program: Path, folder: Path) -> None:
    ballast, source = folder / "ballast.so", Path(__file__).with_name("ballast.cu")
    subprocess.run(["nvcc", "-arch=native", "-shared", "-Xcompiler=-fPIC", source, "-o", ballast], check=True)
    run = Run(program, folder / "planted.json", preload=ballast)
    ballast.unlink()
    # A result that failed would make it suspect too.
    slow = any(ledger["verdict"] == "suspect" for ledger in run.ledgers.values())
    caught = slow and run.device["verdict"] == "suspect" and all(each["verified"] for each in run.results.values())
    card.check("without a tenth of its SMs, the GPU is suspect", [caught], 1)


def score_repeats(card: Scorecard, program: Path, folder: Path) -> None:
    command = [program.resolve(), "compare", *sorted(folder.glob("checkup-*.json")), "--json", "-"]
    tables = json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=False).stdout)["tables"]
    card.check("check-ups that `compare` calls changed", [table["changed"] for table in tables], most=0)


def score_sharing(card: Scorecard, program: Path, saved: Path) -> None:
    with subprocess.Popen([*PEERS, "load"], stdout=subprocess.PIPE) as load:
        assert load.stdout is not None
        load.stdout.readline()
        run = Run(program, saved, "run", "fp32", "tensor.bf16", "gemm.bf16", "memory.copy", "pcie.h2d")
        load.kill()
    missed = [
        v["verdict"] == "healthy" or all(s["cause"] != "shared-device" for s in v["steps"] + v["candidates"])
        for v in run.ledgers.values()
    ]
    card.check("beside a second process, results that miss it", [sum(missed)], most=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/truepeak"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--soak", nargs="*", default=[], metavar="ID", help="benchmarks for the 10 s run; default: all")
    options = parser.parse_args()
    folder, program = options.folder, options.program
    folder.mkdir(parents=True, exist_ok=True)

    full, quick, peers = [], [], []
    for number in range(options.runs):
        full.append(Run(program, folder / f"checkup-{number}.json"))
        peers.append(json.loads(subprocess.check_output(PEERS)))
        quick.append(Run(program, folder / f"quick-{number}.json", "--quick"))
    (folder / "pytorch.json").write_text(json.dumps(peers))

    card = Scorecard()
    print(full[0].device["name"])
    score_checkups(card, full, quick)
    score_peers(card, full, peers)
    score_sparse(card, program, folder / "sparse.json")
    score_repeats(card, program, folder)
    score_planted_slowdown(card, program, folder)
    score_sharing(card, program, folder / "shared.json")
    soak = Run(program, folder / "soak.json", "run", *options.soak, "--duration", "10")
    for name in (name for name in soak.ledgers if name in full[0].results):
        differences = [100 * (run.value(name) / soak.value(name) - 1) for run in full]
        card.check(f"{name}, % from the 10 s run", differences, -1.5, 1.5)
    return 1 if card.misses else 0


if __name__ == "__main__":
    sys.exit(main())
