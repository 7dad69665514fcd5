"""Judges `truepeak profile` on a folder that profile/record.py made, and exits with 1 if a target is missed.

It needs no GPU. With a folder of the same programs from a second board, the traces also predict its times.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

from targets import Scorecard

CAUSES = {
    "tf32": "precision",
    "bf16": "precision",
    "pad": "alignment",
    "prefetch": "host-wait",
    "overlap-copies": "transfers",
    "cuda-graph": "launch-overhead",
    "fused-attention": "unfused",
    "fused-optimizer": "unfused",
    "compile": "unfused",
    "channels-last": "layout",
}


class Recordings:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.times: dict[str, float] = json.loads((folder / "times.json").read_text())
        self.traced = [name for name in self.times if (folder / f"{name}.json.gz").exists()]

    def device(self, name: str, *options: str) -> dict[str, Any]:
        command = [self.program.resolve(), "profile", self.folder / f"{name}.json.gz", *options, "--json", "-"]
        device: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))["devices"][0]
        return device


def check_errors(card: Scorecard, what: str, errors: list[float], worst: float = 1e99) -> None:
    sizes = [100 * abs(error) for error in errors]
    card.check(f"{what} ({len(sizes)}), median % off", [median(sizes)], most=5)
    card.check(f"{what}, % off", sizes, most=worst)


def score_fixes(card: Scorecard, recordings: Recordings) -> None:
    planted = json.loads((recordings.folder / "planted.json").read_text())
    errors: dict[bool, list[float]] = {True: [], False: []}
    overlooked = empty_promises = unchecked = in_range = 0
    for name in filter(planted.__contains__, recordings.traced):
        step, before = recordings.device(name)["step"], recordings.times[name]
        overlooked += CAUSES[planted[name]] not in [fix["cause"] for fix in step["fixes"][:2]]
        if planted[name] not in [fix["change"] for fix in step["fixes"]]:
            errors[True].append(step["unprofiled_seconds"] / recordings.times[f"{name}@{planted[name]}"] - 1)
        for fix in step["fixes"]:
            change, predicted = fix["change"], fix["step_seconds"]
            promising, after = predicted < 0.9 * step["unprofiled_seconds"], recordings.times.get(f"{name}@{change}")
            unchecked += promising and after is None
            line = f"{name:20}{change:16}{'planted' * (change == planted[name]):8}{1e3 * before:7.1f} ms to"
            print(
                f"{line}{1e3 * predicted:7.1f}",
                f"for {1e3 * after:6.1f}, {predicted / after - 1:+.1%}" if after else "",
            )
            if after is not None:
                errors[change == planted[name]].append(predicted / after - 1)
                empty_promises += promising and after > 0.98 * before
                in_range += fix["low"] <= after <= fix["high"]
    card.check("planted causes not among the first two", [overlooked], most=0)
    check_errors(card, "the step after the planted fix", errors[True], worst=15)
    card.check("fixes that promise over 10% and gain under 2%", [empty_promises], most=0)
    if others := sorted(100 * abs(error) for error in errors[False]):
        print(f"The {len(others)} other fixes are a median of {median(others):.1f}% off, at worst {others[-1]:.0f}%.")
    print(f"{in_range} results lie in their range. {unchecked} fixes that promise over 10% were not recorded.")


def score_board(card: Scorecard, traced: Recordings, board: str, other: Recordings) -> None:
    errors = []
    for name in filter(other.times.__contains__, traced.traced):
        [prediction] = traced.device(name, "--on", board)["step"]["predictions"]
        errors.append(prediction["seconds"] / other.times[name] - 1)
        print(
            f"{name:36}{1e3 * traced.times[name]:7.1f} ms, and {1e3 * other.times[name]:7.1f} there: {errors[-1]:+.1%}"
        )
    check_errors(card, f"the step on the {board}", errors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--on", nargs=2, metavar=("BOARD", "FOLDER"), help="a second board, and its recordings")
    parser.add_argument("--program", type=Path, default=Path("build/truepeak"))
    options, card = parser.parse_args(), Scorecard()
    first = Recordings(options.program, options.folder)
    if not first.traced:
        parser.error(f"{options.folder} holds no traces")
    if (options.folder / "planted.json").exists():
        score_fixes(card, first)
    if options.on:
        board, folder = options.on
        score_board(card, first, board, Recordings(options.program, Path(folder)))
    return 1 if card.misses else 0


if __name__ == "__main__":
    sys.exit(main())
