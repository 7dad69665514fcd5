"""The GPU of the made-up programs that the tests record. Times are microseconds."""

import ctypes
import os
from pathlib import Path

FOLDER = Path(os.environ["SCRIPTED_CUPTI_FOLDER"])
# Under this name the recorder does not take it for CUPTI.
library = ctypes.CDLL(os.environ.get("SCRIPTED_GPU", str(FOLDER / "libcupti.so.13")))
library.scripted_state.restype = ctypes.c_char_p


def start():
    """As the driver does when it starts."""
    if injected := os.environ.get("CUDA_INJECTION64_PATH"):
        assert ctypes.CDLL(injected).InitializeInjection() == 1


def launch(name, on_the_gpu, on_the_host=10):
    times = (ctypes.c_uint64 * 5)()
    library.scripted_launch(name.encode(), ctypes.c_double(on_the_host), ctypes.c_double(on_the_gpu), times)
    return list(times)


def launch_graph(names, each):
    library.scripted_launch_graph(
        (ctypes.c_char_p * len(names))(*map(str.encode, names)), len(names), ctypes.c_double(each)
    )


def upload(size, on_the_gpu):
    library.scripted_upload(ctypes.c_uint64(size), ctypes.c_double(on_the_gpu))


def synchronize(then_pause=0):
    times = (ctypes.c_uint64 * 2)()
    library.scripted_synchronize(ctypes.c_double(then_pause), times)
    return list(times)


def state():
    return library.scripted_state().decode()
