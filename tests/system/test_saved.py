"""What earlier versions saved, which every later one must open. The files of tests/saved are never edited."""

import json
import re

import pytest
from conftest import REGISTRY, ROOT, SCHEMAS
from jsonschema import Draft202012Validator
from prose import LATER_VERSION, holds
from tables import rows_in, samples_in

FILES = {path: json.loads(path.read_text()) for path in sorted((ROOT / "tests" / "saved").glob("schema-*/*.json"))}
WITHOUT_RESULTS = {"spec", "predict", "list", "boards"}


def each_file(chosen):
    files = [path for path, document in FILES.items() if chosen(document["kind"])]
    return pytest.mark.parametrize("path", files, ids=lambda path: f"{path.parent.name}/{path.stem}")


def kinds_of(schema):
    kind = schema.get("properties", {}).get("kind", {})
    return kind.get("enum", [kind["const"]] if "const" in kind else [])


def leaves_of(value, place=()):
    if not isinstance(value, dict | list):
        return {place: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf: found for key, part in parts for leaf, found in leaves_of(part, (*place, key)).items()}


def facts_of(document):
    """What no later rule may change: all but the version, and in a run, all but its interpretation."""
    leaves = {place: value for place, value in leaves_of(document).items() if place != ("version",)}
    if "id" not in document:
        return leaves
    read_anew = {"board", "verdict", "ledger", "peak", "roofline", "cliffs", "finding", "multiplies", "notes"}
    measured = {place: value for place, value in leaves.items() if not read_anew & set(place)}
    exact = {place: pytest.approx(value) if isinstance(value, float) else value for place, value in measured.items()}
    # These means are taken anew from the timeline, which is saved with five digits.
    return exact | {place: pytest.approx(value, rel=1e-4) for place, value in measured.items() if "working" in place}


def test_every_kind_that_this_version_writes_has_a_file(machine):
    number = machine.run("spec", "l4").saved["schema"]
    kinds = {kind for schema in SCHEMAS.values() for kind in kinds_of(schema)}
    assert {document["kind"] for document in FILES.values() if document["schema"] == number} == kinds


@each_file(lambda kind: True)
def test_the_schemas_still_describe_it(path):
    [schema] = (schema for schema in SCHEMAS.values() if FILES[path]["kind"] in kinds_of(schema))
    assert [error.message for error in Draft202012Validator(schema, registry=REGISTRY).iter_errors(FILES[path])] == []


@each_file(lambda kind: kind not in WITHOUT_RESULTS)
def test_it_opens_whole_and_renders_in_every_format(machine, path):
    formats = ("html", "markdown", "csv", "prometheus")
    outcome = machine.run("report", "-v", path, *(f"--{name}={name}" for name in formats))
    # A field that --json leaves out would bring a warning.
    assert (outcome.status, outcome.err) == (0, "")
    before, after = facts_of(FILES[path]), leaves_of(outcome.saved)
    assert {place: after.get(place) for place in before} == before

    html, markdown, table, metrics = ((machine.folder / name).read_text() for name in formats)
    board = re.search(r'"(?:name|board)": ?"[^"]*(H100|H200|4090)', path.read_text())[1]
    assert all(board in text for text in (outcome.out, html, markdown, table))
    assert not holds(outcome.out, LATER_VERSION)
    assert rows_in(table)
    assert samples_in(metrics)


@each_file(lambda kind: kind in {"run", "gemm", "sweep"})
def test_it_serves_as_a_baseline(machine, path):
    again = machine.folder / "again.json"
    machine.run("report", path, "--json", again, save=False)
    outcome = machine.run("compare", "--baseline", path, again)
    assert (outcome.status, outcome.saved["files"]) == (0, [])
    assert {finding["kind"] for finding in outcome.saved["findings"]} <= {"limited"}
    assert outcome.saved["tables"][0]["rows"]


@each_file(lambda kind: kind in WITHOUT_RESULTS)
@pytest.mark.parametrize("command", ["report", "compare"])
def test_what_holds_no_results_is_refused_by_its_kind(machine, command, path):
    outcome = machine.run(command, path)
    assert outcome.status == 2
    assert f"`truepeak {FILES[path]['kind'].replace('boards', 'list --boards')}`" in outcome.err
