import csv
import io
import json
import shutil

import pytest
from prometheus_client.parser import text_string_to_metric_families
from prose import holds, quotes
from saved_runs import RECORDINGS, at, on, reading, results_of, save, slower, without

ARITHMETIC = ("fp", "tensor", "gemm")


def last_cells(outcome):
    (table,) = outcome.saved["tables"]
    return {row["result"]["id"]: row["cells"][-1] for row in table["rows"]}


def changes(outcome):
    cells = last_cells(outcome).items()
    return {
        name: (c["change"], c["steps"][0]["cause"]) for name, c in cells if c.get("change", "unchanged") != "unchanged"
    }


def findings(outcome):
    return [(each["kind"], each.get("cause")) for each in outcome.saved["findings"]]


@pytest.fixture
def before(tmp_path):
    return save(tmp_path / "before.json")


@pytest.mark.parametrize(
    "names", [("h200-again", "h200"), ("h200-again", "h200-quick", "h200"), ("h100-quick", "h100")], ids=" ".join
)
def test_real_runs_are_unchanged(machine, names):
    outcome = machine.run("compare", *(RECORDINGS / f"{name}.json" for name in names))
    assert outcome.status == 0
    assert not outcome.saved["tables"][0]["changed"]
    assert [cell["change"] for cell in last_cells(outcome).values()] == ["unchanged"] * 27
    assert holds(outcome.out, "27")


def test_a_lower_clock_is_named_and_only_where_it_matters(machine, before, tmp_path):
    after = save(tmp_path / "after.json", slower(0.93, "gemm.bf16", by_clock=True), slower(0.99, "memory"))
    outcome = machine.run("compare", before, after)
    assert changes(outcome) == {"gemm.bf16": ("slower", "power-cap")}
    assert last_cells(outcome)["gemm.bf16"]["ratio"] == pytest.approx(0.93)
    assert outcome.status == 0
    assert changes(machine.run("compare", after, before)) == {"gemm.bf16": ("faster", "power-cap")}


def test_a_real_power_cap_is_named_in_each_run_that_had_it(machine, tmp_path):
    capped = [save(tmp_path / f"capped-{number}.json", recording="h200-capped") for number in (1, 2)]
    outcome = machine.run("compare", RECORDINGS / "h200.json", *capped)
    assert {cause for name, (_, cause) in changes(outcome).items() if name.startswith(ARITHMETIC)} == {"power-cap"}
    assert holds(last_cells(outcome)["memory.read"]["steps"][0]["evidence"], "232 MHz")
    assert findings(outcome) == [("limited", "power-cap")] * 2
    assert [each["file"] for each in outcome.saved["findings"]] == list(map(str, capped))
    # Once among the runs, and once at its finding.
    assert all("".join(outcome.out.split()).count(path.name) >= 2 for path in capped)


def test_a_quick_run_among_others_does_not_hide_their_change(machine, before, tmp_path):
    def sustains_less(run):
        samples = results_of(run, "gemm.bf16")[0]["evidence"]["sustained"]["samples"]
        samples["seconds"] = [seconds / 0.9 for seconds in samples["seconds"]]

    outcome = machine.run("compare", before, RECORDINGS / "h100-quick.json", save(tmp_path / "a.json", sustains_less))
    assert changes(outcome) == {"gemm.bf16": ("slower", "unexplained")}
    quick_cells = [row["cells"][1] for row in outcome.saved["tables"][0]["rows"]]
    assert {(cell["window"], cell["change"]) for cell in quick_cells} == {("burst", "unchanged")}


def test_a_narrow_link_is_the_step_that_moved(machine, before, tmp_path):
    outcome = machine.run("compare", before, save(tmp_path / "after.json", slower(0.5, "pcie"), reading(link="gen5x8")))
    assert changes(outcome) == {"pcie.h2d": ("slower", "link"), "pcie.d2h": ("slower", "link")}
    assert (outcome.status, findings(outcome)) == (1, [("suspect", "link")])


def test_only_the_library_that_the_work_uses_is_named(machine, before, tmp_path):
    def upgrade(run):
        run["libraries"]["cublaslt"] = "13.2.0"

    outcome = machine.run("compare", before, save(tmp_path / "after.json", upgrade, slower(0.96, "gemm.bf16", "fp32")))
    cells = last_cells(outcome)
    assert holds(cells["gemm.bf16"]["steps"][0]["evidence"], "cublaslt", "13.2.0", "13.1.0")
    assert not holds(cells["fp32"]["steps"][0]["evidence"], "cublaslt")


def test_the_compiler_is_named_only_for_our_own_kernels(machine, tmp_path):
    def built_by(version):
        return lambda run: run["libraries"].update(nvcc=version)

    before = save(tmp_path / "before.json", built_by("13.0"))
    after = save(tmp_path / "after.json", built_by("12.9"), slower(0.8, "fp32", "memory", "pcie", "gemm.bf16"))
    cells = last_cells(machine.run("compare", before, after)).items()
    named = {name for name, cell in cells for step in cell.get("steps", []) if holds(step["evidence"], "nvcc", "12.9")}
    assert named == {"fp32", "memory.read", "memory.write", "memory.copy"}


@pytest.mark.parametrize(
    ("guest", "share", "changed", "noted"),
    [(False, 0.8, True, False), (True, 0.8, False, True), (True, 0.97, False, False), (True, 0.7, True, False)],
)
def test_pcie_may_move_further_in_a_virtual_machine(machine, tmp_path, guest, share, changed, noted):
    def placed(run):
        run["devices"][0]["settings"]["virtual_machine"] = guest

    before = save(tmp_path / "before.json", placed)
    outcome = machine.run("compare", before, save(tmp_path / "after.json", placed, slower(share, "pcie", "fp32")))
    assert set(changes(outcome)) == ({"fp32", "pcie.h2d", "pcie.d2h"} if changed else {"fp32"})
    notes = outcome.saved["tables"][0].get("notes", [])
    assert (holds(" ".join(notes), "PCIe", "virtual"), quotes(outcome.out, *notes)) == (noted, noted)


def test_a_longer_latency_is_slower(machine, before, tmp_path):
    cell = last_cells(machine.run("compare", before, save(tmp_path / "after.json", slower(0.5, "latency"))))[
        "latency.launch"
    ]
    assert (cell["change"], cell["ratio"]) == ("slower", pytest.approx(0.5))


def test_boards_get_the_ratio_of_their_specifications(machine, before, tmp_path):
    outcome = machine.run("compare", before, save(tmp_path / "other.json", on("b"), recording="h200"))
    cells = last_cells(outcome)
    assert outcome.saved["tables"][0]["across"] == "boards"
    assert cells["memory.copy"]["predicted_ratio"] == pytest.approx(4814 / 3352, rel=0.002)
    assert cells["memory.copy"]["ratio"] == pytest.approx(1.42, abs=0.01)
    assert cells["gemm.bf16"]["predicted_ratio"] == 1
    assert outcome.status == 0


@pytest.mark.parametrize("recording", ["h100-workloads", "h100-gemm", "sweep/h100-fft", "sweep/h100-block"])
def test_each_case_of_a_benchmark_has_its_own_row(machine, tmp_path, recording):
    first = save(tmp_path / "a.json", recording=recording)
    outcome = machine.run("compare", first, save(tmp_path / "b.json", recording=recording))
    rows = outcome.saved["tables"][0]["rows"]
    assert len(rows) == len(results_of(json.loads(first.read_text())))
    assert {row["cells"][1]["ratio"] for row in rows} == {1}


@pytest.mark.parametrize(
    ("flags", "status"), [((), 1), (("--tolerance", "10%"), 0), (("--tolerance", "0.1"), 0), (("--tolerance", "0"), 1)]
)
def test_the_gate_holds_to_its_tolerance(machine, before, tmp_path, flags, status):
    after = save(tmp_path / "after.json", slower(0.92, "gemm.bf16"), slower(1.05, "gemm.fp32"), slower(0.9, "latency"))
    outcome = machine.run("compare", "--baseline", before, after, *flags)
    assert (outcome.status, findings(outcome)) == (status, [("regressed" if status else "unknown", "unexplained")])
    assert [each["ids"] for each in outcome.saved["findings"]] == [["gemm.bf16"]]


def test_the_gate_fails_on_a_lost_result_and_on_nothing_in_common(machine, before, tmp_path):
    lost = save(tmp_path / "lost.json", without("gemm.bf16", "unavailable"))
    assert findings(machine.run("compare", "--baseline", before, lost)) == [("regressed", None)]
    outcome = machine.run("compare", "--baseline", before, RECORDINGS / "h100-workloads.json")
    assert (outcome.status, findings(outcome)) == (1, [("unmatched", None)])
    assert machine.run("compare", "--baseline", before, before).status == 0
    assert machine.run("compare", "--baseline", lost, before).status == 0


def test_a_folder_as_baseline_stands_for_its_latest_run_and_must_be_readable(machine, tmp_path):
    slow = slower(0.88, "gemm.bf16", by_clock=True)
    save(tmp_path / "base" / "old.json", slow, at("2026-01-01T00:00:00Z"))
    good = save(tmp_path / "base" / "new.json", at("2026-06-01T00:00:00Z"))
    outcome = machine.run("compare", "--baseline", "base", save(tmp_path / "now.json", slow))
    assert findings(outcome) == [("regressed", "power-cap")]
    assert machine.run("compare", "--baseline", "base", good).status == 0
    (tmp_path / "base" / "cut.json").write_text("{")
    assert machine.run("compare", "--baseline", "base", good).status == 1


def test_the_gate_fails_on_a_gpu_that_is_gone(machine, tmp_path):
    first, _ = (save(tmp_path / "base" / f"{ordinal}.json", on("a", ordinal)) for ordinal in (0, 1))
    assert findings(machine.run("compare", "--baseline", "base", first)) == [("missing-gpu", None)]


def test_linked_folders_are_read_once(machine, tmp_path):
    for folder, host in ("runs", "a"), ("rack", "b"):
        save(tmp_path / folder / "run.json", on(host))
    (tmp_path / "runs" / "linked").symlink_to("../rack")
    (tmp_path / "rack" / "back").symlink_to("../runs")
    outcome = machine.run("compare", "runs")
    assert (outcome.saved["runs"], outcome.saved["files"]) == (2, [])


def test_the_gate_blames_a_slower_board(machine, before):
    outcome = machine.run("compare", "--baseline", RECORDINGS / "h200.json", before)
    assert ("regressed", "wrong-board") in findings(outcome)


@pytest.mark.parametrize("tolerance", ["0.5", "100%", "-3", "five"])
def test_a_doubtful_tolerance_is_refused(machine, before, tolerance):
    outcome = machine.run("compare", "--baseline", before, before, "--tolerance", tolerance)
    assert outcome.status == 2
    assert "--tolerance" in outcome.err


def test_bad_files_are_named_and_the_rest_count(machine, before, tmp_path):
    folder = tmp_path / "runs"
    for host in "abc":
        save(folder / f"{host}.json", on(host))
    save(folder / "short.json", on("d"), lambda run: run.update(complete=False))
    shutil.copy(folder / "a.json", folder / "copy.json")
    shutil.copy(RECORDINGS / "watch" / "h100-bf16.json", folder / "watch.json")
    (folder / "cut.json").write_text(before.read_text()[:5000])
    (folder / "empty.json").touch()
    (folder / "slurm.out").write_text("not a run")
    outcome = machine.run("compare", "runs", "absent.json")
    problems = {"runs/short.json": "partial", "runs/copy.json": "duplicate", "runs/watch.json": "skipped"}
    problems |= dict.fromkeys(["runs/cut.json", "runs/empty.json", "absent.json"], "unreadable")
    assert {note["file"]: note["problem"] for note in outcome.saved["files"]} == problems
    assert all(name in outcome.out for name in problems)
    assert "unreadable" in outcome.out
    assert (outcome.status, outcome.saved["runs"]) == (1, 4)
    assert machine.run("compare", *folder.glob("[abc].json"), "runs/copy.json", "runs/watch.json").status == 0

    nothing = machine.run("compare", "runs/cut.json")
    assert nothing.status == 2
    [cut] = (note for note in outcome.saved["files"] if note["file"] == "runs/cut.json")
    assert quotes(nothing.err, cut["file"], cut["detail"])


def test_a_run_of_another_version_is_explained_again(machine, before, tmp_path):
    run = json.loads(before.read_text()) | {"version": "0.0.1", "id": "old"}
    for result in results_of(run, "memory"):
        result["ledger"]["verdict"] = "suspect"
    (tmp_path / "old.json").write_text(json.dumps(run, indent=2), encoding="utf-16")
    outcome = machine.run("compare", "old.json", before)
    assert (outcome.status, changes(outcome)) == (0, {})


def test_a_glob_does_not_overwrite_a_run(machine, before, tmp_path):
    after = save(tmp_path / "z.json")
    saved = before.read_text()
    outcome = machine.run("compare", "--json", before, after, save=False)
    assert (outcome.status, before.read_text()) == (2, saved)
    assert machine.run("compare", "--force", "--json", before, after, save=False).status == 0
    assert json.loads(before.read_text())["kind"] == "compare"


def counted(before=None, **after):
    def change(run):
        health = run["devices"][0]["health"]
        health["before"] |= before or {}
        health["after"] |= (before or {}) | after

    return change


@pytest.mark.parametrize(("recording", "others"), [("h100", "abc"), ("h200", "d")], ids=["fleet", "two runs"])
@pytest.mark.parametrize(
    ("change", "cause", "tokens"),
    [
        (counted(pcie_replays=90000), "link", ["90000", "run"]),
        (counted({"pcie_replays": 90000}), "link", ["90000", "driver"]),
        (counted(ecc_uncorrected=3), "ecc", ["3"]),
        (counted({"ecc_uncorrected": 412}), "ecc", ["412"]),
        (counted(recovery_needed=True), "ecc", ["reboot"]),
        (counted(remap_failed=True), "ecc", ["row"]),
        (counted({"pcie_replays": 120}, pcie_replays=125, ecc_corrected=2), None, None),
    ],
)
def test_errors_are_findings_however_fast_the_gpu(machine, tmp_path, recording, others, change, cause, tokens):
    for host in others:
        save(tmp_path / "runs" / f"{host}.json", on(host), recording=recording)
    save(tmp_path / "runs" / "odd.json", on("d"), change, recording=recording)
    outcome = machine.run("compare", "runs")
    assert (outcome.status, findings(outcome)) == ((1, [("suspect", cause)]) if cause else (0, []))
    for finding in outcome.saved["findings"]:
        assert holds(finding["evidence"], *tokens)
        assert quotes(outcome.out, finding["evidence"])


def set_up_otherwise(run):
    run["devices"][0]["gpu"]["ecc"] = False
    run["devices"][0]["settings"]["vbios"] = "96.00.AA"
    run["libraries"]["driver"] = "570.1"
    reading(power_limit_w=699)(run)


@pytest.mark.parametrize(
    ("recording", "others", "flags"),
    [("h100", 9, []), ("h200", 1, []), ("h200", 1, ["--baseline"])],
    ids=["fleet", "two runs", "gate"],
)
def test_settings_that_differ_are_listed_in_every_format_and_fail_nothing(machine, tmp_path, recording, others, flags):
    for number in range(others):
        save(tmp_path / "runs" / f"secret-{number}.json", on(f"secret-{number}"), recording=recording)
    odd_host = f"secret-{others if others > 1 else 0}"
    save(tmp_path / "secret.json", on(odd_host), set_up_otherwise, recording=recording)
    formats = ("html", "markdown", "csv", "prometheus")
    outcome = machine.run("compare", *flags, "runs", "secret.json", *(f"--{name}={name}" for name in formats))
    assert (outcome.status, findings(outcome)) == (0, [])
    odd = {each["setting"]: each["values"][1] for each in outcome.saved["differences"]}
    expected = {"ecc": "off", "power-limit": "699 W", "vbios": "96.00.AA", "driver": "570.1"}
    assert {setting: value["value"] for setting, value in odd.items()} == expected
    assert {device["host"] for value in odd.values() for device in value["devices"]} == {odd_host}
    texts = {name: (tmp_path / name).read_text() for name in formats} | {"terminal": outcome.text}
    for name, text in texts.items():
        assert all(value in text for value in expected.values()), name
        assert (odd_host in text) == (name != "markdown")
    shutil.copy(machine.saved, tmp_path / "comparison.json")
    assert machine.run("report", "comparison.json").out == outcome.out


def test_the_power_limit_is_found_in_a_file_that_has_it_only_as_evidence(machine, before, tmp_path):
    run = json.loads(save(tmp_path / "old.json", reading(power_limit_w=699)).read_text())
    del run["devices"][0]["usual_power_limit_w"]
    run["version"] = "1.0.0"  # the last that lacked the field
    (tmp_path / "old.json").write_text(json.dumps(run))
    assert [each["setting"] for each in machine.run("compare", before, "old.json").saved["differences"]] == [
        "power-limit"
    ]


@pytest.fixture
def troubled_fleet(tmp_path):
    def rename(run):
        run["devices"][0]["results"][0] |= {"status": "failed", "reason": "=1+1 <b>\033[31m on secret-3"}

    for number in range(3):
        save(tmp_path / "runs" / f"secret-{number}.json", on(f"secret-{number}"))
    save(tmp_path / "runs" / "secret-3.json", on("secret-3"), slower(0.9, *ARITHMETIC, by_clock=True), rename)
    (tmp_path / "runs" / "secret-4.json").write_text('{"host": secret-4}')
    (tmp_path / "hosts").write_text("".join(f"secret-{number}\n" for number in range(5)))
    return ["runs", "--expect-hosts", "hosts"]


def test_every_format_holds_the_findings_as_text(machine, troubled_fleet):
    def written(flag):
        out = machine.run("compare", *troubled_fleet, flag, "-", save=False).out
        assert "\033" not in out
        return out

    assert "\033" not in machine.run("compare", *troubled_fleet).out
    assert "1+1 &lt;b&gt;" in written("--html")
    markdown = written("--markdown")
    assert "outlier" in markdown
    assert "secret" not in markdown
    assert "GPU-" not in markdown
    rows = [row for row in csv.DictReader(io.StringIO(written("--csv"))) if row["record"] == "finding"]
    assert {(row["kind"], row["host"]) for row in rows} >= {("missing-host", "secret-4"), ("outlier", "secret-3")}
    assert rows[0]["evidence"].startswith("'=1+1")
    samples = [
        sample for family in text_string_to_metric_families(written("--prometheus")) for sample in family.samples
    ]
    assert len({(sample.name, str(sample.labels)) for sample in samples}) == len(samples)
    assert ("truepeak_compare_findings", {"kind": "missing-host"}, 1) in [sample[:3] for sample in samples]


def test_report_renders_a_saved_comparison_again(machine, troubled_fleet, before, tmp_path):
    for inputs in troubled_fleet, [before, RECORDINGS / "h200.json"]:
        first = machine.run("compare", *inputs)
        shutil.copy(machine.saved, tmp_path / "comparison.json")
        again = machine.run("report", "comparison.json")
        assert (again.status, again.out, again.saved) == (0, first.out, first.saved)
