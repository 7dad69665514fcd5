"""Runs Python code that uses the package of these sources."""

import os
import sys
import textwrap

from conftest import BUILD, ROOT

PROGRAM = BUILD / "truepeak"
TRACE = ROOT / "tests" / "recordings" / "resnet18-trace.json.gz"
STAND_INS = ROOT / "tests" / "system" / "stand_ins"


def call_python(machine, *arguments, path=(ROOT / "python", STAND_INS)):
    machine.env |= {"TRUEPEAK_PROGRAM": str(PROGRAM), "PYTHONPATH": os.pathsep.join(map(str, path))}
    return machine.call(sys.executable, *arguments)


def run_python(machine, code, **options):
    """What it prints. It gets a process of its own, because the scripted driver reads its script only once."""
    outcome = call_python(machine, "-c", textwrap.dedent(code), **options)
    assert (outcome.status, outcome.err) == (0, ""), outcome.err
    return outcome.out
