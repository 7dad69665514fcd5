"""The program for Arm, under qemu and on glibc 2.28."""

import pytest
from conftest import ROOT
from installed import (
    Installed,
    check_cpu_check_up,
    check_gpu_check_up,
    check_man_pages,
    check_offline_commands,
    for_target,
    unpacked,
)
from machines import H100, JETSON, jetson_files

pytestmark = for_target("aarch64")
SYSROOT = ROOT / ".deps" / "portable" / "cross" / "aarch64-conda-linux-gnu" / "sysroot"


@pytest.fixture
def machine(tmp_path):
    program = unpacked("*-linux-aarch64.tar.gz", tmp_path) / "bin" / "truepeak"
    return Installed(tmp_path, "qemu-aarch64", "-cpu", "cortex-a57", "-L", SYSROOT, program, target="aarch64")


def test_offline_commands(machine):
    check_offline_commands(machine)


def test_the_cpu_check_up(machine):
    assert "NEON" in check_cpu_check_up(machine).out


def test_the_cpus_n_body_kernel(machine):
    outcome = machine.run("run", "nbody", "--device", "cpu", "--quick", "--fail-on", "failed")
    assert [result["verified"] for result in outcome.device["results"]] == [True, True]


def test_the_jetson(machine):
    outcome = check_gpu_check_up(machine.with_gpus(JETSON, without=["NVML"]).with_files(jetson_files()))
    assert outcome.device["board"]["name"] == "Jetson Orin Nano Super"
    assert outcome.device["settings"]["power_mode"] == "MAXN_SUPER"


def test_the_man_pages_are_those_of_this_program(machine):
    check_man_pages(machine.command[-1].parents[1] / "share", machine.call(*machine.command, "--help").out)


def test_a_grace_hopper(machine):
    check_gpu_check_up(machine.with_gpus(H100))
