"""As much of PyTorch as the package and the manual use. Its kernels take their time on the scripted GPU."""

import ctypes
import gzip
import math
import os
from pathlib import Path
from types import SimpleNamespace

RECORDED_TRACE = Path(__file__).parents[2] / "recordings" / "resnet18-trace.json.gz"
OPERATIONS_PER_SECOND = 650e12
BYTES_PER_SECOND = 2.9e12

stand_in_state = SimpleNamespace(driver=None, stream=0, profilers=[])


class dtype:
    def __init__(self, name, itemsize):
        self.name, self.itemsize = name, itemsize

    def __repr__(self):
        return "torch." + self.name


bfloat16, float32 = dtype("bfloat16", 2), dtype("float32", 4)


def set_device(ordinal):
    stand_in_state.driver = driver = ctypes.CDLL(os.environ["TRUEPEAK_CUDA_DRIVER"])
    device, context = ctypes.c_int(), ctypes.c_void_p()
    driver.cuDeviceGet(ctypes.byref(device), ordinal)
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
    driver.cuCtxSetCurrent(context)


def stand_in_kernel(seconds):
    if not stand_in_state.driver:
        set_device(0)
    kernel, nanoseconds = ctypes.c_void_p(), ctypes.c_uint64(round(seconds * 1e9))
    stand_in_state.driver.cuModuleGetFunction(ctypes.byref(kernel), None, b"hold")
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(nanoseconds))
    stand_in_state.driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)


def stand_in_step():
    stand_in_kernel(1e-3)


class Tensor:
    def __init__(self, *shape, device, dtype=float32):
        self.shape, self.device, self.dtype = shape, device, dtype
        self.nbytes = math.prod(shape) * dtype.itemsize

    def __matmul__(self, other):
        stand_in_kernel(2 * math.prod(self.shape) * other.shape[1] / OPERATIONS_PER_SECOND)

    def __add__(self, other):
        stand_in_kernel(3 * self.nbytes / BYTES_PER_SECOND)


randn = Tensor


class Profiler:
    """Whatever runs, its trace is the recorded one."""

    def __init__(self, *, schedule=None, record_shapes=False, with_stack=False):
        self.record_shapes, self.with_stack, self.running = record_shapes, with_stack, False
        stand_in_state.profilers.append(self)

    def __enter__(self):
        self.running = True
        return self

    def __exit__(self, *exception):
        self.running = False

    def step(self):
        assert self.running

    def export_chrome_trace(self, path):
        assert not self.running
        packed = RECORDED_TRACE.read_bytes()
        Path(path).write_bytes(packed if path.endswith(".gz") else gzip.decompress(packed))


profiler = SimpleNamespace(profile=Profiler, schedule=lambda *, wait, warmup, active, repeat: None)
cuda = SimpleNamespace(
    set_device=set_device,
    is_initialized=lambda: stand_in_state.driver is not None,
    synchronize=lambda: stand_in_state.driver.cuCtxSynchronize(),
    current_stream=lambda: SimpleNamespace(cuda_stream=stand_in_state.stream),
)
