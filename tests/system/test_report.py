"""`report`, on real recordings."""

import errno
import json
import os
import shutil

import pytest
from conftest import ROOT, validated
from machines import H100
from prose import LATER_VERSION, a_line_holds, errors_in, holds
from tables import rows_in, samples_in, values_of

RECORDINGS = ROOT / "tests" / "recordings"
WARM = RECORDINGS / "h100-warm.json"
KINDS = ["h100-quick", "h100-workloads", "h100-gemm", "sweep/h100-read", "watch/h100-misaligned-shapes"]
EXPLAIN = ("explain", "--from", ROOT / "tests" / "pasted" / "ncu-raw.csv")
FLAGS = ["--json", "--html", "--markdown", "--csv", "--prometheus"]
CONTROLS = "\x1b\x07\x9b\u202e\u2066\u2028"


def report(machine, *arguments, **options):
    return machine.run("report", *arguments, save=False, **options)


def body_of(outcome, name="a.json"):
    """The text without the paragraph that names the file."""
    assert outcome.status == 0, outcome.err
    paragraphs = outcome.out.split("\n\n")
    paragraphs.remove(next(each for each in paragraphs if name in each))
    return "\n\n".join(paragraphs)


def saved_as(machine, document, name="a.json"):
    (machine.folder / name).write_text(json.dumps(document))
    return name


@pytest.mark.parametrize("command", [("--quick", "fma", "memory"), ("gemm", "512", "--quick"), EXPLAIN])
def test_a_saved_result_reads_as_it_did_live(machine, command):
    live = machine.with_gpus(H100).run(*command, "--verbose", "--csv", "live.csv")
    machine.saved.rename(machine.folder / "a.json")
    again = machine.run("report", "a.json", "--verbose", "--csv", "again.csv")
    assert (body_of(again), again.err, again.saved) == (live.out, "", live.saved)
    assert (machine.folder / "again.csv").read_text() == (machine.folder / "live.csv").read_text()


def test_several_files_fill_one_table_without_repeating_a_series(machine):
    with WARM.open() as stream:
        outcome = report(machine, WARM, "-", "--csv", "a.csv", "--prometheus", "a.prom", stdin=stream)
    assert a_line_holds(outcome.out, "standard input", json.loads(WARM.read_text())["time"])
    assert len(rows_in((machine.folder / "a.csv").read_text())) == 6
    assert values_of(samples_in((machine.folder / "a.prom").read_text()), "run_complete", repeat="2") == [1]


def test_failures_reach_both_tables(machine):
    document = json.loads(WARM.read_text())
    [device] = document["devices"]
    document["devices"].append(device | {"uuid": "GPU-dead", "error": "it fell off the bus", "results": []})
    failed = {"id": "fp32", "params": {}, "unit": "op/s", "metric": "fp32", "status": "failed", "reason": "wrong"}
    device["results"] = [failed, failed]
    rows = rows_in(report(machine, saved_as(machine, document), "--csv", "-", "--prometheus", "a.prom").out)
    assert [(row["status"], row["value"], row["reason"]) for row in rows[1:]] == [
        ("failed", "", "wrong"),
        ("unusable", "", "it fell off the bus"),
    ]
    samples = samples_in((machine.folder / "a.prom").read_text())
    assert (values_of(samples, "result_failed"), values_of(samples, "device_usable")) == ([1, 1], [1, 0])


def test_json_names_what_it_leaves_out_and_takes_one_file(machine):
    outcome = report(machine, saved_as(machine, json.loads(WARM.read_text()) | {"rack": 7}), "--json", "-")
    assert (outcome.status, validated(outcome.out)["kind"]) == (0, "run")
    assert holds(outcome.err, "a.json", "rack")
    outcome = report(machine, WARM, WARM, "--json", "-")
    assert (outcome.status, outcome.out) == (2, "")
    assert holds(outcome.err, "--json", "2")


def test_an_explanation_of_a_later_version_keeps_its_verdict(machine):
    document = machine.run("explain", "--gpu", "4090", "--metric", "fp8", "--got", "335TFLOPS").saved
    [result] = document["results"]
    result["metric"] = "tensor.fp6"
    result["ledger"]["steps"][0]["cause"] = "cosmic-rays"
    text = report(machine, saved_as(machine, document)).text
    assert holds(text, "335 TFLOPS", result["ledger"]["verdict"], "cosmic-rays", LATER_VERSION)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
def test_a_file_that_went_through_windows(machine, encoding):
    document = json.loads(WARM.read_text()) | {"notes": ["Zoë's 🔥"]}
    text = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    (machine.folder / "a.json").write_bytes((text if encoding.endswith("sig") else "\ufeff" + text).encode(encoding))
    before, note, after = body_of(report(machine, "a.json")).partition("Zoë's 🔥\n")
    assert (bool(note), before + after) == (True, body_of(report(machine, WARM), WARM.name))
    assert holds(report(machine, WARM, "--csv", "a.json").err, "truepeak run", "--force")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (" \n", ["empty"]),
        (WARM.read_text()[:5000], ["cut"]),
        (WARM.read_text() * 2, ["more"]),
        (WARM.read_text().replace('"schema":1', '"schema":2'), ["schema", "2"]),
        ('{"schema": 1, "kind": "explain", "notes": [], "results": [{}]}', ["'id'"]),
        ('{"schema": 1, "kind": "spec"}', ["truepeak spec"]),
        ('{"name": "left-pad"}', ["JSON", "--json"]),
        ('{"schema": 1,\n"kind": run}', ["line 2"]),
        ("m,n,k\n", ["JSON", "--json"]),
        ('{"a":' + "[" * 10**6, ["64"]),
    ],
    ids=range(10),
)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_written(machine, text, tokens):
    (machine.folder / "bad.json").write_text(text)
    outcome = report(machine, WARM, "bad.json", "--csv", "a.csv")
    assert (outcome.status, outcome.out, (machine.folder / "a.csv").exists()) == (2, "", False)
    [error] = errors_in(outcome.err)
    assert holds(error, "bad.json")
    assert holds(outcome.err, *tokens)


@pytest.mark.parametrize(
    ("files", "tokens"),
    [
        ([], ["--json"]),
        (["."], ["'.'", os.strerror(errno.EISDIR)]),
        (["-", "-"], ["standard input", "once"]),
        (["huge.json"], ["huge.json", "256 MiB"]),
    ],
)
def test_what_cannot_be_read(machine, files, tokens):
    with (machine.folder / "huge.json").open("w") as huge:
        huge.truncate(257 << 20)
    outcome = report(machine, *files)
    assert outcome.status == 2
    assert holds(outcome.err, *tokens)


@pytest.mark.parametrize("flag", FLAGS)
def test_a_saved_result_is_overwritten_only_by_force(machine, flag):
    first = machine.folder / "a.json"
    shutil.copy(WARM, first)
    outcome = report(machine, flag, "a.json", RECORDINGS / "h100-quick.json")
    assert (outcome.status, first.read_text()) == (2, WARM.read_text())
    assert holds(outcome.err, flag, "a.json", "truepeak run", "--force")
    assert report(machine, flag, "a.json", RECORDINGS / "h100-quick.json", "--force").status == 0
    assert first.read_text() != WARM.read_text()


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(("text", "reason"), [("notes", "input"), (WARM.read_text()[:99], "truepeak run")])
def test_another_name_is_no_way_around_that(machine, link, text, reason):
    (machine.folder / "a.json").write_text(text)
    link(machine.folder / "a.json", machine.folder / "b.csv")
    assert holds(report(machine, "./a.json", "--csv", "b.csv").err, "b.csv", reason, "--force")


def test_earlier_reports_are_replaced_freely(machine):
    flags = ("--html", "a.html", "--markdown", "a.md", "--csv", "a.csv", "--prometheus", "a.prom")
    assert [report(machine, WARM, *flags).status for _ in range(2)] == [0, 0]


def with_controls(value, key=""):
    """Adds them to every string that is free text."""
    if isinstance(value, dict):
        return {name: with_controls(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [with_controls(each, key) for each in value]
    free = {"name", "system", "uuid", "time", "notes", "words", "reason", "parameter", "library", "instruction_set"}
    free |= {"instruction", "variant", "board", "kernel", "evidence", "advice", "check"}
    return f'={value}"\\\n{CONTROLS}' if isinstance(value, str) and key in free else value


@pytest.mark.parametrize("name", [*KINDS, "explain"])
def test_text_from_a_file_stays_text(machine, name):
    saved = machine.run(*EXPLAIN).saved if name == "explain" else json.loads((RECORDINGS / f"{name}.json").read_text())
    file = saved_as(machine, with_controls(saved) | {"notes": [CONTROLS]}, "\x1b.json")
    texts = [report(machine, file, *flags).out for flags in ([], ["-v"], ["--csv", "-"], ["--prometheus", "-"])]
    assert all("???" in text and not set(text) & set(CONTROLS) for text in texts)
    assert not any(cell.startswith("=") for row in rows_in(texts[2]) for cell in row.values())
    assert any('"\\???' in value for sample in samples_in(texts[3]) for value in sample.labels.values())
