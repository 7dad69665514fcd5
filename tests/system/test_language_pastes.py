"""`explain --from` on the output of language models' engines."""

import pytest
from asking import answer, answers, document, truepeak
from conftest import ROOT

PASTED = ROOT / "tests" / "pasted"
OLLAMA_RATES = "eval count: 400 token(s)\neval duration: 4s\neval rate: 100.00 tokens/s\n"


@pytest.mark.parametrize("form", ["md", "csv", "json", "jsonl", "sql", "prompt-and-generation"])
def test_a_good_h100_is_healthy_in_every_format_of_llama_bench(form):
    given = answers(["--from", PASTED / f"h100-llama-bench-{form}.txt"])
    assert [each.result["id"] for each in given[:2]] == ["prefill", "decode"]
    for each in given:
        assert (each.verdict, each.result["board"], each.result["params"]["quant"]) == ("healthy", "H100 SXM", "Q4_K_M")
    assert given[1].result["sustained"]["value"] == pytest.approx(267, rel=0.01)


@pytest.mark.parametrize("name", ["batched-bench", "cli", "completion", "server-log"])
def test_a_good_h100_is_not_accused_by_the_other_tools_of_llama_cpp(name):
    given = answers(
        ["--from", PASTED / f"h100-llama-{name}.txt"], "--gpu 'H100 SXM' --model Llama-3.1-8B --quant Q4_K_M"
    )
    assert {each.verdict for each in given if each.result["id"] == "decode"} == {"healthy"}
    assert {each.verdict for each in given} <= {"healthy", "unknown"}


def test_ollama_shows_the_model_and_its_share_on_the_cpu():
    saved = document("explain --gpu 4080", ["--from", PASTED / "ollama.txt"])
    (result,) = saved["results"]
    assert (result["params"]["model"], result["params"]["engine"]) == ("Gemma-3-27B", "ollama")
    assert result["ledger"]["verdict"] == "limited"
    assert "spilled-memory" in [step["cause"] for step in result["ledger"]["steps"]]
    # The short prompt is not judged, but it is kept.
    assert [rate["tokens_per_second"] for rate in saved["readings"][0]["gpus"][0]["token_rates"]] == [100, 5]


def test_a_servers_batch_is_the_requests_that_really_ran_at_once():
    given = answer("--gpu L40S", ["--from", PASTED / "vllm-bench.txt"])
    assert given.result["params"] | {"batch": 13, "prompt": 1024, "generate": 128} == given.result["params"]
    assert "2 of the 100 requests failed" in given.words


def test_a_file_that_names_no_model_or_board_is_read_and_asks_for_them():
    given = answer("--from -", paste="eval count: 400 token(s)\neval duration: 8s\neval rate: 50.00 tokens/s\n")
    assert (given.verdict, given.result["sustained"]["value"]) == ("unknown", 50)
    assert "--model" in given.words
    assert "--gpu" in given.words


def test_a_slow_request_accuses_the_board_only_where_all_layers_are_known_to_be_on_it():
    rates = "eval count: 400 token(s)\neval duration: 10s\neval rate: 40.00 tokens/s\n"
    loaded = "NAME ID SIZE PROCESSOR UNTIL\nllama3.1:8b  46e0c10c039e  6.7 GB  100% GPU  4 minutes from now\n"
    flags = "--gpu 4090 --model llama3.1:8b --context 100 --from -"
    unseen = answer(flags, paste=rates)
    assert (unseen.verdict, unseen.guesses[0]) == ("unknown", "spilled-memory")
    assert answer(flags, paste=loaded + rates).verdict == "suspect"


def test_the_state_in_one_file_explains_the_rate_in_another(tmp_path):
    state = tmp_path / "gpu.csv"
    state.write_text(
        "name, clocks.sm [MHz], power.draw [W], power.limit [W], utilization.gpu [%]\n"
        "NVIDIA GeForce RTX 3090, 900 MHz, 179 W, 180 W, 99 %\n"
    )
    rates = "eval count: 400 token(s)\neval duration: 5s\neval rate: 80.00 tokens/s\n"
    given = answer("--model llama3.1:8b --from - --from", [state], paste=rates)
    assert given.result["board"] == "GeForce RTX 3090"
    assert given.kept["power-cap"] < 0.9


@pytest.mark.parametrize("state", ["table.txt", "query.txt"])
def test_a_second_process_on_the_gpu_is_the_first_guess(state):
    given = answer("--model llama3.1:8b --context 0 --got 40t/s --from", [PASTED / state])
    assert (given.verdict, given.guesses[0]) == ("unknown", "shared-device")
    assert "Other work shares this device" in given.words


@pytest.mark.parametrize(
    ("above", "model"),
    [
        ("$ ollama run deepseek-r1 --verbose\n", "DeepSeek-R1-0528-Qwen3-8B"),
        ("$ ollama run llama3.1:8b --verbose\nYou can use: ollama run qwen3:32b\n", "Llama-3.1-8B"),
        ("$ ollama run llama3.1:8b --verbose\nollama run qwen3:32b\n", "Llama-3.1-8B"),
        ("$ ollama run llama3.1:8b --verbose\n$ ollama run qwen3:8b\n", "Qwen3-8B"),
    ],
)
def test_the_model_is_the_one_that_ollama_ran(above, model):
    assert answer("--gpu 3090 --from -", paste=above + OLLAMA_RATES).result["params"]["model"] == model


def test_a_run_without_the_gpu_reads_its_prompt_on_the_cpu():
    table = (
        "| model | size | params | backend | threads | test | t/s |\n| --- | --- | --- | --- | --- | --- | --- |\n"
        "| llama 7B Q4_0 | 3.56 GiB | 6.74 B | CPU | 8 | pp512 | 51.47 ± 3.76 |\n"
    )
    given = answer("--gpu 3090 --from -", paste=table)
    assert (given.verdict, "does not use the GPU at all" in given.words) == ("limited", True)
    assert 0.5 < given.kept["unexplained"] < 2


def test_a_servers_command_gives_its_gpus_and_its_quantization():
    command = "vllm serve Qwen/Qwen3-8B -tp 2 --pipeline-parallel-size=2 --quantization fp8\n"
    saved = document("explain --gpu L40S --from -", paste=command + (PASTED / "vllm-bench.txt").read_text())
    params = saved["results"][0]["params"]
    assert (params["gpus"], params["quant"]) == (4, "FP8")
    assert saved["readings"][0]["gpus"][0]["token_rates"][0]["tokens_per_second"] == 501.76


def test_flags_override_the_output():
    flags = ["--from", PASTED / "h100-llama-bench-md.txt"]
    assert answer(flags, "--metric prefill --prompt 4096").result["params"]["prompt"] == 4096
    assert "spilled-memory" not in answer("--gpu 5090 --gpu-layers 99 --from", [PASTED / "ollama.txt"]).kept


def test_a_phase_that_the_output_lacks_is_an_error():
    done = truepeak("explain --gpu L40S --metric prefill --from", [PASTED / "vllm-bench.txt"])
    assert (done.returncode, "no rate of prefill" in done.stderr) == (2, True)
