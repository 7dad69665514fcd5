"""How the Python package finds its own program. tests/release tries the real wheel."""

import shutil
import sys

import pytest
from conftest import ROOT
from python_package import PROGRAM, call_python


def install(site, recorded):
    shutil.copytree(ROOT / "python" / "truepeak", site / "truepeak")
    facts = site / "truepeak-7.8.9.dist-info"
    facts.mkdir()
    (facts / "METADATA").write_text("Metadata-Version: 2.1\nName: truepeak\nVersion: 7.8.9\n")
    (facts / "RECORD").write_text(f"../../../share/bash-completion/completions/truepeak,,\n{recorded},,\n")


def put_program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(PROGRAM)


def python_on(machine, site, *arguments):
    """Another truepeak is on the path, and in the folder `bin` of the machine."""
    machine.with_commands(truepeak="exit 99").env["PYTHONPATH"] = str(site)
    machine.env.pop("TRUEPEAK_PROGRAM", None)
    return machine.call(sys.executable, "-S", *arguments)


@pytest.mark.parametrize(
    ("site", "recorded", "actual"),
    [
        ("venv/lib/python3/site-packages", "../../../bin/truepeak", "venv/bin/truepeak"),
        ("venv/Lib/site-packages", "../../Scripts/truepeak.exe", "venv/Scripts/truepeak.exe"),
        ("by-pip/target", "../../bin/truepeak", "by-pip/target/bin/truepeak"),
        ("by-uv", "bin/truepeak", "by-uv/bin/truepeak"),
    ],
)
def test_it_runs_the_program_that_was_installed_with_it(machine, tmp_path, site, recorded, actual):
    install(tmp_path / site, recorded)
    put_program(tmp_path / actual)
    code = "import truepeak; print(truepeak.__version__, truepeak.spec(4090).board)"
    assert python_on(machine, tmp_path / site, "-c", code).out == "7.8.9 GeForce RTX 4090\n"


def test_it_never_takes_the_program_on_the_path(machine):
    outcome = python_on(machine, ROOT / "python", "-m", "truepeak", "--version")
    assert (outcome.status, outcome.out) == (1, "")
    assert "TRUEPEAK_PROGRAM" in outcome.err


@pytest.mark.parametrize("arguments", [["spec", "4090"], ["spec", "no such board"]])
def test_the_module_is_the_program(machine, arguments):
    assert call_python(machine, "-m", "truepeak", *arguments) == machine.run(*arguments, save=False)
