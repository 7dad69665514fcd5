"""Rates of 2:4 sparse work that someone else measured."""

import pytest
from prose import holds


def explained(machine, *arguments, gpu="H100 SXM"):
    return machine.run("explain", "--gpu", gpu, *arguments)


def ledger_of(outcome):
    return outcome.saved["results"][0]["ledger"]


@pytest.mark.parametrize(
    ("tflops", "verdict"), [(2900, "healthy"), (1500, "unknown"), (300, "unknown"), (4400, "impossible")]
)
def test_a_slow_library_does_not_accuse_the_board(machine, tflops, verdict):
    ledger = ledger_of(explained(machine, "--metric", "sparse.fp8", "--got", f"{tflops}TFLOPS"))
    assert ledger["verdict"] == verdict
    assert ledger.get("command") == ("truepeak run sparse gemm.fp8" if verdict == "unknown" else None)


@pytest.mark.parametrize(
    ("expected", "first_steps"),
    [(1979, ["clock"]), (989, ["sparsity", "clock"]), (3958, ["precision", "clock"])],
)
def test_the_expected_figure_is_traced_to_its_line(machine, expected, first_steps):
    outcome = explained(
        machine, "--metric", "sparse.bfloat16", "--got", "1500TFLOPS", "--expected", f"{expected}TFLOPS"
    )
    steps = ledger_of(outcome)["steps"]
    assert [step["cause"] for step in steps[: len(first_steps)]] == first_steps
    assert steps[len(first_steps) - 1]["from"] == pytest.approx(1979e12, rel=1e-3)


def test_integers_are_counted_in_tops(machine):
    assert holds(explained(machine, "--metric", "sparse.int8", "--got", "1300TOPS", gpu="4090").out, "1321 TOPS")


@pytest.mark.parametrize("command", [["explain", "--got", "1ms"], ["predict"]])
def test_there_is_no_model_of_its_shapes(machine, command):
    outcome = machine.run(*command, "--gpu", "4090", "--metric", "sparse.fp16", "--shape", "4096")
    assert (outcome.status, holds(outcome.err, "no model", "sparse")) == (2, True)


@pytest.mark.parametrize(("before", "verdict"), [(1000, "suspect"), (620, "unknown"), (9000, "unknown")])
def test_only_a_fall_from_a_possible_figure_of_the_same_code_accuses_the_board(machine, before, verdict):
    figures = ["--got", "600TFLOPS", "--before", f"{before}TFLOPS", "--clock", "1400"]
    assert ledger_of(explained(machine, "--metric", "sparse.fp16", *figures))["verdict"] == verdict


@pytest.mark.parametrize(
    ("gpu", "given", "tflops", "meant"),
    [
        ("H100 SXM", "tensor.bf16", 1500, "sparse.bf16"),
        ("H100 SXM", "tensor.bf16", 1450, "tensor.fp8"),
        ("4090", "sparse.fp16", 640, "sparse.fp16.acc16"),
        ("4090", "sparse.fp8", 1250, "sparse.fp8.acc16"),
        ("4090", "fp16", 320, "tensor.fp16.acc16"),
        ("5090", "tensor.fp4", 3000, "sparse.fp4"),
    ],
)
def test_a_rate_of_another_line_of_the_data_sheet_leads_to_its_metric(machine, gpu, given, tflops, meant):
    mistaken = explained(machine, "--metric", given, "--got", f"{tflops}TFLOPS", gpu=gpu)
    assert (ledger_of(mistaken)["verdict"], holds(mistaken.out, f"`--metric {meant}`")) == ("impossible", True)
    assert ledger_of(explained(machine, "--metric", meant, "--got", f"{tflops}TFLOPS", gpu=gpu))["verdict"] == "healthy"
