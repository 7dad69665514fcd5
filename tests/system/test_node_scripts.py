"""The health check and the burn-in of deploy/, on scripted nodes."""

import fcntl
import json

import pytest
from conftest import ROOT
from machines import B200, FUTURE, H100, faulty
from prose import holds

EARLIER = "earlier 1\ntruepeak_health_check_passed 1\n"


def check_health(machine, nvidia_smi="", sinfo="", programs=None, **settings):
    """On a node that passed its last check."""
    (machine.folder / "state").mkdir(exist_ok=True)
    (machine.folder / "state" / "truepeak.prom").write_text(EARLIER)
    (machine.folder / "state" / "last.metrics").write_text("earlier 1\n")
    scripts = {"nvidia-smi": nvidia_smi, "sinfo": sinfo, "scontrol": 'echo "$@" >drained'}
    machine.with_commands(**scripts, **programs or {})
    machine.env |= {"TRUEPEAK_FOLDER": "state", "TRUEPEAK_DRAIN": "yes", "SLURMD_NODENAME": "n1"}
    machine.env |= {"TRUEPEAK_SECONDS": "250"} | settings
    outcome = machine.call(ROOT / "deploy" / "health-check")
    assert (outcome.out.count("\n"), outcome.err) == (1, "")
    assert (machine.folder / "drained").exists() == (outcome.status == 1 and not sinfo)
    if outcome.status != 0:
        assert metrics(machine).endswith("\ntruepeak_health_check_passed 0\n")
    assert ("earlier" in metrics(machine)) == outcome.out.startswith("truepeak: skipped")
    return outcome


def metrics(machine):
    return (machine.folder / "state" / "truepeak.prom").read_text()


def assert_skipped(outcome, why):
    assert (outcome.status, outcome.out.startswith("truepeak: skipped"), holds(outcome.out, why)) == (0, True, True)


def test_a_healthy_node_passes_whichever_gpus_the_job_had(machine):
    outcome = check_health(machine.with_gpus(H100), CUDA_VISIBLE_DEVICES="5")
    assert (outcome.status, outcome.out) == (0, "truepeak: passed\n")
    assert "tensor.bf16" in metrics(machine)
    assert metrics(machine).endswith("\ntruepeak_health_check_passed 1\n")


def test_a_setting_that_limits_a_gpu_is_named_and_drains_nothing(machine):
    outcome = check_health(machine.with_gpus(H100 | {"link": "gen4x16", "max_link": "gen4x16"}))
    assert outcome.status == 0
    assert outcome.out.startswith("truepeak: passed")
    assert holds(outcome.out, "GPU 0", "limited", "gen5x16")


@pytest.mark.parametrize(
    ("gpu", "how", "tokens"),
    [
        (H100 | {"link": "gen5x4"}, {}, ["GPU 0", "pcie.h2d", "suspect"]),
        (faulty("fma_fp32", "crash"), {}, ["GPU 0", "fp32", "failed", "CUDA_ERROR_LAUNCH_FAILED"]),
        (H100 | {"remap_failed": 1}, {}, ["GPU 0", "row"]),
        (H100, {"TRUEPEAK_GPUS": "2"}, ["1 GPU", "2"]),
        (faulty("fma_fp32", "hang"), {"TRUEPEAK_SECONDS": "2"}, ["2 s"]),
        (H100, {"nvidia_smi": "exit 15"}, ["nvidia-smi", "15"]),
    ],
)
def test_a_faulty_node_is_drained_with_the_reason(machine, gpu, how, tokens):
    outcome = check_health(machine.with_gpus(gpu), **how)
    assert outcome.status == 1
    assert outcome.out.startswith("truepeak: ")
    assert holds(outcome.out, *tokens)
    assert (machine.folder / "drained").read_text() == "update NodeName=n1 State=DRAIN Reason=" + outcome.out


def test_a_drained_node_keeps_its_reason(machine):
    assert check_health(machine, sinfo="echo n1").status == 1


def test_a_busy_node_is_left_alone(machine):
    outcome = check_health(machine.with_gpus(H100 | {"context_forbidden": True}), nvidia_smi="echo 4242")
    assert_skipped(outcome, "busy")


def test_a_job_that_takes_a_gpu_during_the_check_drains_nothing(machine):
    busy_when_asked_again = "[[ ! -e asked ]] || echo 4242; touch asked"
    outcome = check_health(machine.with_gpus(H100 | {"context_error": 46}), nvidia_smi=busy_when_asked_again)
    assert_skipped(outcome, "busy")


def test_two_checks_never_run_at_once(machine):
    (machine.folder / "state").mkdir()
    with (machine.folder / "state" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert_skipped(check_health(machine), "another")


@pytest.mark.parametrize(
    "how",
    [
        {"TRUEPEAK": "absent"},
        {"TRUEPEAK_GPUS": "many"},
        {"TRUEPEAK_SECONDS": "soon"},
        {"TRUEPEAK_FOLDER": "/dev/null/state", "TRUEPEAK_METRICS": "state/truepeak.prom"},
        {"nvidia_smi": "absent"},
        {"programs": {"flock": "exit 69"}},
        {"programs": {"jq": "exit 5"}},
        {"programs": {"truepeak": "exit 71"}},
    ],
)
def test_a_check_that_cannot_be_made_is_no_pass_and_drains_nothing(machine, how):
    assert check_health(machine.with_gpus(H100), **how).status == 2


def test_a_gpu_without_a_verdict_is_no_pass(machine):
    outcome = check_health(machine.with_gpus(H100, FUTURE))
    assert outcome.status == 0  # which drains no node
    assert outcome.out.startswith("truepeak: not judged")
    assert holds(outcome.out, "GPU 1", "unknown")


@pytest.mark.parametrize(
    ("result", "word"),
    [
        ({"status": "unavailable"}, "not judged"),
        ({"ledger": {"steps": [{"cause": "shared-device"}]}}, "skipped"),
        ({"evidence": {"burst": {"readings": {"other_processes": [0, None, 1]}}}}, "skipped"),
    ],
)
def test_a_neighbour_that_left_again_skips_the_check_and_missing_tests_do_not(machine, result, word):
    run = {"devices": [{"gpu": {"ordinal": 0}, "verdict": "unknown", "results": [{"status": "unavailable"}, result]}]}
    outcome = check_health(machine, programs={"truepeak": f"echo '{json.dumps(run)}' >state/last.json"})
    assert (outcome.status, word in outcome.out) == (0, True)


@pytest.mark.parametrize(
    ("change", "status", "folders"),
    [({}, 0, ["links-1", "load-1"]), ({"memory_set_to_mhz": 1593}, 1, ["load-1"])],
)
def test_the_burn_in_stops_even_at_a_limited_result(machine, change, status, folders):
    machine.with_gpus(B200 | change, without=["CUBLASLT"]).with_commands()  # which leaves only the memory's loads
    assert machine.call(ROOT / "deploy" / "burn-in", "results", "1", "0.1").status == status
    assert sorted(file.parent.name for file in machine.folder.glob("results/*/*.json")) == folders
