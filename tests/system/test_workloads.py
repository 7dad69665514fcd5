"""The workloads on the real CPU, and SpMV on the scripted GPU."""

import gzip
import json
import os
import re

import pytest
from conftest import ROOT
from machines import H100
from prose import a_line_holds, holds

SHARED_MATRICES = ROOT.parent / "shared" / "files" / "mtx"
SMALL = "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 2\n2 1 -1\n3 2 1e300\n3 3 0.5\n"


def on_one_core():
    """OpenBLAS's threads spin while they wait for each other, which takes minutes beside other tests."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


@pytest.fixture
def small(tmp_path):
    path = tmp_path / "small.mtx"
    path.write_text(SMALL)
    return path


@pytest.mark.parametrize(
    ("group", "count", "library"),
    [("fft", 4, {"FFTW", "MKL"}), ("spmv", 6, {"truepeak"}), ("nbody", 2, {"truepeak"}), ("solver", 6, {"OpenBLAS"})],
)
def test_every_cpu_baseline_is_verified_and_names_its_library(machine, group, count, library):
    run = machine.run("run", group, "--device", "cpu", "--quick", preexec_fn=on_one_core if group == "solver" else None)
    results = run.device["results"]
    assert run.status == 0
    assert [result["verified"] for result in results] == [True] * count
    assert len({json.dumps([result["id"], result["params"]]) for result in results}) == count
    for result in results:
        assert result["params"]["library"] in library
        assert result["params"]["threads"] >= 1
        assert result["ledger"]["verdict"] not in {"suspect", "impossible"}


@pytest.mark.parametrize("data", ["zeros", "ones"])
def test_constant_data_passes_its_checks(machine, data):
    run = machine.run("run", "nbody", "solver.lu", "--device", "cpu", "--quick", "--data", data, preexec_fn=on_one_core)
    assert [result["verified"] for result in run.device["results"]] == [True] * 4


def test_nbody_states_its_convention_and_a_solver_is_sustained(machine):
    run = machine.run("run", "nbody", "solver.cholesky", "--device", "cpu", "--duration", "0.1")
    nbody = run.results["nbody"]
    assert nbody["sustained"]["value"] == pytest.approx(20 * nbody["interactions_per_second"])
    assert a_line_holds(run.out, "nbody", "20", "interaction")
    solver = run.results["solver.cholesky"]
    assert set(solver["evidence"]["sustained"]["samples"]["work"]) == {solver["params"]["order"] ** 3 / 3}


def test_the_check_up_has_no_workloads_and_a_missing_library_skips_only_its_own(machine, small):
    machine.with_gpus(H100)
    assert not {"spmv", "memory.triad", "latency.memory"} & set(machine.run("--quick").results)
    run = machine.run("run", "workloads", "--quick", "--matrix", small)
    assert run.status == 0
    assert run.results["spmv"]["status"] == "measured"
    for benchmark, package in {"fft.1d": "libcufft", "solver.qr": "libcusolver", "image.resize": "libnpp"}.items():
        assert f"conda install -c conda-forge {package}" in run.results[benchmark]["reason"]
    assert machine.run("run", "fft.1d").status == 3


def test_a_tiny_matrix_is_launch_bound_and_set_against_the_cpu(machine, small):
    run = machine.with_gpus(H100).run("--matrix", small, "--with-cpu", "--quick")
    on_gpu, on_cpu = (device["results"] for device in run.saved["devices"])
    assert [result["params"]["format"] for result in on_gpu] == ["fp32", "fp64"]
    for result, baseline in zip(on_gpu, on_cpu, strict=True):
        assert result["roofline"]["bound"] == "launch"
        assert result["ledger"]["verdict"] == "limited"
        speedup = result["speedup"]
        assert speedup["without_transfers"] == pytest.approx(result["burst"]["value"] / baseline["burst"]["value"])
        assert speedup["with_transfers"] < speedup["without_transfers"]
        assert speedup["threads"] == baseline["params"]["threads"]
    shown = [float(each) for each in re.findall(r"([\d.]+)x\b", run.out)]
    assert pytest.approx(on_gpu[0]["speedup"]["with_transfers"], rel=0.005) in shown


@pytest.mark.parametrize("kind", ["wrong", "skip"])
def test_a_wrong_product_fails(machine, small, kind):
    run = machine.with_gpus(H100 | {"fault": {"work": "spmv", "kind": kind}}).run("--matrix", small, "--quick")
    assert run.status == 1
    assert (run.results["spmv"]["verified"], holds(run.results["spmv"]["reason"], "row")) == (False, True)


def test_a_library_that_refuses_makes_the_result_unavailable(machine, small):
    run = machine.with_gpus(H100 | {"cusparse_status": 10}).run("--matrix", small)
    assert run.status == 3
    assert holds(run.err, "cusparseSpMV_bufferSize", "10")


def test_a_gzipped_matrix_with_a_wild_name_stays_text(machine, tmp_path):
    path = tmp_path / "a\x1b[31m.mtx.gz"
    path.write_bytes(gzip.compress(SMALL.encode()))
    run = machine.run("--matrix", path, "--quick")
    assert run.results["spmv"]["params"]["nonzeros"] == 6
    assert "\x1b" not in run.out + run.err


def test_a_matrix_for_another_benchmark_is_bad_usage(machine, small):
    run = machine.run("run", "nbody", "--matrix", small)
    assert (run.status, run.saved) == (2, None)
    assert holds(run.err, "--matrix", "spmv")


@pytest.mark.skipif(not SHARED_MATRICES.exists(), reason="../shared is absent")
def test_every_shared_matrix_runs_with_its_values_or_is_refused_with_the_line(machine):
    index = json.loads((SHARED_MATRICES / "index.json").read_text())
    valid = [entry for entry in index if entry["valid"]]
    run = machine.run("--quick", *(f"--matrix={SHARED_MATRICES / entry['file']}" for entry in valid))
    results = {result["params"]["matrix"]: result for result in run.device["results"]}
    for entry in valid:
        result = results[entry["file"]]
        assert [result["params"][key] for key in ("rows", "columns", "nonzeros")] == [
            entry[key] for key in ("rows", "columns", "nonzeros")
        ]
        assert result["status"] == ("measured" if entry["nonzeros"] else "unavailable")
        if entry["nonzeros"]:
            assert result["evidence"]["details"]["matrix_sum"] == pytest.approx(entry["sum"], abs=1e-6)
    for entry in index:
        if not entry["valid"]:
            refused = machine.run("--matrix", SHARED_MATRICES / entry["file"])
            assert refused.status == 2
            assert re.search(r"[Ll]ine \d+", refused.err)
