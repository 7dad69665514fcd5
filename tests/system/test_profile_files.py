"""The files that `profile` opens, and what it says of the others."""

import gzip
import json
import os
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest
from asking import SHARED, document, needs_shared, truepeak
from conftest import BUILD, ROOT
from prose import holds

TRACES = SHARED / "traces"
KERNEL = {"ph": "X", "cat": "kernel", "name": "add", "pid": 0, "tid": 7, "dur": 40}
BOARD = {"id": 0, "name": "NVIDIA H200", "numSms": 132}
EXPORT = """
    CREATE TABLE StringIds(id, value);
    INSERT INTO StringIds VALUES (1, 'add');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, demangledName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100000, 140000, 1), (200000, 240000, 1), (300000, 340000, 1);
    CREATE TABLE META_DATA_CAPTURE(name, value);
    INSERT INTO META_DATA_CAPTURE VALUES ('ENV_VAR', 'TOKEN=hunter2');
"""


def pytorch(**more):
    events = [KERNEL | {"ts": start} for start in (100, 200, 300)]
    return json.dumps({"deviceProperties": [BOARD], "traceEvents": events} | more, indent=1).encode()


def database(folder, script=EXPORT):
    path = folder / "made.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    content = path.read_bytes()
    path.unlink()
    return content


def saved(path, content):
    path.write_bytes(content)
    return path


def totals(path):
    return [device["trace"] for device in document("profile", [path], check=json.loads)["devices"]]


def refusal(path):
    done = truepeak("profile", [path])
    assert (done.returncode, done.stdout) == (2, "")
    assert path.name in done.stderr
    assert "\nhelp: " in done.stderr
    return done.stderr


def indexed(folder):
    index = TRACES / folder / "index.json"
    return json.loads(index.read_text()) if index.exists() else []


@needs_shared
@pytest.mark.parametrize("entry", indexed("public"), ids=lambda entry: entry["file"])
def test_a_public_trace_has_the_totals_of_its_index(entry):
    expected = entry["facts"].get("per_device", {"": entry["facts"]}).values()
    for found, facts in zip(totals(TRACES / "public" / entry["file"]), expected, strict=True):
        assert found["kernels"] == facts["kernels"]
        assert found["kernel_seconds"] == pytest.approx(facts["kernel_seconds"], rel=1e-3)
        assert found["busy_seconds"] == pytest.approx(facts["busy_seconds"], rel=1e-3)


@needs_shared
@pytest.mark.parametrize("path", sorted(TRACES.glob("planted/*.json.gz")), ids=lambda path: path.name)
def test_a_planted_trace_has_the_totals_that_python_finds(path):
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    microseconds = [event["dur"] for event in events if event.get("cat") == "kernel"]
    (found,) = totals(path)
    assert found["kernels"] == len(microseconds)
    assert found["kernel_seconds"] == pytest.approx(sum(microseconds) / 1e6, rel=1e-3)


def test_a_trace_is_known_by_its_content_and_not_its_name(tmp_path):
    text = pytorch().decode().replace("\n", "\r\n")
    contents = [pytorch(), text.encode("utf-8-sig"), text.encode("utf-16"), database(tmp_path)]
    for content in (*contents, *map(gzip.compress, contents)):
        (found,) = totals(saved(tmp_path / "trace.txt", content))
        assert (found["kernels"], found["kernel_seconds"]) == (3, pytest.approx(120e-6))


def test_an_export_is_left_as_it_was_and_its_secrets_in_it(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    for content in (database(tmp_path), gzip.compress(database(tmp_path))):
        path = saved(tmp_path / "file:a?mode=rw", content)
        command = [BUILD / "truepeak", "profile", path.name, "--json", "-"]
        shown = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)})
        assert b"hunter2" not in shown
        assert path.read_bytes() == content
        assert set(tmp_path.rglob("*")) == {path, temporary}


def test_a_folder_gives_its_ranks_and_passes_over_the_rest(tmp_path):
    saved(tmp_path / "README.md", b"Two ranks.")
    saved(tmp_path / "config.json", b'{"layers": 12}')
    saved(tmp_path / "runs.db", database(tmp_path, "CREATE TABLE runs(loss)"))
    assert holds(refusal(tmp_path), "no trace")
    saved(tmp_path / "run.nsys-rep", b"NVIDIA Tegra Profiler Report")
    assert holds(refusal(tmp_path), "nsys export")
    for rank in (10, 2):
        saved(tmp_path / f"rank{rank}.json.gz", gzip.compress(pytorch(distributedInfo={"rank": rank})))
    assert [device["rank"] for device in document("profile", [tmp_path], check=json.loads)["devices"]] == [2, 10]
    saved(tmp_path / "rank3.json.gz", gzip.compress(pytorch())[:-20])
    assert holds(refusal(tmp_path), "rank3.json.gz", "cut short")


@pytest.mark.parametrize("name", ["run.nsys-rep", "old.qdrep", "it's $(a) [run].nsys-rep"])
def test_a_report_of_nsight_systems_gets_the_command_that_exports_it(tmp_path, name):
    report = saved(tmp_path / name, b"NVIDIA Tegra Profiler Report 2024\0\1\2")
    command = shlex.split(refusal(report).split("`")[1])
    assert command == [
        "nsys",
        "export",
        "--type",
        "sqlite",
        "--output",
        str(report.with_suffix(".sqlite")),
        str(report),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", ["empty"]),
        (gzip.compress(b"\n"), ["empty"]),
        (pytorch()[:-40], ["JSON", "cut short", "again"]),
        (gzip.compress(pytorch())[:-40], ["gzip", "cut short", "again"]),
        (pytorch().replace(b"40,", b"40"), ["broken", "byte"]),
        (pytorch(traceEvents=[KERNEL | {"cat": "cpu_op"}]), ["no GPU events", "ProfilerActivity.CUDA"]),
        (pytorch(deviceProperties=[{"name": "AMD Instinct MI300X"}]), ["AMD", "rocprofv3"]),
        (b'{"layers": 12}', ["JSON", "not a profiler's trace", "export_chrome_trace"]),
        ((ROOT / "tests/saved/schema-1/run.json").read_bytes(), ["saved", "truepeak report"]),
        (gzip.compress(b'{"kind": "run", "schema": 1}'), ["saved", "truepeak report"]),
        (b"Self CPU time total: 2 ms", ["neither JSON nor", "export_chrome_trace"]),
        (b"PK\3\4", ["zip", "Unpack"]),
        (b"[" * 100_000, ["nested"]),
        (gzip.compress(b'{"traceName": "' + b"a" * 20_000_000, 1), ["16 MiB"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_another_file_is_named_for_what_it_is(tmp_path, content, words):
    assert holds(refusal(saved(tmp_path / "given", content)), *words)


def test_a_database_that_is_no_whole_export_is_named_for_what_it_is(tmp_path):
    whole = database(tmp_path)
    for content, words in [
        *((whole[:length], ["SQLite", "cut short"]) for length in (20, 4096, len(whole) - 1)),
        (whole[:4096] + b"\xff" * (len(whole) - 4096), ["SQLite", "malformed"]),
        (database(tmp_path, "CREATE TABLE runs(loss)"), ["not an export of Nsight Systems"]),
        (database(tmp_path, "CREATE TABLE StringIds(id, value)"), ["no GPU events", "--trace=cuda"]),
    ]:
        assert holds(refusal(saved(tmp_path / "given", content)), *words)


def test_a_missing_sqlite_or_temporary_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert holds(refusal(saved(tmp_path / "packed", gzip.compress(database(tmp_path)))), "temporary folder", "gunzip")
    monkeypatch.setenv("TRUEPEAK_SQLITE", str(tmp_path / "absent.so"))
    assert holds(refusal(saved(tmp_path / "plain", database(tmp_path))), "libsqlite3-0", "TRUEPEAK_SQLITE")


def test_a_trace_over_the_limit_is_refused_unread(tmp_path):
    os.truncate(huge := saved(tmp_path / "huge.json", pytorch()), 33 * 10**9)
    assert holds(refusal(huge), "32 GB", "fewer steps")
    huge.unlink()


def test_explain_points_a_trace_to_profile(tmp_path):
    for content in (pytorch(), gzip.compress(pytorch()), database(tmp_path)):
        assert holds(truepeak("explain --from", [saved(tmp_path / "trace", content)]).stderr, "truepeak profile")
