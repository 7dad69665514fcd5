"""`explain` on language models."""

import json

import pytest
from asking import answer, document, quick_answer, truepeak
from tables import rows_in, samples_in

EIGHT_B = "--gpu 3090 --metric decode --model Llama-3.1-8B --quant Q4_K_M --engine llama.cpp --generate 128"


def expected(flags):
    return quick_answer(flags).steps[-1]["from"]


def at(share, flags):
    """The answer to a result of this share of what the steps explain."""
    return answer(flags, f"--got '{share * expected(flags)} tokens/s'")


def test_decode_starts_at_the_bandwidth_over_the_bytes_that_a_token_reads():
    given = answer("--gpu 3090 --metric decode --model Llama-2-7B --quant F16 --engine llama.cpp --got 55tok/s")
    all_but_the_embedding = 2 * (6738149376 - 32000 * 4096)
    assert given.steps[0]["from"] == given.result["peak"] == pytest.approx(936.2e9 / all_but_the_embedding, rel=1e-3)
    assert (given.verdict, given.result["unit"], given.result["id"]) == ("healthy", "token/s", "decode")


def test_prefill_starts_at_the_peak_over_the_operations_of_a_token():
    given = answer("--gpu 'H100 SXM' --metric prefill --model Llama-2-7B --quant BF16 --prompt 8192")
    in_the_layers = 6738149376 - 2 * 32000 * 4096
    assert given.steps[0]["from"] == pytest.approx(989.4e12 / (2 * in_the_layers), rel=1e-3)


def test_a_token_reads_only_the_experts_that_it_uses():
    given = answer("--gpu 'H100 SXM' --metric decode --model Qwen3-30B-A3B --quant BF16")
    assert given.steps[0]["from"] == pytest.approx(3352e9 / (2 * (3352821760 - 151936 * 2048)), rel=2e-3)


@pytest.mark.parametrize(
    ("share", "verdict"),
    [(1.2, "healthy"), (0.9, "healthy"), (0.6, "suspect"), (0.1, "suspect"), (1.5, "unknown"), (3, "impossible")],
)
def test_verdicts(share, verdict):
    assert at(share, EIGHT_B).verdict == verdict


@pytest.mark.parametrize(
    "spelling", ["125 tokens/s", "125tok/s", "125 t/s", "125 TPS", "8 ms", "8 ms per token", "0.008 s/token"]
)
def test_a_rate_in_any_spelling(spelling):
    assert answer(EIGHT_B, ["--got", spelling]).result["sustained"]["value"] == pytest.approx(125)


def test_a_prompts_time_is_a_rate_with_its_length():
    given = answer("--gpu 3090 --metric prefill --model llama3.1:8b --prompt 2k --got 500ms")
    assert given.result["sustained"]["value"] == pytest.approx(4096)


@pytest.mark.parametrize(
    ("flags", "cause", "advice"),
    [
        ("--gpu 3060 --model Qwen3-32B --quant Q4_K_M", "spilled-memory", "2 such GPUs"),
        ("--gpu 3060 --model Qwen3-14B --quant Q8_0", "spilled-memory", "Quantized as Q6_K"),
        ("--gpu 3090 --model Llama-3.1-70B --quant IQ2_XXS --context 64k --cache-type f16", "spilled-memory", "up to"),
        ("--gpu 3090 --model Llama-3.1-8B --gpu-layers 20", "spilled-memory", "-ngl 99"),
        ("--gpu 3090 --model gpt-oss-20b --cpu-experts all", "spilled-memory", "on the CPU"),
        ("--gpu 3090 --model Llama-3.1-8B --context 16k --flash-attention off", "unfused", "-fa 1"),
        ("--gpu 3090 --model llama3.1:8b --context 16k --flash-attention off", "unfused", "OLLAMA_FLASH_ATTENTION"),
        ("--gpu 3090 --model Llama-3.1-8B --power-limit 200", "power-cap", "-pl 350"),
        ("--gpu 3090 --model Llama-3.1-8B --clock 900 --throttle applications", "clock-setting", "-rgc"),
        ("--gpu 3090 --model Llama-3.1-8B --memory-clock 5001", "memory-clock", "-rmc"),
        ("--gpu 3090 --model Llama-3.1-8B --metric prefill --micro-batch 32", "quantization", "-ub 512"),
        ("--gpu 4090 --model Llama-3.1-8B --metric prefill --engine 'llama.cpp b2800'", "old-engine", "recent"),
        ("--gpu 'H100 SXM' --model Qwen3-4B --engine transformers", "old-engine", "vLLM"),
    ],
)
def test_a_trouble_that_is_known_is_sized_and_remedied(flags, cause, advice):
    given = at(1, flags)
    assert given.verdict == "limited"
    assert given.kept[cause] < 0.9
    assert advice in given.words


def test_decode_feels_a_lower_clock_less_than_prefill_does():
    state = "--gpu 3090 --model Llama-3.1-8B --clock 1200 --throttle applications --metric"
    assert answer(state, "prefill").kept["clock-setting"] < answer(state, "decode").kept["clock-setting"] - 0.05


@pytest.mark.parametrize(
    ("flags", "true_flags", "cause"),
    [
        ("--metric decode --generate 128", "--metric prefill", "wrong-phase"),
        ("--metric prefill --prompt 512", "--metric decode", "wrong-phase"),
        ("--metric decode --generate 128 --engine vllm", "--engine vllm --batch 8", "summed-rate"),
        ("--metric decode", "--context 32k", "context"),
        ("--metric decode --context 32k", "--context 0", "context"),
        ("--metric decode --generate 128", "--quant F16 --engine llama.cpp", "precision"),
        ("--metric decode --context 16k --quant Q4_0", "--context 16k --quant Q4_0 --flash-attention off", "unfused"),
        ("--metric decode --generate 128 --quant Q8_0", "--quant Q8_0 --gpu-layers 12", "spilled-memory"),
    ],
)
def test_a_trouble_that_nobody_mentioned_is_the_first_guess(flags, true_flags, cause):
    model = "--gpu 3090 --model Llama-3.1-8B"
    given = answer(model, flags, f"--got {expected(f'{model} {true_flags}')}t/s")
    assert given.verdict != "healthy"
    assert given.guesses[0] == cause


def test_one_requests_rate_is_not_taken_for_a_slow_server():
    assert at(1 / 16, "--gpu 'H100 SXM' --model Qwen3-8B --batch 16 --generate 256").guesses[0] == "summed-rate"


def test_half_the_speed_suggests_another_program():
    assert "shared-device" in at(0.42, EIGHT_B).guesses[:2]


@pytest.mark.parametrize(
    "flags",
    [
        "--gpu 3090 --model Llama-3.1-8B --quant Q4_K_M",
        "--gpu 3090 --model Llama-3.1-8B --generate 128",
        "--gpu 'RTX 4070 Laptop' --model Llama-3.2-3B --quant Q4_K_M --generate 128",
        "--gpu 'H100 SXM' --model Llama-3.1-8B --quant FP8 --generate 128",
        "--gpu 3090 --gpus 2 --model Llama-3.1-8B --quant Q4_K_M --generate 128",
        "--gpu 3090 --model Llama-3.1-8B --quant Q4_K_M --metric prefill --prompt 20",
        "--gpu 3090 --model Llama-3.1-8B --quant Q4_K_M --before 1000t/s",
    ],
    ids=["context", "quantization", "power mode", "a server's settings", "two GPUs", "short prompt", "false before"],
)
def test_the_board_is_not_accused_of_what_nobody_ruled_out(flags):
    assert at(0.55, flags).verdict in ("unknown", "limited")


def test_a_model_that_barely_fits_and_is_slow_has_probably_spilled():
    flags = "--gpu 3080 --model Qwen2.5-14B --quant Q4_K_M --generate 128"
    assert at(1, flags).verdict == "healthy"
    slow = at(0.3, flags)
    assert (slow.verdict, slow.guesses[0]) == ("limited", "spilled-memory")


def test_a_context_that_does_not_fit_has_spilled_unless_its_cache_was_quantized():
    flags = "--gpu 3090 --model Qwen3-32B --quant Q4_K_M --context 32k"
    assert at(1, flags).kept["spilled-memory"] < 0.5
    lean = expected(f"{flags} --cache-type q8_0")
    too_fast = answer(flags, f"--got {lean}t/s")
    assert (too_fast.verdict, too_fast.guesses[0]) == ("unknown", "precision")
    assert answer(flags, f"--cache-type q8_0 --got {lean}t/s").verdict == "healthy"


def test_a_board_is_not_accused_where_its_smaller_namesake_would_spill():
    flags = "--model Qwen3-14B --quant Q4_K_M --generate 128 --got 12t/s --gpu"
    assert "5060 Ti 8GB" in answer(flags, "'5060 Ti'").words
    assert [answer(flags, [name]).verdict for name in ("5060 Ti", "5060 Ti 8GB", "5060 Ti 16GB")][::2] == [
        "unknown",
        "suspect",
    ]


@pytest.mark.parametrize(("rate", "board"), [(28, "GeForce RTX 4060 Ti 16GB"), (9, "GeForce RTX 4060 Ti")])
def test_a_model_that_ran_at_full_speed_had_the_larger_variant(rate, board):
    assert answer(f"--gpu '4060 Ti' --model Qwen3-14B --quant Q5_K_M --got {rate}t/s").result["board"] == board


@pytest.mark.parametrize(("boards", "flags"), [("3090+GB10", "--metric prefill"), ("3090+3060", "--metric train")])
def test_boards_that_cannot_work_together_are_refused(boards, flags):
    done = truepeak("explain --model Qwen3-8B --gpu", boards, flags)
    assert (done.returncode, "one kind of board" in done.stderr) == (2, True)


def test_an_earlier_figure_leaves_the_range_of_healthy_boards_alone():
    healthy = f"about {expected(EIGHT_B):.0f} tokens/s"
    assert healthy in answer(EIGHT_B, "--got 30t/s --before 31t/s").words


def test_two_gpus_that_take_turns_decode_no_faster_than_one():
    two = answer(EIGHT_B, "--gpus 2")
    launches = [
        step["evidence"] for each in (two, answer(EIGHT_B)) for step in each.steps if step["cause"] == "launch-overhead"
    ]
    assert launches[0] == launches[1]
    assert two.kept["communication"] == pytest.approx(0.5, abs=0.02)
    assert two.steps[-1]["from"] == pytest.approx(expected(EIGHT_B), rel=0.03)


def test_a_server_cannot_have_run_what_does_not_fit():
    given = answer("--gpu 4090 --model Llama-3.1-70B --quant FP8 --got 30t/s")
    assert (given.verdict, given.steps) == ("unknown", [])
    assert "--gpus" in given.words


def test_the_expected_figure_comes_first_and_an_earlier_one_holds_the_result():
    assert answer(EIGHT_B, "--got 130t/s --expected 190t/s").steps[0]["from"] == 190
    usual = expected(EIGHT_B)
    assert answer(EIGHT_B, f"--got {0.9 * usual}t/s --before {1.15 * usual}t/s").verdict != "healthy"


def test_a_saved_answer_opens_and_renders_in_every_format(tmp_path):
    saved = tmp_path / "saved.json"
    shown = truepeak("explain", EIGHT_B, "--got 130t/s --json", [saved]).stdout
    assert shown in truepeak("report", [saved]).stdout
    assert "130 tokens/s" in truepeak("report", [saved], "--html -").stdout
    assert rows_in(truepeak("report", [saved], "--csv -").stdout)[0]["unit"] == "token/s"
    assert "tokens_per_second" in json.dumps(
        list(map(str, samples_in(truepeak("report", [saved], "--prometheus -").stdout)))
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--model lama-3.1-8b", ["Llama-3.1-8B", "--parameters"]),
        ("--model Qwen3-8B --quant Q4_K_X", ["Q4_K_", "--weights"]),
        ("--model Qwen3-8B --quant AWQ --engine llama.cpp", ["AWQ", "--engine vllm"]),
        ("--model Qwen3-8B --engine tgi", ["vllm", "ollama"]),
        ("--model Qwen3-8B --weights 400GB", ["--weights"]),
        ("--model Qwen3-8B --metric bf16", ["--metric decode"]),
        ("--model Qwen3-8B --shape 4096", ["other work"]),
        ("--model Qwen3-8B --got 30TFLOPS", ["tokens/s"]),
        ("--model Qwen3-8B --context 1.5", ["number of tokens"]),
        ("--model Qwen3-8B --engine vllm --gpu-layers 3", ["--gpu-layers"]),
        ("--model Qwen3-8B --metric decode --sequence 512", ["--metric train"]),
        ("--model Qwen3-8B --metric train --context 512", ["--context"]),
        ("--got 30t/s", ["--model"]),
        ("--model Qwen3-33B", ["'Qwen3-32B'"]),
        ("--model nowhere/config.json", ["cannot read"]),
        ("--model Qwen3-8B --generate 600 --got 5s", ["ms/token"]),
        ("--model Qwen3-8B --prompt 400 --got 90ms", ["--metric prefill"]),
        ("--model Qwen3-8B --gpus 300", ["256"]),
        ("--model Qwen3-8B --metric train --quant NF4", ["QLoRA"]),
        ("--metric bf16 --shape 4096 --batch max", ["language model"]),
    ],
)
def test_a_bad_question_gets_a_clear_error(flags, words):
    done = truepeak("explain --gpu 4090", flags)
    assert done.returncode == 2
    assert [word for word in words if word not in done.stderr] == []


def test_training_gives_the_mfu_its_formula_and_published_runs():
    given = answer("--gpu 'A100 SXM4 80GB' --metric train --model Llama-2-7B --sequence 4096 --got 3500t/s")
    operations = 6 * 6738149376 + 12 * 32 * 4096 * 4096
    assert given.result["mfu"] == pytest.approx(3500 * operations / 311.9e12, rel=1e-3)
    assert given.steps[-1]["to"] / given.steps[0]["from"] == pytest.approx(given.result["mfu"])
    assert (given.verdict, given.result["unit"]) == ("healthy", "token/s")
    for words in ("6N + 12 x layers x hidden x sequence", "on the A100", "llm-foundry", "truepeak profile"):
        assert words in given.words


def test_training_that_cannot_be_of_all_the_weights_also_gets_the_mfu_of_adapters():
    flags = "--metric train --model Llama-3.1-8B --sequence 2048 --got 2500t/s --gpu"
    assert "LoRA" in json.dumps(document("explain", flags, "4090")["notes"])
    assert "LoRA" not in json.dumps(document("explain", flags, "B200").get("notes"))


def test_a_total_of_training_is_shared_among_its_gpus_or_else_suspected():
    flags = "--gpu 'H100 SXM' --metric train --model Llama-2-7B --sequence 4096"
    alone = answer(flags, "--got 9000t/s").result["mfu"]
    assert answer(flags, "--got 72000t/s --gpus 8").result["mfu"] == pytest.approx(alone)
    assert answer(flags, "--tokens-per-second 9000 --gpus 8").result["mfu"] == pytest.approx(alone)
    total = answer(flags, "--got 72000t/s")
    assert (total.verdict, total.guesses[0]) == ("impossible", "summed-rate")
    assert answer(flags, "--got 9000t/s --gpus 8").guesses[0] == "summed-rate"


@pytest.mark.parametrize(("board", "rate"), [("3090", 140), ("3090", 5000), ("H100 SXM", 2500), ("H100 SXM", 30000)])
def test_a_bare_rate_that_could_be_inference_is_not_judged_as_training(board, rate):
    given = answer(["--gpu", board], f"--parameters 7B --tokens-per-second {rate}")
    assert given.verdict == "unknown"
    assert "--metric decode" in given.words


def test_a_bare_rate_is_judged_once_it_is_said_what_it_is():
    flags = "--gpu 3090 --parameters 7B --tokens-per-second 140 --metric"
    assert answer(flags, "decode").verdict == "healthy"
    assert answer(flags, "train").verdict == "limited"


@pytest.mark.parametrize(("kept", "verdict"), [(60, "limited"), (40, "suspect")])
def test_a_lowered_limit_excuses_a_further_fall_but_not_any(kept, verdict):
    assert answer(f"--gpu 4090 --power-limit 300 --before 100t/s --got {kept}t/s").verdict == verdict
