"""The check-up on scripted boards that work."""

import pytest
from machines import B200, FUTURE, H100, LAPTOP, MIG_SLICE, RTX_4090, RTX_5090
from prose import a_line_holds, holds, quotes


def ids_with(outcome, status):
    return {name for name, result in outcome.results.items() if result["status"] == status}


def test_a_healthy_h100(machine):
    outcome = machine.with_gpus(H100).run()
    assert (outcome.status, outcome.err, outcome.saved["complete"]) == (0, "", True)
    assert outcome.device["verdict"] == "healthy"
    assert a_line_holds(outcome.out, H100["name"], "healthy")
    assert [outcome.results[name]["verified"] for name in ids_with(outcome, "measured")] == [True] * 28
    assert ids_with(outcome, "unavailable") == {"tensor.fp4", "gemm.fp4", "gemm.fp8.acc16"}
    assert all("sustained" in outcome.results[name] for name in ids_with(outcome, "measured"))

    bf16 = outcome.results["tensor.bf16"]
    assert bf16["sustained"]["value"] == pytest.approx(132 * 4096 * 1400e6 * 0.997, rel=1e-3)
    assert bf16["sustained"]["clock_mhz"] == pytest.approx(1400, rel=1e-3)
    assert outcome.steps("tensor.bf16")["power-cap"] == pytest.approx(1400 / 1830, rel=1e-3)
    assert outcome.results["memory.copy"]["sustained"]["value"] == pytest.approx(0.915 * 3352.3e9, rel=2e-3)
    assert outcome.results["gemm.fp64"]["metric"] == "tensor.fp64"
    assert outcome.results["gemm.bf16"]["evidence"]["details"]["algorithm_rank"] == 2
    assert outcome.results["pcie.h2d"]["evidence"]["details"]["pageable_rate"] == pytest.approx(0.15 * 63e9, rel=0.01)
    assert outcome.results["latency.launch"]["sustained"]["value"] == pytest.approx(8e-6, rel=0.01)


def test_a_4_gb_laptop_with_a_display_runs_everything(machine):
    outcome = machine.with_gpus(LAPTOP).run()
    assert (outcome.status, outcome.device["verdict"]) == (0, "healthy")
    assert ids_with(outcome, "unavailable") == {"tensor.fp64", "tensor.fp4", "gemm.fp4", "gemm.fp8.acc16"}
    assert outcome.results["tensor.bf16"]["params"]["instruction"] == "mma.sync"
    assert "power-cap" in outcome.steps("gemm.fp16")
    assert outcome.steps("pcie.h2d")["link"] == 0.5


@pytest.mark.parametrize(
    ("gpu", "name", "figures"),
    [(H100, "sparse.fp8", ["3958 TFLOPS", "FP8"]), (RTX_5090, "sparse.int8", ["3352", "FP4", "1676 TOPS", "INT8"])],
)
def test_the_figure_on_the_box_stands_beside_what_was_reached(machine, gpu, name, figures):
    outcome = machine.with_gpus(gpu).run("--quick", "--html", "page.html")
    assert [each for each in outcome.results if each.startswith("sparse")] == [name]
    reached = f"{outcome.results[name]['burst']['value'] / 1e12:.0f}"
    assert holds(outcome.out, *figures, reached, "practical-ceiling", "unexplained")
    assert holds((machine.folder / "page.html").read_text(), "headline peak", *figures)


@pytest.mark.parametrize(("gpu", "instruction"), [(H100, "wgmma.sp"), (RTX_4090, "mma.sp")])
def test_sparse_work_is_counted_as_the_data_sheet_counts_it(machine, gpu, instruction):
    outcome = machine.with_gpus(gpu).run("run", "sparse", "tensor", "--quick")
    assert (outcome.status, outcome.device["verdict"]) == (0, "healthy")
    for name in ("tf32", "bf16", "fp16", "fp8", "int8"):
        sparse, dense = outcome.results["sparse." + name], outcome.results["tensor." + name]
        assert (sparse["params"]["instruction"], sparse["verified"]) == (instruction, True)
        assert sparse["peak"] == 2 * dense["peak"]
        assert sparse["burst"]["value"] == pytest.approx(2 * dense["burst"]["value"], rel=0.002)


def test_a_board_before_ampere_has_a_dense_figure_on_its_box(machine):
    turing = RTX_4090 | {"name": "Tesla T4", "capability": "7.5", "sms": 40, "memory_gib": 15, "bus_bits": 256}
    outcome = machine.with_gpus(turing).run("--quick")
    assert (holds(outcome.out, "130 TOPS", "INT8"), "sparse" in outcome.out) == (True, False)
    refused = machine.run("run", "sparse.int8")
    assert (refused.status, holds(refused.err, "sparse matrices")) == (3, True)


@pytest.mark.parametrize(
    ("gpu", "kernel", "name", "verdicts"),
    [
        (H100, "wgmma_sparse_fp8", "sparse.fp8", ("suspect", "suspect")),
        (RTX_4090, "mma_sparse_int8", "sparse.int8", ("unknown", "healthy")),
    ],
)
def test_slow_sparse_work_counts_against_a_gpu_only_where_its_range_is_known(machine, gpu, kernel, name, verdicts):
    outcome = machine.with_gpus(gpu | {"speed": {kernel: 0.3}}).run("run", name, "tensor.int8", "--quick")
    assert (outcome.verdict(name), outcome.device["verdict"]) == verdicts


@pytest.mark.parametrize(
    ("beside", "verdict"), [("tensor.int8", "healthy"), ("fp32", "unknown"), ("sparse", "unknown")]
)
def test_only_the_same_dense_work_stands_in_for_sparse_work_that_cannot_be_judged(machine, beside, verdict):
    machine.with_gpus(RTX_4090 | {"speed": {"mma_sparse_int8": 0.3}})
    outcome = machine.run("run", "sparse.int8", beside, "--quick", "--fail-on", "unknown")
    assert (outcome.device["verdict"], outcome.status) == (verdict, int(verdict == "unknown"))
    saved = machine.saved.rename(machine.folder / "run.json")
    compared = machine.run("compare", saved, "--fail-on", "unknown")
    assert (compared.saved["verdict"], compared.status) == (verdict, outcome.status)


def test_sparse_work_comes_last_because_it_slows_all_that_follows(machine):
    gpu = H100 | {"clock_after_sparse_work": 0.9}
    outcome = machine.with_gpus(gpu).run("run", "sparse.fp8", "tensor.fp8", "gemm.fp8", "cache.l1", "--duration", "0.1")
    assert outcome.device["results"][-1]["id"] == "sparse.fp8"
    for window in ("burst", "sustained"):
        clocks = [outcome.results[name][window]["clock_mhz"] for name in ("tensor.fp8", "gemm.fp8", "sparse.fp8")]
        assert clocks == pytest.approx([1400, 1400, 1260], rel=0.002)


def test_the_check_up_can_be_named_beside_other_benchmarks(machine):
    plain = list(machine.with_gpus(H100).run("--quick").results)
    named = machine.run("run", "checkup", "sparse.bf16", "--quick").results
    assert [name for name in named if name != "sparse.bf16"] == plain != list(named)


def test_no_benchmark_needs_its_regions_to_be_in_one_allocation(machine):
    machine.with_gpus(H100 | {"largest_allocation_gib": 5})
    shared = machine.run("run", "memory.copy", "--quick")
    machine.env["TRUEPEAK_SEPARATE_REGIONS"] = "1"
    apart = machine.run("run", "checkup", "sparse", "--quick")
    assert shared.results["memory.copy"]["status"] == "unavailable"
    assert (apart.status, apart.results["memory.copy"]["status"], apart.device["verdict"]) == (0, "measured", "healthy")


def test_the_saved_run_has_what_a_vendor_asks_for(machine):
    outcome = machine.with_gpus(H100 | {"replays": 7}).run("run", "pcie.h2d", "--quick")
    device = outcome.device
    assert (device["settings"]["serial"], device["settings"]["vbios"]) == ("1650000000001", "96.00.00.00.01")
    assert device["gpu"]["pci_address"] == "0000:A0:00.0"
    assert device["health"]["after"]["rows_remapped_correctable"] == 2
    assert device["health"]["growth"] == {"ecc_corrected": 0, "ecc_uncorrected": 0, "pcie_replays": 7}
    assert holds(outcome.out, "PCIe", "7")
    assert "sustained" not in outcome.results["pcie.h2d"]


@pytest.mark.parametrize(("gpu", "needed"), [(B200, "tcgen05"), (RTX_5090, "block-scaled")])
def test_an_untested_instruction_is_left_to_the_library(machine, gpu, needed):
    outcome = machine.with_gpus(gpu).run("run", "tensor", "gemm.fp4", "--quick")
    assert outcome.status == 0
    assert holds(outcome.results["tensor.fp4"]["reason"], needed, "gemm")
    assert quotes(outcome.out, outcome.results["tensor.fp4"]["reason"])
    assert outcome.verdict("gemm.fp4") == "healthy"


def test_a_mig_slice_has_its_own_peaks(machine):
    outcome = machine.with_gpus(MIG_SLICE).run("run", "tensor.bf16", "memory.read", "--quick")
    assert outcome.device["uuid"].startswith("MIG-")
    assert outcome.results["tensor.bf16"]["peak"] == 16 * 4096 * 1830e6
    assert outcome.results["memory.read"]["peak"] == pytest.approx(3352.3e9 / 8, rel=1e-3)
    assert holds(outcome.notes, "MIG")
    assert quotes(outcome.out, *outcome.all_notes)
    assert outcome.device["verdict"] == "healthy"


def test_a_mig_slices_slow_transfers_may_be_its_neighbours_doing(machine):
    outcome = machine.with_gpus(MIG_SLICE | {"speed": {"h2d": 0.4}}).run("run", "pcie.h2d", "--quick")
    assert outcome.verdict("pcie.h2d") == "unknown"
    assert holds(outcome.advice("pcie.h2d"), "slice")


def test_a_board_newer_than_the_catalog_is_measured_but_not_judged(machine):
    outcome = machine.with_gpus(FUTURE).run("run", "fp32", "tensor.fp64", "memory.read", "--quick")
    assert (outcome.verdict("fp32"), outcome.verdict("memory.read")) == ("unknown", "healthy")
    assert outcome.device["verdict"] == "unknown"
    assert "peak" not in outcome.results["fp32"]
    assert holds(outcome.notes, FUTURE["capability"])
    assert quotes(outcome.out, *outcome.all_notes)


def test_a_soak_lasts_its_duration_and_shows_drift(machine):
    outcome = machine.with_gpus(H100).run("run", "fp32", "--duration", "0.1min")
    assert outcome.results["fp32"]["sustained"]["seconds"] == pytest.approx(6, abs=0.1)
    assert "drift" in outcome.results["fp32"]["sustained"]
    assert holds(outcome.out, "drift")


@pytest.mark.parametrize("data", ["zeros", "ones"])
def test_constant_data_is_recorded(machine, data):
    outcome = machine.with_gpus(H100).run("run", "tensor.fp8", "memory", "pcie", "--quick", "--data", data)
    assert outcome.status == 0
    assert {result["params"]["data"] for result in outcome.results.values()} == {data}


@pytest.mark.parametrize(
    ("selection", "ordinals"),
    [([], [0]), (["--device", "all"], [0, 1, 2]), (["--device", "2,0,2"], [2, 0]), (["--device", "GPU-A1A1"], [1])],
)
def test_choosing_devices(machine, selection, ordinals):
    outcome = machine.with_gpus(H100, H100, H100).run("run", *selection, "fp32", "--quick", "--expect-gpus", "3")
    assert outcome.status == 0
    assert [device["gpu"]["ordinal"] for device in outcome.saved["devices"]] == ordinals


def test_the_cpu_beside_a_gpu_runs_only_what_it_has(machine):
    outcome = machine.with_gpus(H100).run("run", "fp32", "tensor.bf16", "--quick", "--with-cpu", "--fail-on", "failed")
    assert outcome.status == 0
    ran = [(device["backend"], [result["id"] for result in device["results"]]) for device in outcome.saved["devices"]]
    assert ran == [("cuda", ["fp32", "tensor.bf16"]), ("cpu", ["fp32"])]


def test_library_overrides_are_ignored_and_named(machine):
    machine.env["NVIDIA_TF32_OVERRIDE"] = "0"
    assert holds(machine.with_gpus(H100).run("run", "gemm.tf32", "--quick").out, "NVIDIA_TF32_OVERRIDE=0")


def test_list_says_why_a_benchmark_is_unavailable(machine):
    outcome = machine.with_gpus(H100, without=["CUBLASLT"]).run("list")
    gpu, cpu = ({entry["id"]: entry for entry in device["benchmarks"]} for device in outcome.saved["devices"])
    assert gpu["tensor.bf16"]["available"]
    assert "conda install" in gpu["gemm.bf16"]["reason"]
    assert not cpu["pcie.h2d"]["available"]
    assert holds(cpu["pcie.h2d"]["reason"], "NVIDIA")
    assert holds(outcome.out, "H100 SXM")


def test_a_device_name_cannot_command_the_terminal(machine):
    machine.with_gpus(FUTURE | {"name": "GPU\x1b[2J\r"})
    for command in (["list"], ["spec"], ["run", "memory.read", "--quick"]):
        assert "GPU?[2J?" in machine.run(*command).out
