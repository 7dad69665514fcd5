"""`truepeak.profile` on files, on a profiler and around a block."""

import sys

import pytest
from python_package import PROGRAM, TRACE
from stand_ins import torch

import truepeak


@pytest.fixture(autouse=True)
def with_the_stand_in(monkeypatch):
    monkeypatch.setenv("TRUEPEAK_PROGRAM", str(PROGRAM))
    monkeypatch.setitem(sys.modules, "torch", torch)


def last_profiler():
    return torch.stand_in_state.profilers[-1]


def test_a_trace_gives_the_programs_profile(machine):
    profile = truepeak.profile(TRACE, on=["H200 SXM", "RTX 4090"])
    outcome = machine.run("profile", TRACE, "--on", "H200 SXM,RTX 4090")
    assert (profile.json, str(profile)) == (outcome.saved, outcome.out.rstrip())
    step = outcome.device["step"]
    assert (profile.seconds, profile.mfu, profile.verdict) == (step["seconds"], step["mfu"], "limited")
    assert (profile.ledger.unit, profile.ledger.steps[-1].after) == ("s", profile.seconds)
    assert profile.fixes[0].low < profile.fixes[0].step_seconds < profile.unprofiled_seconds
    assert [each.seconds for each in profile.operations] == [each["seconds"] for each in step["operations"]]
    assert list(profile.predictions) == ["H200 SXM", "GeForce RTX 4090"]


def test_a_finished_profiler_is_a_trace():
    with torch.profiler.profile() as profiler:
        pass
    from_it, from_the_file = truepeak.profile(profiler, TRACE).devices
    assert from_it.fixes == from_the_file.fixes != ()


def test_a_block_is_recorded_with_shapes(tmp_path):
    with truepeak.profile(on="H200 SXM", save_trace=tmp_path / "kept.json.gz") as profile:
        assert (last_profiler().running, last_profiler().record_shapes) == (True, True)
        assert "not finished" in repr(profile)
        with pytest.raises(truepeak.Error, match="no profile yet"):
            _ = profile.seconds
    assert not last_profiler().running
    assert profile.json == truepeak.profile(tmp_path / "kept.json.gz", on="H200 SXM").json
    assert profile._repr_html_().startswith("<iframe")


@pytest.mark.parametrize("profiler_fails_too", [False, True])
def test_the_blocks_exception_passes_through(monkeypatch, profiler_fails_too):
    stopped = []

    def stop(*_):
        stopped.append(True)
        if profiler_fails_too:
            raise RuntimeError("CUDA error")

    monkeypatch.setattr(torch.Profiler, "__exit__", stop)
    own = KeyError("the block's")
    with pytest.raises(KeyError) as raised, truepeak.profile():
        raise own
    assert raised.value is own
    assert stopped == [True]


def test_a_block_needs_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(truepeak.Error, match="needs PyTorch"), truepeak.profile():
        pass


@pytest.mark.parametrize(("trace", "keywords"), [(print, {}), ([TRACE], {}), (TRACE, {"with_stack": True})])
def test_what_is_no_trace_is_refused(trace, keywords):
    with pytest.raises(truepeak.BadInput, match="trace"):
        truepeak.profile(trace, **keywords)
