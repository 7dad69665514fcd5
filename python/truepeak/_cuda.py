"""The calls to NVIDIA's driver that timing needs. They act in the context that the caller's framework has made."""

from __future__ import annotations

import ctypes
import os
import sys
import uuid
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from functools import cached_property
from importlib import resources

from ._errors import DeviceUnusable

_NOT_INITIALIZED = 3
_NOT_READY = 600
_L2_CACHE_SIZE = 38
_LEAST_EVICTED_BYTES = 256 << 20
_EVICTING_THREADS = 256
_BYTES_PER_EVICTING_BLOCK = 16 * _EVICTING_THREADS


class Driver:
    def __init__(self) -> None:
        name = os.environ.get("TRUEPEAK_CUDA_DRIVER") or ("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        try:
            self.library = ctypes.CDLL(name)
        except OSError as error:
            raise DeviceUnusable(
                f"NVIDIA's driver cannot be loaded: {error}", "measure needs an NVIDIA GPU; `truepeak list` shows them"
            ) from error

    def call(self, function: str, *arguments: object, allowed: int = 0) -> bool:
        """Whether it succeeded. Any status but success and `allowed` raises."""
        status: int = getattr(self.library, function)(*arguments)
        if status not in (0, allowed):
            name = c_char_p()
            self.library.cuGetErrorName(status, byref(name))
            raise DeviceUnusable(f"{function} failed with {name.value.decode() if name.value else status}")
        return status == 0

    def has_context(self) -> bool:
        context = c_void_p()
        return self.call("cuCtxGetCurrent", byref(context), allowed=_NOT_INITIALIZED) and bool(context.value)

    def _device(self) -> c_int:
        device = c_int()
        self.call("cuCtxGetDevice", byref(device))
        return device

    def device_id(self) -> str:
        """The current GPU, as CUDA_VISIBLE_DEVICES names it whatever the order of the GPUs."""
        name, identity = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
        self.call("cuDeviceGetName", name, len(name), self._device())
        self.call("cuDeviceGetUuid_v2", identity, self._device())
        return f"{'MIG' if b' MIG ' in name.value else 'GPU'}-{uuid.UUID(bytes=identity.raw)}"

    def l2_bytes(self) -> int:
        size = c_int()
        self.call("cuDeviceGetAttribute", byref(size), _L2_CACHE_SIZE, self._device())
        return size.value


class Stream(ExitStack):
    """Queues the timer's own work on a stream that it borrows. Leaving it releases what it has made."""

    def __init__(self, driver: Driver, handle: int) -> None:
        super().__init__()
        self._driver = driver
        self._handle = c_void_p(handle)

    def _release_later(self, function: str, handle: object) -> None:
        # The status is dropped, since after a fault it would only hide the first error.
        self.callback(getattr(self._driver.library, function), handle)

    @cached_property
    def _kernels(self) -> dict[str, c_void_p]:
        module = c_void_p()
        self._driver.call(
            "cuModuleLoadData", byref(module), (resources.files("truepeak") / "_kernels.ptx").read_bytes()
        )
        self._release_later("cuModuleUnload", module)
        self._release_later("cuStreamSynchronize", self._handle)
        kernels = {"hold": c_void_p(), "evict": c_void_p()}
        for name, kernel in kernels.items():
            self._driver.call("cuModuleGetFunction", byref(kernel), module, name.encode())
        return kernels

    @cached_property
    def _scratch(self) -> tuple[int, int]:
        """The address and the size of a buffer that is far larger than the cache."""
        address, size = c_uint64(), max(_LEAST_EVICTED_BYTES, 2 * self._driver.l2_bytes())
        try:
            self._driver.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        except DeviceUnusable as error:
            advice = f'emptying the cache takes {size >> 20} MiB of the GPU\'s memory; free some, or give cache="warm"'
            raise DeviceUnusable(error.message, advice) from None
        self._release_later("cuMemFree_v2", address)
        self._release_later("cuStreamSynchronize", self._handle)
        return address.value, size

    def _launch(self, kernel: str, blocks: int, threads: int, argument: int) -> None:
        value = c_uint64(argument)
        arguments = (c_void_p * 1)(ctypes.addressof(value))
        self._driver.call(
            "cuLaunchKernel", self._kernels[kernel], blocks, 1, 1, threads, 1, 1, 0, self._handle, arguments, None
        )

    def hold(self, seconds: float) -> None:
        self._launch("hold", 1, 1, round(seconds * 1e9))

    def empty_the_cache(self) -> None:
        address, size = self._scratch
        self._launch("evict", size // _BYTES_PER_EVICTING_BLOCK, _EVICTING_THREADS, address)

    def mark(self) -> object:
        """Queues an event, at which the GPU notes the time."""
        event = c_void_p()
        self._driver.call("cuEventCreate", byref(event), 0)
        self._release_later("cuEventDestroy_v2", event)
        self._driver.call("cuEventRecord", event, self._handle)
        return event

    def has_reached(self, mark: object) -> bool:
        return self._driver.call("cuEventQuery", mark, allowed=_NOT_READY)

    def seconds_between(self, start: object, stop: object) -> float:
        """Waits for `stop`."""
        milliseconds = c_float()
        self._driver.call("cuEventSynchronize", stop)
        self._driver.call("cuEventElapsedTime", byref(milliseconds), start, stop)
        return milliseconds.value / 1e3

    def wait_for_every_stream(self) -> None:
        self._driver.call("cuCtxSynchronize")
