"""The sentences that open an output. Here the wording is the point."""

import json

import pytest
from saved_runs import RECORDINGS


def opening_of(text):
    """The first paragraph after the name of a saved file, in one line."""
    return " ".join(text.split("\n\n")[1].split())


@pytest.mark.parametrize(
    ("recording", "words"),
    [
        ("h100", ["healthy. Nothing is wrong."]),
        ("h200-capped", ["limited.", "you can change", "`sudo nvidia-smi -pl 700`"]),
        ("h100-shared", ["limited.", "`nvidia-smi`"]),
        ("h200-neighbour", ["unknown.", "cannot tell", "run `truepeak`"]),
        ("h100-gemm", ["limited.", "Pad the shape"]),
        ("watch/h200-pageable", ["limited.", "`pin_memory=True`"]),
    ],
)
def test_a_run_opens_with_its_verdict_and_what_to_do(machine, recording, words):
    opening = opening_of(machine.run("report", RECORDINGS / f"{recording}.json").out)
    assert [each for each in words if each not in opening] == []
    assert ("Nothing is wrong" in opening) == (recording == "h100")


def test_work_without_a_peak_points_to_no_reasons(machine, tmp_path):
    run = json.loads((RECORDINGS / "h100.json").read_text())
    device = run["devices"][0]
    device["results"] = [each for each in device["results"] if each["id"] == "latency.launch"]
    (tmp_path / "latency.json").write_text(json.dumps(run))
    opening = opening_of(machine.run("report", tmp_path / "latency.json").out)
    assert "unknown." in opening
    assert "no peak" in opening


def test_a_fault_is_named_before_the_ledger(machine):
    text = machine.run("explain", "--gpu", "3090", "--clock", "600", "--power", "180", "--temperature", "95").out
    opening = text.split("\n\n")[0]
    assert "suspect." in opening
    assert "cooling" in opening
