"""A ledger, as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    """One cause, which takes the figure from `before` to `after`. The JSON calls those `from` and `to`."""

    cause: str
    before: float
    after: float
    basis: str
    evidence: str


@dataclass(frozen=True)
class Candidate:
    """A guess at what is unexplained, and the check that would confirm it."""

    cause: str
    check: str


@dataclass(frozen=True)
class Ledger:
    """The steps from the expected figure to the result, in `unit`. The last step is `unexplained`."""

    unit: str
    verdict: str
    steps: tuple[Step, ...]
    candidates: tuple[Candidate, ...]
    advice: tuple[str, ...]


def ledger_of(ledger: dict[str, Any]) -> Ledger:
    return Ledger(
        unit=ledger["unit"],
        verdict=ledger["verdict"],
        steps=tuple(
            Step(step["cause"], step["from"], step["to"], step["basis"], step["evidence"]) for step in ledger["steps"]
        ),
        candidates=tuple(Candidate(each["cause"], each["check"]) for each in ledger["candidates"]),
        advice=tuple(ledger["advice"]),
    )
