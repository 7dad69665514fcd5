import pytest
from asking import document, truepeak
from prose import holds


def predictions(flags):
    return document("predict", flags)["predictions"]


@pytest.mark.parametrize(
    ("flags", "bound", "ratio"),
    [
        ("--gpu nano --gpu tx1 --metric fp32 --flops 225e6 --bytes 2.7GB", "memory", 1.0),
        ("--gpu nano --gpu tx1 --metric fp32 --shape 4096", "compute", 2.17),
        ("--gpu c1060 --gpu c2050 --metric fp64 --rows 1M --nonzeros 30M", "memory", 1.4),
        ("--gpu 'H100 SXM,H200' --metric bf16 --shape 1x28672x8192", "memory", 1.41),
        ("--gpu 3090,4090 --metric memory.copy --size 1kB", "launch", 1.0),
    ],
)
def test_the_bound_and_the_ratio(flags, bound, ratio):
    first, second = predictions(flags)
    assert (first["bound"], second["bound"], second["ratio"]) == (bound, bound, pytest.approx(ratio, rel=0.015))
    assert second["ratio"] == pytest.approx(first["seconds"] / second["seconds"])


def test_times_of_an_elementwise_multiply():
    (tx1,) = predictions("--gpu tx1 --metric fp32 --flops 225e6 --bytes 2.7GB")
    assert (tx1["roofline_seconds"], tx1["seconds"]) == (pytest.approx(2.7 / 25.6), pytest.approx(0.130, rel=0.05))


def test_the_traffic_of_an_spmv():
    (only,) = predictions("--gpu 4090 --metric fp64 --rows 1000 --nonzeros 5000")
    assert (only["flops"], only["bytes"]) == (10000, 5000 * 12 + 1001 * 4 + 2 * 1000 * 8)


@pytest.mark.parametrize(("board", "longest"), [("c1060", 1024), ("c2050", 4096)])
def test_an_fft_that_outgrows_shared_memory_takes_a_second_pass(board, longest):
    fits, outgrows = (predictions(f"--gpu {board} --fft {n} --batch 1000")[0] for n in (longest, 2 * longest))
    assert (fits["bytes"], outgrows["bytes"]) == (1000 * longest * 16, 4 * fits["bytes"])


def test_a_described_board_joins_the_named_ones():
    twin = "--gpu 'GeForce twin' --sms 128 --boost-clock 2520 --capability 8.9 --bus-bits 384 --memory-rate 21"
    named, described = predictions(f"--gpu 4090 {twin} --metric bf16 --shape 8192")
    assert described["roofline_seconds"] == pytest.approx(named["roofline_seconds"])


@pytest.mark.parametrize(
    ("flags", "tokens"),
    [
        ("--gpu 4090 --metric fp32", ["--shape"]),
        ("--gpu 4090 --shape 64", ["--metric"]),
        ("--metric fp32 --shape 64", ["--gpu"]),
        ("--gpu h100 --metric bf16 --shape 8192", ["H100 NVL"]),
        ("--gpu 4090 --rows 5", ["--nonzeros"]),
        ("--gpu 4090 --fft 64 --metric int8", ["fp32"]),
        ("--gpu 1080 --metric int8 --shape 64", ["GTX 1080", "tensor.int8"]),
    ],
)
def test_bad_input_is_named(flags, tokens):
    done = truepeak("predict", flags)
    assert done.returncode == 2
    assert holds(done.stderr, *tokens)
