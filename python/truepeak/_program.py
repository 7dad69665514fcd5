"""Runs the program once, and collects all of its outputs."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arguments import flags_of
from ._errors import BadInput, Error, error_of
from ._installation import program

_COMMANDS_WITHOUT_A_PAGE = {"spec", "predict"}


@dataclass(frozen=True)
class Output:
    text: str
    json: dict[str, Any]
    html: str | None


def attempt(
    command: str, keywords: Mapping[str, object], operands: Sequence[str] = (), environment: Mapping[str, str] = {}
) -> tuple[Output | None, Error | None]:
    """A run that fails may still have results."""
    for name in keywords.keys() & {"json", "html", "help"}:
        raise BadInput(
            f"{name} is not an argument in Python", "use a result's `json`, `html` or `save`, or Python's own `help`"
        )
    with tempfile.TemporaryDirectory(prefix="truepeak-") as folder:
        saved, page = Path(folder, "result.json"), Path(folder, "result.html")
        outputs = {"json": saved, "html": None if command in _COMMANDS_WITHOUT_A_PAGE else page}
        done = subprocess.run(
            [program(), command, *flags_of({**keywords, **outputs}), *operands],
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        error = error_of(done.returncode, done.stdout, done.stderr) if done.returncode else None
        if done.stderr and not error:
            warnings.warn(done.stderr.strip(), stacklevel=2)
        if not saved.exists():
            return None, error
        html = page.read_text(encoding="utf-8") if page.exists() else None
        return Output(done.stdout.rstrip(), json.loads(saved.read_bytes()), html), error


def ask(
    command: str, keywords: Mapping[str, object], operands: Sequence[str] = (), environment: Mapping[str, str] = {}
) -> Output:
    output, error = attempt(command, keywords, operands, environment)
    if error or not output:
        raise error or Error(f"`truepeak {command}` gave no result")
    return output
