"""The answers of `spec`, `explain`, `predict` and `run`. Every figure is in the unit of the JSON."""

from __future__ import annotations

import dataclasses
import html
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ._arguments import File
from ._ledger import Ledger, ledger_of
from ._program import Output

_Record = TypeVar("_Record")


def record_of(kind: type[_Record], fields: dict[str, Any], **converted: object) -> _Record:
    """Fills a dataclass from the JSON's fields of the same names. What the JSON leaves out is None."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**{**{name: fields.get(name) for name in names}, **converted})


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


class Result:
    """It prints as on the terminal, and draws itself in a notebook."""

    def __init__(self, output: Output) -> None:
        self._output = output

    @property
    def json(self) -> dict[str, Any]:
        """The whole document that `--json` writes."""
        return self._output.json

    @property
    def html(self) -> str | None:
        """The page that `--html` writes. `spec` and `predict` have none."""
        return self._output.html

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.json.get("notes", ()))

    def save(self, path: File) -> None:
        """Writes the JSON, which `truepeak report` and `truepeak compare` read."""
        Path(path).write_text(json.dumps(self.json) + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        return self._output.text

    def _repr_html_(self) -> str:
        if self.html is None:
            return preformatted(repr(self))
        # In a frame of its own, the page's style sheet cannot reach the notebook.
        style = "width: 100%; height: 40em; border: 0; resize: vertical"
        return f'<iframe title="truepeak" sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


@dataclass(frozen=True)
class Peak:
    unit: str
    dense: float
    sparse: float | None
    clock_mhz: float | None


class Spec(Result):
    @property
    def board(self) -> str:
        return str(self.json["board"]["name"])

    @property
    def peaks(self) -> dict[str, Peak]:
        """By metric, such as "tensor.bf16". The peak memory bandwidth is "memory"."""
        return {peak["metric"]: record_of(Peak, peak) for peak in self.json["peaks"]}


@dataclass(frozen=True)
class Figure:
    """One speed and its ledger. `value` is the sustained figure, or else the burst. `reason` says why there is none."""

    id: str
    params: dict[str, str | int]
    status: str
    reason: str | None
    unit: str
    value: float | None
    peak: float | None
    ledger: Ledger | None

    @property
    def verdict(self) -> str | None:
        return self.ledger.verdict if self.ledger else None

    @property
    def share_of_peak(self) -> float | None:
        return self.value / self.peak if self.value and self.peak else None

    @property
    def attainable(self) -> float | None:
        """What is left after every known cause, which is where the step `unexplained` starts."""
        return self.ledger.steps[-1].before if self.ledger and self.ledger.steps else None


def _figure_of(result: dict[str, Any]) -> Figure:
    window = result.get("sustained") or result.get("burst") or {}
    ledger = ledger_of(result["ledger"]) if "ledger" in result else None
    return record_of(Figure, result, value=window.get("value"), ledger=ledger)


class Explanation(Result):
    """A pasted file may give several `results`. The other attributes are those of the first."""

    @property
    def results(self) -> tuple[Figure, ...]:
        return tuple(map(_figure_of, self.json["results"]))

    @property
    def board(self) -> str | None:
        name: str | None = self.json["results"][0].get("board")
        return name

    @property
    def ledger(self) -> Ledger:
        return ledger_of(self.json["results"][0]["ledger"])

    @property
    def verdict(self) -> str:
        return self.ledger.verdict

    @property
    def value(self) -> float | None:
        return self.results[0].value

    @property
    def peak(self) -> float | None:
        return self.results[0].peak

    @property
    def share_of_peak(self) -> float | None:
        return self.results[0].share_of_peak

    @property
    def attainable(self) -> float | None:
        return self.results[0].attainable


@dataclass(frozen=True)
class Prediction:
    """Work that cannot run in the board's memory has no times. The last four fields are a language model's."""

    board: str
    fits: bool
    seconds: float | None
    roofline_seconds: float | None
    rate: float | None
    unit: str
    bound: str | None
    ratio: float | None
    memory_bytes: float | None
    tokens_per_second: float | None
    low: float | None
    high: float | None
    longest_context: int | None


class Forecast(Result):
    @property
    def predictions(self) -> tuple[Prediction, ...]:
        return tuple(record_of(Prediction, each) for each in self.json["predictions"])

    @property
    def seconds(self) -> float | None:
        """On the first board."""
        return self.predictions[0].seconds


@dataclass(frozen=True)
class Device:
    name: str
    verdict: str
    results: tuple[Figure, ...]


class Run(Result):
    """`verdict` and `results` are those of the first of its `devices`."""

    @property
    def devices(self) -> tuple[Device, ...]:
        return tuple(
            record_of(Device, device, results=tuple(map(_figure_of, device["results"])))
            for device in self.json["devices"]
        )

    @property
    def verdict(self) -> str:
        return self.devices[0].verdict

    @property
    def results(self) -> tuple[Figure, ...]:
        return self.devices[0].results
