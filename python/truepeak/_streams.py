"""Finds the streams that a callable may launch on, without importing any framework."""

from __future__ import annotations

import sys

from ._errors import BadInput

_DEFAULT_STREAM = 0


def handle_of(stream: object) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int):
        raise BadInput(
            f"stream cannot be of type {type(stream).__name__}", "give a stream of PyTorch or CuPy, or a CUDA handle"
        )
    return handle


def current_streams() -> list[int]:
    """The default stream comes last. It waits for some other streams, and so would pass for one of them."""
    handles = []
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        handles.append(handle_of(torch.cuda.current_stream()))
    if cupy := sys.modules.get("cupy"):
        handles.append(handle_of(cupy.cuda.get_current_stream()))
    return [*dict.fromkeys(handle for handle in handles if handle != _DEFAULT_STREAM), _DEFAULT_STREAM]
