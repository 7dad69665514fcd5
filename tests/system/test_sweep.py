import json
import os
import re
import signal
import time

import pytest
from machines import H100, LAPTOP
from prose import holds, quotes

MIB = 2**20


def cliffs_of(outcome):
    assert outcome.status == 0, outcome.err
    assert max(map(len, outcome.out.splitlines())) <= 80
    return {cliff["mechanism"]: cliff for cliff in outcome.device["sweep"]["cliffs"]}


def values_of(outcome):
    return outcome.device["sweep"]["values"]


def test_memory_finds_the_launch_cost_and_what_l2_holds(machine):
    outcome = machine.with_gpus(H100 | {"l2_share": 0.55}).run("sweep", "memory.read", "--from", "1MiB")
    cliffs = cliffs_of(outcome)
    assert list(cliffs) == ["fixed-cost", "leaves-cache"]
    assert cliffs["leaves-cache"]["before"]["at"] <= 0.55 * 50 * MIB < cliffs["leaves-cache"]["after"]["at"]
    assert holds(cliffs["leaves-cache"]["evidence"], "L2", "50 MiB")
    assert quotes(outcome.out, cliffs["leaves-cache"]["title"], cliffs["leaves-cache"]["evidence"])
    results = outcome.device["results"]
    assert [result["params"]["size"] for result in results] == values_of(outcome)
    assert all(result["verified"] and "ledger" not in result for result in results)


def test_a_fall_far_from_l2_has_no_cause(machine):
    outcome = machine.with_gpus(H100 | {"l2_share": 4}).run("sweep", "memory.write", "--from", "64MiB")
    assert list(cliffs_of(outcome)) == ["unknown"]
    assert "cause" not in cliffs_of(outcome)["unknown"]
    assert quotes(outcome.out, cliffs_of(outcome)["unknown"]["title"])


def test_block_sizes(machine):
    outcome = machine.with_gpus(H100).run("sweep", "memory.copy", "--over", "block", "--to", "90")
    assert values_of(outcome) == list(range(1, 91))
    assert cliffs_of(outcome)["partial-sectors"]["kind"] == "sawtooth"
    knee, fall = (cliff for cliff in outcome.device["sweep"]["cliffs"] if cliff["mechanism"] == "few-threads")
    assert (knee["kind"], fall["position"]) == ("knee", 65)
    assert holds(fall["evidence"], "21", "32")


def test_multiplies_show_waves_and_alignment(machine):
    outcome = machine.with_gpus(H100).run("sweep", "gemm", "--from", "1920", "--to", "2304")
    cliffs = cliffs_of(outcome)
    assert (cliffs["narrow-rows"]["position"], cliffs["narrow-rows"]["cause"]) == (2049, "alignment")
    assert holds(cliffs["new-wave"]["evidence"], "153", "128x256", "1.16", "2", "132")


def test_a_wave_of_empty_tiles_is_named(machine):
    # At 2688, the 21 by 11 tiles would fit into two waves, but not in pairs.
    gpu = H100 | {"paired_tiles": True, "sms": 116}
    outcome = machine.with_gpus(gpu).run("sweep", "gemm", "--from", "2560", "--to", "2688", "--step", "128")
    assert holds(cliffs_of(outcome)["new-wave"]["evidence"], "231", "3 waves", "11 empty")


def test_slow_tiles_at_the_edges_are_shown_by_a_larger_shape_that_is_faster(machine):
    arguments = "sweep", "gemm", "--from", "1792", "--to", "1920", "--step", "64"
    assert not cliffs_of(machine.with_gpus(H100).run(*arguments))
    edges = cliffs_of(machine.with_gpus(H100 | {"ragged_slowdown": 1.3}).run(*arguments))["overhang"]
    assert (edges["position"], holds(edges["evidence"], "1920x2048x1856")) == (1856, True)


@pytest.mark.parametrize("benchmark", ["pcie.h2d", "pcie.d2h"])
def test_transfers_reach_half_their_rate_where_the_fixed_cost_is_half(machine, benchmark):
    outcome = machine.with_gpus(H100).run("sweep", benchmark, "--from", "16KiB", "--step", "x2")
    knee = cliffs_of(outcome)["fixed-cost"]
    assert outcome.device["sweep"]["floor_seconds"] == pytest.approx(2e-6, rel=0.01)
    assert knee["position"] == pytest.approx(2e-6 * outcome.device["results"][-1]["burst"]["value"], rel=0.05)


@pytest.mark.parametrize(("gpu", "name"), [(H100, "fp32"), (LAPTOP, "fp64")])
def test_the_measured_ridge_lies_beside_the_rated_one(machine, gpu, name):
    outcome = machine.with_gpus(gpu).run("sweep", "roofline", "--metric", name, "--step", "x4")
    sweep = outcome.device["sweep"]
    assert cliffs_of(outcome)["ridge"]["position"] == sweep["measured_roof"]["ridge"]
    assert sweep["measured_roof"]["ridge"] == pytest.approx(sweep["rated_roof"]["ridge"], rel=0.2)
    assert re.search(r"\(\* [^,]+, \. [^)]+\)", outcome.out)  # the key to the chart's two curves


def test_the_highest_intensity_passes_a_strict_watchdog(machine):
    outcome = machine.with_gpus(LAPTOP).run("sweep", "fp64", "--from", "1024")
    assert (outcome.status, outcome.device["results"][0]["status"]) == (0, "measured")


def test_points_beyond_the_memory_are_skipped(machine):
    outcome = machine.with_gpus(LAPTOP).run("sweep", "memory.read", "--from", "1GiB", "--to", "8GiB", "--step", "x2")
    assert [result["status"] for result in outcome.device["results"]] == 2 * ["measured"] + 2 * ["unavailable"]
    assert outcome.status == 0
    reason = outcome.device["results"][2]["reason"]
    assert holds(reason, "memory", "4.0 GiB")
    assert quotes(outcome.out, "4 GiB", reason)


@pytest.mark.parametrize(
    ("work", "kind", "arguments"),
    [
        ("walk_read", "wrong", ["memory.read", "--from", "1GiB"]),
        ("walk_read", "skip", ["memory.read", "--from", "1GiB"]),
        ("walk_write", "wrong", ["memory.write", "--from", "1GiB"]),
        ("walk_copy", "wrong", ["memory.copy", "--over", "block", "--from", "1024"]),
        ("intensity_fp32", "wrong", ["fp32", "--to", "0.5", "--data", "zeros"]),
        ("h2d", "wrong", ["pcie.h2d", "--to", "256"]),
    ],
)
def test_wrong_work_fails(machine, work, kind, arguments):
    outcome = machine.with_gpus(H100 | {"fault": {"work": work, "kind": kind}}).run("sweep", *arguments)
    assert (outcome.status, outcome.device["results"][0]["verified"]) == (1, False)
    reason = outcome.device["results"][0]["reason"]
    assert "CUDA_ERROR" not in reason  # as it would be after a crash
    assert quotes(outcome.out, reason)


def test_a_crash_keeps_the_points_so_far(machine):
    crashing = H100 | {"fault": {"work": "walk_copy", "kind": "crash", "after": 60}}
    outcome = machine.with_gpus(crashing).run("sweep", "memory.copy", "--over", "block")
    *earlier, last = (result["status"] for result in outcome.device["results"])
    assert (outcome.status, outcome.saved["complete"], set(earlier), last) == (1, False, {"measured"}, "failed")
    assert "CUDA_ERROR" in outcome.device["results"][-1]["reason"]


def test_an_interruption_keeps_the_points_so_far(machine):
    process = machine.with_gpus(H100).start("sweep", "memory.read", "--over", "block")
    time.sleep(4)
    process.send_signal(signal.SIGINT)
    outcome = machine.finish(process)
    assert (outcome.status, outcome.saved["complete"]) == (130, False)
    assert 0 < len(values_of(outcome)) < 1024
    assert "---+---" in outcome.out  # the chart's axis


def test_a_replay_finds_the_cliffs_afresh(machine):
    first = machine.with_gpus(H100).run("sweep", "memory.read", "--from", "16MiB", "--to", "64MiB", "-v")
    assert "leaves-cache" in cliffs_of(first)
    stripped = json.loads(json.dumps(first.saved))
    stripped["devices"][0]["sweep"]["cliffs"] = []
    (machine.folder / "old.json").write_text(json.dumps(stripped))
    again = machine.with_gpus().run("sweep", "--replay", "old.json", "-v")
    assert (again.out, again.saved) == (first.out, first.saved)

    stripped["devices"][0]["sweep"]["values"].pop()
    (machine.folder / "old.json").write_text(json.dumps(stripped))
    assert machine.run("sweep", "--replay", "old.json").status == 2


@pytest.mark.parametrize(
    ("arguments", "tokens"),
    [
        ([], ["truepeak sweep memory.read"]),
        (["memory.raed"], ["memory.raed", "memory.read"]),
        (["tensor.bf16"], ["tensor.bf16", "truepeak sweep --help"]),
        (["pcie.h2d", "--over", "block"], ["--over size"]),
        (["memory.read", "--metric", "fp64"], ["memory.read", "--metric"]),
        (["fft.1d", "--metric", "bf16"], ["bf16", "fp32", "fp64"]),
        (["memory.read", "--over", "block", "--to", "1025"], ["--to", "1024"]),
        (["gemm", "--from", "512", "--to", "256"], ["--from", "--to"]),
        (["gemm", "--step", "x1"], ["--step", "1"]),
        (["memory.read", "--step", "16"], ["--step", "4096"]),
    ],
)
def test_bad_usage(machine, arguments, tokens):
    outcome = machine.with_gpus(H100).run("sweep", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert holds(outcome.err, *tokens)


@pytest.mark.parametrize(
    ("benchmark", "first", "last"),
    [
        ("memory.read", "1MiB", "2MiB"),
        ("memory.write", "1MiB", "2MiB"),
        ("memory.copy", "1MiB", "2MiB"),
        ("gemm.fp64", "65", "130"),
        ("fft.1d", "64", "128"),
    ],
)
def test_without_a_gpu_it_sweeps_the_cpu(machine, benchmark, first, last):
    outcome = machine.run("sweep", benchmark, "--from", first, "--to", last, "--step", "x2")
    assert (outcome.status, outcome.device["backend"]) == (0, "cpu")
    assert [result["verified"] for result in outcome.device["results"]] == [True, True]


def test_the_cpus_data_caches_come_from_the_system(machine):
    caches = [("1", "Data", "32K"), ("1", "Instruction", "64K"), ("2", "Unified", "1024K")]
    for processor in os.sched_getaffinity(0):
        for index, (level, kind, size) in enumerate(caches):
            folder = f"sys/devices/system/cpu/cpu{processor}/cache/index{index}/"
            files = {"level": level, "type": kind, "size": size, "shared_cpu_list": "0-1023"}
            machine.with_files({folder + name: text for name, text in files.items()})
    outcome = machine.run("sweep", "memory.read", "--from", "1MiB", "--to", "1MiB")
    assert outcome.device["sweep"]["caches"] == [{"name": "L1", "bytes": 32768}, {"name": "L2", "bytes": MIB}]


def test_a_cpu_has_no_blocks(machine):
    outcome = machine.run("sweep", "memory.read", "--over", "block", "--to", "2")
    assert outcome.status == 3
    assert holds(outcome.err, "memory.read", "NVIDIA")
