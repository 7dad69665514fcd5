"""Sets `truepeak.measure` beside Triton's `do_bench`, and tries the rest of the Python package on a real GPU.

From the sources: TRUEPEAK_PROGRAM=build/truepeak PYTHONPATH=python python bench/measure_targets.py
"""

import statistics
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
import triton.testing

import truepeak

Call = Callable[[], object]
Kernel = tuple[Call, dict[str, Any]]

AGREES_WITHIN = 0.03
ROUNDS = 4
# Each timing starts from the same state of the GPU's power control.
REST_SECONDS = 0.1


def random(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def multiply(size: int) -> Kernel:
    a, b, c = (random(size, size) for _ in range(3))
    return lambda: torch.mm(a, b.T, out=c), {"shape": (size, size, size), "dtype": a.dtype}


def add(count: int) -> Kernel:
    a, b, c = (random(count, dtype=torch.float32) for _ in range(3))
    return lambda: torch.add(a, b, out=c), {"bytes": 3 * a.nbytes}


def softmax() -> Kernel:
    x = random(8192, 4096)
    return lambda: torch.softmax(x, dim=-1), {"bytes": 2 * x.nbytes}


def layer_norm() -> Kernel:
    x = random(4096, 1024)
    return lambda: torch.nn.functional.layer_norm(x, (1024,)), {"bytes": 2 * x.nbytes}


def attention() -> Kernel:
    batch, heads, length, width = 4, 16, 2048, 128
    q, k, v = (random(batch, heads, length, width) for _ in range(3))
    work = {"flops": 4 * batch * heads * length**2 * width, "bytes": 4 * q.nbytes, "dtype": q.dtype}
    return lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v), work


@triton.jit  # type: ignore[misc]
def double_each(source: tl.tensor, target: tl.tensor, block: tl.constexpr) -> None:
    places = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(target + places, 2 * tl.load(source + places))


def triton_kernel() -> Kernel:
    x, y = (random(1 << 24, dtype=torch.float32) for _ in range(2))
    return lambda: double_each[(len(x) // 1024,)](x, y, block=1024), {"bytes": 2 * x.nbytes}


KERNELS: dict[str, Callable[[], Kernel]] = {
    "multiply 8192": lambda: multiply(8192),
    "multiply 1024": lambda: multiply(1024),
    "add 64 Mi": lambda: add(1 << 26),
    "softmax": softmax,
    "layer norm": layer_norm,
    "attention": attention,
    "Triton kernel": triton_kernel,
}


def rested(timing: Callable[[], Any]) -> Any:  # noqa: ANN401
    time.sleep(REST_SECONDS)
    return timing()


def compare(name: str) -> None:
    call, work = KERNELS[name]()
    call()
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(rested(lambda: truepeak.measure(call, **work)))
        theirs.append(rested(lambda: triton.testing.do_bench(call, return_mode="all")))
    seconds = statistics.median(each.seconds for each in ours)
    median = statistics.median(map(statistics.median, theirs)) / 1e3
    mean = statistics.median(map(statistics.mean, theirs)) / 1e3
    last = ours[-1]
    print(
        f"{name:<15}{seconds * 1e6:>9.2f}{median * 1e6:>9.2f}{seconds / median - 1:>+8.1%}{mean * 1e6:>9.2f}"
        f"{seconds / mean - 1:>+8.1%}{last.share_of_peak:>7.0%}{last.attainable_seconds * 1e6:>12.2f}  {last.verdict}"
    )
    assert not last.includes_host
    assert abs(seconds / median - 1) <= AGREES_WITHIN, f"{name} differs by over {AGREES_WITHIN:.0%}"


def whole_report() -> None:
    call, work = multiply(4096)
    print(truepeak.measure(call, **work))


def warm_cache() -> None:
    """A CUDA graph keeps the host out too, so it is the peer of a warm timing."""
    for name, (call, work) in {
        "add 1 Ki": add(1024),
        "add 2 Mi": add(1 << 21),
        "multiply 1024": multiply(1024),
    }.items():
        warm, cold = truepeak.measure(call, cache="warm", **work), truepeak.measure(call, **work)
        graph = triton.testing.do_bench_cudagraph(call, rep=2, return_mode="median") / 1e3
        print(
            f"{name}: warm {warm.seconds * 1e6:.2f} us ({warm.verdict}, {len(warm.samples)} samples), "
            f"in a graph {graph * 1e6:.2f} us, cold {cold.seconds * 1e6:.2f} us ({cold.verdict})"
        )
        assert not warm.includes_host


def with_cupy() -> None:
    import cupy

    x, y = cupy.ones(1 << 26, dtype=cupy.float32), cupy.ones(1 << 26, dtype=cupy.float32)

    def report(where: str) -> None:
        result = truepeak.measure(lambda: cupy.add(x, x, out=y), flops=x.size, bytes=2 * x.nbytes, dtype=x.dtype)
        print(f"CuPy on {where}: {result.seconds * 1e6:.1f} us, {result.verdict}")

    report("the default stream")
    with cupy.cuda.Stream(non_blocking=True):
        report("its own stream")


def other_streams() -> None:
    (call, work), (small, _) = add(1 << 26), add(1024)
    side = torch.cuda.Stream()
    torch.cuda.synchronize()

    def aside() -> None:
        with torch.cuda.stream(side):
            call()

    def partly_aside() -> None:
        small()
        aside()

    def joined() -> None:
        side.wait_stream(torch.cuda.current_stream())
        aside()
        torch.cuda.current_stream().wait_stream(side)

    def show(name: str, result: truepeak.Measurement) -> None:
        print(f"{name}: {result.seconds * 1e6:.1f} us, includes_host={result.includes_host}")

    show("default stream", truepeak.measure(call, **work))
    with torch.cuda.stream(side):
        show("current side stream", truepeak.measure(call, **work))
    show("named side stream", truepeak.measure(aside, stream=side, **work))
    show("joined side stream", truepeak.measure(joined, **work))
    show("waits for the GPU", truepeak.measure(lambda: (call(), torch.cuda.synchronize()), **work))
    unseen: dict[str, Call] = {"no work": lambda: None, "all aside": aside, "partly aside": partly_aside}
    wrongly_timed = []
    for name, function in unseen.items():
        try:
            show(name, truepeak.measure(function, **work))
            wrongly_timed.append(name)
        except truepeak.CannotMeasure as refusal:
            print(f"{name}: refused, since {refusal.message}")
    assert not wrongly_timed


def profiled_block() -> None:
    layers = [torch.nn.Linear(2048, 8192), torch.nn.GELU(), torch.nn.Linear(8192, 2048)]
    model, batch = torch.nn.Sequential(*layers).cuda(), random(4096, 2048, dtype=torch.float32)

    def steps() -> None:
        for _ in range(4):
            model.zero_grad()
            model(batch).square().mean().backward()

    steps()
    with truepeak.profile() as profile:
        steps()
    print("\n".join(str(profile).splitlines()[:14]))
    with torch.profiler.profile(record_shapes=True) as profiler:
        steps()
    print(f"The block's step is {profile.seconds:.5f} s, and a profiler's {truepeak.profile(profiler).seconds:.5f} s.")


def passes(part: Callable[..., None], *arguments: str) -> bool:
    try:
        part(*arguments)
    except Exception:
        traceback.print_exc(limit=-3, file=sys.stdout)
        return False
    return True


def main() -> int:
    start = time.monotonic()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, Triton {triton.__version__}. Times are in us.")
    print(f"{'':<15}{'measure':>9}{'do_bench median':>17}{'do_bench mean':>17}{'peak':>7}{'attainable':>12}")
    outcomes = [passes(compare, name) for name in KERNELS]
    for part in (whole_report, warm_cache, other_streams, with_cupy, profiled_block):
        print(f"\n{part.__name__}:", flush=True)
        outcomes.append(passes(part))
    print(f"\n{sum(outcomes)} of {len(outcomes)} parts passed, in {time.monotonic() - start:.0f} s.")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
