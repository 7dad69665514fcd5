"""Spells Python's values as the program's arguments."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Union

from ._errors import BadInput

Quantity = Union[float, str]
"""A plain number in the unit of the JSON, or a string with a unit, such as "670 TFLOPS"."""

Shape = Union[int, str, Sequence[int]]
File = Union[str, os.PathLike[str]]

_RATES = {"got", "expected", "before"}
_SWITCHES = {"ecc", "flash-attention"}
_FILES = {"from", "matrix"}
_PHASES = {"decode", "prefill", "train"}
_GROUPS_THAT_COUNT_BYTES = ("memory", "pcie")
# No GPU is as slow as this many operations or bytes a second.
_LEAST_RATE = 1e6


def path_word(path: File) -> str:
    text = os.fspath(path)
    return os.path.join(os.curdir, text) if text.startswith("-") else text


def word(value: object) -> str:
    if isinstance(value, os.PathLike):
        return path_word(value)
    if isinstance(value, type):  # as numpy.float32 and jax.numpy.bfloat16 are
        return value.__name__
    return str(value)


def items_of(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _with_unit(number: float, given: Mapping[str, object]) -> str:
    metric = given.get("metric")
    if "model" in given or word(metric).lower() in _PHASES:
        return f"{number} tokens/s"
    if 1 <= number < _LEAST_RATE:
        raise BadInput(
            f"{number:g} could be a time or a rate", f'give its unit, as in "{number:g} TFLOPS" or "{number:g} s"'
        )
    if number < _LEAST_RATE:
        return f"{number} s"
    return f"{number} B/s" if word(metric).lower().startswith(_GROUPS_THAT_COUNT_BYTES) else f"{number} op/s"


def _values_of(name: str, value: object, given: Mapping[str, object]) -> list[str]:
    if name == "shape":
        return ["x".join(map(word, items_of(value)))]
    if name in _RATES and isinstance(value, numbers.Real):
        return [_with_unit(float(value), given)]
    if name in _SWITCHES and isinstance(value, bool):
        return ["on" if value else "off"]
    if name in _FILES:
        return [path_word(word(item)) for item in items_of(value)]
    return [word(item) for item in items_of(value)]


def flags_of(keywords: Mapping[str, object]) -> list[str]:
    """`own_kernel=True` is `--own-kernel`, `from_` is `--from`, `dtype` is `--metric`, and a list repeats its flag."""
    given = {name.rstrip("_").replace("_", "-"): value for name, value in keywords.items() if value is not None}
    if "dtype" in given:
        if "metric" in given:
            raise BadInput("dtype and metric both say what kind of work this is", "give only one of them")
        given["metric"] = given.pop("dtype")
    flags = []
    for name, value in given.items():
        if isinstance(value, bool) and name not in _SWITCHES:
            flags += [f"--{name}"] if value else []
            continue
        for text in _values_of(name, value, given):
            if not text:  # the parser would take the next flag for the value
                raise BadInput(f"--{name} cannot be empty", "give a value, or leave it out")
            # Joined to its flag, a value cannot be taken for another flag.
            flags.append(f"--{name}={text}")
    return flags
