"""Times PyTorch's multiplies on random shapes, with the counted clock, as CSV: a test set for the multiply model.

Each is replayed in a CUDA graph on the same buffers.
"""

import argparse
import ctypes
import math
import random
from collections.abc import Callable
from statistics import median

import torch

# Each SM stores its cycle counter and the time in nanoseconds.
STAMP = b"""
.version 7.0
.target sm_70
.address_size 64
.visible .entry stamp(.param .u64 out) {
  .reg .u32 sm;
  .reg .u64 base, at, cycles, now;
  ld.param.u64 base, [out];
  mov.u32 sm, %smid;
  mad.wide.u32 at, sm, 16, base;
  mov.u64 cycles, %clock64;
  mov.u64 now, %globaltimer;
  st.v2.u64 [at], {cycles, now};
  ret;
}
"""
TYPES = {"bf16": torch.bfloat16, "tf32": torch.float32, "fp32": torch.float32, "fp64": torch.float64}
PLANS = ["bf16:nt:1:120", "bf16:nt:16:16", "fp8:nt:1:24", "tf32:nt:1:24", "fp32:nt:1:24", "fp64:nt:1:16"]


class Stamps:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.sms = torch.cuda.get_device_properties(0).multi_processor_count
        torch.zeros(1, device="cuda")
        module, self.kernel = ctypes.c_void_p(), ctypes.c_void_p()
        assert self.driver.cuModuleLoadData(ctypes.byref(module), STAMP) == 0
        assert self.driver.cuModuleGetFunction(ctypes.byref(self.kernel), module, b"stamp") == 0

    def take(self, into: torch.Tensor) -> None:
        address = ctypes.c_uint64(into.data_ptr())
        arguments = (ctypes.c_void_p * 1)(ctypes.addressof(address))
        assert self.driver.cuLaunchKernel(self.kernel, self.sms, 1, 1, 1, 1, 1, 0, None, arguments, None) == 0

    def time(self, work: Callable[[], object], times: int) -> tuple[float, float]:
        """Seconds for one call, and the mean clock in MHz."""
        before, after = torch.zeros(2, 256, 2, dtype=torch.int64, device="cuda")
        work()
        self.take(before)
        for _ in range(times):
            work()
        self.take(after)
        pairs = [(b, a) for b, a in zip(before.tolist(), after.tolist(), strict=True) if b[1] and a[1]]
        nanoseconds = median(a[1] - b[1] for b, a in pairs)
        return nanoseconds / 1e9 / times, 1e3 * median(a[0] - b[0] for b, a in pairs) / nanoseconds


def multiply(kind: str, batch: int, m: int, n: int, k: int, layout: str) -> Callable[[], object]:
    torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
    a, b = (torch.randn(batch, rows, k, device="cuda") for rows in (m, n))
    if kind == "fp8":
        a, b, one = a[0].to(torch.float8_e4m3fn), b[0].to(torch.float8_e4m3fn), torch.ones((), device="cuda")
        return lambda: torch._scaled_mm(a, b.T, one, one, out_dtype=torch.bfloat16)
    a, b = a.to(TYPES[kind]), b.to(TYPES[kind])
    a = a.mT.contiguous().mT if layout[0] == "t" else a
    b = b.mT.contiguous().mT if layout[1] == "n" else b
    return (lambda: torch.bmm(a, b.mT)) if batch > 1 else (lambda: torch.mm(a[0], b[0].T))


def measure(stamps: Stamps, work: Callable[[], object], duration: float) -> tuple[float, float]:
    calls = max(1, min(200, int(2e-3 / stamps.time(work, 2)[0])))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            work()
    seconds, clock = stamps.time(graph.replay, max(1, int(duration / stamps.time(graph.replay, 2)[0])))
    return seconds / calls, clock


def longest_kernel(work: Callable[[], object]) -> str:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        work()
        torch.cuda.synchronize()
    name: str = max(((event.device_time, event.name) for event in profiler.events()), default=(0, ""))[1]
    return name.split("(")[0].replace(",", ";")[:120]


def draw(source: random.Random, least: int, most: int, step: int) -> int:
    return step * max(1, round(math.exp(source.uniform(math.log(least), math.log(most))) / step))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each shape")
    parser.add_argument("plans", nargs="*", default=PLANS, help="each is FORMAT:LAYOUT:BATCH:COUNT")
    arguments = parser.parse_args()
    source, stamps, rows = random.Random(arguments.seed), Stamps(), []
    for plan in arguments.plans:
        kind, layout, *numbers = plan.split(":")
        batch, count = map(int, numbers)
        for index in range(count):
            step = 64 if index % 2 else 16 if kind == "fp8" else 8
            least, most = (64, 2048) if batch > 1 else (256, 12288)
            m, n, k = (draw(source, least, most, step) for _ in range(3))
            if index % 5 == 4:
                m = draw(source, 1, 256, 1)
            if index % 12 == 11 and kind != "fp8":
                k += source.choice([1, 2, 3, 4])
            work = multiply(kind, batch, m, n, k, layout)
            rows.append((kind, batch, m, n, k, layout, *measure(stamps, work, arguments.seconds)))
    # Last, because the profiler slows every later launch.
    print("gpu,format,batch,m,n,k,layout,microseconds,clock_mhz,kernel")
    for kind, batch, m, n, k, layout, seconds, clock in rows:
        work = multiply(kind, batch, m, n, k, layout)
        timing = f"{seconds * 1e6:.2f},{clock:.0f},{longest_kernel(work)}"
        print(f"{torch.cuda.get_device_name()},{kind},{batch},{m},{n},{k},{layout},{timing}", flush=True)


if __name__ == "__main__":
    main()
