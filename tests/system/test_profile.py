"""The analysis of real traces, against what was measured without a profiler."""

import gzip
import json
from functools import cache
from statistics import median

import pytest
from asking import SHARED, document, needs_shared
from conftest import ROOT

TRACES = ROOT / "tests" / "traces"
PLANTED, PUBLIC = SHARED / "traces" / "planted", SHARED / "traces" / "public"
INDEX = json.loads((PLANTED / "index.json").read_text()) if PLANTED.exists() else []


@cache
def steps_of(*arguments):
    return [device["step"] for device in document("profile", *map(str, arguments))["devices"]]


def step_of(*arguments):
    return steps_of(*arguments)[0]


def lost(step, cause):
    return sum(each["to"] - each["from"] for each in step["ledger"]["steps"] if each["cause"] == cause)


def fixes(step):
    return {fix["change"]: fix["step_seconds"] for fix in step["fixes"]}


def edited(path, folder, keep=lambda event: True, edit=lambda event: None):
    trace = json.loads(gzip.decompress(path.read_bytes()))
    trace["traceEvents"] = list(filter(keep, trace["traceEvents"]))
    for event in trace["traceEvents"]:
        edit(event)
    (folder / "edited.json").write_text(json.dumps(trace))
    return folder / "edited.json"


@needs_shared
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["file"])
def test_a_planted_loss_is_found_and_the_operations_are_counted(entry):
    step = step_of(PLANTED / entry["file"])
    if "counted_flops" in entry:
        assert step["flops"] == pytest.approx(entry["counted_flops"], rel=0.001)
    if entry["cause"]:
        assert entry["cause"] in [fix["cause"] for fix in step["fixes"][:2]]
        causes = {each["cause"] for each in step["ledger"]["steps"]} - {"profiler"}
        assert max(causes, key=lambda cause: lost(step, cause)) == entry["cause"]
    host_bound = entry["cause"] == "launch-overhead"
    assert step["unprofiled_seconds"] == pytest.approx(entry["step_seconds"], rel=0.3 if host_bound else 0.07)
    assert abs(lost(step, "unexplained")) < 0.11 * step["seconds"]


@needs_shared
def test_the_step_after_each_planted_fix():
    mended = [entry for entry in INDEX if "change" in entry]
    errors = [abs(fixes(step_of(PLANTED / e["file"]))[e["change"]] / e["fixed_step_seconds"] - 1) for e in mended]
    assert median(errors) < 0.03
    assert max(errors) < 0.1


@needs_shared
def test_work_at_its_limit_is_healthy():
    step = step_of(PLANTED / "large-multiplies.json.gz")
    assert (step["ledger"]["verdict"], step["fixes"]) == ("healthy", [])


@needs_shared
def test_a_graph_is_not_offered_where_it_really_gained_nothing():
    eager, graphed = steps_of(PUBLIC / "rtx3060-compiled.json.gz", PUBLIC / "rtx3060-compiled-graphed.json.gz")
    assert eager["seconds"] == pytest.approx(22.9e-3, rel=0.01)
    assert "cuda-graph" not in fixes(eager)
    assert graphed["flops"] == eager["flops"]
    assert step_of(PUBLIC / "rtx3060-compiled-graphed.json.gz")["flops"] is None


@needs_shared
def test_a_real_loader_is_mended_by_what_really_mended_it():
    before, after = (step_of(PUBLIC / f"v100-resnet50-workers{count}.json.gz") for count in (0, 4))
    assert before["fixes"][0]["change"] == "prefetch"
    assert before["fixes"][0]["step_seconds"] == pytest.approx(after["unprofiled_seconds"], rel=0.05)
    assert "prefetch" not in fixes(after)


@needs_shared
def test_layers_that_each_copy_their_weights_are_not_steps():
    assert step_of(PUBLIC / "h100-2gpu-nsys.sqlite.gz")["source"] == "whole"


@needs_shared
def test_communication_that_is_not_nccls_counts():
    assert lost(step_of(PUBLIC / "b200-8ranks-eager.json.gz"), "communication") == pytest.approx(2.14e-3, rel=0.01)


@needs_shared
@pytest.mark.parametrize("name", ["gpt-fp32", "gpt-slow-loader", "resnet-nchw"])
def test_the_step_is_found_without_its_marks(tmp_path, name):
    path = PLANTED / f"{name}.json.gz"
    marked, found = step_of(path), step_of(edited(path, tmp_path, lambda e: "ProfilerStep" not in e.get("name", "")))
    assert found["source"] == "repeating"
    assert found["seconds"] == pytest.approx(marked["seconds"], rel=0.04)
    assert found["fixes"][0]["change"] == marked["fixes"][0]["change"]


@needs_shared
@pytest.mark.parametrize("entry", [entry for entry in INDEX if "change" in entry], ids=lambda entry: entry["file"])
def test_the_fix_is_still_found_without_shapes(tmp_path, entry):
    def strip(event):
        event["args"] = {key: value for key, value in event.get("args", {}).items() if "Input" not in key}

    step = step_of(edited(PLANTED / entry["file"], tmp_path, edit=strip))
    assert (step["flops"], step["mfu"]) == (None, None)
    assert any("record_shapes" in part["remedy"] for part in step["unjudged"])
    assert fixes(step)[entry["change"]] == pytest.approx(entry["fixed_step_seconds"], rel=0.3)


def recorded(folder):
    """Each program's trace, its planted change, and the true times."""
    planted, times = (json.loads((TRACES / folder / name).read_text()) for name in ("planted.json", "times.json"))
    return [
        (TRACES / folder / f"{name}.json.gz", change, times[f"{name}@{change}"]) for name, change in planted.items()
    ]


@pytest.mark.parametrize(("folder", "worst"), [("h100-held-out", 0.15), ("h200-all-kinds", 0.16)])
def test_our_own_programs_are_predicted_as_the_manual_says(folder, worst):
    errors = [abs(fixes(step_of(trace))[change] / after - 1) for trace, change, after in recorded(folder)]
    assert median(errors) < 0.04
    assert max(errors) < worst


def test_no_fix_promises_what_it_does_not_give():
    times, checked = json.loads((TRACES / "h200-all-kinds" / "times.json").read_text()), 0
    for trace, _, _ in recorded("h200-all-kinds"):
        name, step = trace.name.removesuffix(".json.gz"), step_of(trace)
        for change, seconds in fixes(step).items():
            if seconds < 0.9 * step["unprofiled_seconds"] and f"{name}@{change}" in times:
                assert times[f"{name}@{change}"] < 0.98 * times[name], (name, change)
                checked += 1
    assert checked > 25


def test_an_h200s_traces_predict_the_h100():
    times = json.loads((TRACES / "h100-all-kinds" / "times.json").read_text())
    steps = {name: step_of(TRACES / "h200-all-kinds" / f"{name}.json.gz", "--on", "h100-sxm") for name in times}
    errors = sorted(abs(step["predictions"][0]["seconds"] / times[name] - 1) for name, step in steps.items())
    assert median(errors) < 0.03
    # Four of the programs are limited by their hosts, which were not alike.
    assert errors[-5] < 0.08
