"""The command `profile`, and everything that shows a saved profile."""

import gzip
import json
import random

import pytest
from conftest import ROOT
from profiles import MS, device, fix, odd_vocabulary, operation, save_profile, save_trace
from prose import LATER_VERSION, a_line_holds, errors_in, holds, quotes
from tables import rows_in, samples_in, values_of
from test_saved import leaves_of

FORMATS = ("html", "markdown", "csv", "prometheus")
TO_FILES = [f"--{name}=out.{name}" for name in FORMATS]


def written(machine):
    return {name: (machine.folder / f"out.{name}").read_text() for name in FORMATS}


def report(machine, *devices, flags=(), **fields):
    save_profile(machine.folder / "p.json", *devices, **fields)
    return machine.run("report", "p.json", *TO_FILES, *flags, save=False)


def test_a_trace_gives_its_step_and_opens_again_in_the_same_words(machine):
    save_trace(machine.folder / "t.json")
    first = machine.run("profile", "t.json", "--on", "h100-sxm", *TO_FILES)
    assert (first.status, first.err, first.saved["kind"]) == (0, "", "profile")
    step = first.device["step"]
    assert (first.device["trace"]["kernels"], first.device["rank"]) == (12, None)
    assert step["seconds"] == pytest.approx(2082e-6) == step["ledger"]["steps"][-1]["to"]
    assert [each["board"] for each in step["predictions"]] == ["H100 SXM"]
    assert a_line_holds(first.out, "NVIDIA H200", "2.08 ms", "MFU")

    files = written(machine)
    machine.saved.rename(machine.folder / "p.json")
    again = machine.run("report", "p.json", *TO_FILES)
    assert (again.out, again.saved, written(machine)) == ("p.json:\n\n" + first.out, first.saved, files)


def test_a_folder_gives_its_ranks_and_may_hold_its_own_profile(machine):
    for rank in (0, 1):
        save_trace(machine.folder / "job" / f"{1 - rank}.json", rank=rank)
    for _ in range(2):
        outcome = machine.run("profile", "job", "job/0.json", "--json", "job/profile.json", save=False)
        assert (outcome.status, outcome.err) == (0, "")
        saved = json.loads((machine.folder / "job" / "profile.json").read_text())
        assert [(each["rank"], each["file"]) for each in saved["devices"]] == [(0, "1.json"), (1, "0.json")]


def test_a_gzipped_trace_may_come_through_a_pipe(machine):
    packed = machine.folder / "t.gz"
    packed.write_bytes(gzip.compress(save_trace(machine.folder / "t.json").read_bytes()))
    with packed.open() as stream:
        assert machine.run("profile", "-", stdin=stream).device["trace"]["kernels"] == 12


def test_the_board_can_be_named_where_the_trace_does_not(machine):
    save_trace(machine.folder / "t.json", name=None)
    unnamed, named = machine.run("profile", "t.json"), machine.run("profile", "t.json", "--gpu", "h200")
    assert (unnamed.status, unnamed.device["board"], unnamed.device["step"]["mfu"]) == (0, None, None)
    assert "--gpu" in unnamed.out
    assert "H200" in named.device["board"]
    assert named.device["step"]["mfu"] == pytest.approx(2 * 8192**3 / 2082e-6 / 989.4e12, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], ["no trace", "--help"]),
        (["missing.json"], ["missing.json"]),
        (["empty"], ["empty", "no trace"]),
        (["t.json", "p.json"], ["p.json", "`truepeak report`"]),
        (["t.json", "--gpu", "h2000"], ["h2000"]),
        (["t.json", "--on", "h200,b20000"], ["b20000"]),
        (["t.json", "--html", "{rank}.html"], ["placeholders"]),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(machine, arguments, words):
    save_trace(machine.folder / "t.json")
    save_profile(machine.folder / "p.json", odd_vocabulary())
    (machine.folder / "empty").mkdir()
    outcome = machine.run("profile", *arguments)
    assert (outcome.status, outcome.out, outcome.saved) == (2, "", None)
    assert holds(outcome.err, *words)


def test_the_view_opens_with_the_answer_and_counts_gains_without_the_profiler(machine):
    outcome = report(machine, odd_vocabulary())
    opening, fixes = outcome.out.split("\n\n")[1:3]
    assert outcome.status == 0
    assert a_line_holds(opening, "NVIDIA H200", "80.0 ms", "25%", "MFU", "Limited")
    assert holds(opening, "Pad the vocabulary.", "bf16", "989 TFLOPS", "72.0 ms")
    assert [line.split()[-3:] for line in fixes.splitlines()[1:]] == [
        ["36.0", "ms", "2.00x"],
        ["60.0", "ms", "1.20x"],
        ["24.0", "ms", "3.00x"],
    ]
    assert not holds(report(machine, device(20, {"profiler": 0.1})).out.split("\n\n")[1], "profiler")


def test_every_view_has_the_whole_story(machine):
    outcome = report(machine, odd_vocabulary(), notes=["This is a note."])
    files = written(machine)
    markdown = files["markdown"].replace("&#8288;", "").replace("\\", "")
    for text in (outcome.out, files["html"], markdown):
        assert quotes(text, "This is the advice on pad.", "Also this.", "Record the shapes.", "This is a note.")
        assert holds(text, "16384x50257x1024", "GPT_0/Linear_24", "train.py:41", "32.4 ms", "39.6 ms", "B200", "1.50x")
        assert holds(text, "+33.0 ms", "-1.0 ms", "the evidence for alignment", "3.00 ms", "vocabulary = 50304")
        assert " ".join(text.split()).count("Pad the vocabulary.") == 1
        assert not holds(text, "as the table says")
    assert "       for _ in steps:\n           step()\n" in outcome.out


def test_a_ledger_may_start_from_nothing(machine):
    outcome = report(machine, device(0, {"unjudged": 5, "unexplained": -1}, verdict="unknown"))
    assert a_line_holds(outcome.out, "unjudged", "+5.00 ms")
    assert not holds(outcome.out, "MFU")
    for text in (outcome.out, *written(machine).values()):
        assert not {"nan", "inf"} & set(text.replace(":", " ").replace("%", " ").replace("-", " ").split())


def test_long_names_fit_the_terminal_and_cannot_command_it(machine):
    name = "void kernel<\033[31m" + "é" * 400 + ">"
    operations = [operation(name, "x".join(["123456"] * 20), 5, 1, cause="launch-overhead", calls=123456)] * 50
    fixes = [fix("unfused", "compile", "Fuse these kernels " * 9, 5, code="\033[31m", operation=name)]
    outcome = report(machine, device(10, {}, operations, fixes=fixes))
    assert "\033" not in outcome.out
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert outcome.out.count("launch-overhead") == 5
    assert report(machine, device(10, {}, operations), flags=["-v"]).out.count("launch-overhead") == 40


@pytest.mark.parametrize(
    ("added", "shown"),
    [
        ([{"slowest-rank": 9}, {"host-wait": 8}, {"slowest-rank": 3, "unfused": 6}], 1),
        ([{"unfused": 1}, {"unfused": 2}, {"unfused": 7}], 2),
    ],
    ids=["waited for", "slowest"],
)
def test_many_ranks_get_a_line_each_and_one_is_shown_in_full(machine, added, shown):
    ranks = [device(20, each, [operation(f"op{rank}", None, 1)], rank) for rank, each in enumerate(added)]
    outcome = report(machine, *ranks)
    assert a_line_holds(outcome.out, f"rank {shown}", "a step takes")
    for rank, each in enumerate(added):
        assert a_line_holds(outcome.out, f"rank {rank}", f"{20 + sum(each.values())}.0 ms", max(each, key=each.get))
    for text in (outcome.out, written(machine)["html"]):
        assert [holds(text, f"op{rank}") for rank in range(3)] == [rank == shown for rank in range(3)]
    assert holds(report(machine, *ranks, flags=["-v"]).out, "op0", "op1", "op2")


@pytest.mark.parametrize(
    ("origins", "labels"),
    [
        ([("a", 0), ("a", 1)], ["GPU 0", "GPU 1"]),
        ([("a.json", 0), ("b.json", 0)], ["a.json", "b.json"]),
        ([("a", 0), ("a", 0)], ["trace 1", "trace 2"]),
    ],
)
def test_gpus_without_ranks_can_be_told_apart(machine, origins, labels):
    outcome = report(machine, *(device(20, {}) | {"file": file, "index": index} for file, index in origins))
    assert all(a_line_holds(outcome.out, label, "20.0 ms", "healthy") for label in labels)


def test_markdown_hides_the_names_of_traces_which_hold_their_hosts(machine):
    devices = [device(20, {}) | {"file": f"node7_{pid}.pt.trace.json"} for pid in (11, 12)]
    outcome = report(machine, *devices, notes=["See node7_11.pt.trace.json."])
    files = written(machine)
    assert ["node7" in text for text in (outcome.out, files["html"], files["markdown"])] == [True, True, False]


def test_the_table_has_each_operation_of_each_rank(machine):
    formula = operation('=HYPERLINK("x"),1', None, 1, module="+a")
    report(machine, odd_vocabulary() | {"rank": 0}, device(1, {}, [formula], rank=1))
    rows = rows_in(written(machine)["csv"])
    assert [row["rank"] for row in rows] == ["0", "0", "0", "0", "1"]
    assert [float(rows[0][key]) for key in ("seconds", "attainable_seconds")] == pytest.approx([36 * MS, 3 * MS])
    assert [rows[0][key] for key in ("shape", "source", "cause")] == ["16384x50257x1024", "train.py:41", "alignment"]
    assert [rows[4][key] for key in ("name", "module", "flops")] == ["'" + formula["name"], "'+a", ""]


def test_the_metrics_add_up_to_the_step(machine):
    report(machine, odd_vocabulary() | {"rank": 0}, device(5, {}, rank=1), device(5, {}, rank=1))
    samples = samples_in(written(machine)["prometheus"])
    parts = values_of(samples, "step_at_peak_seconds", rank="0") + values_of(samples, "step_cause_seconds", rank="0")
    assert [sum(parts)] == pytest.approx(values_of(samples, "step_seconds", rank="0")) == [80 * MS]
    assert values_of(samples, "step_mfu_ratio") == [0.25]
    assert values_of(samples, "step_fixed_seconds", change="pad") == pytest.approx([36 * MS])
    assert values_of(samples, "device_verdict", verdict="limited") == [1, 0, 0]


def test_a_profile_shares_every_format_with_a_run_but_the_table(machine):
    files = [save_profile(machine.folder / "p.json", odd_vocabulary()), ROOT / "tests/saved/schema-1/run.json"]
    outcome = machine.run("report", *files, "--html=out", "--prometheus", "-", save=False)
    assert {sample.labels["command"] for sample in samples_in(outcome.out)} == {"profile", "run"}
    assert holds((machine.folder / "out").read_text(), "H200", "H100")
    for order in (files, files[::-1]):
        outcome = machine.run("report", *order, "--csv", "-", save=False)
        assert (outcome.status, outcome.out) == (2, "")
        assert holds(outcome.err, "--csv", "profile")


def test_what_a_later_version_adds_is_passed_over(machine):
    later = odd_vocabulary()
    step = later["step"] | {"novel": 1}
    step["fixes"][0]["change"] = step["all_fixes"]["changes"][0] = "novel"
    step["operations"][0] |= {"kind": "novel", "cause": "novel"}
    step["timeline"]["cause"][1] = "novel"
    outcome = report(machine, later | {"step": step})
    assert outcome.status == 0
    assert holds(outcome.out, "Compile", "16384x50257x1024", LATER_VERSION)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("unprofiled_seconds",), 0),
        (("fixes", 0, "step_seconds"), 0),
        (("operations", 0, "seconds"), -1),
        (("operations", 0, "name"), None),
        (("timeline", "operation"), [9, 0, 0, 0, 0]),
        (("timeline", "stream"), [7]),
        (("ledger", "unit"), "op/s"),
    ],
)
def test_a_damaged_profile_is_refused_by_its_field(machine, place, value):
    damaged = odd_vocabulary()
    put(damaged["step"], place, value)
    outcome = report(machine, damaged)
    assert (outcome.status, outcome.out) == (2, "")
    assert holds(*errors_in(outcome.err), "p.json", f"'{place[-1]}'")


def put(document, place, value):
    for key in place[:-1]:
        document = document[key]
    document[place[-1]] = value


def test_no_damage_passes_for_a_bug(machine):
    seeded = random.Random(1)
    places = list(leaves_of(odd_vocabulary()))
    good = save_profile(machine.folder / "good.json", odd_vocabulary())
    statuses = set()
    for _ in range(150):
        damaged = odd_vocabulary()
        place = seeded.choice(places)
        place = place[: seeded.choice([len(place), len(place), max(1, len(place) - 1)])]
        value = seeded.choice([None, 0, -1, 1e-300, 1e29, "", "x", [], {}, [None]])
        put(damaged, place, value)
        shown = report(machine, damaged)
        compared = machine.run("compare", good, "p.json", *TO_FILES, save=False)
        assert shown.status == compared.status, (place, value, shown.err, compared.err)
        statuses.add(shown.status)
    assert statuses == {0, 2}
