"""The CPU back end, on the real processor. Nothing here depends on its speed."""

import os

import pytest
from prose import holds, quotes

ANY_SPEED = ["--fail-on", "failed"]


def test_without_a_gpu_the_checkup_says_so_and_measures_the_cpu(machine):
    outcome = machine.run("--duration", "0.2", *ANY_SPEED)
    assert (outcome.status, outcome.device["backend"]) == (0, "cpu")
    assert holds(outcome.notes, "NVIDIA", "CPU")
    assert quotes(outcome.out, *outcome.all_notes)
    assert list(outcome.results) == [
        "fp64",
        "fp32",
        "gemm.fp64",
        "gemm.fp32",
        "memory.read",
        "memory.write",
        "memory.copy",
    ]
    assert all(result["verified"] and "sustained" in result for result in outcome.results.values())
    assert "unexplained" in outcome.steps("fp32")
    assert outcome.verdict("memory.copy") == "unknown"


def test_the_checkup_is_the_same_when_it_is_named(machine):
    plain, named = (list(machine.run(*words, "--quick", *ANY_SPEED).results) for words in ([], ["run", "checkup"]))
    assert named == plain


def test_the_cpu_can_be_chosen_beside_a_broken_gpu(machine):
    assert machine.with_card_on_the_bus().run("run", "fp64", "--quick", "--device", "cpu", *ANY_SPEED).status == 0


def test_a_gpu_benchmark_is_unavailable(machine):
    outcome = machine.run("run", "tensor.bf16")
    assert outcome.status == 3
    assert outcome.results["tensor.bf16"]["status"] == "unavailable"
    assert holds(outcome.err, "tensor.bf16", "NVIDIA")


def test_without_openblas(machine):
    machine.env["TRUEPEAK_OPENBLAS"] = machine.env["TRUEPEAK_NVML"]
    assert "apt-get install libopenblas0" in machine.run("run", "gemm.fp32").err


def test_too_little_host_memory(machine):
    outcome = machine.with_files({"proc/meminfo": "MemAvailable: 200000 kB"}).run("run", "memory.read")
    assert holds(outcome.err, "memory.read", "195 MiB")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/a/b",
            "sys/fs/cgroup/a/cpu.max": "150000 100000",
            "sys/fs/cgroup/a/b/cpu.max": "max 100000",
        },
        {
            "proc/self/cgroup": "4:cpu,cpuacct:/",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
        },
        {f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": "0-1023" for n in os.sched_getaffinity(0)},
    ],
)
def test_quotas_and_sibling_threads_limit_the_cores(machine, files):
    assert machine.run("list").device["cpu"]["cores"] == len(os.sched_getaffinity(0))
    assert machine.with_files(files).run("list").device["cpu"]["cores"] == 1
