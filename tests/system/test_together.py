"""Several GPUs of one node: which are chosen, and loading them at the same time."""

import signal
import time

import pytest
from machines import H100, faulty
from prose import holds, quotes

# Both happen only while three GPUs compute at once.
WEAK_SUPPLY = H100 | {"when_crowded": {"gpus": 3, "reasons": 0x88, "throttled_mhz": 495}}
POOR_AIRFLOW = H100 | {"when_crowded": {"gpus": 3, "reasons": 0x20, "throttled_w": 500, "celsius": 88}}


def verdicts(outcome):
    return [device["verdict"] for device in outcome.saved["devices"]]


def causes(device):
    return {step["cause"] for result in device["results"] for step in result["ledger"]["steps"]}


def statuses(device):
    return [result["status"] for result in device["results"]]


def test_a_gpu_without_sparse_work_stays_in_step_with_the_others(machine):
    crowded = {"when_crowded": {"gpus": 2, "throttled_mhz": 900}}
    turing = H100 | {"name": "Tesla T4", "capability": "7.5", "sms": 40}
    outcome = machine.with_gpus(H100 | crowded, turing | crowded).run("--together", "--duration", "0.1")
    assert outcome.results["gemm.fp16"]["sustained"]["clock_mhz"] < 1000


def test_a_node_that_is_weak_only_under_full_load(machine):
    machine.with_gpus(WEAK_SUPPLY, H100, POOR_AIRFLOW)
    apart = machine.run("run", "tensor.bf16", "--device", "all", "--duration", "0.1")
    assert (apart.status, verdicts(apart)) == (0, ["healthy"] * 3)
    assert "together" not in apart.saved

    together = machine.run("run", "tensor.bf16", "--device", "all", "--together")
    assert (together.status, verdicts(together)) == (1, ["suspect", "healthy", "limited"])
    assert "hardware-slowdown" in causes(together.saved["devices"][0])
    assert "thermal" in causes(together.saved["devices"][2])
    assert holds(together.out, "brake")
    assert together.saved["together"] is True
    assert holds(together.out, "together")


def test_gpus_stay_in_step_when_one_lacks_a_benchmark(machine):
    # The first has no room to multiply. It must neither go ahead, nor still warm up when the others are done.
    machine.with_gpus(WEAK_SUPPLY | {"free_gib": 0.01}, H100, H100)
    outcome = machine.run("run", "gemm.bf16", "tensor.bf16", "--together", "--duration", "0.5")
    assert statuses(outcome.device) == ["measured", "unavailable"]
    assert outcome.steps("tensor.bf16")["hardware-slowdown"] == pytest.approx(495 / 1830, rel=0.2)


def test_what_leans_on_the_host_takes_turns(machine):
    # The scripted GPUs share one way to the host.
    outcome = machine.with_gpus(H100, H100).run("run", "pcie.h2d", "latency.launch", "p2p", "--together")
    assert (outcome.status, verdicts(outcome)) == (0, ["healthy"] * 2)
    assert [statuses(device) for device in outcome.saved["devices"]] == [["measured"] * 3] * 2


def test_a_gpu_that_fails_or_cannot_be_opened_holds_up_no_other(machine):
    machine.with_gpus(H100 | {"context_error": 46}, faulty("wgmma_bf16", "crash", after=10), H100)
    outcome = machine.run("run", "fp32", "tensor.bf16", "--together", "--duration", "0.2")
    assert (outcome.status, outcome.saved["complete"]) == (3, False)
    assert verdicts(outcome) == ["unknown", "suspect", "healthy"]
    assert holds(outcome.err, "GPU 0", H100["name"])
    assert quotes(outcome.err, outcome.device["error"])
    assert all("sustained" in result for result in outcome.saved["devices"][2]["results"])


def test_an_interruption_keeps_what_every_gpu_has(machine):
    process = machine.with_gpus(H100, H100).start("run", "tensor.bf16", "pcie.h2d", "--together", "--duration", "1h")
    time.sleep(4)
    process.send_signal(signal.SIGTERM)
    outcome = machine.finish(process)
    assert (outcome.status, outcome.saved["complete"], verdicts(outcome)) == (130, False, ["unknown"] * 2)
    assert outcome.verdict("tensor.bf16") == "healthy"


@pytest.mark.parametrize("flags", [["--device", "all"], ["--together"]])
@pytest.mark.parametrize("visible", ["2,0", "GPU-a2a2a2a2-a2a2-a2a2-a2a2-a2a2a2a2a2a2,GPU-a0a0"])
def test_cuda_visible_devices_chooses_and_orders_the_gpus(machine, visible, flags):
    gpus = [H100 | {"remapped_rows": index} for index in range(3)]  # which only NVML tells
    gpus[1] |= {"context_forbidden": True}
    machine.with_gpus(*gpus).env["CUDA_VISIBLE_DEVICES"] = visible
    devices = machine.run("run", "fp32", "--quick", *flags).saved["devices"]
    assert [(device["gpu"]["ordinal"], device["uuid"][:6]) for device in devices] == [(0, "GPU-a2"), (1, "GPU-a0")]
    assert [device["health"]["after"]["rows_remapped_correctable"] for device in devices] == [2, 0]
    assert machine.run("run", "fp32", "--quick", "--expect-gpus", "3", *flags).status == 3
