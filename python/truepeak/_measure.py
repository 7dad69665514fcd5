"""`measure`, which times a callable and has the program judge that time."""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Callable
from typing import Literal

from ._arguments import Quantity, Shape
from ._cuda import Driver, Stream
from ._errors import BadInput, CannotMeasure
from ._program import Output, ask
from ._results import Explanation, preformatted
from ._streams import current_streams, handle_of
from ._timer import Timer, Timing

_TIME_IT_YOURSELF = "for JAX, or work on several GPUs, time it yourself and give the time to truepeak.explain"
# The flags that describe a board, and the fields of `spec` that they take.
_BOARD_FACTS = {
    "sms": "sms",
    "boost_clock": "boost_mhz",
    "capability": "capability",
    "bus_bits": "bus_bits",
    "memory_rate": "gbps_per_pin",
}


def _time_in_words(seconds: float) -> str:
    unit, size = next((each for each in [("s", 1.0), ("ms", 1e-3)] if seconds >= 0.9995 * each[1]), ("us", 1e-6))
    return f"{seconds / size:.3g} {unit}"


class Measurement(Explanation):
    """The time of one call, and what `explain` says of it."""

    def __init__(self, output: Output, timing: Timing, cache: str) -> None:
        super().__init__(output)
        self._timing = timing
        self.cache = cache

    @property
    def samples(self) -> tuple[float, ...]:
        """The seconds of one call, in each sample."""
        return self._timing.samples

    @property
    def seconds(self) -> float:
        """The median of the samples."""
        return statistics.median(self.samples)

    @property
    def includes_host(self) -> bool:
        """Whether the GPU may have waited for the host within a call, as it does if the callable waits for the GPU."""
        return self._timing.includes_host

    @property
    def attainable_seconds(self) -> float | None:
        """What tuned code would take on a healthy board."""
        return self.seconds * self.value / self.attainable if self.value and self.attainable else None

    def _heading(self) -> str:
        lines = [
            f"A call takes {_time_in_words(self.seconds)} with a {self.cache} cache "
            f"(the median of {len(self.samples)} samples)."
        ]
        if self.includes_host:
            lines.append("That includes time in which the GPU waits for the host, because the callable")
            lines.append("waits for the GPU, or launches more kernels than can be queued.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{self._heading()}\n\n{super().__repr__()}"

    def _repr_html_(self) -> str:
        return preformatted(self._heading()) + super()._repr_html_()


@functools.cache
def _board_flags(device_id: str) -> dict[str, object]:
    """The program tells apart the boards that share a name, and describes one that its catalog lacks."""
    board = ask("spec", {}, environment={"CUDA_VISIBLE_DEVICES": device_id}).json["board"]
    facts = _BOARD_FACTS if board["confidence"] == "reported" else {}
    return {"gpu": board["name"], **{flag: board.get(field) for flag, field in facts.items()}}


def _time(
    function: Callable[[], object], driver: Driver, handles: list[int], cold: bool, warmup: float, duration: float
) -> Timing:
    for handle in handles:
        with Stream(driver, handle) as stream:
            timer = Timer(function, stream)
            if not timer.sees_work():
                continue
            if timer.misses_work():
                raise CannotMeasure(
                    "the GPU goes on working on another stream after the callable's own stream has finished",
                    "end the callable by making its stream wait for the others, as with `wait_stream` in PyTorch",
                )
            return timer.time(cold=cold, warmup=warmup, duration=duration)
    raise CannotMeasure(
        "the callable launches no work on the stream that is timed",
        f"make its GPU and its stream the current ones, or give stream=; {_TIME_IT_YOURSELF}",
    )


def measure(
    function: Callable[[], object],
    *,
    flops: Quantity | None = None,
    bytes: Quantity | None = None,
    shape: Shape | None = None,
    dtype: object = None,
    cache: Literal["cold", "warm"] = "cold",
    stream: object = None,
    warmup: float = 0.025,
    duration: float = 0.1,
    gpu: str | None = None,
    own_kernel: bool = True,
    **flags: object,
) -> Measurement:
    """Times `function()` on the current GPU and stream, and explains the time.

    Describe one call by `shape` (M, N, K) and `dtype` for a matrix multiply, by `flops`, `bytes` and `dtype` for other
    arithmetic, or by `bytes` alone. A cold cache is emptied before each call. `warmup` and `duration` are in seconds.
    With `own_kernel=False` the code is taken to be tuned, so a low speed counts against the GPU. Other keywords go to
    `explain`.
    """
    if not callable(function):
        raise BadInput(f"a {type(function).__name__} cannot be called", "give a function, as in lambda: a @ b")
    if cache not in ("cold", "warm"):
        raise BadInput(f"cache cannot be {cache!r}", 'give "cold" or "warm"')
    for name, seconds in {"warmup": warmup, "duration": duration}.items():
        if not isinstance(seconds, (int, float)) or not 0 <= seconds < math.inf:
            raise BadInput(f"{name} cannot be {seconds!r}", "give a number of seconds, as in 0.1")
    work = {"flops": flops, "bytes": bytes, "shape": shape, "dtype": dtype}
    if flops is None and shape is None:
        if bytes is None and "size" not in flags:
            raise BadInput("nothing says how much work a call does", "give shape, or flops and bytes, or bytes alone")
        work |= {"dtype": None, "metric": "memory.copy"}
    chosen = [] if stream is None else [handle_of(stream)]

    driver = Driver()
    function()  # it may compile kernels, and may be the first to use the GPU
    if not driver.has_context():
        raise CannotMeasure(
            "the callable uses no GPU from this thread", f"move its data to the GPU; {_TIME_IT_YOURSELF}"
        )
    timing = _time(function, driver, chosen or current_streams(), cache == "cold", warmup, duration)

    board = {"gpu": gpu} if gpu else _board_flags(driver.device_id())
    method = {"own_kernel": own_kernel, "cold_cache": cache == "cold", "gpu_timed": not timing.includes_host}
    got = f"{statistics.median(timing.samples)} s"
    return Measurement(ask("explain", {**board, **work, **method, **flags, "got": got}), timing, cache)
