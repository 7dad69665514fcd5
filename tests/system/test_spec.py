import csv
import json
from collections import defaultdict

import pytest
from conftest import ROOT
from machines import H100
from prose import holds, quotes

SPECS = ROOT.parent / "shared" / "specs"
needs_shared = pytest.mark.skipif(not SPECS.exists(), reason="../shared is absent")


def rows_of(name):
    with (SPECS / name).open() as file:
        return list(csv.DictReader(file))


def peaks_of(outcome):
    return {peak["metric"]: peak for peak in outcome.saved["peaks"]}


@needs_shared
def test_every_published_figure_is_reproduced(machine):
    by_board = defaultdict(list)
    for row in rows_of("published.csv"):
        by_board[row["board"]].append(row)
    for board, rows in by_board.items():
        peaks = peaks_of(machine.run("spec", board))
        for row in rows:
            published = float(row["value"]) * (1e9 if row["unit"] == "GB/s" else 1e12)
            assert peaks[row["metric"]]["sparse" if row["sparse"] == "1" else "dense"] == pytest.approx(
                published, rel=0.015
            ), row


@needs_shared
def test_every_known_board_keeps_its_figures_and_a_sourced_one_stays_so(machine):
    ours = {board["name"]: board for board in machine.run("list", "--boards").saved["boards"]}
    for row in rows_of("boards.csv"):
        board = ours[row["name"]]
        for column in ("sms", "boost_mhz", "bus_bits", "memory_gb"):
            assert board[column] == float(row[column]), row
        assert board["confidence"] in ("sourced", row["confidence"])
        assert board["confidence"] == row["confidence"] or board["source"] != row["source"]


@pytest.mark.parametrize("clock", ["1000", "1000MHz", "1 GHz", "1.0ghz"])
def test_peaks_at_another_clock(machine, clock):
    outcome = machine.run("spec", "h100", "sxm", "--clock", clock)
    peaks = peaks_of(outcome)
    assert (peaks["tensor.bf16"]["dense"], peaks["tensor.bf16"]["sparse"]) == (132 * 4096 * 1e9, 132 * 8192 * 1e9)
    assert "sparse" not in peaks["fp32"]
    assert peaks["memory"]["dense"] == pytest.approx(3352e9, rel=1e-3)
    assert holds(peaks["tensor.bf16"]["arithmetic"], "132", "4096", "1000 MHz")
    assert quotes(outcome.out, peaks["tensor.bf16"]["arithmetic"])


def test_without_a_name_it_is_the_local_board(machine):
    assert machine.run("spec").status == 2
    assert machine.with_gpus(H100).run("spec").saved["board"]["name"] == "H100 SXM"


def test_healthy_ranges_hold_what_was_measured_on_an_h100(machine):
    saved = machine.run("spec", "H100 SXM").saved
    ranges = {entry["id"]: entry for entry in saved["healthy"] if "condition" not in entry}
    recorded = json.loads((ROOT / "tests" / "recordings" / "h100.json").read_text())["devices"][0]["results"]
    rates = {result["id"]: result["sustained"]["value"] for result in recorded if result["id"] in ranges}
    assert len(rates) >= 10
    for name, rate in rates.items():
        assert ranges[name]["lowest"] < rate == pytest.approx(ranges[name]["typical"], rel=0.13), name
    assert saved["sustained_clock_mhz"]["lowest"] < 1342 < 1.05 * saved["sustained_clock_mhz"]["typical"]
