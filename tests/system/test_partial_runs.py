"""A run that is empty or partial goes beside a saved one, and only metrics are replaced by it."""

import json
import shutil
import signal
import time

import pytest
from conftest import Machine, validated
from machines import H100, RTX_4090, faulty
from tables import samples_in, values_of

RECORDS = ("json", "html", "markdown", "csv")
TO_FILES = [f"--{name}=runs/a.{name}" for name in (*RECORDS, "prometheus")]
QUICK = ("run", "fp32", "--quick")


def records(machine):
    return {name: (machine.folder / "runs" / f"a.{name}").read_text() for name in RECORDS}


def metric(machine, name, **labels):
    return values_of(samples_in((machine.folder / "runs" / "a.prometheus").read_text()), name, **labels)


def saved_in(machine, name):
    return validated((machine.folder / "runs" / name).read_text())


def notes_of(comparison):
    return {note["file"].removeprefix("runs/"): note["problem"] for note in comparison.saved["files"]}


@pytest.fixture
def good(machine):
    (machine.folder / "runs").mkdir()
    assert machine.with_gpus(H100).run(*QUICK, *TO_FILES, save=False).status == 0
    return records(machine)


@pytest.mark.parametrize(
    ("gpus", "arguments", "status"),
    [
        ([], ["run", "tensor.bf16"], 3),
        ([], [*QUICK, "--fail-on", "none"], 4),
        ([], [*QUICK, "--device", "0"], 3),
        ([H100 | {"context_error": 46}], QUICK, 3),
        ([RTX_4090, H100 | {"context_error": 46}], [*QUICK, "--device", "all"], 3),
        ([faulty("fma_fp32", "crash")], QUICK, 1),
    ],
    ids=["no GPU", "the CPU instead", "no start", "unusable", "one unusable", "fault"],
)
def test_the_saved_run_survives_and_nothing_takes_it_for_new(machine, good, gpus, arguments, status):
    broken = Machine(machine.folder).with_gpus(*gpus) if gpus else Machine(machine.folder)
    outcome = broken.run(*arguments, *TO_FILES, save=False)
    assert (outcome.status, records(machine)) == (status, good), outcome.err
    assert "'runs/a.partial.json'" in outcome.err
    assert saved_in(machine, "a.partial.json")["id"] != json.loads(good["json"])["id"]
    assert 1 not in metric(machine, "device_verdict", verdict="healthy", device_name=H100["name"])
    assert metric(machine, "run_timestamp_seconds")

    (machine.folder / "hosts").write_text(json.loads(good["json"])["host"]["name"])
    comparison = machine.run("compare", "runs", "--expect-hosts", "hosts")
    assert (comparison.status, notes_of(comparison)["a.json"]) == (1, "superseded")

    assert machine.run(*QUICK, *TO_FILES, save=False).status == 0
    comparison = machine.run("compare", "runs")
    assert (comparison.status, notes_of(comparison)) == (0, {"a.partial.json": "superseded"})
    assert (comparison.saved["runs"], comparison.saved["devices"]) == (1, 1)


@pytest.mark.parametrize(
    ("whole", "endless"),
    [(QUICK, ("run", "fp32", "--duration", "1h")), (("watch", "--duration", "0.3"), ("watch", "--duration", "1h"))],
    ids=["run", "watch"],
)
def test_ctrl_c_saves_beside_it(machine, whole, endless):
    (machine.folder / "runs").mkdir()
    machine.with_gpus(H100).run(*whole, *TO_FILES, save=False)
    good = records(machine)
    process = machine.start(*endless, *TO_FILES, save=False)
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    outcome = machine.finish(process)
    assert (outcome.status, records(machine), metric(machine, "run_complete")) == (130, good, [0])
    assert all(f"'runs/a.partial.{name}'" in outcome.err for name in RECORDS)
    assert saved_in(machine, "a.partial.json")["complete"] is False


def test_a_named_benchmark_that_is_lost_spares_it_but_one_that_never_ran_does_not(machine):
    def run(on):
        outcome = on.run("run", "fp32", "gemm.bf16", "--quick", "--json", "a.json", save=False)
        return outcome.status, "a.partial.json" in outcome.err

    without_library = Machine(machine.folder).with_gpus(H100, without=["CUBLASLT"])
    assert [run(without_library), run(without_library)] == [(3, False)] * 2
    assert [run(machine.with_gpus(H100)), run(without_library)] == [(0, False), (3, True)]


def test_it_is_replaced_by_force_and_by_the_cpu_if_that_was_asked_for(machine, good):
    without_gpu = Machine(machine.folder)
    for arguments in ["run", "tensor.bf16", "--force"], [*QUICK, "--device", "cpu"]:
        (machine.folder / "runs" / "a.json").write_text(good["json"])
        assert "a.partial" not in without_gpu.run(*arguments, *TO_FILES, save=False).err
        assert saved_in(machine, "a.json")["devices"][0]["backend"] == "cpu"
    assert without_gpu.run(*QUICK, *TO_FILES, "--fail-on", "none", save=False).status == 0


def test_a_job_that_keeps_failing_fills_no_disk_and_loses_no_results(machine, good):
    crashing = Machine(machine.folder).with_gpus(faulty("fma_fp32", "crash"))
    for on, benchmark in [(crashing, "fp32"), (Machine(machine.folder), "tensor.bf16")] * 2:
        on.run("run", benchmark, "--quick", "--json", "runs/a.json", save=False)
    names = sorted(path.name for path in (machine.folder / "runs").glob("*.json"))
    assert names == ["a.json", "a.partial-2.json", "a.partial.json"]
    assert saved_in(machine, "a.partial.json")["devices"][0]["results"][0]["status"] == "failed"
    assert notes_of(machine.run("compare", "runs"))["a.partial-2.json"] == "partial"

    shutil.copy(machine.folder / "runs" / "a.json", machine.folder / "new.json")
    assert machine.run("compare", "--baseline", "runs", "new.json").status == 0


def test_a_watch_that_saw_nothing_spares_the_last(machine):
    flags = ("watch", "--json", "a.json", "--save-shapes", "a.csv", "--")
    assert machine.with_gpus(H100).run(*flags, "sleep", "0.3", save=False).status == 0
    (machine.folder / "a.csv").write_text("m,n,k\n8,8,8\n")
    before = [(machine.folder / name).read_text() for name in ("a.json", "a.csv")]
    assert machine.run(*flags, "false", save=False).status == 1
    assert Machine(machine.folder).run(*flags, "true", save=False).status == 125
    assert [(machine.folder / name).read_text() for name in ("a.json", "a.csv")] == before
