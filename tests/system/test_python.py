"""The Python package's commands: their arguments, their results and their errors."""

import html
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, validated
from machines import H100, faulty
from python_package import PROGRAM, TRACE, run_python
from stand_ins import torch

import truepeak

PASTED = ROOT / "tests" / "pasted"


@pytest.fixture(autouse=True)
def on_the_machine(machine, monkeypatch):
    machine.env["TRUEPEAK_PROGRAM"] = str(PROGRAM)
    monkeypatch.setattr(os, "environ", machine.env)
    monkeypatch.chdir(machine.folder)


class float32:
    """NumPy's and JAX's scalar types are classes."""


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"dtype": torch.bfloat16, "got": 670e12, "clock": 1342}, "--metric bf16 --got 670TFLOPS --clock 1342"),
        ({"dtype": float32, "shape": (64, 128, 256), "got": 5e-6}, "--metric fp32 --shape 64x128x256 --got 5e-6s"),
        ({"dtype": "torch.float8_e5m2", "shape": 4096, "batch": 2}, "--metric fp8 --shape 4096 --batch 2"),
        ({"metric": "memory.copy", "got": 2e12, "expected": "3 TB/s"}, "--metric copy --got 2TB/s --expected 3TB/s"),
        (
            {"metric": "fp32", "flops": 1e12, "bytes": 1 << 30, "got": 0.5, "own_kernel": True, "verbose": False},
            "--metric fp32 --flops 1e12 --bytes 1GiB --got 500ms --own-kernel",
        ),
        ({"metric": "memory.read", "ecc": False, "got": None}, "--metric memory.read --ecc off"),
        (
            {"clock": 900, "throttle": ["power", "thermal"], "power_limit": 300},
            "--clock 900 --throttle power,thermal --power-limit 300",
        ),
    ],
)
def test_keywords_mean_what_the_flags_do(machine, keywords, flags):
    result = truepeak.explain("H100 SXM", **keywords)
    outcome = machine.run("explain", "--gpu", "H100 SXM", *flags.split())
    assert result.json == outcome.saved
    assert str(result) == repr(result) == outcome.out.rstrip()


def test_an_explanation_has_its_figures_as_numbers():
    result = truepeak.explain("H100 SXM", dtype="bf16", got=670e12, expected=1979e12, clock=1342)
    assert (result.board, result.verdict, result.value, result.ledger.unit) == ("H100 SXM", "healthy", 670e12, "op/s")
    assert result.share_of_peak == pytest.approx(670 / 989.4, rel=1e-3)
    first, *_, last = result.ledger.steps
    assert (first.cause, first.before, first.basis) == ("sparsity", 1979e12, "specification")
    assert (last.cause, last.before, last.after) == ("unexplained", result.attainable, 670e12)
    assert [each.cause for each in result.ledger.candidates] == ["power-cap"]


def test_a_state_has_no_share_of_the_peak():
    result = truepeak.explain(from_=PASTED / "query.txt")
    assert (result.results[0].id, result.value, result.share_of_peak) == ("state", None, None)


def test_spec_and_predict():
    peaks = truepeak.spec("H100 SXM", clock=915).peaks
    assert peaks["tensor.bf16"].dense == pytest.approx(989.4e12 / 2, rel=1e-3)
    assert (peaks["memory"].unit, peaks["memory"].sparse) == ("B/s", None)
    assert truepeak.spec(4090).board == "GeForce RTX 4090"

    small, large = truepeak.predict([4090, "H100 SXM"], dtype="bf16", shape=(90112, 90112, 90112)).predictions
    assert (small.fits, small.seconds) == (False, None)
    assert (large.board, large.bound) == ("H100 SXM", "compute")
    assert large.seconds * large.rate == pytest.approx(2 * 90112**3)


def test_a_run_gives_each_result_and_can_be_saved(machine):
    machine.with_gpus(H100)
    result = truepeak.run("fp32", "memory.read", quick=True, device=0)
    assert [(each.id, each.unit, each.verdict) for each in result.results] == [
        ("fp32", "op/s", "healthy"),
        ("memory.read", "B/s", "healthy"),
    ]
    assert result.results[0].share_of_peak == pytest.approx(1, abs=0.02)
    result.save("run.json")
    assert validated(Path("run.json").read_text()) == result.json
    assert machine.run("report", "run.json").verdict("fp32") == "healthy"


def test_a_failed_check_raises_with_its_results(machine):
    machine.with_gpus(faulty("fma_fp32", "wrong"))
    with pytest.raises(truepeak.CheckFailed) as raised:
        truepeak.run("fp32", quick=True)
    (failed,) = raised.value.result.results
    assert (raised.value.status, failed.status, failed.value, failed.verdict) == (1, "failed", None, None)
    assert str(raised.value.result) in raised.value.message


@pytest.mark.parametrize(
    ("call", "arguments", "kind"),
    [
        (lambda: truepeak.spec("H1000 SXM"), ["spec", "H1000 SXM"], truepeak.BadInput),
        (lambda: truepeak.explain(4090, colour="red"), ["explain", "--gpu=4090", "--colour=red"], truepeak.BadInput),
        (lambda: truepeak.run(device=0), ["run", "--device", "0"], truepeak.DeviceUnusable),
    ],
)
def test_an_exception_carries_the_programs_words(machine, call, arguments, kind):
    machine.with_card_on_the_bus()
    with pytest.raises(kind) as raised:
        call()
    error = pickle.loads(pickle.dumps(raised.value))
    outcome = machine.run(*arguments, save=False)
    assert error.status == outcome.status
    assert f"error: {error.message}\nhelp: {error.help}\n" == f"error: {error}\n" == outcome.err


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        ("echo 'error: out of memory' >&2; exit 71", truepeak.OutOfMemory, "out of memory"),
        ("echo 'error: the disk is full' >&2; exit 4", truepeak.WriteFailed, "the disk is full"),
        ("kill -KILL $$", truepeak.Error, "truepeak was ended by signal 9"),
    ],
)
def test_the_rarer_endings(machine, script, kind, words):
    machine.with_commands(ending=script).env["TRUEPEAK_PROGRAM"] = "bin/ending"
    with pytest.raises(truepeak.Error) as raised:
        truepeak.spec(4090)
    assert (type(raised.value), str(raised.value)) == (kind, words)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: truepeak.spec("--help"), "unknown board '--help'"),
        (lambda: truepeak.run("--quick"), "unknown benchmark '--quick'"),
        (lambda: truepeak.explain("--version", metric="fp32"), "unknown board '--version'"),
        (lambda: truepeak.explain(4090, metric="fp32", got=-1), "it is negative"),
        (lambda: truepeak.explain(4090, metric="fp32", shape=8192, got=67), "67 could be a time or a rate"),
        (lambda: truepeak.explain("", metric="fp32"), "--gpu cannot be empty"),
        (lambda: truepeak.profile("--", "true"), "cannot read './--'"),
        (lambda: truepeak.explain(4090, metric="fp32", dtype="fp16"), "give only one"),
        (lambda: truepeak.explain(4090, metric="fp32", json="saved.json"), "`save`"),
    ],
)
def test_a_bad_value_is_refused_and_never_taken_for_a_flag(call, words):
    with pytest.raises(truepeak.BadInput, match=re.escape(words)):
        call()


def test_a_files_name_may_start_with_a_dash():
    shutil.copy(PASTED / "query.txt", "-")
    shutil.copy(TRACE, "--verbose")
    assert truepeak.explain(from_=["-"]).json["readings"][0]["gpus"]
    assert truepeak.profile(Path("--verbose")).json["devices"][0]["file"] == "--verbose"


def test_a_notebook_gets_the_programs_page_in_a_frame_from_the_same_run(machine, monkeypatch):
    runs, real_run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *words, **options: runs.append(words) or real_run(*words, **options))
    result = truepeak.explain(4090, metric="fp32", got="70 TFLOPS")
    frame = re.fullmatch(r'<iframe [^<>]* sandbox [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    assert str(result).startswith(result.board)
    assert len(runs) == 1
    machine.run("explain", "--gpu", "4090", "--metric", "fp32", "--got", "70 TFLOPS", "--html", "page.html")
    assert html.unescape(frame[1]) == Path("page.html").read_text()


def test_a_result_without_a_page_is_drawn_as_its_text():
    result = truepeak.predict("<b>", sms=10, boost_clock=1000, capability=8.6, metric="fp32", flops=1e12)
    assert "&lt;b&gt;" in result._repr_html_()
    assert html.unescape(result._repr_html_()) == f"<pre>{result}</pre>"


def test_importing_needs_only_the_standard_library(machine):
    code = """
        import sys
        before = set(sys.modules)
        import truepeak
        print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert run_python(machine, code) == "{'truepeak'}\n"
