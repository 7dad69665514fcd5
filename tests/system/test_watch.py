"""What `watch` finds on scripted GPUs."""

import csv
import signal
import time

import pytest
from conftest import ROOT
from machines import H100, JETSON, LAPTOP, RTX_4090, jetson_files
from prose import holds, quotes

HOPPER = H100 | {"gpm": True}
MULTIPLYING = {"kernels": 100, "sms": 97, "occupancy": 14, "tensor": 94, "dram": 20, "throttled": True}
IN_A_COLLECTIVE = MULTIPLYING | {"sms": 60, "tensor": 55, "nvlink_in": 50000, "nvlink_out": 40000}
# The scripted load runs while this file exists.
OF_THE_COMMAND = MULTIPLYING | {"while": "running"}
PROBING = ("--probe", "--duration", "1.5")
WORK = ("--", "sh", "-c", "sleep 0.3; touch running; sleep 1.6; rm running")


def watch(machine, *gpus, flags=("--duration", "1.5")):
    outcome = machine.with_gpus(*gpus).run("watch", *flags)
    assert outcome.status == 0, outcome.err
    return outcome


def findings(outcome):
    return [device["results"][0]["finding"]["id"] for device in outcome.saved["devices"]]


def working(outcome):
    return outcome.results["watch"]["working"]


def test_a_command_gets_its_report_on_standard_error(machine):
    outcome = watch(machine, HOPPER | {"load": OF_THE_COMMAND}, flags=WORK)
    assert outcome.out == ""
    assert findings(outcome) == ["tensor"]
    assert quotes(outcome.err, outcome.results["watch"]["finding"]["summary"])
    assert outcome.saved["command"] == {"words": [WORK[1]], "status": 0, "shortened": True}
    assert outcome.device["verdict"] == "healthy"
    assert outcome.steps("watch")["power-cap"] == pytest.approx(1400 / 1830, abs=0.001)
    assert working(outcome)["start"] > 0.2


def test_every_signal_arrives_in_its_unit(machine):
    load = IN_A_COLLECTIVE | {"fp32": 3, "fp64": 2, "integer": 5, "pcie_in": 100, "pcie_out": 10, "gib": 8}
    seen = working(watch(machine, HOPPER | {"load": load | {"thermal_counted": 50}}, flags=PROBING))
    expected = {"kernels": 1, "sms": 0.6, "occupancy": 0.14, "tensor": 0.55, "dram": 0.2, "fp32": 0.03, "fp64": 0.02}
    expected |= {"integer": 0.05, "pcie_in": 100 << 20, "pcie_out": 10 << 20, "nvlink_in": 50000 << 20}
    expected |= {"nvlink_out": 40000 << 20, "clock_mhz": 1400, "reported_clock_mhz": 1400, "power_w": 698}
    expected |= {"temperature_c": 57, "memory_used_bytes": 8 << 30, "power_cap": 1, "processes": 1}
    assert {name: seen[name] for name in expected} == pytest.approx(expected, rel=0.001)
    assert seen["thermal"] == pytest.approx(0.5, abs=0.1)  # by NVML's counter, since no poll saw the flag
    assert "fp16" not in seen


def test_without_gpm_it_says_what_it_cannot_know(machine):
    outcome = watch(machine, LAPTOP | {"load": IN_A_COLLECTIVE | {"pcie_in": 100, "dram": 90}, "limit_w": 35})
    assert findings(outcome) == ["busy"]
    assert outcome.device["verdict"] == "unknown"
    assert holds(outcome.advice("watch"), "GPM")
    assert holds(outcome.out, "GPM")
    assert [each["cause"] for each in outcome.results["watch"]["ledger"]["candidates"]] == [
        "memory-bound",
        "communication",
    ]
    assert working(outcome)["pcie_in"] == pytest.approx(100 << 20, rel=0.001)
    assert working(outcome)["nvlink_in"] == pytest.approx(50000 << 20, rel=0.15)
    assert "tensor" not in working(outcome)


def last_note(report):
    return " ".join(report.split()).rpartition("note: ")[2]


@pytest.mark.parametrize(
    ("gpu", "command"),
    [
        (RTX_4090, "truepeak profile -- COMMAND"),
        (RTX_4090 | {"driver_model": "wddm"}, "truepeak profile TRACE"),
    ],
)
def test_an_unknown_cause_ends_with_the_way_to_profile_on_that_system(machine, gpu, command):
    outcome = watch(machine, gpu | {"load": OF_THE_COMMAND}, flags=(*WORK, "a-secret"))
    assert outcome.results["watch"]["ledger"]["command"] == command
    assert f"`{command}`" in last_note(outcome.err)
    assert "a-secret" not in outcome.err


@pytest.mark.parametrize(
    ("recording", "is_open"),
    [
        *[(name, True) for name in ("h200-sleeping", "h200-tiny", "h200-train", "h100-misaligned")],
        *[(name, False) for name in ("h200-bf16", "h200-elementwise", "h200-pageable", "h100-misaligned-shapes")],
    ],
)
def test_profile_is_named_only_where_the_cause_is_open(machine, recording, is_open):
    report = machine.run("report", ROOT / "tests" / "recordings" / "watch" / f"{recording}.json").out
    assert ("`truepeak profile -- COMMAND`" in last_note(report)) == is_open


def test_the_straggler_is_named(machine):
    peer = HOPPER | {"load": IN_A_COLLECTIVE}
    hot = HOPPER | {
        "load": MULTIPLYING | {"nvlink_in": 50000},
        "throttled_mhz": 1050,
        "throttled_w": 430,
        "reasons": 0x20,
        "celsius": 88,
    }
    outcome = watch(machine, peer, peer, hot, HOPPER)
    assert findings(outcome) == ["communication", "communication", "throttled", "idle"]
    assert outcome.saved["straggler"]["ordinal"] == 2
    assert holds(outcome.saved["straggler"]["evidence"], "1050", "1400")
    assert quotes(outcome.out, outcome.saved["straggler"]["evidence"])
    assert max(map(len, outcome.out.splitlines())) <= 80


def test_other_peoples_gpus_are_left_alone(machine):
    theirs = HOPPER | {"load": MULTIPLYING | {"processes": 0}, "other_processes": 1, "context_forbidden": True}
    outcome = watch(
        machine, theirs, HOPPER | {"load": OF_THE_COMMAND}, HOPPER | {"context_forbidden": True}, flags=WORK
    )
    assert findings(outcome) == ["unused", "tensor", "idle"]
    assert "straggler" not in outcome.saved


@pytest.mark.parametrize(
    ("others_busy", "turn", "flags", "finding", "verdict"),
    [
        (0, 0.0025, ["--probe"], "tensor", "healthy"),
        (0, 0.0048, ["--probe"], "shared", "limited"),
        (80, 0.0025, ["--probe"], "busy", "unknown"),
        (80, 0.0025, ["--passive"], "shared", "limited"),
        (0, 0.0048, [], "tensor", "unknown"),
    ],
)
def test_a_second_process_counts_if_it_works(machine, others_busy, turn, flags, finding, verdict):
    gpu = H100 | {"gpm": others_busy == 0, "others_busy": others_busy, "other_processes": 1}
    outcome = watch(machine, gpu | {"load": OF_THE_COMMAND | {"turn_seconds": turn}}, flags=[*flags, *WORK])
    assert (findings(outcome), outcome.device["verdict"]) == ([finding], verdict)
    assert working(outcome)["processes"] == 2


def test_a_desktop_is_not_mistaken_for_the_work(machine):
    desktop = LAPTOP | {"desktop": True, "others_busy": 30, "context_forbidden": True}
    assert findings(watch(machine, desktop, flags=["--", "sleep", "1"])) == ["unused"]
    assert findings(watch(machine, desktop, flags=["--duration", "1"])) == ["graphics"]


def test_a_client_is_pointed_to_its_server(machine):
    outcome = watch(machine, H100 | {"other_processes": 1, "others_busy": 95}, flags=["--", "sleep", "0.6"])
    assert findings(outcome) == ["unused"]
    assert holds(outcome.err, "95%", "truepeak watch --duration")


@pytest.mark.parametrize("gpu", [HOPPER, RTX_4090])
@pytest.mark.parametrize("flags", [WORK, ("--duration", "1.2")])
def test_by_default_nothing_is_taken_from_the_gpu(machine, gpu, flags):
    load = OF_THE_COMMAND if flags is WORK else MULTIPLYING
    outcome = watch(machine, gpu | {"load": load, "context_forbidden": True}, flags=flags)
    assert working(outcome)["reported_clock_mhz"] == gpu["throttled_mhz"]
    assert "clock_mhz" not in working(outcome)
    assert outcome.device["notes"] == []


@pytest.mark.parametrize("gpu", [HOPPER, RTX_4090])
@pytest.mark.parametrize(("theirs", "kept"), [(0, 1), (50, 0.5)])
def test_sharing_is_sized_from_the_drivers_samples(machine, gpu, theirs, kept):
    script = {"samples_turns": True, "other_processes": 1, "context_forbidden": True}
    work = ("--", "sh", "-c", "sleep 0.3; touch running; sleep 3; rm running")
    outcome = watch(machine, gpu | script | {"load": OF_THE_COMMAND | {"others_turns": theirs}}, flags=work)
    assert outcome.steps("watch").get("shared-device", 1) == pytest.approx(kept, abs=0.1)
    assert (findings(outcome) == ["shared"]) == (theirs > 0)
    assert "shared-device" not in [each["cause"] for each in outcome.results["watch"]["ledger"]["candidates"]]


@pytest.mark.parametrize("gpu", [RTX_4090, LAPTOP])
def test_the_programs_of_a_windows_desktop_are_no_rivals(machine, gpu):
    windows = gpu | {"driver_model": "wddm", "desktop": True, "others_busy": 30}
    idle = watch(machine, windows | {"context_forbidden": True}, flags=["--probe", "--duration", "1"])
    assert findings(idle) == ["graphics"]
    at_work = watch(machine, windows | {"load": OF_THE_COMMAND}, flags=WORK)
    assert (findings(at_work), working(at_work)["processes"]) == (["busy"], 1)


@pytest.mark.parametrize("counter", ["thermal_counted", "thermal_policy_counted"])
def test_heat_is_counted_by_the_field_that_the_driver_has(machine, counter):
    steady = {"thermal_policy_counted": 10} | {counter: 50}
    outcome = watch(machine, HOPPER | {"load": MULTIPLYING | steady})
    assert working(outcome)["thermal"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("gpu", [RTX_4090, HOPPER])
def test_a_counter_of_the_power_cap_that_runs_in_light_work_is_not_listed(machine, gpu):
    light = MULTIPLYING | {"throttled": False, "power_cap_counted": 60}
    outcome = watch(machine, gpu | {"load": light, "light_load_w": 0.16 * gpu["limit_w"]})
    assert working(outcome)["power_cap"] > 0.4
    assert outcome.results["watch"]["throttling"] == []


@pytest.mark.parametrize("name", ["NVIDIA Thor", "Orin"])
def test_a_jetson_without_a_file_of_its_load_is_watched_through_nvml(machine, name):
    files = {path.replace("17000000.gpu", "gpu-gpc-0"): text for path, text in jetson_files().items()}
    machine.with_files({path: text for path, text in files.items() if not path.endswith("device/load")})
    outcome = watch(machine, JETSON | {"name": name, "load": {"kernels": 97}, "celsius": 10})
    seen = working(outcome)
    assert (findings(outcome), seen["busy"], seen["temperature_c"], seen["processes"]) == (["busy"], 0.97, 52, 1)


@pytest.mark.parametrize(
    ("gpu", "reason"),
    [
        ({"compute_mode": 3}, "process"),
        ({"mps": 1}, "MPS"),
        ({"mps_clients": 1}, "MPS"),
        ({"load": MULTIPLYING | {"gib": 78}}, "memory"),
    ],
)
def test_no_context_is_made_where_it_could_disturb(machine, gpu, reason):
    outcome = watch(machine, HOPPER | {"load": MULTIPLYING, "context_forbidden": True} | gpu, flags=PROBING)
    assert findings(outcome) == ["tensor"]
    assert holds(outcome.notes, reason)
    assert "clock_mhz" not in working(outcome)


@pytest.mark.parametrize(
    ("gpu", "tokens"),
    [
        ({"load": MULTIPLYING | {"later_gib": 77.5}}, ["stop", "memory"]),
        ({"context_error": 2}, ["CUDA_ERROR_OUT_OF_MEMORY"]),
        ({"fault": {"work": "stamp", "kind": "crash", "after": 2}}, ["stop", "CUDA_ERROR_LAUNCH_FAILED"]),
        ({"never_yields": True}, []),
    ],
)
def test_the_watch_outlives_its_probe(machine, gpu, tokens):
    outcome = watch(machine, HOPPER | {"load": MULTIPLYING} | gpu, flags=PROBING)
    assert findings(outcome) == ["tensor"]
    assert holds(outcome.notes, *tokens)
    assert holds(outcome.out, *tokens)
    assert working(outcome)["seconds"] > 1.2
    assert working(outcome)["processes"] == 1


def test_a_container_that_lists_no_processes_and_a_mig_slice_are_watched(machine):
    hidden = HOPPER | {"load": OF_THE_COMMAND, "hides_processes": True}
    mig = HOPPER | {"load": OF_THE_COMMAND, "name": "NVIDIA H100 80GB HBM3 MIG 3g.40gb", "sms": 60}
    outcome = watch(machine, hidden, mig, flags=("--probe", *WORK))
    assert findings(outcome) == ["tensor", "tensor"]
    assert working(outcome)["clock_mhz"] == 1400


def logged(m, n, k):
    matrices = [("A", k, n), ("B", k, m), ("C", n, m), ("D", n, m)]
    described = " ".join(f"{name}=0X7F00 {name}desc=[type=R_16BF rows={r} cols={c} ld={r}]" for name, r, c in matrices)
    start = "[2026-01-01 10:00:00][cublasLt][7][Trace][cublasLtMatmul]"
    return f"{start} {described} computeDesc=[computeType=COMPUTE_32F transa=OP_T] stream=0X0\n"


def test_shapes_of_all_processes_are_collected_for_gemm(machine):
    damaged = logged(64, 64, 64).replace("rows=64", "rows=x")
    (machine.folder / "one").write_text(logged(4096, 4096, 4096) * 300 + damaged + logged(8192, 50257, 768) * 20)
    (machine.folder / "two").write_text(logged(8192, 50257, 768) * 15000)
    (machine.folder / "tmp").mkdir()
    machine.env["TMPDIR"] = str(machine.folder / "tmp")
    script = """test $CUBLASLT_LOG_LEVEL = 2 || exit 9
        touch running; folder=$(dirname "$CUBLASLT_LOG_FILE")
        head -c 100 one > $folder/1.log; cat two > $folder/2.log; sleep 1; tail -c +101 one >> $folder/1.log"""
    outcome = watch(
        machine,
        HOPPER | {"load": OF_THE_COMMAND | {"tensor": 20, "dram": 4}},
        flags=("--save-shapes", "s.csv", "--", "sh", "-c", script),
    )
    assert [(each["shape"], each["calls"]) for each in outcome.saved["multiplies"]] == [
        ("8192x50257x768", 15020),
        ("4096x4096x4096", 300),
    ]
    assert holds(outcome.err, "8192x50304x768")
    [left_out] = outcome.saved["notes"]
    assert holds(left_out, "1")
    assert next(csv.DictReader((machine.folder / "s.csv").open()))["cause"] == "alignment"
    assert not list((machine.folder / "tmp").iterdir())
    measured = machine.run("gemm", "--quick", "--shapes", "s.csv")
    assert [result["params"]["shape"] for result in measured.device["results"]] == ["8192x50257x768", "4096x4096x4096"]
    assert measured.saved["notes"] == []


def test_of_too_many_shapes_the_largest_are_kept(machine):
    many = "".join(logged(m, 64, 64) for m in range(1, 10011))
    (machine.folder / "log").write_text(many + logged(16384, 50257, 768))
    script = 'cat log > "$(dirname "$CUBLASLT_LOG_FILE")/1.log"'
    outcome = watch(machine, HOPPER, flags=("--save-shapes", "s.csv", "--", "sh", "-c", script))
    assert (len(outcome.saved["multiplies"]), outcome.saved["multiplies"][0]["shape"]) == (10000, "16384x50257x768")
    [left_out] = outcome.saved["notes"]
    assert holds(left_out, "11")


def test_an_interruption_keeps_the_timeline(machine):
    process = machine.with_gpus(HOPPER | {"load": MULTIPLYING}).start("watch", "--duration", "1h")
    time.sleep(2)
    process.send_signal(signal.SIGINT)
    outcome = machine.finish(process)
    assert (outcome.status, outcome.saved["complete"], findings(outcome)) == (130, False, ["tensor"])


@pytest.mark.parametrize(
    ("flags", "status", "tokens"),
    [
        ([], 2, ["truepeak watch -- COMMAND", "--duration"]),
        (["python", "train.py"], 2, ["truepeak watch --help"]),
        (["--duration", "1", "--save-shapes", "s.csv"], 2, ["--save-shapes"]),
        (["--duration", "1", "--device", "cpu"], 2, ["CPU"]),
        (["--duration", "1", "--device", "3"], 3, ["3", "truepeak list"]),
    ],
)
def test_bad_usage_without_a_command(machine, flags, status, tokens):
    outcome = machine.with_gpus(HOPPER).run("watch", *flags)
    assert (outcome.status, outcome.saved) == (status, None)
    assert holds(outcome.err, *tokens)


def test_without_a_gpu_or_nvml_there_is_nothing_to_watch(machine):
    assert machine.run("watch", "--duration", "1").status == 3
    outcome = machine.with_gpus(HOPPER, without=["NVML"]).run("watch", "--duration", "1")
    assert outcome.status == 3
    assert holds(outcome.err, "NVML")


def test_the_manual_lists_every_finding_and_signal():
    for header, page, quote in (
        ("records/watched.hpp", "speed-up.md", "`"),
        ("evidence/timeline.hpp", "schema/watch.json", '"'),
    ):
        ids = (ROOT / "src" / "core" / header).read_text().split("ids_of(")[1].split("});")[0].split('"')[1::2]
        manual = (ROOT / "docs" / page).read_text()
        assert len(ids) > 10
        assert [name for name in ids if quote + name + quote not in manual] == []
