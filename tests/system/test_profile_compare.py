"""`compare` on two profiles."""

import json

import pytest
from conftest import ROOT
from profiles import MS, device, multiply, odd_vocabulary, operation, save_profile, save_trace
from prose import a_line_holds, holds
from tables import rows_in, samples_in, values_of

RUN = ROOT / "tests" / "saved" / "schema-1" / "run.json"


def compare(machine, before, after, *flags, gate=False):
    for name, devices in (("before", before), ("after", after)):
        save_profile(machine.folder / f"{name}.json", *(devices if isinstance(devices, list) else [devices]))
    return machine.run("compare", *(["--baseline"] if gate else []), "before.json", "after.json", *flags)


def steps_of(outcome):
    return outcome.saved["profiles"]["steps"]


def findings_of(outcome):
    return [(each["kind"], each.get("rank")) for each in outcome.saved["findings"]]


def changed(machine, before, after):
    """Each changed operation, with its shape and format on both sides."""
    [step] = steps_of(compare(machine, device(100, {}, before), device(100, {}, after)))
    sides = ("before", "after")
    return [
        (each["name"], *(each[side] and (each[side]["shape"], each[side]["format"]) for side in sides))
        for each in step["operations"]
    ]


def padded():
    added = {"unfused": 9, "communication": 4, "host-wait": 4, "profiler": 1, "unexplained": -1}
    return device(20, added, [multiply(16384, 50304, 1024, 3, 3), *odd_vocabulary()["step"]["operations"][1:]])


def test_it_gives_the_steps_without_the_profiler_and_the_causes_that_changed(machine):
    outcome = compare(machine, odd_vocabulary(), padded(), "--html", "out.html")
    [step] = steps_of(outcome)
    assert (outcome.status, outcome.saved["verdict"], step["change"]) == (0, "healthy", "faster")
    assert [step["before"]["seconds"], step["after"]["seconds"], step["ratio"]] == pytest.approx([72 * MS, 36 * MS, 2])
    added = {each["cause"]: (each["after"] - each["before"]) / MS for each in step["causes"]}
    assert list(added.items())[:2] == [("alignment", pytest.approx(-33)), ("host-wait", pytest.approx(-3))]
    assert sum(added.values()) == pytest.approx(-36)
    assert a_line_holds(outcome.out, "alignment", "33.0 ms", "0.0 ms", "-33.0 ms")
    assert a_line_holds(outcome.out, "aten::mm", "16384x50304x1024", "36.0 ms", "3.00 ms", "-33.0 ms")
    for text in (outcome.out, (machine.folder / "out.html").read_text()):
        assert holds(text, "72.0 ms", "36.0 ms", "2.00x", "16384x50257x1024")
        assert not holds(text, "aten::gelu")


def test_an_operation_is_found_again_with_its_nearest_shape_or_another_format(machine):
    def products(vocabulary):
        shapes = [(16384, vocabulary, 1024), (16384, 1024, vocabulary), (vocabulary, 1024, 16384)]
        return [multiply(*shape, 5, 5) for shape in shapes]

    found = changed(machine, products(50257), products(50304)[::-1])
    assert len(found) == 3
    assert all(before[0].replace("50257", "50304") == after[0] for _, before, after in found)

    before = [multiply(64, 64, 64, 9, 9, format="fp32"), multiply(64, 64, 128, 5, 5, format="fp32")]
    after = [multiply(64, 64, 128, 1, 1, format="tf32"), multiply(64, 64, 64, 1, 1, format="tf32")]
    assert changed(machine, before, after) == [
        ("aten::mm", (shape, "fp32"), (shape, "tf32")) for shape in ("64x64x64", "64x64x128")
    ]


def test_other_work_is_new_or_gone_and_noise_is_left_out(machine):
    before = [multiply(1, 2, 3, 9, 9), operation("steady", "8", 50), operation("tiny", "8", 0.01)]
    after = [multiply(4, 5, 6, 8, 8), operation("steady", "8", 51), operation("tiny", "8", 0.03)]
    assert changed(machine, before, [*after, operation("fused", "1x2x3", 7)]) == [
        ("aten::mm", ("1x2x3", "bf16"), None),
        ("aten::mm", None, ("4x5x6", "bf16")),
        ("fused", None, ("1x2x3", "bf16")),
    ]


@pytest.mark.parametrize(
    ("before", "after", "flags", "status"),
    [
        ({}, {"unfused": 10}, [], 1),
        ({}, {"unfused": 4}, [], 0),
        ({}, {"unfused": 4}, ["--tolerance", "1%"], 1),
        ({}, {"unfused": 2}, ["--tolerance", "1%"], 0),
        ({}, {"unfused": 10}, ["--tolerance", "20%"], 0),
        ({}, {"unfused": 10}, ["--fail-on", "none"], 0),
        ({}, {"profiler": 50}, [], 0),
        ({"unfused": 50}, {}, [], 0),
        ({"launch-overhead": 900}, {"launch-overhead": 1000}, [], 0),
        ({"launch-overhead": 900}, {"launch-overhead": 1200}, [], 1),
    ],
)
def test_a_baseline_gates_beyond_the_tolerance_and_the_noise(machine, before, after, flags, status):
    assert compare(machine, device(100, before), device(100, after), *flags, gate=True).status == status


def test_a_regression_names_its_cause_and_fails_only_against_a_baseline(machine):
    pair = device(100, {"unfused": 20}), device(100, {"unfused": 15, "host-wait": 35})
    outcome = compare(machine, *pair, "--csv", "out.csv", "--prometheus", "out.prom", gate=True)
    [finding] = outcome.saved["findings"]
    assert (outcome.saved["verdict"], finding["kind"], finding["cause"]) == ("suspect", "regressed", "host-wait")
    assert holds(outcome.out, "25%", "baseline", "host-wait")
    rows = {(row["record"], row["cause"]): row for row in rows_in((machine.folder / "out.csv").read_text())}
    assert (rows["cell", ""]["kind"], float(rows["cause", "host-wait"]["value"])) == ("slower", pytest.approx(35 * MS))
    samples = samples_in((machine.folder / "out.prom").read_text())
    assert values_of(samples, "compare_speed_ratio") == pytest.approx([0.8])
    assert values_of(samples, "compare_findings", kind="regressed") == [1]
    assert compare(machine, *pair).status == 0


def test_fail_on_takes_the_verdict_of_the_later_profile(machine):
    limited, healthy = device(100, {}, verdict="limited"), device(100, {})
    assert compare(machine, healthy, limited).status == 0
    assert compare(machine, healthy, limited, "--fail-on", "limited").status == 1
    assert compare(machine, limited, healthy, "--fail-on", "limited").status == 0


def test_ranks_match_by_rank_and_the_one_that_changed_is_shown(machine):
    before = [device(100 + rank, {}, rank=rank) for rank in range(3)]
    after = [device(100 + rank, {"host-wait" if rank == 1 else "slowest-rank": 30}, rank=rank) for rank in (2, 0, 1)]
    outcome = compare(machine, before, after)
    assert [(step["after"]["seconds"] - step["before"]["seconds"]) / MS for step in steps_of(outcome)] == pytest.approx(
        [30] * 3
    )
    assert holds(outcome.out.split("\n\n")[0], "rank 1", "host-wait")
    assert a_line_holds(outcome.out, "rank 2", "102 ms", "132 ms", "slowest-rank")


def test_a_rank_that_only_one_has_cannot_pass_the_gate(machine):
    def ranks(*numbers):
        return [device(100, {}, rank=rank) for rank in numbers]

    outcome = compare(machine, ranks(0, 1), ranks(0, 2), gate=True)
    assert (outcome.status, findings_of(outcome)) == (1, [("missing-gpu", 1), ("unmatched", 2)])
    outcome = compare(machine, ranks(0, 1), ranks(2, 3))
    assert (outcome.status, steps_of(outcome)) == (0, [])
    assert holds(outcome.out, "nothing was compared", "rank 1", "rank 3")
    outcome = compare(machine, ranks(0), ranks(1), gate=True)
    assert (outcome.status, len(steps_of(outcome))) == (0, 1)
    assert a_line_holds(outcome.out, "rank 0", "rank 1")


def test_another_board_is_pointed_out(machine):
    assert a_line_holds(compare(machine, device(9, {}), device(9, {}, name="NVIDIA B200")).out, "H200", "B200")


def test_a_saved_comparison_opens_again_and_its_markdown_names_no_file(machine):
    first = compare(machine, odd_vocabulary(), padded())
    machine.saved.rename(machine.folder / "comparison.json")
    again = machine.run("report", "comparison.json", "--markdown", "out.md")
    assert (again.out, again.saved) == (first.out, first.saved)
    assert ["before.json" in text for text in (again.out, (machine.folder / "out.md").read_text())] == [True, False]


def test_traces_folders_and_pipes_compare_too(machine):
    for rank in (0, 1):
        save_trace(machine.folder / "old" / f"{rank}.json", 2000, rank)
        save_trace(machine.folder / "new" / f"{rank}.json", 3000, rank)
    outcome = machine.run("compare", "--baseline", "old", "new")
    assert (outcome.status, findings_of(outcome)[:2]) == (1, [("regressed", 0), ("regressed", 1)])
    assert steps_of(outcome)[0]["operations"][0]["name"] == "aten::mm"
    line = "truepeak profile new/0.json --json - | truepeak compare --baseline old/0.json - --json -"
    piped = machine.with_commands().call("bash", "-c", line)
    assert json.loads(piped.out)["profiles"]["steps"][0]["ratio"] == pytest.approx(2082 / 3082, rel=0.01)


def test_a_glob_may_hold_the_earlier_comparison(machine):
    for name in ("b", "c"):
        save_profile(machine.folder / f"{name}.json", padded())
    machine.with_commands()
    assert [machine.call("bash", "-c", "truepeak compare *.json --json a.json").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.json"], ["only one profile"]),
        (["a.json", "a.json", "t.json"], ["two at a time", "3 files", "folder"]),
        (["--baseline", "a.json", "a.json", "a.json"], ["two at a time"]),
        (["a.json", RUN], ["another profile", "run.json", "`truepeak run`"]),
        (["--baseline", RUN, "t.json"], ["another profile", "run.json"]),
        (["a.json", "missing.json"], ["missing.json"]),
        (["a.json", "a.json", "--expect-gpus", "8"], ["--expect-gpus", "profiles"]),
        (["saved"], ["`truepeak profile`", "two files"]),
    ],
)
def test_anything_but_two_profiles_gets_a_clear_message(machine, arguments, words):
    for name in ("a.json", "saved/a.json"):
        save_profile(machine.folder / name, padded())
    save_trace(machine.folder / "t.json")
    outcome = machine.run("compare", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert holds(outcome.err, *words)
