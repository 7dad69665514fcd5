"""Runs PyTorch's profiler for a few steps, inside a program that knows nothing of it.

The recorder calls `advance` again and again on the main thread, between two of the program's instructions. This
prints nothing, and must also run on old versions of Python.
"""

from __future__ import annotations

import atexit
import gc
import os
import resource
import shutil
import signal
import sys
import sysconfig
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

# The program's own profiler begins with one of these, and would fail beside ours.
ENTRIES = ("_prepare_profiler", "_run_on_profiler_start", "_enable_profiler")
ROOM = 256 << 20
LONGEST_WAIT = 4  # seconds


class Window:
    def __init__(self, seconds: float, stacks: bool) -> None:
        self.torch: Any = sys.modules["torch"]
        self.profiler = self.torch.autograd.profiler
        self.seconds, self.stacks = seconds, stacks
        self.started: float | None = None
        self.earlier_work: list[Any] = []
        self.caught_up: float | None = None
        self.folder = os.environ.get("TMPDIR") or "/tmp"  # tempfile would remember its choice for the program too
        self.entries: dict[str, Any] = {}
        self.stopped = threading.Event()
        self.result: Any = None

    def advance(self, cupti_is_taken: bool) -> int | str | None:
        """Gives the trace's file descriptor, or the reason why there is none, or nothing while it goes on."""
        try:
            if not self.torch.cuda.is_initialized():
                return ""  # it only loads data for another framework
            if not self.is_a_safe_moment():
                return None
            if self.started is None:
                return self.start(cupti_is_taken)
            if self.entries and not self.has_enough(time.monotonic() - self.started):
                return None
            self.stop()
            return self.saved()
        except BaseException as error:
            self.stop_quietly()
            if not isinstance(error, Exception) or is_from_a_signal_handler(error):
                raise
            return f"PyTorch's profiler failed with {type(error).__name__}"

    def is_a_safe_moment(self) -> bool:
        """Leaving a backward hook restores the thread's profiler. A graph or a compiler would record us."""
        torch = self.torch
        return not (
            torch._C._current_graph_task_id() != -1
            or torch.cuda.is_current_stream_capturing()
            or getattr(getattr(torch, "compiler", None), "is_compiling", bool)()
        )

    def start(self, cupti_is_taken: bool) -> str | None:
        if cupti_is_taken or self.torch.autograd._profiler_enabled():
            return "the program runs a profiler of its own"
        if os.environ.get("TEARDOWN_CUPTI") == "1":
            return "TEARDOWN_CUPTI is set, with which PyTorch's profiler can hang"
        largest_file = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        if (
            not os.access(self.folder, os.W_OK)
            or 0 <= largest_file < ROOM
            or shutil.disk_usage(self.folder).free < ROOM
        ):
            return "the temporary folder has no room for a trace"
        kinds = self.torch.profiler.ProfilerActivity
        # Stacks would take the place of a profiling hook that the program has given Python.
        run = self.profiler.profile(
            use_kineto=True, record_shapes=True, with_stack=self.stacks and sys.getprofile() is None
        )
        run.kineto_activities = {kinds.CPU, kinds.CUDA}
        run._prepare_trace()
        try:
            run._start_trace()
        finally:
            self.entries = {name: getattr(self.profiler, name) for name in ENTRIES if hasattr(self.profiler, name)}
        for name, entry in self.entries.items():
            setattr(self.profiler, name, self.after_stopping(entry))
        atexit.register(self.stop_quietly)
        # A forked worker would go on recording for ever.
        os.register_at_fork(before=self.stop_quietly)
        self.earlier_work = [self.torch.cuda.current_stream(device).record_event() for device in self.gpus_in_use()]
        self.started = time.monotonic()
        return None

    def gpus_in_use(self) -> list[int]:
        """A call on any other would make a context there, which takes memory."""
        return list(filter(self.torch._C._cuda_hasPrimaryContext, range(self.torch.cuda.device_count())))

    def after_stopping(self, entry: Callable[..., object]) -> Callable[..., object]:
        def enter(*arguments: object, **options: object) -> object:
            self.seconds, self.caught_up = 0, 0
            self.stop_quietly()
            # On another thread, all that can be done is to wait for the main one.
            self.stopped.wait(LONGEST_WAIT)
            return entry(*arguments, **options)

        return enter

    def has_enough(self, since_the_start: float) -> bool:
        """The host runs ahead, so the time counts from when the GPU has caught up with the start."""
        if self.caught_up is None:
            if since_the_start < LONGEST_WAIT and not all(event.query() for event in self.earlier_work):
                return False
            self.caught_up, self.earlier_work = since_the_start, []
        return since_the_start > self.caught_up + self.seconds

    def stop(self) -> None:
        if not self.entries or threading.current_thread() is not threading.main_thread():
            return
        entries, self.entries = self.entries, {}
        try:
            try:
                # The profiler frees its buffers as it stops, and CUPTI may not be done with those of queued kernels.
                for device in self.gpus_in_use():
                    self.torch.cuda.synchronize(device)
                self.end_open_ranges()
            finally:
                self.result = self.torch.autograd._disable_profiler()
        finally:
            getattr(self.profiler, "_run_on_profiler_stop", bool)()
            for name, entry in entries.items():
                setattr(self.profiler, name, entry)
            self.stopped.set()

    def end_open_ranges(self) -> None:
        """A range that ends under a later profiler would write into our freed events. Ending it twice does nothing."""
        kind = self.profiler.record_function
        for each in gc.get_referrers(kind):
            if type(each) is kind and getattr(each, "record", None) is not None:
                each.__exit__(None, None, None)

    def stop_quietly(self) -> None:
        try:
            self.stop()
        except Exception as error:
            if is_from_a_signal_handler(error):
                raise

    def saved(self) -> int:
        """The file is gone at once, so nothing stays behind whoever is killed."""
        result, self.result = self.result, None
        with tempfile.TemporaryDirectory(prefix="truepeak-", dir=self.folder) as folder:
            path = os.path.join(folder, "trace.json")
            result.save(path)
            return os.open(path, os.O_RDONLY)


def is_from_a_signal_handler(error: Exception) -> bool:
    """Python runs the program's handlers inside our code too, and what they raise belongs to the program."""
    handlers = {getattr(signal.getsignal(number), "__code__", None) for number in signal.valid_signals()}
    ours = ("<truepeak>", "<frozen ", os.path.dirname(str(sys.modules["torch"].__file__)) + os.sep)
    standard = sysconfig.get_path("stdlib")
    for frame, _ in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if frame.f_code in handlers or not (file.startswith(ours) or os.path.dirname(file) == standard):
            return True
    return False
