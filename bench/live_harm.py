"""Checks on a GPU that `truepeak profile -- COMMAND` leaves a program's output and status as they are."""

import argparse
import contextlib
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).parent / "live" / "checksum.py"
KINDS = ["plain", "early", "during", "graph", "threads", "compiled", "forks"]
# Seconds after the steps were found: in the untraced pause, and about when PyTorch's profiler runs.
KILLS = [1.0, 3.4]


def run(kind: str, before: list[str], kill_after: float | None = None, full_disk: bool = False) -> tuple[str, str]:
    """The program's output with its status, and standard error."""

    def allow_no_file() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    command = [*before, "sh", "-c", f'{sys.executable} {PROGRAM} {kind}; echo "status: $?"']
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=allow_no_file if full_disk else None, **pipes) as process:  # type: ignore[call-overload]
        errors = ""
        if kill_after is not None:
            while (line := process.stderr.readline()) and "A step repeats" not in line:
                errors += line
            time.sleep(kill_after)
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        output, rest = process.communicate()
    return output, errors + rest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truepeak")
    truepeak = parser.parse_args().truepeak
    profile = [truepeak, "profile", "--"]
    with ThreadPoolExecutor(32) as pool:
        alone = {kind: pool.submit(run, kind, []) for kind in ("plain", "graph", "compiled")}
        cases = {kind: (kind, pool.submit(run, kind, profile)) for kind in KINDS}
        cases |= {f"killed at {seconds} s": ("plain", pool.submit(run, "plain", profile, seconds)) for seconds in KILLS}
        to_nowhere = [truepeak, "profile", "--json", "/dev/full", "--"]
        cases["full disk"] = ("plain", pool.submit(run, "plain", to_nowhere, full_disk=True))
    changed = 0
    for name, (kind, result) in cases.items():
        (output, errors), (expected, usual_errors) = result.result(), alone.get(kind, alone["plain"]).result()
        changed += output != expected
        print(f"{name:16} {'unchanged' if output == expected else 'CHANGED'}: {' | '.join(output.splitlines())}")
        news = [line for line in errors.splitlines() if line and line not in usual_errors and line[0] != " "]
        print("".join(f"    {line[:150]}\n" for line in news if "truepeak" in line or not line[0].isdigit()), end="")
    sys.exit(1 if changed else 0)


if __name__ == "__main__":
    main()
