"""Copies between GPUs, on machines whose wiring tests/scripted/peers.cpp reads."""

import pytest
from machines import H100, MIG_SLICE, RTX_5090
from prose import a_line_holds, holds

SWITCHED = H100 | {"nvlinks": ["switch"] * 18, "nvlink_mbps": 26562}
CARD = H100 | {"name": "NVIDIA H100 PCIe", "sms": 114, "nvlink_mbps": 26562}
V100 = H100 | {"name": "Tesla V100-SXM2-16GB", "capability": "7.0", "sms": 80, "memory_gib": 15.8, "nvlink_mbps": 25781}
GEN5 = 63.015e9


def copying(gpu, gbps, access=True, **changes):
    return gpu | changes | {"peers": {str(peer): {"access": access, "gbps": gbps} for peer in range(4)}}


def by_pair(outcome):
    devices = enumerate(outcome.saved["devices"])
    return {(source, each["params"]["peer"]): each for source, device in devices for each in device["results"]}


def run_p2p(machine, *gpus, **script):
    return machine.with_gpus(*gpus, **script).run("run", "p2p", "--quick")


def test_measures_each_ordered_pair_against_its_nvlinks(machine):
    outcome = machine.with_gpus(*[copying(SWITCHED, 375)] * 3).run("run", "p2p")
    assert outcome.status == 0
    pairs = by_pair(outcome)
    assert list(pairs) == [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
    for (_, peer), result in pairs.items():
        assert result["params"]["peer_uuid"] == outcome.saved["devices"][peer]["uuid"]
        assert (result["unit"], result["peak"], result["ledger"]["verdict"]) == ("B/s", 450e9, "healthy")
        assert result["sustained"]["value"] == pytest.approx(375e9, rel=0.01)
    assert list(outcome.steps("p2p")) == ["practical-ceiling", "unexplained"]
    assert a_line_holds(outcome.out, "p2p", "GPU 2")
    assert holds(outcome.evidence("p2p", "practical-ceiling"), "18", "25.0 GB/s", "switch")


def test_pairs_are_those_among_the_chosen(machine):
    machine.with_gpus(copying(SWITCHED, 375), H100 | {"context_forbidden": True}, copying(SWITCHED, 375))
    assert list(by_pair(machine.run("run", "p2p", "--quick", "--device", "2,0"))) == [(0, 0), (1, 2)]
    alone = machine.run("run", "p2p", "--device", "0")
    assert alone.status == 3
    assert "--device all" in alone.err


@pytest.mark.parametrize("count", [1, 2])
def test_list_offers_it_with_two_gpus(machine, count):
    benchmarks = machine.with_gpus(*[H100] * count).run("list").device["benchmarks"]
    reason = next(each for each in benchmarks if each["id"] == "p2p").get("reason", "")
    assert ("CUDA_VISIBLE_DEVICES" in reason) == (count == 1)


@pytest.mark.parametrize(
    ("first", "second"), [(["switch"] * 18, ["switch"] * 17 + ["down"]), [["down"] + ["switch"] * 17] * 2]
)
def test_a_link_to_a_switch_that_is_down_is_suspect(machine, first, second):
    outcome = run_p2p(machine, copying(SWITCHED, 354, nvlinks=first), copying(SWITCHED, 354, nvlinks=second))
    assert outcome.status == 1
    assert outcome.steps("p2p")["link"] == pytest.approx(17 / 18)
    assert {result["ledger"]["verdict"] for result in by_pair(outcome).values()} == {"suspect"}


def test_a_link_down_in_a_mesh_is_laid_to_its_own_pair(machine):
    wiring = [[1] * 5 + ["down"] + [2] * 6 + [3] * 6, [0] * 5 + ["down"] + [2] * 6 + [3] * 6]
    wiring += [[0] * 6 + [1] * 6 + [3] * 6, [0] * 6 + [1] * 6 + [2] * 6]
    pairs = by_pair(run_p2p(machine, *(copying(SWITCHED, 120, nvlinks=links) for links in wiring)))
    assert {result["peak"] for result in pairs.values()} == {150e9}
    verdicts = {pair: result["ledger"]["verdict"] for pair, result in pairs.items()}
    assert verdicts == dict.fromkeys(pairs, "healthy") | {(0, 1): "suspect", (1, 0): "suspect"}


def test_bridges_serve_only_their_pair_and_spare_links_are_no_fault(machine):
    def card(links, gbps):
        return CARD | {
            "nvlinks": links,
            "peers": {peer: {"access": True, "gbps": gbps.get(peer, 45)} for peer in "012"},
        }

    cards = card([1] * 12 + ["down"] * 6, {"1": 256}), card([0] * 12 + ["down"] * 6, {"0": 256})
    pairs = by_pair(run_p2p(machine, *cards, card(["down"] * 18, {})))
    assert pairs[0, 1]["peak"] == 300e9
    assert pairs[0, 2]["peak"] == pairs[2, 1]["peak"] == pytest.approx(GEN5, rel=1e-4)
    assert {result["ledger"]["verdict"] for result in pairs.values()} == {"healthy"}


STAGED = ["copy-path", "practical-ceiling", "unexplained"]
DIRECT = STAGED[1:]
MACHINES = {
    "geforce": (copying(RTX_5090, 36, access=False), {}, "healthy", STAGED),
    "mig": (copying(MIG_SLICE, 36, access=False, nvlinks=["down"] * 18), {}, "healthy", STAGED),
    "sleeping links": (copying(SWITCHED, 375, nvlinks=["asleep"] * 18), {}, "healthy", DIRECT),
    "an older driver": (copying(SWITCHED, 375, speed_per_link=False), {}, "healthy", DIRECT),
    "no speed": (copying(SWITCHED, 375, nvlink_mbps=0), {}, "unknown", []),
    "no nvml": (copying(SWITCHED, 375), {"without": ["NVML"]}, "unknown", []),
    "hidden wiring": (copying(SWITCHED, 125, nvlinks=["hidden"] * 18), {}, "unknown", DIRECT),
    "modules without nvlink": (copying(SWITCHED, 45, nvlinks=["down"] * 18), {}, "unknown", DIRECT),
    "no fabric manager": (copying(SWITCHED, 37, access=False), {}, "limited", ["copy-path", *STAGED]),
    "slow nvlinks": (copying(SWITCHED, 250), {}, "suspect", DIRECT),
    "slow and shared": (copying(SWITCHED, 250, other_processes=1), {}, "unknown", DIRECT),
    "above the links": (copying(SWITCHED, 500), {}, "impossible", DIRECT),
    "slow across sockets": (copying(CARD, 20), {}, "unknown", DIRECT),
    "crawling across sockets": (copying(CARD, 3), {}, "suspect", DIRECT),
    "slow under one switch": (copying(CARD, 20), {"pcie_switch": True}, "suspect", DIRECT),
    "a host of gen4": (copying(CARD, 23, link="gen4x16", max_link="gen4x16"), {}, "limited", ["link", *DIRECT]),
}


@pytest.mark.parametrize(("gpu", "script", "verdict", "causes"), MACHINES.values(), ids=MACHINES)
def test_verdicts(machine, gpu, script, verdict, causes):
    ledger = run_p2p(machine, gpu, gpu, **script).results["p2p"]["ledger"]
    assert (ledger["verdict"], [step["cause"] for step in ledger["steps"]]) == (verdict, causes)
    assert bool(ledger["advice"]) == (verdict != "healthy")


@pytest.mark.parametrize(("gpu", "serving", "spare", "gbps"), [(V100, 2, 4, 48), (CARD, 11, 7, 235)])
def test_inactive_links_that_may_be_unwired_give_no_verdict(machine, gpu, serving, spare, gbps):
    gpus = (copying(gpu, gbps, nvlinks=[peer] * serving + ["down"] * spare) for peer in (1, 0))
    outcome = run_p2p(machine, *gpus)
    assert (outcome.status, outcome.verdict("p2p"), outcome.results["p2p"]["peak"]) == (0, "unknown", serving * 25e9)


def test_a_gpu_that_lost_all_its_links_is_suspect(machine):
    lost = copying(SWITCHED, 37, access=False, nvlinks=["down"] * 18)
    outcome = run_p2p(machine, lost, copying(SWITCHED, 37, access=False))
    assert outcome.verdict("p2p") == "suspect"
    assert outcome.steps("p2p")["link"] == pytest.approx(GEN5 / 450e9, rel=1e-3)


def test_the_narrow_link_of_the_peer_is_named(machine):
    outcome = run_p2p(machine, copying(CARD, 12), copying(CARD, 12, link="gen5x4"))
    assert (outcome.verdict("p2p"), outcome.steps("p2p")["link"]) == ("suspect", pytest.approx(0.25))
    assert holds(outcome.advice("p2p"), "receiv")


def test_no_step_depends_on_the_result(machine):
    def steps(gbps):
        gpu = copying(SWITCHED, gbps, access=False, link="gen4x16")
        return run_p2p(machine, gpu, gpu).results["p2p"]["ledger"]["steps"][:-1]

    assert steps(20) == steps(2) != []


def test_a_copy_that_does_not_arrive_fails(machine):
    outcome = run_p2p(machine, copying(SWITCHED, 375, fault={"work": "p2p", "kind": "skip"}), copying(SWITCHED, 375))
    assert outcome.status == 1
    assert {pair: result["status"] for pair, result in by_pair(outcome).items()} == {
        (0, 1): "failed",
        (1, 0): "measured",
    }


@pytest.mark.parametrize("trouble", [{"context_error": 46}, {"free_gib": 0.2}, {"module_error": 209}])
def test_a_peer_that_cannot_be_used_costs_only_its_own_pairs(machine, trouble):
    good = copying(SWITCHED, 375)
    outcome = run_p2p(machine, good, good | trouble, good)
    assert outcome.status == 3
    to_broken, to_good = outcome.device["results"]
    assert (to_broken["status"], holds(to_broken["reason"], "GPU 1")) == ("unavailable", True)
    assert to_good["ledger"]["verdict"] == "healthy"
