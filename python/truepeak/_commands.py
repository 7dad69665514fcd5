"""The commands that only pass their arguments on. Each also takes its other flags, as keywords."""

from __future__ import annotations

from collections.abc import Sequence

from ._arguments import File, Quantity, Shape, word
from ._errors import Error
from ._program import ask, attempt
from ._results import Explanation, Forecast, Run, Spec


def _operands(*values: object) -> list[str]:
    return ["--", *map(word, values)] if values else []


def spec(gpu: str | int | None = None, *, clock: Quantity | None = None) -> Spec:
    """The peaks of a board, or else of this machine's GPU 0. `clock` is in MHz."""
    return Spec(ask("spec", {"clock": clock}, [] if gpu is None else _operands(gpu)))


def explain(
    gpu: str | int | None = None,
    *,
    metric: object = None,
    dtype: object = None,
    got: Quantity | None = None,
    expected: Quantity | None = None,
    shape: Shape | None = None,
    flops: Quantity | None = None,
    bytes: Quantity | None = None,
    clock: Quantity | None = None,
    from_: File | Sequence[File] | None = None,
    **flags: object,
) -> Explanation:
    """Judges a speed, or another tool's output. It needs no GPU.

    A plain `got` or `expected` is in operations or bytes a second, or in seconds if it is below a million. For a
    language model, it is in tokens a second.
    """
    work = {"metric": metric, "dtype": dtype, "shape": shape, "flops": flops, "bytes": bytes}
    figures = {"got": got, "expected": expected, "clock": clock}
    return Explanation(ask("explain", {"gpu": gpu, "from": from_, **work, **figures, **flags}))


def predict(
    gpu: str | int | Sequence[str | int] | None = None,
    *,
    metric: object = None,
    dtype: object = None,
    shape: Shape | None = None,
    flops: Quantity | None = None,
    bytes: Quantity | None = None,
    **flags: object,
) -> Forecast:
    """The time of one piece of work on each of these boards. It needs no GPU."""
    work = {"metric": metric, "dtype": dtype, "shape": shape, "flops": flops, "bytes": bytes}
    return Forecast(ask("predict", {"gpu": gpu, **work, **flags}))


def run(
    *benchmarks: str,
    device: str | int | Sequence[str | int] | None = None,
    quick: bool = False,
    duration: Quantity | None = None,
    fail_on: str | Sequence[str] | None = None,
    **flags: object,
) -> Run:
    """Runs these benchmarks, or else the check-up. If it raises, the exception's `result` holds what was measured."""
    keywords = {"device": device, "quick": quick, "duration": duration, "fail_on": fail_on, **flags}
    output, error = attempt("run", keywords, _operands(*benchmarks))
    if output and not error:
        return Run(output)
    error = error or Error("`truepeak run` gave no result")
    error.result = Run(output) if output and output.json["devices"] else None
    raise error
