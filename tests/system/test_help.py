"""--help, its examples and the man pages."""

import re
import subprocess

import pytest
from commands import COMMANDS, flags_in, help_of
from conftest import BUILD, ROOT
from profiles import save_trace
from saved_runs import on, save

NEED_A_GPU = re.compile(r"truepeak (--|run|gemm|sweep|watch --duration|spec$)")


@pytest.fixture
def workplace(machine):
    """Has what the examples name, and a GPU that cannot be used, so that they end where they would start to measure."""
    for name in ("run", "before", "after", "good", "new", "results/node1"):
        save(machine.folder / f"{name}.json", on("node1"), recording="h100-warm")
    for name in ("trace", "traces/rank0"):
        save_trace(machine.folder / f"{name}.json")
    (machine.folder / "hosts.txt").write_text("node1\n")
    programs = {"python": "", "srun": '"$@"', "nvidia-smi": f"cat '{ROOT}/tests/pasted/query.txt'"}
    return machine.with_card_on_the_bus().with_commands(**programs)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_each_command_has_examples_that_work(workplace, command):
    lines = re.search(r"^Examples:\n((?:  .*\n)+)", help_of(command), re.MULTILINE)[1].splitlines()
    assert 2 <= len(lines) <= 3
    for line in lines:
        example = line.strip().split("   ")[0]
        assert f"truepeak {command}" in example
        outcome = workplace.call("bash", "-o", "pipefail", "-c", f'source() {{ cat "$@"; }}; {example}')
        assert outcome.status == (3 if NEED_A_GPU.search(example) else 0), (example, outcome.err)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_each_man_page_is_valid_and_holds_all_the_help(command):
    def mandoc(*flags):
        file = BUILD / "share" / "man" / "man1" / (f"truepeak-{command}.1" if command else "truepeak.1")
        return subprocess.run(["mandoc", *flags, file], text=True, capture_output=True)

    lint = mandoc("-Tlint", "-Wstyle")
    # help2man does not wrap the lines of a page's source, which no reader sees.
    assert [line for line in (lint.stdout + lint.stderr).splitlines() if "longer than 80 bytes" not in line] == []
    page = re.sub(".\b", "", mandoc("-Tascii", "-Owidth=200").stdout)
    assert flags_in(help_of(command)) <= set(re.findall(r"-[-a-z]+", page))
    page = " ".join(page.split())
    for line in help_of(command).splitlines():
        if not line.endswith(":"):
            assert " ".join(line.removeprefix("Usage:").split()) in page
    if not command:
        assert all(f"truepeak-{each}(1)" in page for each in COMMANDS)


def test_the_man_pages_can_be_made_again_byte_for_byte(machine):
    machine.env["SOURCE_DATE_EPOCH"] = "86400"
    made = machine.call(ROOT / "cmake" / "make-man-pages", BUILD / "truepeak", machine.folder, "help2man")
    assert made.status == 0, made.err
    assert "\n.TH TRUEPEAK 1 1970-01-02 " in (machine.folder / "truepeak.1").read_text()
