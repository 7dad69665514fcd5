"""Times a callable by the GPU's clock.

An event on each side of a call also times the host, if the GPU reaches the first event before the host has launched
the work. So whenever the GPU is about to catch up, a kernel holds it back.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

from ._cuda import Stream

_TRIALS = 3
_LEAST_SAMPLES = 5
# Short calls are timed in rows, so that the events' own cost is shared. A row must fit into the driver's queue.
_ROW_SECONDS = 1e-3
_MOST_CALLS_IN_A_ROW = 32
_SHORTEST_HOLD_SECONDS = 200e-6
_LONGEST_HOLD_SECONDS = 0.25  # a GPU that drives a display ends a kernel after 2 s
# Less than any GPU takes for an empty kernel.
_LEAST_WORK_SECONDS = 0.4e-6
# How much longer one wait for an idle GPU may take than another, and the share of a row that may go unseen.
_WAITING_NOISE_SECONDS = 30e-6
_UNSEEN_SHARE = 0.02


@dataclass(frozen=True)
class Timing:
    samples: tuple[float, ...]
    includes_host: bool


@dataclass(frozen=True)
class _Row:
    start: object
    stop: object
    queued_in_time: bool  # the host had launched all of it before the GPU started


def _seconds_of(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


class Timer:
    """Making one calls the callable a few times, to learn how long the host and the GPU take over it."""

    def __init__(self, function: Callable[[], object], stream: Stream) -> None:
        self._function = function
        self._stream = stream
        stream.hold(0)  # loads the timer's kernels
        stream.wait_for_every_stream()
        trials = [(_seconds_of(function), _seconds_of(stream.wait_for_every_stream)) for _ in range(_TRIALS)]
        self._launch_seconds = sorted(launch for launch, _ in trials)[_TRIALS // 2]
        self._row_calls = max(1, min(_MOST_CALLS_IN_A_ROW, int(_ROW_SECONDS / min(map(sum, trials)))))

        self._least_row_seconds = self._least_unseen_seconds = math.inf
        self._can_be_queued = False
        for _ in range(_TRIALS):
            self._try_a_row()

    def _hold_seconds(self, calls: int) -> float:
        return min(_LONGEST_HOLD_SECONDS, _SHORTEST_HOLD_SECONDS + 2 * calls * self._launch_seconds)

    def _queue_row(self, calls: int, *, held: bool, cold: bool = False) -> _Row:
        if held:
            self._stream.hold(self._hold_seconds(calls))
        if cold:
            self._stream.empty_the_cache()
        start = self._stream.mark()
        for _ in range(calls):
            self._function()
        stop = self._stream.mark()
        return _Row(start, stop, queued_in_time=not self._stream.has_reached(start))

    def _wait_for(self, row: _Row) -> float:
        return self._stream.seconds_between(row.start, row.stop)

    def _try_a_row(self) -> None:
        # Without the hold, other streams have no head start.
        self._wait_for(self._queue_row(self._row_calls, held=False))
        unseen = _seconds_of(self._stream.wait_for_every_stream) - _seconds_of(self._stream.wait_for_every_stream)
        self._least_unseen_seconds = min(self._least_unseen_seconds, unseen)

        row = self._queue_row(self._row_calls, held=True)
        self._least_row_seconds = min(self._least_row_seconds, self._wait_for(row))
        self._can_be_queued |= row.queued_in_time
        self._stream.wait_for_every_stream()

    def sees_work(self) -> bool:
        empty = min(self._wait_for(self._queue_row(0, held=True)) for _ in range(_TRIALS))
        return self._least_row_seconds - empty > self._row_calls * _LEAST_WORK_SECONDS

    def misses_work(self) -> bool:
        """Whether other streams go on working after this one has finished."""
        return self._least_unseen_seconds > _WAITING_NOISE_SECONDS + _UNSEEN_SHARE * self._least_row_seconds

    def _queue_rows(self, count: int, calls: int, cold: bool) -> list[_Row]:
        rows: list[_Row] = []
        for _ in range(count):
            # A needless hold would let the GPU cool, and so run at a clock that it cannot keep.
            catching_up = not rows or self._stream.has_reached(rows[-1].start)
            rows.append(self._queue_row(calls, held=self._can_be_queued and catching_up, cold=cold))
        return rows

    def time(self, *, cold: bool, warmup: float, duration: float) -> Timing:
        calls = 1 if cold else self._row_calls

        def one_row() -> None:
            self._wait_for(self._queue_row(calls, held=False, cold=cold))

        period = min(_seconds_of(one_row) for _ in range(2))  # the first allocates
        warming = math.ceil(warmup / period)
        rows = self._queue_rows(warming + max(_LEAST_SAMPLES, round(duration / period)), calls, cold)[warming:]
        self._wait_for(rows[-1])
        in_time = [row for row in rows if row.queued_in_time]
        return Timing(tuple(self._wait_for(row) / calls for row in in_time or rows), includes_host=not in_time)
