"""Checks that includes follow the order of the boxes in src/CMakeLists.txt, and that core and query do no I/O."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
IO_HEADERS = {"cstdio", "iostream", "fstream", "filesystem", "thread", "chrono", "unistd.h"}


def reach_of_boxes() -> dict[str, set[str]]:
    """What each box may include. A box that uses a later one is a KeyError, so there can be no cycle."""
    reach: dict[str, set[str]] = {}
    listed = (SOURCE / "CMakeLists.txt").read_text()
    for box, uses in re.findall(r"^ *truepeak_box\(([\w/]+)(?: USES([^)]*))?\)", listed, re.MULTILINE):
        reach[box] = {box}.union(*(reach[used] for used in uses.split()))
    return reach


def faults_in(file: Path, reach: dict[str, set[str]]) -> list[str]:
    def box_of(path: str) -> str | None:
        return next((box for box in reach if path.startswith(box + "/")), None)

    name = file.relative_to(SOURCE).as_posix()
    box = "cli" if name == "main.cpp" else box_of(name)
    if box is None:
        return [f"{name} is in no box"]
    text = file.read_text()
    own = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    system = re.findall(r"^#include <(.+)>", text, re.MULTILINE)
    forbidden = [header for header in own if box_of(header) not in reach[box]]
    forbidden += [header for header in system if box.startswith(("core/", "query")) and header in IO_HEADERS]
    return [f"{name} must not include {header}" for header in forbidden]


if __name__ == "__main__":
    boxes = reach_of_boxes()
    files = [file for file in sorted(SOURCE.rglob("*")) if file.suffix in {".cpp", ".hpp", ".cu", ".cuh"}]
    sys.exit("\n".join(fault for file in files for fault in faults_in(file, boxes)) or 0)
