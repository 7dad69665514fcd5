"""Each fault gives a clear message and the right status, and keeps the results so far."""

import signal
import time

import pytest
from conftest import BUILD
from machines import H100, RTX_5090, faulty
from prose import VENDOR, a_line_holds, holds, quotes


def test_a_gpu_without_a_driver_never_passes_as_a_cpu(machine):
    outcome = machine.with_card_on_the_bus().run()
    assert (outcome.status, outcome.out, outcome.saved) == (3, "", None)
    assert holds(outcome.err, "driver", machine.env["TRUEPEAK_CUDA_DRIVER"], "--gpus all")


@pytest.mark.parametrize(
    ("gpus", "script", "tokens"),
    [
        ([H100], {"driver_version": 11040}, ["driver", "11.4"]),
        ([H100], {"init_error": 803}, ["cuInit", "803"]),
        ([], {}, ["nvidia-smi", "CUDA_VISIBLE_DEVICES"]),
        ([H100 | {"context_error": 2}], {}, ["memory", "CUDA_ERROR_OUT_OF_MEMORY"]),
        ([H100 | {"module_error": 209}], {}, ["kernel", "9.0"]),
    ],
)
def test_an_unusable_gpu(machine, gpus, script, tokens):
    outcome = machine.with_card_on_the_bus().with_gpus(*gpus, **script).run()
    assert outcome.status == 3
    assert holds(outcome.err, *tokens)
    assert "help: " in outcome.err
    listed = machine.run("list")
    assert listed.status == 0
    reasons = [*listed.saved["notes"], *(device["error"] for device in listed.saved["devices"] if "error" in device)]
    assert holds(" ".join(reasons), *tokens)
    assert quotes(listed.out, *reasons)


@pytest.mark.parametrize("flags", [["--device", "all"], ["--device", "0"], ["--expect-gpus", "1"]])
def test_asking_for_a_gpu_where_there_is_none(machine, flags):
    assert machine.run(*flags).status == 3


@pytest.mark.parametrize("flags", [["--device", "1"], ["--device", "GPU-ff"], ["--expect-gpus", "2"]])
def test_asking_for_a_gpu_that_is_missing(machine, flags):
    outcome = machine.with_gpus(H100).run(*flags)
    assert outcome.status == 3
    assert holds(outcome.err, "1 GPU", flags[1].removeprefix("GPU-"))


def test_a_build_without_a_toolkit_never_passes_a_gpu_as_a_cpu(machine):
    outcome = machine.with_card_on_the_bus().call(BUILD / "tests" / "truepeak_without_cuda")
    assert outcome.status == 3
    assert holds(outcome.err, "CUDA", "scripts/build")


def test_one_unusable_gpu_does_not_stop_the_others(machine):
    outcome = machine.with_gpus(H100 | {"context_error": 46}, H100).run("run", "fp32", "--quick", "--device", "all")
    assert (outcome.status, outcome.saved["complete"]) == (3, False)
    assert [device["verdict"] for device in outcome.saved["devices"]] == ["unknown", "healthy"]


@pytest.mark.parametrize("how", [{"without": ["NVML"]}, {"nvml_error": 18}])
def test_without_nvml_the_clock_is_still_counted(machine, how):
    outcome = machine.with_gpus(H100, **how).run("run", "tensor.bf16")
    assert (outcome.status, outcome.verdict("tensor.bf16")) == (0, "healthy")
    assert outcome.steps("tensor.bf16")["clock"] == pytest.approx(1400 / 1830, rel=1e-3)
    assert "power_w" not in outcome.results["tensor.bf16"]["sustained"]
    assert holds(outcome.notes, "NVML")
    assert quotes(outcome.out, *outcome.all_notes)


def test_a_missing_library_costs_only_its_benchmarks(machine):
    outcome = machine.with_gpus(H100, without=["CUBLASLT"]).run("run", "fp32", "gemm", "--quick")
    assert (outcome.status, outcome.verdict("fp32")) == (0, "healthy")
    assert "conda install -c conda-forge libcublas" in outcome.text

    named = machine.run("run", "fp32", "gemm.bf16", "--quick")
    assert (named.status, named.verdict("fp32")) == (3, "healthy")
    assert named.results["gemm.bf16"]["status"] == "unavailable"
    assert holds(named.err, "gemm.bf16", "cuBLASLt")
    assert machine.run("run", "gemm").status == 3  # nothing was measured


@pytest.mark.parametrize("shortage", [{"free_gib": 0.6}, {"largest_allocation_gib": 0.6}])
def test_too_little_memory(machine, shortage):
    outcome = machine.with_gpus(H100 | shortage).run("--quick")
    assert (outcome.status, outcome.device["verdict"]) == (0, "unknown")
    lost = outcome.results["memory.copy"]
    assert (lost["status"], holds(lost["reason"], "memory")) == ("unavailable", True)
    assert outcome.verdict("gemm.bf16") == outcome.verdict("pcie.h2d") == "healthy"
    assert quotes(outcome.out, lost["reason"])
    assert holds(outcome.out, "memory.copy", "memory.memcpy", "skip", "`truepeak`")


def test_a_launch_that_fails_midway(machine):
    outcome = machine.with_gpus(faulty("wgmma_bf16", "crash", after=3)).run("run", "fp32", "tensor.bf16", "memory.read")
    assert (outcome.status, outcome.saved["complete"]) == (1, False)
    assert outcome.results["fp32"]["status"] == "measured"
    assert "CUDA_ERROR_LAUNCH_FAILED" in outcome.results["tensor.bf16"]["reason"]
    assert outcome.results["memory.read"]["status"] == "failed"
    assert holds(outcome.results["memory.read"]["reason"], "tensor.bf16")
    assert a_line_holds(outcome.out, H100["name"], "failed")


def test_what_could_not_run_names_the_failure_of_the_device_and_not_an_earlier_one(machine):
    gpu = faulty("wgmma_bf16", "crash", after=3) | {"always_wrong": "fma_fp32"}
    outcome = machine.with_gpus(gpu).run("run", "fp32", "tensor.bf16", "cache.l1", "sparse.fp8", "--quick")
    assert holds(outcome.results["fp32"]["reason"], "wrong")
    for name in ("cache.l1", "sparse.fp8"):
        assert holds(outcome.results[name]["reason"], "not run", "tensor.bf16")


@pytest.mark.parametrize(
    ("benchmark", "work", "kind"),
    [
        ("fp32", "fma_fp32", "wrong"),
        ("fp32", "fma_fp32", "skip"),
        ("tensor.int8", "wgmma_int8", "wrong"),
        ("sparse.fp8", "wgmma_sparse_fp8", "wrong"),
        ("sparse.bf16", "wgmma_sparse_bf16", "skip"),
        ("gemm.bf16", "matmul", "skip"),
        ("memory.read", "memory_read", "wrong"),
        ("memory.read", "memory_read", "skip"),
        ("memory.write", "memory_write", "skip"),
        ("memory.copy", "memory_copy", "skip"),
        ("memory.memcpy", "d2d", "skip"),
        ("pcie.h2d", "h2d", "skip"),
        ("pcie.d2h", "d2h", "skip"),
        ("latency.launch", "add_term", "skip"),
    ],
)
def test_work_that_goes_wrong_after_the_warm_up_fails_and_the_run_goes_on(machine, benchmark, work, kind):
    outcome = machine.with_gpus(faulty(work, kind, after=2)).run("run", benchmark, "fp64", "--quick")
    assert (outcome.status, outcome.saved["complete"], outcome.verdict("fp64")) == (1, True, "healthy")
    assert outcome.results[benchmark]["verified"] is False
    assert quotes(outcome.out, benchmark, outcome.results[benchmark]["reason"])


def test_a_wrong_result_late_in_a_soak(machine):
    outcome = machine.with_gpus(faulty("fma_fp32", "wrong", after=100)).run("run", "fp32", "--duration", "1h")
    assert (outcome.status, outcome.results["fp32"]["status"]) == (1, "failed")


def test_a_new_uncorrectable_error_fails_the_run(machine):
    outcome = machine.with_gpus(faulty("memory_read", "ecc")).run("run", "memory.read", "memory.write", "--quick")
    assert outcome.status == 1
    assert outcome.results["memory.read"]["status"] == "failed"
    assert holds(outcome.results["memory.read"]["reason"], "uncorrectable")
    assert outcome.device["health"]["growth"]["ecc_uncorrected"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_keeps_the_results_so_far(machine, number):
    process = machine.with_gpus(H100).start(
        "run", "tensor.bf16", "--duration", "1h", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    time.sleep(5)
    process.send_signal(number)
    outcome = machine.finish(process)
    assert (outcome.status, outcome.saved["complete"], outcome.verdict("tensor.bf16")) == (130, False, "healthy")
    assert holds(outcome.out, "tensor.bf16", "finish")


@pytest.mark.parametrize(
    ("change", "benchmark", "verdict", "cause", "token"),
    [
        ({"time_share": 0.5, "other_processes": 1}, "gemm.bf16", "limited", "shared-device", "process"),
        ({"limit_w": 400, "throttled_w": 400, "throttled_mhz": 1000}, "tensor.bf16", "limited", "power-cap", "-pl 700"),
        ({"reasons": 0x20, "throttled_w": 500, "celsius": 88}, "tensor.bf16", "limited", "thermal", "cool"),
        ({"reasons": 0x2, "throttled_w": 400}, "tensor.bf16", "limited", "clock-setting", "-rgc"),
        ({"reasons": 0x88, "throttled_mhz": 495}, "tensor.bf16", "suspect", "hardware-slowdown", "BMC"),
        ({"link": "gen5x4"}, "pcie.h2d", "suspect", "link", "riser"),
        ({"link": "gen4x16", "max_link": "gen4x16"}, "pcie.d2h", "limited", "link", "gen5x16"),
        ({"memory_set_to_mhz": 1593}, "memory.read", "limited", "memory-clock", "-rmc"),
        ({"speed": {"wgmma_bf16": 0.9}}, "tensor.bf16", "suspect", "unexplained", VENDOR),
        ({"speed": {"memory_read": 1.2}}, "memory.read", "impossible", "unexplained", "catalog"),
    ],
)
def test_a_board_in_a_bad_state_is_told_why(machine, change, benchmark, verdict, cause, token):
    outcome = machine.with_gpus(H100 | change).run("run", benchmark, "--duration", "0.3")
    assert (outcome.verdict(benchmark), outcome.status) == (verdict, int(verdict != "limited"))
    assert abs(outcome.steps(benchmark)[cause] - 1) > 0.09
    assert holds(outcome.evidence(benchmark, cause) if cause == "shared-device" else outcome.advice(benchmark), token)
    assert holds(outcome.out, token)


@pytest.mark.parametrize(("slot_lanes", "verdict"), [("4", "limited"), ("16", "suspect")])
def test_the_slot_decides_whether_a_narrow_link_is_a_fault(machine, slot_lanes, verdict):
    machine.with_card_on_the_bus().with_files({"sys/bus/pci/devices/max_link_width": slot_lanes})
    outcome = machine.with_gpus(RTX_5090 | {"link": "gen5x4"}).run("run", "pcie.h2d", "--quick")
    assert outcome.verdict("pcie.h2d") == verdict


@pytest.mark.parametrize(("fail_on", "status"), [("suspect,limited", 1), ("failed", 0), ("none", 0)])
def test_fail_on(machine, fail_on, status):
    assert (
        machine.with_gpus(H100 | {"time_share": 0.5}).run("run", "fp32", "--quick", "--fail-on", fail_on).status
        == status
    )


def test_a_row_that_could_not_be_remapped_is_suspect(machine):
    outcome = machine.with_gpus(H100 | {"remap_failed": 1}).run("run", "fp32", "--quick")
    assert (outcome.status, outcome.device["verdict"]) == (1, "suspect")
    assert outcome.device["health"]["after"]["remap_failed"]
    assert holds(outcome.out, "row", VENDOR)


def test_a_volta_is_not_sent_to_a_cublas_that_dropped_it(machine):
    machine.with_gpus(H100 | {"name": "Tesla V100-SXM2-32GB", "capability": "7.0"}, without=["CUBLASLT"])
    assert "cuda-version=12" in machine.run("run", "gemm.fp16").err
