"""Real questions from owners' public reports, with model-labelled answers."""

import json

import pytest
from asking import SHARED, answers, needs_shared

GRAVEST_FIRST = ["impossible", "suspect", "limited", "unknown", "healthy"]


def labelled_cases():
    files = [SHARED / "cases" / name for name in ("explain.json", "reports.json")] if SHARED.exists() else []
    for case in (case for file in files for case in json.loads(file.read_text())):
        yield pytest.param(case, id=case["id"])


@needs_shared
@pytest.mark.parametrize("case", list(labelled_cases()))
def test_labelled_case(case):
    given = answers([SHARED / "cases" / word if word.startswith("files/") else word for word in case["args"]])
    gravest = min(given, key=lambda each: GRAVEST_FIRST.index(each.verdict))
    sized = {cause for cause, kept in gravest.kept.items() if abs(kept - 1) > 0.03}
    assert gravest.verdict in case["verdicts"]
    assert all({*sized, *gravest.guesses} & set(group) for group in case["causes"])
    assert not any(set(case["never"]) & set(each.kept) for each in given)
