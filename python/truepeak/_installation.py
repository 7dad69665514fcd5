"""Finds the program that was installed with this package. The one on the path may be of another version."""

from __future__ import annotations

import csv
import os
from importlib import metadata
from pathlib import Path

from ._errors import Error

_SITE = Path(__file__).absolute().parents[1]
_PROGRAM_NAMES = {"truepeak", "truepeak.exe"}


def _distribution() -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name="truepeak", path=[str(_SITE)])), None)


def _recorded_files() -> list[Path]:
    # `Distribution.files` leaves out a file that is not where the record says, as after `pip install --target`.
    distribution = _distribution()
    record = distribution.read_text("RECORD") if distribution else None
    return [Path(row[0]) for row in csv.reader((record or "").splitlines()) if row]


def version() -> str:
    distribution = _distribution()
    return distribution.version if distribution else "0+uninstalled"


def program() -> str:
    if chosen := os.environ.get("TRUEPEAK_PROGRAM"):
        if not os.path.isfile(chosen):
            raise Error(f"TRUEPEAK_PROGRAM names '{chosen}', which is not a file", "give the program's path")
        return os.path.abspath(chosen)
    for file in _recorded_files():
        if file.name in _PROGRAM_NAMES and file.parent.name.lower() in {"bin", "scripts"}:
            # `pip install --target` moves the programs in beside the packages after it has written the record.
            for place in (_SITE / file.parent.name / file.name, _SITE / file):
                if place.is_file():
                    return str(place.resolve())
    raise Error(
        f"the package in '{_SITE}' was not installed together with the program",
        "install truepeak with pip, or set TRUEPEAK_PROGRAM to the program's path",
    )
