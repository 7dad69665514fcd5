"""`program.py NAME [SECONDS]` repeats a made-up step for so long, or until a file named "enough" exists."""

import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

import gpu

MULTIPLY = "_Z12dense_matmulPKfPf"


def heavy():
    """20.000 ms, nearly all on the GPU."""
    gpu.upload(8, 1)
    for _ in range(4):
        gpu.launch(MULTIPLY, 4992)
    gpu.synchronize()


def host_bound():
    """4.009 ms: 200 launches of 20 us, and 9 us until the last kernel has ended and the host knows."""
    for layer in range(200):
        gpu.launch(f"kernel_{layer % 7}" if layer else "first", 5, on_the_host=20)
    gpu.synchronize()


def slow_loader():
    """30 ms, of which 20 are a pause."""
    gpu.upload(8, 1)
    gpu.launch(MULTIPLY, 9970)
    gpu.synchronize(then_pause=20_000)


def graph():
    """1.014 ms."""
    gpu.launch_graph(["first", *(f"kernel_{layer % 7}" for layer in range(199))], 5)
    gpu.synchronize()


def pipeline():
    gpu.launch("ncclDevKernel_SendRecv", 5)
    host_bound()


def never_repeats(names=random.Random(1)):  # noqa: B008
    gpu.launch(f"kernel_{names.randrange(500)}", 500)
    gpu.synchronize()


def pytorch(synchronize=None):
    """FP32 multiplies, which TF32 would speed up."""
    for _ in range(4):
        torch.operation("aten::mm", [[4096, 4096], [4096, 4096]], "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_ffma", 2700)
    torch.operation("aten::add_", [[4096, 4096]] * 2, "void at::native::vectorized_elementwise_kernel<4>(int)", 70)
    (synchronize or torch.synchronize)()


def pytorch_running_ahead():
    """As PyTorch sees it, there is always work in the queue."""
    pytorch(gpu.synchronize)


def pytorch_pipeline():
    gpu.launch("ncclDevKernel_SendRecv", 5)
    pytorch()


def pytorch_compiled():
    torch.set_eval_frame("the compiler")
    pytorch()
    assert torch.set_eval_frame(None) == "the compiler"


def profile_itself():
    run = torch.autograd.profiler.profile()
    run._prepare_trace()
    run._start_trace()
    pytorch()
    print("own profile:", torch.autograd._disable_profiler().kernels, flush=True)


def pytorch_with_its_profiler(seen=set()):  # noqa: B006
    """Once, at the moment that OWN_PROFILER names."""
    moment = os.environ["OWN_PROFILER"]
    due = {"early": True, "during": torch.autograd._profiler_enabled(), "late": Path("saved.json").exists()}[moment]
    if due and not seen:
        seen.add(moment)
        pytorch()
        profile_itself()
    pytorch()


def warm_up():
    """Weights are loaded, and then a kernel is tuned. Both repeat for longer than steps must."""
    for _ in range(260):
        gpu.upload(1 << 26, 9000)
        gpu.launch("direct_copy_kernel", 1000)
        gpu.synchronize()
    for variant in range(8):
        for _ in range(320):
            gpu.launch("fill", 100)
            gpu.launch(f"tuned_{variant}", 900)
            gpu.synchronize()


def main(name, seconds=60):
    gpu.start()
    if "WARM_UP" in os.environ:
        warm_up()
    until = time.monotonic() + float(seconds)
    while time.monotonic() < until and not Path("enough").exists():
        globals()[name]()
    # Leaving CUPTI takes a launch.
    for _ in range(3 if Path("enough").exists() else 0):
        time.sleep(0.1)
        globals()[name]()
    print("CUPTI is", gpu.state(), flush=True)


if __name__ == "__main__":
    if sys.argv[1].startswith("pytorch"):
        import torch
    signal.signal(signal.SIGUSR1, lambda *_: print("the program's handler ran", flush=True))
    if "IN_A_THREAD" in os.environ:
        thread = threading.Thread(target=main, args=sys.argv[1:])
        thread.start()
        while thread.is_alive():
            time.sleep(0.02)
    else:
        main(*sys.argv[1:])
    sys.exit(int(os.environ.get("STATUS", 0)))
