"""Runs a program's steps until it gets SIGTERM, and then prints when each ended on the GPU.

It imports its libraries, says "ready", and waits for a line of input. So many can load at once, and run one by one.
"""

import importlib
import os
import signal
import sys
import threading
import time

from live_programs import step_named


def main(name: str) -> None:
    uses_torch = name not in {"jax", "cupy"}
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # or else these imports would start CUDA
    for module in ("timm", "transformers.models.llama.modeling_llama") if uses_torch else (name,):
        importlib.import_module(module)
    if name != "torchrun":
        print("ready", flush=True)
        input()
    stopped = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    step = step_named(name)
    for _ in range(2):
        step()
    print("steady", flush=True)
    ends = []
    if uses_torch:
        import torch

        events = []
        while not stopped.is_set():
            step()
            events.append(torch.cuda.Event(enable_timing=True))
            events[-1].record()
        torch.cuda.synchronize()
        now = time.time()
        ends = [now - event.elapsed_time(events[-1]) / 1e3 for event in events]
    while not stopped.is_set():
        step()
        ends.append(time.time())
    print("\n".join(f"{end:.6f}" for end in ends))


if __name__ == "__main__":
    main(sys.argv[1])
