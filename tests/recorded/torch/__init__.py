"""As much of PyTorch as the recorder and the made-up programs use, with the same rules about its profiler."""

import ctypes
import json
import os
import threading
from types import SimpleNamespace as Names

import gpu

native = ctypes.CDLL(str(gpu.FOLDER / "libtorch_python.so"))
events = None
capturing = queued = False
frame_hook = None
H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3"}


def add(category, title, start, end, **args):
    times = {"ts": start / 1e3, "dur": (end - start) / 1e3}
    if events is not None:
        events.append({"ph": "X", "cat": category, "name": title, "pid": 0, "tid": 7, **times, "args": args})


def synchronize():
    global queued
    queued = False
    add("cuda_runtime", "cudaDeviceSynchronize", *gpu.synchronize())


def operation(name, shapes, kernel, on_the_gpu):
    global queued
    queued = True
    number, start, end, began, ended = gpu.launch(kernel, on_the_gpu, 10 if events is None else 18)
    add("cpu_op", name, start - 5000, end + 100, **{"Input Dims": shapes, "Input type": ["float"] * len(shapes)})
    add("cuda_runtime", "cudaLaunchKernel", start, end, correlation=number)
    add("kernel", kernel, began, ended, correlation=number, device=0, stream=7, grid=[132, 1, 1])


def _prepare_profiler():
    assert frame_hook is None, "the compiler saw the recorder's code"
    assert not capturing, "the profiler was started inside a capture"
    assert threading.current_thread() is threading.main_thread()
    if events is not None:
        raise RuntimeError("Profiler is already enabled on this thread")
    assert native.profiler_start() == 0, "CUPTI initialization failed"


def _enable_profiler():
    global events
    events = []


def _disable_profiler():
    global events
    if queued:
        os.abort()  # a kernel that ends later writes into freed memory
    trace, events = {"deviceProperties": [H100], "traceEvents": events}, None

    def save(path):
        with open(path, "w") as file:
            json.dump(trace, file)

    return Names(kernels=native.profiler_stop(), save=save)


class Profile:
    def __init__(self, **options):
        pass

    def _prepare_trace(self):
        autograd.profiler._prepare_profiler()

    def _start_trace(self):
        autograd.profiler._enable_profiler()


def set_eval_frame(hook):
    global frame_hook
    before, frame_hook = frame_hook, hook
    return before


profiler = Names(ProfilerActivity=Names(CPU=0, CUDA=1))
autograd = Names(
    profiler=Names(
        profile=Profile, record_function=Profile, _prepare_profiler=_prepare_profiler, _enable_profiler=_enable_profiler
    ),
    _profiler_enabled=lambda: events is not None,
    _disable_profiler=_disable_profiler,
)
cuda = Names(
    is_initialized=lambda: True,
    is_current_stream_capturing=lambda: capturing,
    device_count=lambda: 1,
    synchronize=lambda device: synchronize(),
    current_stream=lambda device: Names(record_event=lambda: Names(query=lambda: True)),
)
_C = Names(
    _current_graph_task_id=lambda: -1,
    _cuda_hasPrimaryContext=lambda device: True,
    _dynamo=Names(eval_frame=Names(set_eval_frame=set_eval_frame)),
)
