"""The model against recorded timings. It was not fitted to h100-shapes-test.csv, nor to h100-shapes.csv in BF16 and
FP64."""

import csv
import json
from statistics import median, quantiles

import pytest
from asking import SHARED, answer, needs_shared, quick_answer
from conftest import ROOT

RECORDINGS = ROOT / "tests" / "recordings"


def aligned_rows(path):
    with path.open() as file:
        return [row for row in csv.DictReader(file) if int(row["n"]) % 8 == int(row["k"]) % 8 == 0]


def judged(rows, slowed=1):
    return [
        quick_answer(
            ["--gpu", row["gpu"], "--metric", row.get("format", "bf16"), "--batch", row.get("batch", 1)],
            f"--shape {row['m']}x{row['n']}x{row['k']} --clock {row['clock_mhz']}",
            f"--got {slowed * float(row['microseconds'])}us",
        )
        for row in rows
    ]


def misses(answers):
    return [abs(answer.kept["unexplained"] - 1) for answer in answers]


def suspect_share(answers):
    return sum(answer.verdict == "suspect" for answer in answers) / len(answers)


@needs_shared
def test_shapes_that_were_not_fitted():
    rows = aligned_rows(SHARED / "measured" / "gemm.csv")
    healthy = judged(rows)
    assert median(misses(healthy)) <= 0.035
    assert quantiles(misses(healthy), n=10)[-1] <= 0.14
    assert suspect_share(healthy) == 0
    assert sum(answer.verdict == "unknown" for answer in healthy) <= 0.1 * len(rows)
    assert sum(answer.verdict == "healthy" for answer in judged(rows, slowed=2)) <= 0.01 * len(rows)
    # Shorter work can be that slow on a good board.
    assert suspect_share(judged([row for row in rows if float(row["microseconds"]) > 120], slowed=2)) >= 0.97


@pytest.mark.parametrize(
    ("file", "kind", "bound", "bound_of_nine_in_ten"),
    [
        ("h100-shapes.csv", "bf16", 0.055, 0.25),
        ("h100-shapes.csv", "fp64", 0.05, 0.35),
        ("h100-shapes-test.csv", "fp8", 0.045, 0.16),
        ("h100-shapes-test.csv", "tf32", 0.065, 0.2),
        ("h100-shapes-test.csv", "fp32", 0.045, 0.19),
    ],
)
def test_each_format_is_as_accurate_as_the_manual_says(file, kind, bound, bound_of_nine_in_ten):
    rows = aligned_rows(RECORDINGS / file)
    healthy = judged([row for row in rows if (row["format"], row.get("layout", "nt")) == (kind, "nt")])
    assert median(misses(healthy)) <= bound
    assert quantiles(misses(healthy), n=10)[-1] <= bound_of_nine_in_ten
    assert not {"impossible", "suspect"} & {answer.verdict for answer in healthy}


def test_misaligned_shapes():
    with (RECORDINGS / "h100-shapes.csv").open() as file:
        assert median(misses(judged([row for row in csv.DictReader(file) if int(row["k"]) % 8]))) <= 0.04


def judged_in_its_layout(row):
    """Only the library's log tells `explain` a layout. It is column-major, so its A is our B."""
    m, n, k = (row[size] for size in "mnk")
    a_stored, b_stored = row["layout"]

    def matrix(name, rows, columns, stored="n"):
        rows, columns = (columns, rows) if stored == "t" else (rows, columns)
        return f"{name}=0X7F0000000000 {name}desc=[type=R_32F rows={rows} cols={columns} ld={rows}]"

    compute = "COMPUTE_32F_FAST_TF32" if row["format"] == "tf32" else "COMPUTE_32F"
    log = (
        "[2026-01-01 00:00:00][cublasLt][1][Trace][cublasLtMatmul] "
        f"{matrix('A', n, k, b_stored)} {matrix('B', k, m, a_stored)} {matrix('D', n, m)} "
        f"computeDesc=[computeType={compute} transa=OP_{b_stored.upper()} transb=OP_{a_stored.upper()}]\n"
    )
    timing = f"--clock {row['clock_mhz']} --got {row['microseconds']}us"
    return answer(["--from", "-", "--gpu", row["gpu"]], timing, paste=log, check=json.loads)


@pytest.mark.parametrize(
    ("file", "kind", "layout", "bound"),
    [
        ("test", "tf32", "nn", 0.1),
        ("test", "tf32", "tn", 0.03),
        ("fit", "fp32", "nn", 0.06),
        ("fit", "fp32", "tn", 0.05),
    ],
)
def test_the_layouts_of_training(file, kind, layout, bound):
    rows = aligned_rows(RECORDINGS / f"h100-shapes-{file}.csv")
    healthy = [judged_in_its_layout(row) for row in rows if (row["format"], row["layout"]) == (kind, layout)]
    assert median(misses(healthy)) <= bound
    assert not {"impossible", "suspect"} & {answer.verdict for answer in healthy}


def test_only_hoppers_tf32_loses_to_the_layout():
    row = {"m": 4096, "n": 4096, "k": 4096, "clock_mhz": 1400, "microseconds": 4000}

    def in_layout(gpu, kind, layout):
        return judged_in_its_layout(row | {"gpu": gpu, "format": kind, "layout": layout})

    transposing = in_layout("H100 SXM", "tf32", "tn")
    assert 0.5 < transposing.kept["slow-kernel"] < 0.7
    assert "in the layout tn" in transposing.evidence("slow-kernel")
    for others in ("H100 SXM", "tf32", "nt"), ("H100 SXM", "fp32", "tn"), ("A100 SXM 80GB", "tf32", "tn"):
        assert "slow-kernel" not in in_layout(*others).kept
