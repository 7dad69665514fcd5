import errno
import os
import pty
import re
import resource
import shutil

import pytest
from conftest import validated
from machines import FUTURE, H100
from prose import holds


@pytest.mark.parametrize(
    ("arguments", "tokens"),
    [
        (["run", "fp61"], ["fp61", "fp64", "fp16"]),
        (["run", "tensor.bf61"], ["tensor.bf16"]),
        (["lits"], ["lits", "list"]),
        (["spec", "h100"], ["H100 PCIe"]),
        (["spec", "voodoo"], ["voodoo", "truepeak list --boards"]),
        (["spec", "l4", "--clock", "1.8"], ["--clock", "1.83GHz"]),
        (["--duration", "-1"], ["--duration", "-1"]),
        (["--duration", "nan"], ["--duration", "nan"]),
        (["--duration", "3 TFLOPS"], ["--duration", "3 TFLOPS"]),
        (["--duration", ""], ["--duration", "''"]),
        (["--quick", "--duration", "1"], ["--quick", "--duration"]),
        (["--data", "twos"], ["twos"]),
        (["--device", "gpu0"], ["gpu0", "--device"]),
        (["--fail-on", "slow"], ["slow"]),
        (["--expect-gpus", "many"], ["many"]),
        (["--frobnicate"], ["--frobnicate"]),
    ],
)
def test_bad_usage(machine, arguments, tokens):
    outcome = machine.run(*arguments)
    assert (outcome.status, outcome.out, outcome.saved) == (2, "", None)
    assert outcome.err.startswith("error: ")
    assert holds(outcome.err, *tokens)


@pytest.mark.parametrize(
    ("arguments", "word"), [(["--help"], "spec"), (["run", "-h"], "--quick"), (["--version"], "truepeak 2.")]
)
def test_help_and_version(machine, arguments, word):
    outcome = machine.run(*arguments, save=False)
    assert outcome.status == 0
    assert word in outcome.out


@pytest.mark.parametrize("command", [["spec", "l4"], ["list"], ["run", "fp32", "--quick"]])
def test_json_on_standard_output_is_all_that_is_there(machine, command):
    assert validated(machine.with_gpus(H100).run(*command, "--json", "-", save=False).out)["kind"] == command[0]


@pytest.mark.parametrize("path", ["missing/out.json", ".", ""])
def test_an_unwritable_path_is_refused_before_measuring(machine, path):
    outcome = machine.with_gpus(H100).run("--duration", "1h", "--json", path, save=False)
    assert outcome.status == 2
    assert holds(outcome.err, f"'{path}'", os.strerror(errno.ENOENT if "missing" in path else errno.EISDIR))


def test_a_failed_write_leaves_the_old_file_and_still_prints(machine):
    old = machine.folder / "old.json"
    old.write_text("precious")
    outcome = machine.run(
        "spec",
        "l4",
        "--json",
        old,
        save=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (outcome.status, old.read_text(), list(machine.folder.iterdir())) == (4, "precious", [old])
    assert os.strerror(errno.EFBIG) in outcome.err
    assert "tensor.bf16" in outcome.out


def test_a_closed_pipe_still_saves_the_file(machine):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = machine.run("spec", "l4", stdout=writer)
    os.close(writer)
    assert (outcome.status, outcome.saved["kind"]) == (4, "spec")


def test_a_link_is_written_through(machine):
    link = machine.folder / "latest.json"
    link.symlink_to("real.json")
    machine.run("spec", "l4", "--json", link, save=False)
    assert link.is_symlink()
    assert validated((machine.folder / "real.json").read_text())["kind"] == "spec"


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_progress_and_colour(machine, no_colour, coloured):
    machine.env |= {"TERM": "xterm", "NO_COLOR": no_colour}
    ours, theirs = pty.openpty()
    machine.with_gpus(H100).run("run", "fp32", "--quick", stdout=theirs, stderr=theirs)
    screen = ""
    while "unexplained" not in screen:
        screen += os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert re.search(r"\] [^\r\n]*fp32[^\r\n]*burst", screen)
    assert ("\x1b[" in screen) == coloured


def test_a_log_behind_a_descriptor_is_appended_to(machine):
    log = machine.folder / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        machine.run("spec", "l4", "--json", "/dev/stderr", save=False, stderr=stream)
    assert log.read_text().startswith("earlier\n{")


def test_flags_may_come_before_the_command(machine):
    assert machine.run("--clock", "1000", "spec", "l4").saved["peaks"][0]["clock_mhz"] == 1000


def test_no_library_is_loaded_from_the_current_folder(machine):
    machine.with_gpus(FUTURE)
    shutil.copy(machine.env.pop("TRUEPEAK_CUDA_DRIVER"), machine.folder / "libcuda.so.1")
    machine.env.pop("LD_LIBRARY_PATH", None)
    assert FUTURE["name"] not in machine.run("spec").out
