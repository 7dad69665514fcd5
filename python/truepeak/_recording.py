"""`profile`, which gets its traces from files, from a profiler, or from a block of code."""

from __future__ import annotations

import importlib
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from typing import Protocol, Union, overload

from ._arguments import File, path_word
from ._errors import BadInput, Error
from ._profile import Profile
from ._program import Output, ask
from ._results import preformatted


class Profiler(Protocol):
    def export_chrome_trace(self, path: str, /) -> object: ...


Trace = Union[File, Profiler]


def _profile_of(traces: Sequence[Trace], keywords: Mapping[str, object]) -> Output:
    with tempfile.TemporaryDirectory(prefix="truepeak-") as folder:
        paths = []
        for number, trace in enumerate(traces):
            if isinstance(trace, (str, os.PathLike)):
                paths.append(path_word(trace))
            elif hasattr(trace, "export_chrome_trace"):
                paths.append(os.path.join(folder, f"trace-{number}.json"))
                trace.export_chrome_trace(paths[-1])
            else:
                raise BadInput(
                    f"a trace cannot be of type {type(trace).__name__}",
                    "give paths or finished profilers as separate arguments, or use `with truepeak.profile()`",
                )
        return ask("profile", keywords, paths)


class Recording(Profile):
    """Records a `with` block with PyTorch's profiler, and is that block's profile afterwards."""

    def __init__(self, keywords: Mapping[str, object], with_stack: bool, save_trace: File | None) -> None:
        self._keywords = keywords
        self._with_stack = with_stack
        self._save_trace = save_trace
        self._finished: Output | None = None

    @property
    def _output(self) -> Output:  # type: ignore[override]
        if self._finished is None:
            raise Error("there is no profile yet", "read it after `with truepeak.profile() as p:` has ended")
        return self._finished

    def __enter__(self) -> Recording:
        try:
            torch = importlib.import_module("torch")
        except ImportError as error:
            raise Error("recording a block needs PyTorch", "install it, or give the path of a trace") from error
        # Earlier work that is still queued is no part of the block.
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        self._finished = None
        self._profiler = torch.profiler.profile(record_shapes=True, with_stack=self._with_stack)
        with warnings.catch_warnings():
            # That warning is about schedules, and there is none here.
            warnings.filterwarnings("ignore", "Warning: Profiler clears events")
            self._profiler.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: object) -> None:
        profiler = self.__dict__.pop("_profiler")
        try:
            profiler.__exit__(kind, error, traceback)
        except Exception:
            # After a fault on the GPU the profiler fails too, and would hide the block's own exception.
            if error is None:
                raise
        if error is not None:
            return
        if self._save_trace is not None:
            profiler.export_chrome_trace(os.fspath(self._save_trace))
        self._finished = _profile_of([self._save_trace or profiler], self._keywords)

    def __repr__(self) -> str:
        return super().__repr__() if self._finished else "<a truepeak profile whose block has not finished>"

    def _repr_html_(self) -> str:
        return super()._repr_html_() if self._finished else preformatted(repr(self))


@overload
def profile(
    *,
    gpu: str | None = None,
    on: str | Sequence[str] | None = None,
    verbose: bool = False,
    with_stack: bool = False,
    save_trace: File | None = None,
    **flags: object,
) -> Recording: ...


@overload
def profile(
    trace: Trace,
    /,
    *traces: Trace,
    gpu: str | None = None,
    on: str | Sequence[str] | None = None,
    verbose: bool = False,
    **flags: object,
) -> Profile: ...


def profile(*traces: Trace, with_stack: bool = False, save_trace: File | None = None, **flags: object) -> Profile:  # type: ignore[misc]
    """Explains a program's step, and says what each fix would gain.

    A trace is a file, a folder of ranks, or a `torch.profiler.profile` that has finished. Without one, use the result
    in a `with` statement around three steps or more. `with_stack` then names modules and source lines, and
    `save_trace` keeps the trace.
    """
    if not traces:
        return Recording(flags, with_stack, save_trace)
    if with_stack or save_trace:
        raise BadInput("with_stack and save_trace are for recording a block", "leave them out, or give no trace")
    return Profile(_profile_of(traces, flags))
