"""What the tests of all packages share. scripts/release makes the packages, and then runs these tests."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, SCRIPTED, Machine, validated

RELEASE = BUILD / "release"
LARGEST_PACKAGE = 15e6


def for_target(name):
    chosen = os.environ.get("RELEASE_TARGETS", name).split()
    return pytest.mark.skipif(name not in chosen, reason=f"{name} is not among the targets")


def package(pattern):
    (found,) = (RELEASE / "packages").glob(pattern)
    return found


def unpacked(pattern, folder):
    shutil.unpack_archive(package(pattern), folder / "unpacked")
    (top,) = (folder / "unpacked").iterdir()
    return top


def output_of(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def check_man_pages(share, help_text):
    """One for the program and one for each command in its help."""
    commands = re.findall(r"^  (\w+)", help_text.split("Subcommands:\n")[1].split("\n\n")[0], re.MULTILINE)
    pages = {page.name: page.read_text() for page in (share / "man" / "man1").glob("truepeak*")}
    assert set(pages) == {"truepeak.1", *(f"truepeak-{command}.1" for command in commands)}
    assert all("\n.B truepeak\n" in page for page in pages.values())


def scripted_driver(target):
    return RELEASE / target / "tests" / ("libscripted_driver" + (".dll" if target == "windows" else ".so"))


class Installed(Machine):
    """A made-up machine on which `command` starts an installed truepeak."""

    def __init__(self, folder, *command, target="x86_64"):
        super().__init__(folder)
        self.command = command
        self.driver = scripted_driver(target)

    def run(self, *arguments):
        self.env = {name: str(self.driver) if text == str(SCRIPTED) else text for name, text in self.env.items()}
        self.saved.unlink(missing_ok=True)
        end = arguments.index("--") if "--" in arguments else len(arguments)
        outcome = self.call(*self.command, *arguments[:end], "--json", self.saved.name, *arguments[end:])
        assert self.saved.exists(), outcome.err
        outcome.saved = validated(self.saved.read_text())
        return outcome


def check_offline_commands(machine):
    peaks = {peak["metric"]: peak["dense"] for peak in machine.run("spec", "H100 SXM").saved["peaks"]}
    assert peaks["tensor.bf16"] == pytest.approx(989.4e12, rel=1e-3)
    predicted = machine.run("predict", "--gpu", "4090,L40S", "--metric", "bf16", "--shape", "4096").saved
    assert [each["bound"] for each in predicted["predictions"]] == ["compute", "compute"]
    explained = machine.run("explain", "--gpu", "H100 SXM", "--metric", "bf16", "--got", "1500 TFLOPS").saved
    assert explained["results"][0]["ledger"]["verdict"] == "impossible"

    tests = BUILD.parent / "tests"
    assert machine.run("explain", "--from", tests / "pasted" / "query.xml").saved["readings"][0]["gpus"]
    reported = machine.run("report", tests / "recordings" / "h100.json", "--html", "page.html")
    assert reported.verdict("tensor.bf16") == "healthy"
    assert "H100" in (machine.folder / "page.html").read_text()
    compared = machine.run("compare", tests / "recordings" / "h100.json", tests / "recordings" / "h200.json")
    assert "H200" in compared.out
    assert [device["backend"] for device in machine.run("list").saved["devices"]] == ["cpu"]


def check_cpu_check_up(machine):
    """Its speed is not judged, since the host may be busy or emulating."""
    outcome = machine.run("--quick", "--fail-on", "failed")
    assert (outcome.status, outcome.device["backend"]) == (0, "cpu")
    for benchmark in ("fp64", "fp32", "memory.read", "memory.write", "memory.copy"):
        assert outcome.results[benchmark]["verified"]
    return outcome


def check_gpu_check_up(machine, benchmarks=("fp32", "tensor.bf16", "gemm.bf16", "memory.read")):
    outcome = machine.run("--quick")
    assert (outcome.status, outcome.device["backend"]) == (0, "cuda"), outcome.out + outcome.err
    assert outcome.saved["libraries"]["nvcc"] == "12.9"
    for benchmark in benchmarks:
        assert outcome.results[benchmark]["verified"]
    return outcome
