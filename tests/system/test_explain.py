import errno
import os
import re

import pytest
from asking import answer, truepeak
from prose import holds

LAPTOP = "--gpu 'RTX 500 Ada' --metric fp16.acc16 --got 29.1TFLOPS --clock 2025 --shape 4096 --batch 16"


def test_the_laptop_is_at_88_percent_of_its_true_peak():
    given = answer(LAPTOP, "--expected 56TFLOPS")
    assert given.verdict == "healthy"
    assert given.after("clock") == pytest.approx(33.18e12, rel=1e-3)
    assert "88%" in given.words
    assert "RTX A500" in given.steps[0]["evidence"]


@pytest.mark.parametrize(
    ("board", "metric", "expected", "causes"),
    [
        ("RTX 500 Ada", "fp16.acc16", "147.4 TFLOPS", ["sparsity", "precision"]),
        ("H100 SXM", "bf16", "1,979 TFLOPS", ["sparsity"]),
        ("H100 SXM", "bf16", "2 PFLOPS", ["sparsity"]),
        ("H100 SXM", "bf16", "989 TFLOPS", []),
        ("H100 PCIe", "bf16", "989 TFLOPS", ["wrong-board"]),
        ("H100 PCIe", "memory.read", "3.35 TB/s", ["wrong-board"]),
        ("A10G", "bf16", "125 TFLOPS", ["wrong-board"]),
        ("4090", "tensor.fp16", "330 TFLOPS", ["accumulate"]),
        ("4090", "bf16", "330 TFLOPS", ["sparsity"]),
        ("4090", "tensor.fp16", "82.6 TFLOPS", ["precision"]),
        ("5090", "fp8", "3352 TOPS", ["sparsity", "precision"]),
        ("A100 SXM4 80GB", "fp32", "156 TFLOPS", ["precision"]),
        ("A100 SXM4 80GB", "bf16", "258 TFLOPS", ["reference"]),
        ("K80", "fp32", "8.73 TFLOPS", ["wrong-board"]),
        ("AGX Orin", "int8", "275 TOPS", ["op-counting", "sparsity"]),
        ("C1060", "fp32", "933 GFLOPS", ["op-counting"]),
        ("4090", "memory.read", "939 GB/s", ["units"]),
        ("4090", "pcie.h2d", "64 GB/s", ["units"]),
    ],
)
def test_what_an_expected_figure_really_is(board, metric, expected, causes):
    given = answer(["--gpu", board, "--metric", metric, "--expected", expected])
    about_the_figure = [step for step in given.steps if step["basis"] == "specification"]
    assert [step["cause"] for step in about_the_figure] == causes
    assert given.steps[0]["from"] == given.result["expected"]
    assert not causes or about_the_figure[-1]["to"] == pytest.approx(given.result["peak"])


@pytest.mark.parametrize(
    ("flags", "verdict", "first_guess"),
    [
        ("--gpu 'H100 SXM' --metric bf16 --got 51TFLOPS", "suspect", "precision"),
        ("--gpu 'H100 SXM' --metric bf16 --shape 8192 --got 350TFLOPS", "suspect", "op-counting"),
        ("--gpu 'H100 SXM' --metric bf16 --shape 8192 --got 20us", "impossible", "no-sync"),
        ("--gpu 'H100 SXM' --metric fp32 --shape 8192 --got 370TFLOPS", "impossible", "precision"),
        ("--gpu 'H100 SXM' --metric bf16 --shape 256 --got 20us", "limited", "launch-overhead"),
        ("--gpu 4090 --metric fp16.acc16 --got 168TFLOPS", "suspect", "accumulate"),
        ("--gpu 4090 --metric memory.copy --got 455GB/s --size 1GB", "suspect", "counted-once"),
        ("--gpu 4090 --metric memory.read --got 3000GB/s", "impossible", "cache-resident"),
        ("--gpu 4090 --metric memory.read --got 1030GB/s", "impossible", "memory-clock"),
        ("--gpu 4090 --metric pcie.h2d --got 6.4GB/s --host-memory pinned", "suspect", "link"),
        ("--gpu 4090 --metric pcie.h2d --got 10GB/s --link gen4x16", "suspect", "pageable"),
        ("--gpu 4090 --metric pcie.h2d --got 26GB/s --link gen1x16", "impossible", "link"),
        ("--gpu 4090 --metric fp32 --got 70TFLOPS --throttle thermal", "limited", "thermal"),
        ("--gpu 4090 --metric fp32 --got 70TFLOPS --throttle power-brake", "suspect", "hardware-slowdown"),
    ],
)
def test_a_remainder_that_fits_a_known_mistake(flags, verdict, first_guess):
    given = answer(flags)
    assert (given.verdict, given.guesses[0]) == (verdict, first_guess)


@pytest.mark.parametrize(
    ("flags", "verdict", "cause", "kept"),
    [
        ("--gpu 4090 --metric fp32 --got 62TFLOPS --clock 2016 --throttle thermal", "limited", "thermal", 0.8),
        ("--gpu 'A100 SXM4 80GB' --metric fp32 --got 9.5TFLOPS --clock 705", "suspect", "clock", 0.5),
        ("--gpu 'H100 SXM' --metric bf16 --got 520TFLOPS --power-limit 350", "limited", "power-cap", 0.707),
        ("--gpu 4090 --metric memory.read --got 450GB/s --memory-clock 5250", "limited", "memory-clock", 0.5),
        ("--gpu 4090 --metric memory.read --got 1030GB/s --memory-clock 23100", "healthy", "memory-clock", 1.1),
        ("--gpu K40 --metric memory.copy --got 195GB/s --ecc on", "healthy", "ecc", 0.885),
        ("--gpu 4090 --metric pcie.d2h --got 6GB/s --link 'PCIe 4.0 x4'", "limited", "link", 0.25),
        ("--gpu T4 --metric bf16 --got 2.5TFLOPS", "limited", "precision", 0.125),
        ("--gpu TX1 --metric fp32 --flops 225e6 --bytes 2.7GB --got 130ms", "healthy", "memory-bound", 0.00418),
    ],
)
def test_a_fact_becomes_a_step_of_its_size(flags, verdict, cause, kept):
    given = answer(flags)
    assert (given.verdict, given.kept[cause]) == (verdict, pytest.approx(kept, rel=0.01))


def test_advice_names_the_padded_shape():
    given = answer("--gpu 'H100 SXM' --metric bf16 --shape 8192x50257x768 --got 97TFLOPS")
    assert given.verdict == "limited"
    assert "8192x50304x768" in given.words


def test_a_modelled_loss_that_the_result_disproves_limits_nothing():
    flags = "--gpu T4 --metric pcie.h2d --link gen3x16 --host-memory pageable --got"
    assert [answer(flags, rate).verdict for rate in ("6GB/s", "12GB/s")] == ["limited", "healthy"]


def test_a_link_has_no_part_in_a_copy_within_the_board():
    given = answer("--gpu 'Quadro 4000' --metric memory.copy --got 45GB/s --link gen1x16")
    assert "link" not in [*given.kept, *given.guesses]
    assert holds(given.words, "gen1x16")


@pytest.mark.parametrize(("mfu", "verdict"), [("35%", "healthy"), ("0.35", "healthy"), ("4%", "limited")])
def test_a_program_never_accuses_the_board(mfu, verdict):
    given = answer("--gpu 'H100 SXM' --mfu", mfu)
    assert given.verdict == verdict
    assert given.steps[-1]["from"] == pytest.approx(726e12, rel=0.02)


def test_tokens_give_the_mfu():
    given = answer("--gpu 'H100 SXM' --parameters 7B --tokens-per-second 9.5k")
    assert given.steps[-1]["to"] == pytest.approx(6 * 7e9 * 9500)
    assert given.result["mfu"] == pytest.approx(0.403, abs=1e-3)
    assert answer("--gpu 'H100 SXM' --mfu 120%").verdict == "impossible"


def test_a_slow_kernel_of_ones_own_is_not_the_boards_fault():
    flags = "--gpu 3090 --metric fp32 --shape 4096 --got 2TFLOPS"
    given = answer(flags, "--own-kernel")
    assert (answer(flags).verdict, given.verdict, given.guesses[0]) == ("suspect", "limited", "slow-kernel")
    assert "ncu --csv" in given.candidates[0]["check"]


@pytest.mark.parametrize(
    ("flags", "value", "token"),
    [
        ("--metric memory.copy --got '879.6 Gb/s'", 879.6e9, "880 GB/s"),
        ("--metric pcie.h2d --got '200 Gb/s'", 25e9, "25.0 GB/s"),
        ("--metric fp16 --shape 8192 --got 160TFLOPS", 160e12, "tensor.fp16"),
        ("--metric memory.copy --size 1GiB --got '2,5 ms'", 2 * 2**30 / 2.5e-3, ""),
    ],
)
def test_charitable_readings(flags, value, token):
    given = answer("--gpu 4090", flags)
    assert (given.verdict, given.result["sustained"]["value"]) == ("healthy", pytest.approx(value))
    assert token in given.notes
    assert bool(token) == bool(given.notes)


def test_a_name_for_several_boards_serves_where_their_answers_agree():
    assert "A100 SXM4 80GB" in answer("--gpu a100 --metric fp32 --got 18TFLOPS").notes
    assert truepeak("explain --gpu a100 --metric memory.read --got 1400GB/s").returncode == 2


def test_a_board_described_by_flags():
    board = (
        "--gpu 'GeForce RTX 3080 Laptop' --sms 48 --boost-clock 1710 --capability 8.6 --bus-bits 256 --memory-rate 14"
    )
    assert answer(board, "--metric bf16 --got 38TFLOPS").result["peak"] == pytest.approx(48 * 512 * 1710e6)
    assert answer(board, "--metric memory.read --got 400GB/s").result["peak"] == pytest.approx(448e9)


@pytest.mark.parametrize(
    ("flags", "tokens"),
    [
        ("", ["--gpu", "--got", "--from"]),
        ("--gpu 4090 --metric fp32 --got=-5TFLOPS", ["--got", "-5TFLOPS", "negative"]),
        ("--gpu 4090 --metric fp32 --got '-5 TFLOPS'", ["--got", "-5 TFLOPS", "negative"]),
        ("--gpu 4090 --metric fp32 --got 5", ["--got", "5", "unit"]),
        ("--gpu 4090 --metric fp32 --got 5GB/s", ["--got", "fp32", "TFLOPS", "memory.copy"]),
        ("--gpu 4090 --metric memory.copy --got 5GB", ["--got", "5GB", "size"]),
        ("--gpu 4090 --metric fp32 --got 5ms", ["--shape"]),
        ("--gpu 4090 --metric fp61 --got 5TFLOPS", ["fp61", "fp64", "fp16"]),
        ("--gpu 4090 --got 5TFLOPS", ["--metric"]),
        ("--metric fp32 --got 5TFLOPS", ["--gpu"]),
        ("--gpu 4090 --metric memory.copy --got 5GB/s --shape 64", ["--shape", "memory.copy", "--size"]),
        ("--gpu 4090 --metric fp32 --got 5TFLOPS --throttle hot", ["--throttle", "thermal"]),
        ("--gpu h100 --metric bf16 --got 600TFLOPS", ["H100 PCIe"]),
        ("--gpu 'rtx 4091' --metric fp32 --got 5TFLOPS", ["rtx 4091", "GeForce RTX 4090"]),
        ("--gpu 'gtx 750' --metric fp32 --got 1TFLOPS", ["--sms"]),
        ("--gpu mystery --sms 10 --metric fp32 --got 1TFLOPS", ["--capability"]),
        ("--gpu 'H100 80GB' --metric bf16 --got 430TFLOPS", ["H100 PCIe"]),
        ("--gpu 'quadro 5000' --metric fp32 --got 1TFLOPS", ["quadro 5000", "Quadro P5000", "--sms"]),
        ("--gpu 'H100 SXM' --metric bf16 --got 1500TFLOPS --clock 3000", ["--clock", "3000", "1980"]),
        ("--gpu 4090 --capability 8.6 --metric fp32", ["--capability", "8.9", "8.6"]),
        ("--gpu 4090 --metric fp32 --shape 1,024x512", ["MxNxK"]),
        ("--from absent.txt", ["absent.txt", os.strerror(errno.ENOENT)]),
        ("--from .", [os.strerror(errno.EISDIR)]),
    ],
)
def test_bad_input_is_named(flags, tokens):
    done = truepeak("explain", flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert holds(done.stderr, *tokens)


H100 = "--gpu 'H100 SXM' --metric bf16"


@pytest.mark.parametrize(
    ("flags", "verdict", "cause"),
    [
        (f"{H100} --got 420TFLOPS --power-limit 300 --clock 850", "limited", "power-cap"),
        (f"{H100} --got 730TFLOPS --clock 1400 --throttle thermal,power", "healthy", "power-cap"),
        (f"{H100} --got 600TFLOPS --clock 1150 --throttle thermal,power", "limited", "thermal"),
        (f"{H100} --got 720TFLOPS --clock 1400 --throttle applications", "healthy", "clock-setting"),
        (f"{H100} --got 720TFLOPS --throttle power-brake", "suspect", "hardware-slowdown"),
        (f"{H100} --shape 128 --got 14us", "limited", "launch-overhead"),
        (f"{H100} --shape 256 --got 200TFLOPS", "impossible", "no-sync"),
        (f"{H100} --shape 256 --got 45TFLOPS", "unknown", "no-sync"),
        ("--gpu 'H100 SXM' --mfu 90%", "unknown", "op-counting"),
        ("--gpu 'H100 SXM' --metric fp16 --shape 8192 --own-kernel --got 600TFLOPS", "healthy", "practical-ceiling"),
        ("--gpu T4 --metric tensor.fp16 --got 24TFLOPS --clock 1590", "healthy", "clock"),
        ("--gpu 4090 --metric bf16 --shape 8192 --got 110TFLOPS", "suspect", "clock"),
        ("--gpu '4090 laptop' --metric bf16 --got 40TFLOPS --power-limit 150", "suspect", "op-counting"),
        ("--gpu 'Orin Nano' --metric bf16 --got 14TFLOPS", "healthy", "clock"),
        ("--gpu 5090 --metric memory.copy --size 32MiB --got 5000GB/s", "healthy", "cache-resident"),
        ("--gpu RTX 4090 --metric fp32 --got 85 TFLOPS", "healthy", "clock"),
    ],
)
def test_verdicts_at_the_edges(flags, verdict, cause):
    given = answer(flags)
    assert given.verdict == verdict
    assert cause in [*given.kept, *given.guesses]


@pytest.mark.parametrize(
    ("board", "metric", "expected"),
    [("H100 SXM", "bf16", "620 TFLOPS"), ("H100 SXM", "memory.read", "3100 GB/s"), ("4090", "bf16", "160 TFLOPS")],
)
def test_a_measurement_is_not_taken_for_a_rating(board, metric, expected):
    assert answer(["--gpu", board, "--metric", metric, "--expected", expected]).steps[0]["cause"] == "reference"


def test_the_shape_that_is_advised_takes_no_longer():
    board = "--gpu 'V100 SXM2 32GB' --metric fp16 --clock 1400 --shape"
    given = answer(board, "2304x1280x8192")
    [(m, n)] = set(re.findall(r"(\d+)x(\d+)x8192", " ".join(given.advice))) - {("2304", "1280")}
    area = int(m) * int(n)
    larger = answer(board, f"{m}x{n}x8192")
    assert area > 1.05 * 2304 * 1280
    assert area / larger.steps[-1]["to"] <= 1.03 * 2304 * 1280 / given.steps[-1]["to"]
