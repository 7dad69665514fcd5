"""`truepeak.measure` from end to end, on the scripted driver."""

import json
import sys
from types import SimpleNamespace

import pytest
from machines import H100, MIG_SLICE, RTX_4090
from python_package import run_python

import truepeak
from truepeak._streams import current_streams, handle_of

FIGURES = "seconds attainable_seconds share_of_peak verdict board includes_host json"


def measured(machine, arguments, before="pass"):
    code = f"""
        import json, torch, truepeak
        {before}
        result = truepeak.measure({arguments}, warmup=0.002, duration=0.01)
        print(json.dumps({{"text": str(result)}} | {{name: getattr(result, name) for name in "{FIGURES}".split()}}))
    """
    return SimpleNamespace(**json.loads(run_python(machine, code)))


def refusal(machine, arguments, before="pass"):
    code = f"""
        import torch, truepeak
        {before}
        try:
            truepeak.measure({arguments})
        except Exception as error:
            print(type(error).__name__, error)
    """
    return run_python(machine, code)


def kernel(seconds):
    return f"lambda: torch.stand_in_kernel({seconds})"


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_the_time_is_the_kernels_and_the_judgement_the_programs(machine, cache):
    work = f"shape=(4096, 4096, 4096), dtype=torch.bfloat16, cache='{cache}'"
    result = measured(machine.with_gpus(H100), f"{kernel(200e-6)}, {work}")
    assert result.seconds == pytest.approx(200e-6, rel=1e-4)
    assert result.share_of_peak == pytest.approx(2 * 4096**3 / 200e-6 / 989.4e12, rel=1e-3)
    assert (result.board, result.verdict, result.includes_host) == ("H100 SXM", "healthy", False)

    flags = ["--gpu", "H100 SXM", "--metric", "bf16", "--shape", "4096", "--gpu-timed"]
    flags += ["--cold-cache"] if cache == "cold" else []
    explained = machine.run("explain", *flags, "--own-kernel", "--got", f"{result.seconds}s")
    assert result.json["results"][0]["ledger"] == explained.saved["results"][0]["ledger"]
    assert result.text.startswith(f"A call takes 200 us with a {cache} cache")
    assert result.text.endswith(explained.out.rstrip())
    attainable = explained.saved["results"][0]["ledger"]["steps"][-1]["from"]
    assert result.attainable_seconds == pytest.approx(2 * 4096**3 / attainable)


@pytest.mark.parametrize(("cache", "cached"), [("cold", False), ("warm", True)])
def test_the_ledger_knows_how_the_time_was_taken(machine, cache, cached):
    result = measured(machine.with_gpus(H100), f"{kernel(20e-6)}, bytes=16 << 20, cache='{cache}'")
    ledger = result.json["results"][0]["ledger"]
    assert ("cache-resident" in [step["cause"] for step in ledger["steps"]]) == cached
    assert "launch-overhead" not in [each["cause"] for each in ledger["candidates"]]


@pytest.mark.parametrize(("keywords", "verdict"), [("", "limited"), (", own_kernel=False", "suspect")])
def test_a_slow_callable_does_not_count_against_the_gpu(machine, keywords, verdict):
    result = measured(machine.with_gpus(H100), f"{kernel(2e-3)}, bytes=1 << 30, dtype=torch.float32{keywords}")
    assert (result.json["results"][0]["id"], result.verdict) == ("memory.copy", verdict)


@pytest.mark.parametrize(("visible", "ordinal"), [("0,1", 1), ("1,0", 0)])
def test_the_board_is_that_of_the_current_gpu(machine, visible, ordinal):
    machine.with_gpus(H100, RTX_4090).env["CUDA_VISIBLE_DEVICES"] = visible
    result = measured(machine, f"{kernel(1e-3)}, bytes=9e8", before=f"torch.cuda.set_device({ordinal})")
    assert result.board == "GeForce RTX 4090"
    assert result.share_of_peak == pytest.approx(900 / 1008, rel=0.01)


@pytest.mark.parametrize("gpu", [RTX_4090 | {"name": "NVIDIA X200", "sms": 100, "bus_bits": 256}, MIG_SLICE])
def test_a_gpu_that_the_catalog_lacks_has_the_peak_that_spec_gives_it(machine, gpu):
    result = measured(machine.with_gpus(gpu), f"{kernel(1e-3)}, flops=1e9, bytes=1e8, dtype='fp32'")
    peaks = {peak["metric"]: peak["dense"] for peak in machine.run("spec").saved["peaks"]}
    assert result.json["results"][0]["peak"] == pytest.approx(peaks["fp32"])


@pytest.mark.parametrize(
    ("gpu", "function", "before", "words"),
    [
        (H100, "lambda: None", "pass", "CannotMeasure the callable uses no GPU"),
        (H100, "lambda: None", "torch.cuda.set_device(0)", "CannotMeasure the callable launches no work"),
        (H100 | {"free_gib": 0.1}, kernel(1e-4), "pass", "DeviceUnusable cuMemAlloc_v2 failed with CUDA_ERROR_OUT_OF"),
        (H100, "lambda: (torch.stand_in_kernel(1e-4), next(calls))", "calls = iter(range(5))", "StopIteration"),
    ],
)
def test_what_cannot_be_timed_raises(machine, gpu, function, before, words):
    assert refusal(machine.with_gpus(gpu), f"{function}, bytes=1e9", before).startswith(words)


def test_without_a_driver_it_says_so(machine):
    assert refusal(machine, "print, bytes=1e9").startswith("DeviceUnusable NVIDIA's driver cannot be loaded")


def test_the_gpus_memory_is_given_back(machine):
    before = f"[truepeak.measure({kernel(1e-3)}, bytes=1e9, duration=0) for _ in range(2)]"
    assert measured(machine.with_gpus(H100 | {"free_gib": 0.3}), f"{kernel(1e-3)}, bytes=1e9", before).seconds > 0


@pytest.mark.parametrize(
    "keywords",
    [{}, {"bytes": 1, "cache": "hot"}, {"bytes": 1, "duration": -1}, {"bytes": 1, "stream": "default"}],
)
def test_bad_arguments_are_refused_before_anything_runs(keywords):
    with pytest.raises(truepeak.BadInput):
        truepeak.measure(pytest.fail, **keywords)


def test_each_frameworks_stream_is_tried_before_the_default_one(monkeypatch):
    of_torch = SimpleNamespace(is_initialized=lambda: True, current_stream=lambda: SimpleNamespace(cuda_stream=0))
    of_cupy = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=1 << 40))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=of_torch))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=of_cupy))
    assert current_streams() == [1 << 40, 0]
    assert handle_of(SimpleNamespace(__cuda_stream__=lambda: (0, 7))) == 7
