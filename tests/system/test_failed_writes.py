"""A full disk, a closed pipe and an unwritable path, for every command and each of its formats."""

import errno
import os
import resource

import pytest
from commands import COMMANDS, flags_in, help_of
from conftest import ROOT
from machines import H100
from prose import errors_in, holds

SAVED = ROOT / "tests" / "saved" / "schema-1"
BRIEF = {
    "run": ["fp32", "--quick"],
    "gemm": ["512", "--quick"],
    "sweep": ["memory.read", "--from", "1MiB", "--to", "2MiB", "--step", "x2"],
    "watch": ["--duration", "0.1"],
    "list": [],
    "spec": ["l4"],
    "explain": ["--gpu", "4090", "--metric", "fp8", "--got", "335TFLOPS"],
    "predict": ["--gpu", "4090", "--metric", "bf16", "--shape", "512"],
    "profile": [ROOT / "tests" / "traces" / "two-kernels.json.gz"],
    "compare": [SAVED / "run.json", SAVED / "gemm.json"],
    "report": [SAVED / "run.json"],
    "completion": ["bash"],
}


def formats_of(command):
    return sorted(flags_in(help_of(command)) & {"--json", "--html", "--markdown", "--csv", "--prometheus"})


WITH_FILES = [command for command in COMMANDS if formats_of(command)]


def run(machine, command, *flags, **options):
    return machine.with_gpus(H100).run(command, *BRIEF[command], *flags, save=False, **options)


def assert_errors(outcome, number, *places):
    """One for each place, with the system's reason, and no other."""
    errors = errors_in(outcome.err)
    assert len(errors) == len(places), outcome.err
    assert all(any(holds(error, place, os.strerror(number)) for error in errors) for place in places), outcome.err


@pytest.mark.parametrize("command", WITH_FILES)
def test_a_full_disk_spares_each_old_file_and_is_named(machine, command):
    files = {flag: machine.folder / flag.strip("-") for flag in formats_of(command)}
    for file in files.values():
        file.write_text("precious")
    flags = [f"{flag}={file.name}" for flag, file in files.items()]
    outcome = run(machine, command, *flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)))
    assert outcome.status == 4
    assert_errors(outcome, errno.EFBIG, *(f"'{file.name}'" for file in files.values()))
    assert {file: file.read_text() for file in machine.folder.iterdir()} == dict.fromkeys(files.values(), "precious")
    assert outcome.out


@pytest.mark.parametrize("command", COMMANDS)
def test_standard_output_that_is_full_or_closed_is_named(machine, command):
    with open("/dev/full", "w") as full:
        outcome = run(machine, command, stdout=full)
    assert outcome.status == 4
    assert_errors(outcome, errno.ENOSPC, "standard output")
    reader, writer = os.pipe()
    os.close(reader)
    for flags in [[], *([flag, "-"] for flag in formats_of(command))]:
        outcome = run(machine, command, *flags, stdout=writer)
        assert outcome.status == 4, flags
        assert_errors(outcome, errno.EPIPE, "standard output")
    os.close(writer)


@pytest.mark.parametrize("command", WITH_FILES)
def test_an_unwritable_path_is_refused_before_a_device_is_sought(machine, command):
    # To look for this machine's GPU would give status 3.
    machine.with_card_on_the_bus()
    for flag in formats_of(command):
        outcome = machine.run(command, *BRIEF[command], flag, "missing/out", save=False)
        assert (outcome.status, outcome.out) == (2, "")
        assert_errors(outcome, errno.ENOENT, "missing/out")


@pytest.mark.parametrize("flag", [*formats_of("watch"), "--save-shapes"])
def test_watch_with_a_command_has_its_own_status_for_both(machine, flag):
    def watch(path):
        return machine.with_gpus(H100).run("watch", flag, path, "--", "echo", "ran", save=False)

    early, late = watch("missing/out"), watch("/dev/full")
    assert (early.status, early.out, late.status, late.out) == (125, "", 125, "ran\n")
    assert_errors(early, errno.ENOENT, "missing/out")
    assert_errors(late, errno.ENOSPC, "/dev/full")
