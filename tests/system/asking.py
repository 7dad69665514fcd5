"""Asking `explain` and `predict`, which need no machine."""

import json
import shlex
import subprocess
from dataclasses import dataclass

import pytest
from conftest import BUILD, ROOT, validated

SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")


def truepeak(*arguments, paste=""):
    words = [word for part in arguments for word in (shlex.split(part) if isinstance(part, str) else map(str, part))]
    return subprocess.run([BUILD / "truepeak", *words], input=paste, capture_output=True, text=True, check=False)


def document(*arguments, paste="", check=validated):
    done = truepeak(*arguments, "--json -", paste=paste)
    assert done.returncode == 0, done.stderr
    return check(done.stdout)


@dataclass
class Answer:
    result: dict
    notes: str

    def __getattr__(self, key):
        return self.result["ledger"][key]

    @property
    def kept(self):
        return {step["cause"]: step["to"] / step["from"] for step in self.steps}

    @property
    def guesses(self):
        return [candidate["cause"] for candidate in self.candidates]

    @property
    def words(self):
        return " ".join([*self.advice, *(step["evidence"] for step in self.steps), self.notes])

    def evidence(self, cause):
        return next(step["evidence"] for step in self.steps if step["cause"] == cause)

    def after(self, cause):
        return next(step["to"] for step in self.steps if step["cause"] == cause)


def answers(*arguments, paste="", check=validated):
    saved = document("explain", *arguments, paste=paste, check=check)
    return [Answer(result, " ".join(saved["notes"])) for result in saved["results"]]


def answer(*arguments, paste="", check=validated):
    (only,) = answers(*arguments, paste=paste, check=check)
    return only


def quick_answer(*arguments):
    """Without the check against the schema, which takes longer than the program."""
    return answer(*arguments, check=json.loads)
