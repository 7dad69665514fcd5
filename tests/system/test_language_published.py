"""Holds the shipped constants to published rates. They were fitted to these, so bench/llm/fit.py judges the method."""

import csv
import json
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest
from asking import SHARED, answers, document, needs_shared, quick_answer
from rates import SERVERS, read_rates

pytestmark = needs_shared
SAMPLES = SHARED / "files" / "benchmarks"


def for_each(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def predicted(engines, phase):
    """Each usual rate whose work fits, with its prediction."""
    rates = [
        rate for rate in read_rates([SHARED / "llm" / "speeds.csv"]) if rate.engine in engines and rate.phase == phase
    ]
    rates = [rate for rate in rates if not rate.offloaded and not rate.unusual]
    given = for_each(lambda rate: document("predict", rate.flags, check=json.loads)["predictions"][0], rates)
    return [
        (rate, each)
        for rate, each in zip(rates, given, strict=True)
        if each["fits"] or rate.engine in SERVERS and "low" in each
    ]


@pytest.mark.parametrize(
    ("engines", "phase", "median", "ninetieth"),
    [(["llama.cpp"], "decode", 0.06, 0.18), (["llama.cpp"], "prefill", 0.15, 0.4), (SERVERS, "decode", 0.15, 0.4)],
)
def test_predictions_and_their_ranges(engines, phase, median, ninetieth):
    pairs = predicted(engines, phase)
    errors = [abs(each["tokens_per_second"] / rate.tokens_per_second - 1) for rate, each in pairs]
    assert len(errors) > 150
    assert statistics.median(errors) < median
    assert statistics.quantiles(errors, n=10)[-1] < ninetieth
    assert 0.85 < statistics.mean(each["low"] <= rate.tokens_per_second <= each["high"] for rate, each in pairs) < 0.97


def test_healthy_decodes_pass_and_slowed_ones_are_caught():
    rates = [rate for rate, _ in predicted(["llama.cpp"], "decode")]

    def share_healthy(kept):
        given = for_each(lambda rate: quick_answer([*rate.flags, f"--got={kept * rate.tokens_per_second}t/s"]), rates)
        return statistics.mean(each.verdict == "healthy" for each in given)

    assert share_healthy(1) > 0.95
    assert share_healthy(0.6) < 0.1


def test_the_stated_mfus_of_llm_foundry():
    rows = csv.DictReader((SHARED / "llm" / "training.csv").read_text().splitlines())
    rows = [row for row in rows if row["framework"] == "llm-foundry"]

    def ratio(row):
        board = "H100 SXM" if row["gpu"].startswith("h100") else "A100 SXM4 " + row["gpu"][-4:]
        flags = {
            "gpu": board,
            "metric": "train",
            "model": row["model"],
            "sequence": row["sequence_length"],
            "quant": row["precision"].removeprefix("amp_"),
            "tokens-per-second": row["tokens_per_second_per_gpu"],
        }
        given = quick_answer([f"--{flag}={value}" for flag, value in flags.items()])
        return 100 * given.result["mfu"] / float(row["stated_mfu_percent"])

    assert for_each(ratio, rows) == pytest.approx([1] * 216, rel=0.01)


def samples():
    index = json.loads((SAMPLES / "index.json").read_text()) if SHARED.exists() else []
    return [
        pytest.param(each, id=each["file"]) for each in index if each["file"].startswith(("llama", "ollama", "vllm"))
    ]


@pytest.mark.parametrize("sample", samples())
def test_every_sample_is_read_and_no_good_board_is_accused(sample):
    board, _, count = sample["gpu"].split(" (")[0].partition(" x")
    flags = ["--gpu", board.replace("A100", "A100 SXM4 80GB"), *(["--gpus", count] if count else [])]
    if model := sample.get("context_not_in_file", {}).get("model"):
        flags += ["--model", model.split(",")[0]]
    given = answers(["--from", SAMPLES / sample["file"]], flags)
    names = ("tokens_per_second", "avg_ts", "Output token throughput (tok/s)")
    rates = [row[name] for row in sample["expect"].get("rows", [sample["expect"]]) for name in names if name in row]
    assert [each.result["sustained"]["value"] for each in given][-len(rates) :] == pytest.approx(rates)
    assert all(each.steps for each in given)
    assert not {each.verdict for each in given} & {"suspect", "impossible"}
