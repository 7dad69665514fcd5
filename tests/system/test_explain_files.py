import json

import pytest
from asking import SHARED, answer, answers, document, needs_shared, truepeak
from conftest import ROOT
from prose import holds

PASTED = ROOT / "tests" / "pasted"
COLUMNS = (
    "index, name, utilization.gpu [%], clocks.sm [MHz], power.draw [W], power.limit [W], temperature.gpu, "
    "clocks_event_reasons.active, pcie.link.gen.current, pcie.link.width.current\n"
)
CAPPED = "NVIDIA H100 80GB HBM3, 100 %, 1400 MHz, 699 W, 700 W, 60, 0x0000000000000004, 5, 16"
IDLE = "NVIDIA H100 80GB HBM3, 0 %, 345 MHz, 70 W, 700 W, 30, 0x0000000000000001, 1, 16"
HOT = "NVIDIA H100 80GB HBM3, 100 %, 1200 MHz, 480 W, 700 W, 88, 0x0000000000000020, 5, 16"
BRAKED = "NVIDIA H100 80GB HBM3, 0 %, 86 MHz, 68 W, 700 W, 30, 0x0000000000000088, 5, 16"
RESULT = "--metric bf16 --got 730TFLOPS --from -"


def gpus(*rows):
    return COLUMNS + "".join(f"{index}, {row}\n" for index, row in enumerate(rows))


@needs_shared
def test_every_sample_file_gives_the_values_of_its_index():
    folder = SHARED / "files" / "tools"
    for entry in json.loads((folder / "index.json").read_text()):
        (reading,) = document("explain --from", [folder / entry["file"]])["readings"]
        first = reading["gpus"][0] | reading["gpus"][0]["samples"][0]
        assert (reading["format"], len(reading["gpus"])) == (entry["format"], entry["gpus"]), entry["file"]
        for key, value in entry["first"].items():
            assert first[key] == (pytest.approx(value) if isinstance(value, float) else value), (entry["file"], key)


@needs_shared
def test_the_laptops_fragment_gives_the_power_cap_and_the_gain():
    given = answer("--from", [SHARED / "files" / "tools" / "laptop-thread-fragment.txt"])
    assert given.kept["power-cap"] == pytest.approx((31.14 / 35) ** 0.5)
    assert holds(" ".join(given.advice), "35 W", "6%")


def test_a_snapshot_says_what_limits_each_gpu():
    capped, idle, hot, braked = answers("--from -", paste=gpus(CAPPED, IDLE, HOT, BRAKED))
    assert (capped.verdict, capped.kept["power-cap"]) == ("healthy", pytest.approx(1400 / 1980))
    assert (idle.verdict, idle.steps) == ("unknown", [])
    assert (idle.command, holds(idle.words, "idle")) == ("nvidia-smi -q", True)
    assert (hot.verdict, hot.kept["thermal"]) == ("limited", pytest.approx(1200 / 1980))
    assert (braked.verdict, braked.guesses) == ("suspect", ["hardware-slowdown"])


def test_a_loaded_snapshot_gives_the_board_and_the_clock_of_a_result():
    given = answer(RESULT, paste=gpus(CAPPED))
    assert (given.result["board"], given.kept["power-cap"]) == ("H100 SXM", pytest.approx(1400 / 1830))


def test_an_idle_snapshot_is_no_evidence_about_a_result():
    given = answer(RESULT, paste=gpus(IDLE))
    assert (given.verdict, given.steps[0]["basis"]) == ("healthy", "typical")
    assert holds(given.notes, "idle")
    assert "link" not in answer("--metric pcie.h2d --got 52GB/s --from -", paste=gpus(IDLE)).kept


def test_flags_override_files():
    given = answer(RESULT, "--clock 1500 --gpu 'H200 SXM'", paste=gpus(CAPPED))
    assert (given.result["board"], given.kept["power-cap"]) == ("H200 SXM", pytest.approx(1500 / 1830))


def test_a_result_belongs_to_the_loaded_gpu_or_to_the_one_named():
    paste = gpus(IDLE, CAPPED, HOT)
    assert answer(RESULT, paste=paste).result["device"] == 1
    assert "thermal" in answer(RESULT, "--device 2", paste=paste).kept
    absent = truepeak("explain", RESULT, "--device 7", paste=paste)
    assert (absent.returncode, holds(absent.stderr, "7", "--device")) == (2, True)


def test_a_log_counts_its_loaded_part_and_names_its_episodes():
    log = COLUMNS + "".join(f"0, {row}\n" for row in [IDLE] * 50 + [CAPPED] * 16 + [HOT] * 4)
    given = answer("--from -", paste=log)
    assert given.kept["power-cap"] == pytest.approx(1400 / 1980)
    assert holds(given.evidence("thermal"), "20%")


def test_files_add_up():
    alone = answer("--from", [PASTED / "dmon.txt"])
    together = answer("--from", [PASTED / "dmon.txt"], "--from -", paste=gpus(IDLE))
    assert (alone.verdict, together.verdict, together.result["board"]) == ("unknown", "healthy", "H100 SXM")


def test_each_profiled_kernel_gets_a_ledger():
    """Recorded on an H200, from kernels that were written with one fault each."""
    kernels = answers("--from", [ROOT / "tests" / "recordings" / "h200-own-kernels.csv"])
    copy, strided, naive, fma, few_blocks, tail, tiny, chase = kernels
    assert [kernel.verdict for kernel in (copy, fma)] == ["healthy", "healthy"]
    assert (copy.guesses, fma.guesses) == (["memory-bound"], [])
    assert holds(" ".join(copy.advice), "88%")
    assert holds(" ".join(fma.advice), "99%", "compute")
    assert all(kernel.verdict == "limited" for kernel in (strided, naive, few_blocks, tail, tiny, chase))
    assert [kernel.guesses for kernel in (strided, naive, chase)] == [["slow-kernel"]] * 3
    assert holds(strided.candidates[0]["check"], "L2", "64%")
    assert holds(naive.candidates[0]["check"], "L1", "99%")
    assert few_blocks.kept["quantization"] == pytest.approx(16 / 132, rel=0.03)
    assert tail.kept["quantization"] == pytest.approx(140 / 264, rel=0.03)
    assert tiny.kept["launch-overhead"] < 0.1
    assert holds(chase.candidates[0]["check"], "2%")  # of the warps that could hide latency


def test_logged_multiplies_are_judged_by_their_shapes():
    logged = answers("--gpu 'H100 SXM' --from", [PASTED / "cublaslt.txt"])
    limited = [each.result["params"]["shape"] for each in logged if each.kept.get("alignment", 1) < 0.5]
    assert limited == ["4097x4097x4097"]


def test_a_copy_that_nvbandwidth_counts_once():
    paste = "Running device_local_copy.\nmemcpy local GPU(column) bandwidth (GB/s)\n         0\n 0  1490.50\n"
    given = answer("--gpu 'H100 SXM' --from -", paste=paste)
    assert (given.verdict, given.kept["counted-once"]) == ("healthy", 0.5)


@pytest.mark.parametrize(("paste", "word"), [("my GPU is slow\n", "format"), ("", "empty")])
def test_text_of_no_known_format(paste, word):
    done = truepeak("explain --from -", paste=paste)
    assert done.returncode == 2
    assert holds(done.stderr, "standard input", word)


def test_a_name_cannot_command_the_terminal():
    done = truepeak("explain --gpu '\x1b[2Jx' --sms 1 --boost-clock 1000 --capability 8.6 --metric fp32 --got 1GFLOPS")
    assert done.returncode == 0
    assert "\x1b" not in done.stdout


def test_heat_counts_near_the_power_limit_and_at_half_load():
    for row in (HOT.replace("480 W", "640 W"), HOT.replace("100 %", "45 %")):
        assert "thermal" in answer("--from -", paste=gpus(row)).kept


def test_a_fault_in_an_idle_sample_outlasts_the_loaded_ones():
    log = COLUMNS + "".join(f"0, {row}\n" for row in [BRAKED, CAPPED, CAPPED])
    assert [answer(flags, paste=log).verdict for flags in ("--from -", RESULT)] == ["suspect", "suspect"]


def test_a_starved_gpu_is_named():
    log = COLUMNS + "".join(f"0, {row}\n" for row in [IDLE] * 9 + [CAPPED])
    assert holds(" ".join(answer("--from -", paste=log).advice), "10%")


def test_flags_override_the_reasons_of_a_file():
    assert answer("--from - --clock 1100 --throttle thermal", paste=gpus(CAPPED)).kept["thermal"] == pytest.approx(
        1100 / 1980
    )


def test_files_of_different_chips_are_not_joined():
    paste = gpus(IDLE.replace("H100 80GB HBM3", "GeForce RTX 4090"))
    joined = answers("--from - --from", [PASTED / "ncu-details.csv"], paste=paste)
    assert {each.result.get("board") for each in joined if each.result["id"] == "kernel"} == {None}


def test_the_memory_tells_variants_apart():
    paste = "name, memory.total [MiB]\nNVIDIA GeForce RTX 3080, 10240 MiB\n"
    assert answer("--metric fp32 --got 29TFLOPS --from -", paste=paste).result["board"] == "GeForce RTX 3080"


def test_a_log_gives_the_format_of_the_shape_that_was_timed():
    flags = ["--gpu", "H100 SXM", "--got", "1.64 ms", "--from", PASTED / "cublaslt.txt"]
    assert answer(flags, "--shape 8192").result["id"] == "gemm.bf16"
    refused = truepeak("explain", flags)
    assert (refused.returncode, holds(refused.stderr, "--shape")) == (2, True)


@pytest.mark.parametrize("underscore", ["", " "])
def test_tegrastats_without_its_underscores(underscore):
    clean = (PASTED / "tegrastats.txt").read_text()
    readings = [
        document("explain --from -", paste=text)["readings"] for text in (clean, clean.replace("_", underscore))
    ]
    assert readings[0] == readings[1]
