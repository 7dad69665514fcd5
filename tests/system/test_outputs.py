"""The output flags of the commands that measure, and the names that they take."""

import errno
import json
import os
import re
import stat
from datetime import datetime

import pytest
from conftest import ROOT, validated
from machines import H100
from prose import holds
from tables import rows_in, samples_in, values_of

QUICK = ("run", "fp32", "--quick")
EXPLAIN = ("explain", "--gpu", "4090", "--metric", "fp8", "--got", "335TFLOPS", "--expected", "660TFLOPS")
EVERY_FORMAT = ("--html", "a.html", "--markdown", "a.md", "--csv", "a.csv", "--prometheus", "a.prom")
LAUNCHERS = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", "JOB_COMPLETION_INDEX")


@pytest.fixture
def node(machine):
    machine.env = {name: value for name, value in machine.env.items() if name not in LAUNCHERS}
    machine.env["TRUEPEAK_HOST"] = "node7"
    return machine.with_gpus(H100)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "command",
    [
        QUICK,
        ("gemm", "512", "--quick"),
        ("sweep", "memory.read", "--from", "1MiB", "--to", "2MiB"),
        ("watch", "--duration", "0.3"),
        ("watch", "--", "true"),
        EXPLAIN,
    ],
    ids=" ".join,
)
def test_every_command_writes_every_format(node, command):
    outcome = node.run(command[0], *EVERY_FORMAT, *command[1:])
    assert outcome.status == 0, outcome.err
    results = outcome.saved.get("results") or outcome.device["results"]
    assert [(row["command"], row["id"]) for row in rows_in((node.folder / "a.csv").read_text())] == [
        (command[0], result["id"]) for result in results
    ]
    assert values_of(samples_in((node.folder / "a.prom").read_text()), "result_failed") == [0] * len(results)
    assert "<html" in (node.folder / "a.html").read_text()
    assert re.search("H100|4090", (node.folder / "a.md").read_text())


def test_the_tables_hold_the_figures_of_the_json(node):
    outcome = node.run("run", "tensor.bf16", "--duration", "0.2", "--csv", "-", "--prometheus", "a.prom", umask=0o022)
    result = outcome.results["tensor.bf16"]
    [row] = rows_in(outcome.out)
    assert [float(row[column]) for column in ("value", "burst", "peak", "clock_hz")] == [
        result["sustained"]["value"],
        result["burst"]["value"],
        result["peak"],
        result["sustained"]["clock_mhz"] * 1e6,
    ]
    assert (row["host"], row["unit"], row["main_loss"], row["expected"]) == ("node7", "op/s", "power-cap", "")

    samples = samples_in((node.folder / "a.prom").read_text())
    assert values_of(samples, "result_operations_per_second") == [result["sustained"]["value"]]
    assert values_of(samples, "ledger_step_ratio", cause="power-cap") == [outcome.steps("tensor.bf16")["power-cap"]]
    assert values_of(samples, "device_verdict", verdict=outcome.device["verdict"]) == [1]
    began = datetime.strptime(outcome.saved["time"], "%Y-%m-%dT%H:%M:%S%z")
    assert values_of(samples, "run_timestamp_seconds") == [began.timestamp()]
    assert stat.S_IMODE((node.folder / "a.prom").stat().st_mode) == 0o644


def test_the_manual_lists_every_column_and_metric(node):
    recordings = sorted((ROOT / "tests" / "recordings").rglob("*.json"))
    node.run("report", *recordings, "--csv", "a.csv", "--prometheus", "a.prom", save=False)
    manual = (ROOT / "docs" / "outputs.md").read_text()
    table = (node.folder / "a.csv").read_bytes().decode()
    assert table.count("\n") == table.count("\r\n")
    listed = re.findall(r"^\| (`.*?`) \|", manual.partition("## CSV")[2].partition("\n## ")[0], re.MULTILINE)
    assert " ".join(listed).replace("`", "").split() == list(rows_in(table)[0])
    for name in {sample.name for sample in samples_in((node.folder / "a.prom").read_text())}:
        assert (
            re.sub(r"^truepeak_|[a-z]+_per_second$|(?<=result_)(seconds|ratio)$|(?<=burst_)seconds$", "", name)
            in manual
        )


@pytest.mark.parametrize(
    ("flags", "tokens"),
    [
        (["--csv", "-", "--markdown", "/dev/stdout"], ["--markdown", "--csv", "standard output"]),
        (["--csv", "a", "--html", "./a"], ["--html", "--csv"]),
        (["--csv", "a", "--html", "link"], ["--html", "--csv"]),
        (["--csv", "{device}", "--html", "./{device}"], ["--html", "--csv"]),
        (["--csv", "--quick"], ["--csv", "./--quick"]),
        (["--prometheus", "-v"], ["--prometheus", "./-v"]),
        (["--html", "missing/a.html"], ["missing/a.html", os.strerror(errno.ENOENT)]),
        (["--html", "loop"], ["loop", os.strerror(errno.ELOOP)]),
        (["--json", "out/{hostname}.json"], ["{hostname}", "{host}"]),
        (["--json", "{host.json"], ["{host.json", "{host}"]),
        (["--json", "/dev/null/{host}/a.json"], ["/dev/null/", os.strerror(errno.ENOTDIR)]),
        (["--json", "{device}/"], [os.strerror(errno.EISDIR)]),
    ],
)
def test_bad_destinations_are_refused_before_measuring(node, flags, tokens):
    (node.folder / "link").symlink_to("a")
    (node.folder / "loop").symlink_to("loop")
    outcome = node.run("--duration", "1h", *flags, save=False)
    assert (outcome.status, outcome.out, files_in(node.folder)) == (2, "", [])
    assert holds(outcome.err, *tokens)


def test_the_file_behind_standard_output_is_one_place_with_it(node):
    with (node.folder / "a").open("w") as stream:
        outcome = node.run(*QUICK, "--csv", "-", "--html", "a", stdout=stream)
        assert (outcome.status, holds(outcome.err, "--csv", "--html", "standard output")) == (2, True)


def test_a_failed_write_does_not_stop_the_other_formats(node):
    outcome = node.run(*QUICK, "--json", "/dev/full", "--csv", "a.csv", save=False)
    assert (outcome.status, len(rows_in((node.folder / "a.csv").read_text()))) == (4, 1)
    assert holds(outcome.err, "/dev/full", os.strerror(errno.ENOSPC))
    assert "fp32" in outcome.out


def test_a_file_may_be_named_like_a_command(node):
    assert node.run("--csv", "report", "--quick", "fp32").saved["kind"] == "run"
    assert node.run("--csv", "list", *EXPLAIN).saved["kind"] == "explain"
    assert files_in(node.folder) == ["list", "report", "saved.json"]


def test_each_device_gets_a_file_of_its_own(node):
    names = ("--json", "out/{host}/{rank}-{device}.json", "--prometheus", "{device}/a.prom")
    outcome = node.with_gpus(H100, H100).run(*QUICK, "--device", "all", "--with-cpu", *names, save=False)
    assert outcome.status == 0, outcome.err
    devices = ["GPU-a0a0a0a0", "GPU-a1a1a1a1", "cpu"]
    assert sorted(path.name for path in node.folder.iterdir()) == [*devices, "out"]
    for device in devices:
        saved = validated((node.folder / f"out/node7/0-{device}.json").read_text())
        assert [each.get("uuid", "cpu")[:12] for each in saved["devices"]] == [device]
        assert saved["host"]["name"] == "node7"
    samples = samples_in(*((node.folder / device / "a.prom").read_text() for device in devices))
    assert values_of(samples, "device_usable") == [1, 1, 1]


@pytest.mark.parametrize(
    ("variables", "rank"),
    [
        ({"SLURM_PROCID": "3"}, 3),
        ({"SLURM_PROCID": "0", "OMPI_COMM_WORLD_RANK": "5"}, 5),
        ({"SLURM_PROCID": "0", "PMI_RANK": "6"}, 6),
        ({"SLURM_PROCID": "0", "PMIX_RANK": "7"}, 7),
        ({"SLURM_PROCID": "1", "RANK": "9", "LOCAL_RANK": "1"}, 9),
        ({"JOB_COMPLETION_INDEX": "2", "RANK": "0"}, 2),
        ({"SLURM_PROCID": "../x"}, 0),
    ],
)
def test_the_rank_is_the_innermost_launchers(node, variables, rank):
    node.env |= variables
    node.run(*QUICK, "--json", "{rank}.json", save=False)
    assert files_in(node.folder) == [f"{rank}.json"]


def test_a_value_cannot_leave_its_folder(node):
    node.env["TRUEPEAK_HOST"] = "../a b/{rank}"
    node.run(*QUICK, "--json", "out/{host}+{{x}}+{time}+{id}", save=False)
    [name] = files_in(node.folder)
    saved = json.loads((node.folder / name).read_text())
    assert name == f"out/_._a_b__rank_+{{x}}+{re.sub('[-:]', '', saved['time'])}+{saved['id']}"


def test_a_command_that_measures_nothing_refuses_placeholders(node):
    outcome = node.run(*EXPLAIN, "--csv", "{host}.csv")
    assert (outcome.status, files_in(node.folder)) == (2, [])
    assert holds(outcome.err, "{host}.csv")
