#!/usr/bin/env python3
"""Fits the constants of data/engines.tsv, and judges the fit on boards and models that it left out.

    bench/llm/fit.py SPEEDS.csv [--write]

It needs NumPy, SciPy, and a build with the tests. docs/language-models.md describes the method and the file.
"""

from __future__ import annotations

import argparse
import csv
import subprocess
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from priors import FAMILIES, LIMITS, Family
from rates import MEASURED, Rate, read_rates
from scipy.optimize import least_squares

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "data/engines.tsv"
DESCRIPTIVE_COLUMNS = 6

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
Table = dict[str, dict[str, str]]

# An error well beyond this is an odd machine's, and counts for little.
USUAL_ERROR = 0.1
# How firmly a constant stays at its prior where the rates say little of it.
PRIOR_WEIGHT = 0.3
PHASE_WEIGHTS = {"decode": 1, "prefill": 0.6}
# Where many machines are sick, a rate below the prediction says less than one above it.
SICK_WEIGHT = 0.25
# The errors on boards that are new to the edges too are a little wider, so these hold nine in ten of those.
EDGES = {"low": 0.04, "high": 0.96, "healthy_from": 0.025}
# An engine with fewer rates than this takes the scatter of the engine that it is based on, so much wider.
LEAST_RATES_FOR_A_SCATTER = 30
BORROWED_SCATTER = 1.4


def table_text(table: Table) -> str:
    rows = list(table.values())
    return "".join("\t".join(cells) + "\n" for cells in [list(rows[0]), *(list(row.values()) for row in rows)])


class Predictor:
    """The program's model of some rates."""

    def __init__(self, program: Path, rates: Sequence[Rate]) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.send("".join("\t".join(("predict", *rate.flags)) + "\n" for rate in rates))

    def send(self, block: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(block + "\n")
        self.process.stdin.flush()

    def __call__(self, table: Table) -> Numbers:
        """Three rows: the predictions, their uncertainties, and whether each work fits."""
        assert self.process.stdout
        self.send(table_text(table))
        return np.array(self.process.stdout.readline().split(), dtype=float).reshape(-1, 3).T


class Fit:
    def __init__(self, family: Family, table: Table, rates: Sequence[Rate], program: Path) -> None:
        usual = [rate for rate in rates if rate.engine in family.engines and not rate.offloaded and not rate.unusual]
        self.rates = [rate for rate, fits in zip(usual, Predictor(program, usual)(table)[2], strict=True) if fits]
        self.predict = Predictor(program, self.rates)
        self.table = table
        self.weight_of_slow_rates = SICK_WEIGHT if family.has_sick_machines else 1
        self.cells = [(engine, name) for engine, priors in family.priors.items() for name in priors]
        self.prior = np.log([family.priors[engine][name] for engine, name in self.cells])
        self.truth = np.array([rate.tokens_per_second for rate in self.rates])
        # A board with many rates must not decide for the others.
        counts = Counter((rate.left_out_with, rate.phase) for rate in self.rates)
        self.weights = np.array(
            [counts[rate.left_out_with, rate.phase] ** -0.5 * PHASE_WEIGHTS[rate.phase] for rate in self.rates]
        )

    def column(self, name: str) -> NDArray[Any]:
        return np.array([getattr(rate, name) for rate in self.rates])

    def table_with(self, logarithms: Numbers, digits: int = 12) -> Table:
        table = {engine: dict(row) for engine, row in self.table.items()}
        for (engine, name), value in zip(self.cells, np.exp(logarithms), strict=True):
            table[engine][name] = f"{value:.{digits}g}"
        return table

    def solve(self, used: Mask, start: Numbers) -> Numbers:
        def residuals(logarithms: Numbers) -> Numbers:
            errors = np.log(self.predict(self.table_with(logarithms))[0] / self.truth)[used] / USUAL_ERROR
            weights = self.weights[used] * np.where(errors > 0, self.weight_of_slow_rates, 1)
            softened = np.sign(errors) * np.sqrt(weights * np.log1p(errors**2))
            return np.concatenate([softened, PRIOR_WEIGHT * (logarithms - self.prior)])

        limits = np.log([LIMITS.get(name, (1e-30, 1e30)) for _, name in self.cells])
        bounds = (limits[:, 0], limits[:, 1])
        return np.array(least_squares(residuals, start, bounds=bounds, ftol=1e-4, max_nfev=30).x)

    def held_out(self, by: str) -> tuple[Numbers, Numbers]:
        """The prediction of each rate, and its uncertainty, by a fit that saw no rate of its board, or of its model."""
        groups = self.column(by)
        predicted = np.zeros((2, len(self.rates)))
        for group in np.unique(groups):
            theirs = groups == group
            predicted[:, theirs] = self.predict(self.table_with(self.solve(~theirs, self.prior)))[:2, theirs]
        return predicted[0], predicted[1]


def edges_of(fit: Fit, scaled_errors: Numbers, rows: Mask) -> dict[str, float]:
    """Only published rates count, since our own are all of one machine and one version."""
    errors = scaled_errors[rows & fit.column("published")]
    return {edge: float(np.quantile(errors, share)) for edge, share in EDGES.items()}


def judge(fit: Fit, by: str, predicted: Numbers, uncertainty: Numbers) -> None:
    """The edges that judge a board's or a model's rates come from the errors of the others alone."""
    groups = fit.column(by)
    scaled = np.log(fit.truth / predicted) / uncertainty
    for phase, published in product(("decode", "prefill"), (True, False)):
        of_phase = fit.column("phase") == phase
        rows = of_phase & (fit.column("published") == published)
        if not rows.any():
            continue
        edges = [edges_of(fit, scaled, of_phase & (groups != group)) for group in groups[rows]]
        low, high, healthy = (np.array([each[edge] for each in edges]) for edge in EDGES)
        errors = np.abs(predicted / fit.truth - 1)[rows]
        ours = scaled[rows]
        print(
            f"  {'model' if by == 'model' else 'board'} left out, "
            f"{rows.sum():>3} {'published' if published else 'own'} rates of {phase}: "
            f"median {np.median(errors):.1%}, 90th percentile {np.quantile(errors, 0.9):.1%}, "
            f"in range {np.mean((low <= ours) & (ours <= high)):.1%}, too low {np.mean(ours < healthy):.1%}, "
            f"caught at 60% {np.mean(ours + np.log(0.6) / uncertainty[rows] < healthy):.1%}"
        )


def set_scatter(fit: Fit, family: Family, table: Table, predicted: Numbers, uncertainty: Numbers) -> None:
    row = table[family.engines[0]]
    scaled = np.log(fit.truth / predicted) / uncertainty
    for phase in ("decode", "prefill"):
        rows = fit.column("phase") == phase
        if rows.sum() >= LEAST_RATES_FOR_A_SCATTER and not family.has_sick_machines:
            edges = edges_of(fit, scaled, rows)
        else:
            lender, its_phase = (table[row["based_on"]], phase) if row["based_on"] else (row, "decode")
            while not lender[f"{its_phase}_low"]:
                lender = table[lender["based_on"]]
            edges = {edge: BORROWED_SCATTER * float(lender[f"{its_phase}_{edge}"]) for edge in EDGES}
        row.update({f"{phase}_{edge}": f"{value:.3g}" for edge, value in edges.items()})


def unfitted_table() -> Table:
    rows = csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t")
    table = {
        row["id"]: {name: cell if i < DESCRIPTIVE_COLUMNS else "" for i, (name, cell) in enumerate(row.items())}
        for row in rows
    }
    for family in FAMILIES:
        for engine, values in [*family.priors.items(), *family.fixed.items()]:
            table[engine].update({name: f"{value:g}" for name, value in values.items()})
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("speeds", type=Path, help="the published rates")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--write", action="store_true", help="save the constants in data/engines.tsv")
    arguments = parser.parse_args()
    rates = read_rates([arguments.speeds, MEASURED])
    table = unfitted_table()
    for family in FAMILIES:
        fit = Fit(family, table, rates, arguments.build / "tests/evaluate_engines")
        print(", ".join(family.engines))
        by_board = fit.held_out("left_out_with")
        judge(fit, "left_out_with", *by_board)
        judge(fit, "model", *fit.held_out("model"))
        table = fit.table_with(fit.solve(np.full(len(fit.rates), True), fit.prior), digits=3)
        set_scatter(fit, family, table, *by_board)
    if arguments.write:
        TABLE.write_text(table_text(table))


if __name__ == "__main__":
    main()
