"""No output replaces an input or a saved result of another kind."""

import json
import os
import shutil

import pytest
from conftest import ROOT
from machines import H100
from profiles import save_trace
from prose import holds
from test_failed_writes import BRIEF, SAVED, WITH_FILES, formats_of

PASTED = ROOT / "tests" / "pasted"
MATRIX = "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n"
TOUCH = ["sh", "-c", "touch ran"]


@pytest.fixture
def host(machine):
    return machine.with_gpus(H100)


def refused(host, path, *arguments, status=2, **options):
    before = path.read_bytes()
    outcome = host.run(*arguments, save=False, **options)
    assert (outcome.status, outcome.out, path.read_bytes()) == (status, "", before), outcome.err
    assert holds(outcome.err, "--force")
    return outcome.err


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ((PASTED / "query.csv").read_text(), ["explain", "--from", "in", "--csv"]),
        ((SAVED / "sweep.json").read_text(), ["sweep", "--replay", "in", "--json"]),
        (MATRIX, ["run", "--matrix", "in", "--html"]),
        ("m,n,k\n8,8,8\n", ["gemm", "--shapes", "in", "--csv"]),
        ("host\n", ["compare", SAVED / "run.json", "--expect-hosts", "in", "--markdown"]),
        ((SAVED / "run.json").read_text(), ["compare", SAVED / "run.json", "--baseline", "in", "--json"]),
        ((SAVED / "compare.json").read_text(), ["report", "in", "--json"]),
    ],
    ids=["from", "replay", "matrix", "shapes", "hosts", "baseline", "report"],
)
def test_an_input_stays(host, text, arguments, link):
    (host.folder / "in").write_text(text)
    if link:
        link(host.folder / "in", host.folder / "out")
    refused(host, host.folder / "in", *arguments, "out" if link else "./in")


@pytest.mark.parametrize(
    "arguments", [["profile", "ranks/0.json"], ["profile", "ranks"], ["compare", "ranks", "ranks"]], ids=" ".join
)
def test_so_does_a_trace_even_in_a_folder(host, arguments):
    refused(host, save_trace(host.folder / "ranks" / "0.json"), *arguments, "--json", "ranks/0.json")


def test_so_does_the_file_behind_standard_input_until_it_is_forced(host):
    path = shutil.copy(PASTED / "query.csv", host.folder / "k.csv")
    with path.open() as stream:
        refused(host, path, "explain", "--from", "-", "--csv", "k.csv", stdin=stream)
    assert host.run("explain", "--from", "k.csv", "--csv", "k.csv", "--force").status == 0
    assert path.read_text().startswith("command,")


@pytest.mark.parametrize("flag", ["--save-shapes", "--json", "--csv"])
@pytest.mark.parametrize(
    "words",
    [["train.py"], ["--config=./train.py"], ["-itrain.py"], ["python3 'train.py'; true"], ["-m", "train"]],
    ids=" ".join,
)
def test_a_file_that_a_watched_command_names_stays_and_nothing_runs(host, flag, words):
    (host.folder / "train.py").write_text("print(1)\n")
    refused(host, host.folder / "train.py", "watch", flag, "train.py", "--", *TOUCH, *words, status=125)
    assert not (host.folder / "ran").exists()


def test_so_do_the_program_itself_and_a_file_that_it_is_about_to_write(host):
    host.with_commands(train="true")
    refused(host, host.folder / "bin" / "train", "watch", "--json", "bin/train", "--", "train", status=125)
    assert host.run("watch", "--csv", "loss.csv", "--", "train", "--log", "loss.csv").status == 125
    assert host.run("watch", "--csv", "/dev/null", "--", "train", "/dev/null", "x" * 5000).status == 0


@pytest.mark.parametrize(
    ("text", "status"),
    [("# 4096x4096x4096\nimport torch\n", 125), ("a,b\n1,2\n", 125), ("", 0), ("M,N,K\r\n", 0), ("8x8x8\n", 0)],
)
def test_shapes_replace_only_shapes(host, text, status):
    (host.folder / "other").write_text(text)
    assert host.run("watch", "--save-shapes", "other", "--", "true").status == status
    assert status == 0 or (host.folder / "other").read_text() == text


@pytest.mark.parametrize("command", WITH_FILES)
def test_a_result_of_another_kind_stays_unless_it_is_forced(host, command):
    path = shutil.copy(SAVED / "boards.json", host.folder / "a.json")
    for flag in formats_of(command):
        assert "`truepeak list --boards`" in refused(host, path, command, *BRIEF[command], flag, "a.json")
    assert host.run(command, *BRIEF[command], "--json", "a.json", "--force", save=False).status == 0
    assert json.loads(path.read_text())["kind"] != "boards"


@pytest.mark.parametrize("arguments", [["spec", "4090", "--json"], ["--duration", "1h", "--csv"]], ids=" ".join)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_run_stays_however_it_was_reformatted(host, arguments, encoding):
    path = host.folder / "run.json"
    path.write_text(json.dumps(json.loads((SAVED / "run.json").read_text()), sort_keys=True), encoding=encoding)
    refused(host, path, *arguments, "run.json")


@pytest.mark.parametrize("command", WITH_FILES)
def test_a_command_replaces_its_own_earlier_output(host, command):
    flags = [f"{flag}=out.{flag[2:]}" for flag in formats_of(command)]
    outcomes = [host.run(command, *BRIEF[command], *flags, save=False) for _ in range(2)]
    assert [(each.status, each.err) for each in outcomes] == [(0, "")] * 2
    assert len(list(host.folder.iterdir())) == len(flags)


def test_a_comparison_may_lie_among_its_runs(host):
    shutil.copy(SAVED / "run.json", host.folder)
    host.with_commands()
    assert [host.call("bash", "-c", "truepeak compare *.json --json all.json").status for _ in range(2)] == [0, 0]


def test_names_with_placeholders_are_guarded_too(host):
    host.env["TRUEPEAK_HOST"] = "n1"
    path = shutil.copy(SAVED / "gemm.json", host.folder / "n1.json")
    refused(host, path, "--duration", "1h", "--json", "{host}.json")
    # Which device it is shows only during the run.
    path = path.rename(host.folder / "GPU-a0a0a0a0.json")
    outcome = host.run("run", "fp32", "--quick", "--json", "{device}.json", save=False)
    assert (outcome.status, path.read_text()) == (4, (SAVED / "gemm.json").read_text())
    assert "GPU-a0a0a0a0.partial.json" in outcome.err
