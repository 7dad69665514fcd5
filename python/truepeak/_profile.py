"""The answer of `profile`. Times are in seconds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._ledger import Ledger, ledger_of
from ._results import Result, record_of


@dataclass(frozen=True)
class Fix:
    """A change, and the step after it alone, without the profiler. `low` and `high` bound that time."""

    change: str
    cause: str
    title: str
    advice: str
    code: str | None
    step_seconds: float
    low: float
    high: float


@dataclass(frozen=True)
class Operation:
    """All of a step's calls of one operation on one shape."""

    name: str
    kind: str
    shape: str | None
    calls: int
    seconds: float
    attainable_seconds: float | None
    cause: str | None


@dataclass(frozen=True)
class ProfiledDevice:
    """One GPU's step. `seconds` is as traced, and `predictions` gives the step on each board of `on`."""

    name: str
    rank: int | None
    seconds: float
    unprofiled_seconds: float
    mfu: float | None
    ledger: Ledger
    fixes: tuple[Fix, ...]
    operations: tuple[Operation, ...]
    predictions: dict[str, float]


def _device_of(device: dict[str, Any]) -> ProfiledDevice:
    step = device["step"]
    return record_of(
        ProfiledDevice,
        {**device, **step},
        ledger=ledger_of(step["ledger"]),
        fixes=tuple(record_of(Fix, fix) for fix in step["fixes"]),
        operations=tuple(record_of(Operation, operation) for operation in step["operations"]),
        predictions={each["board"]: each["seconds"] for each in step["predictions"]},
    )


class Profile(Result):
    """`devices` has each GPU. The other attributes are those of the first."""

    @property
    def devices(self) -> tuple[ProfiledDevice, ...]:
        return tuple(map(_device_of, self.json["devices"]))

    @property
    def _first(self) -> ProfiledDevice:
        return _device_of(self.json["devices"][0])

    @property
    def seconds(self) -> float:
        return self._first.seconds

    @property
    def unprofiled_seconds(self) -> float:
        return self._first.unprofiled_seconds

    @property
    def mfu(self) -> float | None:
        return self._first.mfu

    @property
    def ledger(self) -> Ledger:
        return self._first.ledger

    @property
    def verdict(self) -> str:
        return self.ledger.verdict

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self._first.fixes

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self._first.operations

    @property
    def predictions(self) -> dict[str, float]:
        return self._first.predictions
