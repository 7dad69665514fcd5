"""deploy/check-nodes.sbatch, with scripts in place of Slurm's commands. tests/slurm has the real ones."""

import json
import re
import statistics
import subprocess
from collections import Counter
from itertools import chain, combinations

import pytest
from conftest import BUILD
from machines import H100, LINKED_H100, faulty
from prose import holds
from slurm_jobs import RECIPE, ending_of, hosts_with_findings, link_logs, ranks_in, statuses_in, with_nccl_tests

# Plays the first task of a step, on a node that it knows by its name.
SRUN = """
[[ ${SLURM_MPI_TYPE:-} != "${MPI_BROKEN:-nothing}" ]] || exit 1
echo "$@" >>steps
for flag; do
  [[ $flag == --* ]] || break
  [[ $flag != --nodelist=* ]] || export SLURM_STEP_NODELIST=${flag#*=}
  [[ $flag != --ntasks=* ]] || export SLURM_STEP_NUM_TASKS=${flag#*=}
  shift
done
export SLURMD_NODENAME=${SLURM_STEP_NODELIST%,*}
[[ $SLURM_STEP_NODELIST != *down* ]] || exit 1
[[ ! -e $SLURMD_NODENAME.machine ]] || SCRIPTED_MACHINE=$(<"$SLURMD_NODENAME.machine")
mpi=${SLURM_MPI_TYPE:-${MPI_DEFAULT:-none}}
echo "$mpi" >mpi
[[ $mpi == none ]] || export PMI_RANK=0
exec "$@"
"""
SCONTROL = 'if [[ $2 == config ]]; then echo "MpiDefault    = ${MPI_DEFAULT:-none}"; else tr , "\\n" <<<"$3"; fi'
TRUEPEAK = f'[[ $1 != compare ]] || echo "$@" >compared\nexec "{BUILD}/truepeak" "$@"'
FP32 = ("fp32", "--quick", "--together")


def submit(machine, hosts, *arguments, gpus=2, seconds=1800, programs=None, **settings):
    machine.with_gpus(*[LINKED_H100] * gpus, without=["CUBLASLT"]).with_commands(
        srun=SRUN, scontrol=SCONTROL, squeue=f"echo $(($(date +%s) + {seconds}))", truepeak=TRUEPEAK, **programs or {}
    )
    machine.env |= {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": hosts, "SLURM_GPUS_PER_NODE": f"h100:{gpus}"} | settings
    return machine.call(RECIPE, *(arguments or FP32))


def logs_of(machine):
    return link_logs(machine.folder / "truepeak-7")


def saved(machine, name):
    return json.loads((machine.folder / "truepeak-7" / name).read_text())


def compared(machine):
    return (machine.folder / "compared").read_text().split()


def timeouts(machine, program):
    steps = (machine.folder / "steps").read_text()
    return [int(seconds) for seconds in re.findall(rf"timeout \S+ (\d+) \S*{program} ", steps)]


@pytest.mark.parametrize(
    ("hosts", "status", "blamed"),
    [("a,b", 0, set()), ("a,b,down,wrong,short", 1, {"down", "wrong", "short"})],
)
def test_it_compares_whatever_its_nodes_left(machine, hosts, status, blamed):
    wrong = LINKED_H100 | faulty("fma_fp32", "wrong")
    for host, gpus in {"wrong": [LINKED_H100, wrong], "short": [H100]}.items():
        (machine.folder / f"{host}.machine").write_text(json.dumps({"gpus": gpus}))
    outcome = submit(machine, hosts, NCCL_TESTS="absent")
    assert outcome.status == status, outcome.err
    assert hosts_with_findings(saved(machine, "fleet.json")) == blamed
    assert holds(outcome.out.splitlines()[-1], "network was not tested", "absent", "NCCL_TESTS")
    assert "truepeak-7/links" not in compared(machine)


@pytest.mark.parametrize("gpus", [1, 2])
def test_a_node_saves_one_run_with_the_check_up_and_its_copies_between_gpus(machine, gpus):
    assert submit(machine, "a", "--quick", "--together", gpus=gpus).status == 0
    *dense, sparse = machine.run("--quick").results
    expected = [*dense, *["p2p"] * (gpus - 1), sparse]
    devices = saved(machine, "runs/a.json")["devices"]
    assert [[result["id"] for result in device["results"]] for device in devices] == [expected] * gpus
    assert (saved(machine, "fleet.json")["devices"], saved(machine, "fleet.json")["findings"]) == (gpus, [])


def test_nccl_tests_run_on_each_node_and_then_on_pairs(machine):
    outcome = submit(with_nccl_tests(machine), "a,b,c,d")
    assert (outcome.status, "not tested" in outcome.out) == (0, False), outcome.err
    logs = logs_of(machine)
    assert set(logs) == {*combinations("abcd", 1), *combinations("abcd", 2)}
    for hosts, log in logs.items():
        assert (ranks_in(log), ending_of(log)) == (sorted(hosts * 2), "fast")
        assert holds(log, f"minBytes {1 << 30}", f"maxBytes {4 << 30}", "validation: 1")
    assert compared(machine)[:7] == [
        *("compare", "truepeak-7/runs", "truepeak-7/links"),
        *("--expect-hosts", "truepeak-7/hosts", "--expect-gpus", "2"),
    ]
    assert "--network" not in compared(machine)


@pytest.mark.parametrize(
    ("fault", "ending"), [("slow", "slow"), ("wrong", "wrong"), ("crash", "crashed"), ("hang", "hung")]
)
def test_a_bad_link_spoils_only_its_own_pairs(machine, fault, ending):
    settings = {"TRUEPEAK_LINK_SECONDS": "5", "TRUEPEAK_NETWORK": "8x400Gb/s"}
    submit(with_nccl_tests(machine, {"c": fault}), "a,b,c", gpus=1, **settings)
    endings = {hosts: ending_of(log) for hosts, log in logs_of(machine).items()}
    assert endings == {("a", "b"): "fast", ("a", "c"): ending, ("b", "c"): ending}
    assert statuses_in(saved(machine, "fleet.json")) == {"a": "passed", "b": "passed", "c": "failed"}


def test_a_dead_node_is_nobodys_partner(machine):
    outcome = submit(with_nccl_tests(machine), "a,down,b", gpus=1)
    assert (outcome.status, set(logs_of(machine))) == (1, {("a", "b")})
    assert holds(outcome.out.splitlines()[-1], "down", "not tested")


def test_its_settings_reach_the_programs(machine):
    settings = {"TRUEPEAK_NETWORK": "8x400Gb/s", "TRUEPEAK_ROUNDS": "1", "TRUEPEAK_NCCL_FLAGS": "-b 64M -e 128M"}
    submit(with_nccl_tests(machine), "a,b,c,d", gpus=1, **settings)
    assert "--network 8x400Gb/s" in " ".join(compared(machine))
    assert set(logs_of(machine)) == {("a", "b"), ("c", "d")}
    assert f"maxBytes {128 << 20}" in logs_of(machine)["a", "b"]


@pytest.mark.parametrize(
    ("settings", "programs"),
    [
        ({"SLURM_GPUS_PER_NODE": "h100:1,h200:1"}, {}),
        ({"SLURM_GPUS_PER_NODE": "", "SLURM_GPUS_ON_NODE": "2"}, {}),
        ({"SLURM_GPUS_PER_NODE": ""}, {"nvidia-smi": "echo 'GPU 0: A'; echo '  MIG 1g'; echo 'GPU 1: A'"}),
        ({"NCCL_TESTS": "nccl-tests/build"}, {}),
        ({"NCCL_TESTS": "nccl-tests/build/all_reduce_perf"}, {}),
        ({"NCCL_TESTS": ""}, {"all_reduce_perf": 'exec nccl-tests/build/all_reduce_perf "$@"'}),
    ],
)
def test_it_finds_the_gpus_and_nccl_tests_in_several_ways(machine, settings, programs):
    submit(with_nccl_tests(machine), "a", programs=programs, **settings)
    assert ranks_in(logs_of(machine)["a",]) == ["a", "a"]


@pytest.mark.parametrize(
    ("settings", "mpi"),
    [
        ({}, "pmix"),
        ({"MPI_BROKEN": "pmix"}, "pmi2"),
        ({"SLURM_MPI_TYPE": "own"}, "own"),
        ({"MPI_DEFAULT": "own"}, "own"),
    ],
)
def test_it_finds_an_mpi_that_works_unless_the_user_or_the_site_chose_one(machine, settings, mpi):
    submit(with_nccl_tests(machine), "a", **settings)
    assert (machine.folder / "mpi").read_text() == mpi + "\n"


def test_the_stages_share_the_time_that_is_left(machine):
    submit(with_nccl_tests(machine), "a,b,c", gpus=1, seconds=690)
    assert timeouts(machine, "truepeak") == pytest.approx([300] * 3, rel=0.05)
    assert timeouts(machine, "all_reduce_perf") == pytest.approx([200, 300, 300], rel=0.1)


def test_a_stage_without_enough_time_is_left_out_and_named(machine):
    outcome = submit(with_nccl_tests(machine), "a,b", gpus=1, seconds=149)
    assert (outcome.status, logs_of(machine), "truepeak-7/links" in compared(machine)) == (1, {}, False)
    assert holds(outcome.out.splitlines()[-1], "round1", "--time")


def test_a_requeued_job_forgets_its_earlier_links(machine):
    (machine.folder / "truepeak-7" / "links").mkdir(parents=True)
    (machine.folder / "truepeak-7" / "links" / "old.log").write_text("# hosts: x y\n")
    submit(with_nccl_tests(machine), "a,b", gpus=1)
    assert set(logs_of(machine)) == {("a", "b")}


@pytest.mark.parametrize(
    ("how", "word"),
    [
        ({"TRUEPEAK_ROUNDS": "few"}, "few"),
        ({"TRUEPEAK_LINK_SECONDS": "0"}, "LINK_SECONDS"),
        ({"seconds": 60}, "--time"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_runs(machine, how, word):
    outcome = submit(machine, "a", **how)
    assert (outcome.status, word in outcome.err, (machine.folder / "steps").exists()) == (2, True, False)


def rounds_of(count, wanted):
    script = """source "$1"
    for ((round = 0; round < $(rounds_for "$2" "$3"); round++)); do print_pairs $round $(seq "$2") | xargs; done"""
    command = ["bash", "-c", script, "test", RECIPE, str(count), str(wanted)]
    lines = subprocess.run(command, check=True, text=True, capture_output=True).stdout.splitlines()
    return [[tuple(sorted(map(int, pair))) for pair in re.findall(r"(\d+) (\d+)", line)] for line in lines]


def test_every_node_meets_a_new_partner_in_each_round():
    assert (rounds_of(1, 3), rounds_of(2, 3)) == ([], [[(1, 2)]])
    for count in [*range(3, 35), 63, 64, 65, 100, 127, 128, 255, 256, 510, 511, 512]:
        rounds = rounds_of(count, 3)
        assert [len(set(chain(*pairs))) for pairs in rounds] == [count // 2 * 2] * 3
        pairs = list(chain(*rounds))
        assert len(set(pairs)) == len(pairs) == count // 2 * 3
        partners = Counter(chain(*pairs))
        assert min(partners[node] for node in range(1, count + 1)) == 3 - count % 2


@pytest.mark.parametrize("count", [7, 12])
def test_enough_rounds_try_every_pair_once(count):
    assert sorted(chain(*rounds_of(count, 99))) == list(combinations(range(1, count + 1), 2))


@pytest.mark.parametrize("count", [32, 33, 512])
def test_partners_are_near_and_far_by_turns(count):
    first, second, third = ([high - low for low, high in pairs] for pairs in rounds_of(count, 3))
    assert max(first) == 1
    assert min(second) > count / 3
    assert statistics.median(third) <= 3
