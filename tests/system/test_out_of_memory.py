"""Too little memory is an error with a status of its own, wherever it strikes."""

import resource
import subprocess

import pytest
from conftest import BUILD, ROOT
from machines import H100
from prose import errors_in, holds

RECORDINGS = ROOT / "tests" / "recordings"
MIB = 1 << 20
OUT_OF_MEMORY = 71

# Its shadow memory alone is beyond any such limit.
pytestmark = pytest.mark.skipif(
    "libasan" in subprocess.run(["ldd", BUILD / "truepeak"], capture_output=True, text=True).stdout,
    reason="AddressSanitizer",
)


def run_within(machine, mib, *arguments, stack_mib=8):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (mib * MIB, mib * MIB))
        resource.setrlimit(resource.RLIMIT_STACK, (stack_mib * MIB, stack_mib * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # ends a library that retries for ever

    return machine.run(*arguments, save=False, preexec_fn=limit)


def assert_says_so(outcome, status=OUT_OF_MEMORY):
    assert (outcome.status, len(errors_in(outcome.err))) == (status, 1), outcome.err
    assert holds(outcome.err, "memory", "ulimit -v")


@pytest.mark.parametrize("mib", [60, 100, 146])
def test_compare_answers_or_says_so(machine, mib):
    outcome = run_within(machine, mib, "compare", *sorted(RECORDINGS.glob("h[12]00*.json")))
    if outcome.out:
        assert (outcome.err, "unreadable" in outcome.out) == ("", False)
    else:
        assert_says_so(outcome)


@pytest.mark.parametrize("command", ["compare", "report"])
def test_a_file_that_does_not_fit(machine, command):
    (machine.folder / "large.json").write_text('{"schema":1,"kind":"run","x":[' + "[]," * 4_000_000 + "0]}")
    assert_says_so(run_within(machine, 146, command, "large.json"))


# A thread's stack is as large as the limit on stacks.
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["run", "fp32", "--quick"], OUT_OF_MEMORY),
        (["run", "fp32", "--quick", "--together"], OUT_OF_MEMORY),
        (["run", "fp32", "--quick", "--device", "cpu"], OUT_OF_MEMORY),
        (["watch", "--duration", "1"], OUT_OF_MEMORY),
        (["watch", "--", "true"], 125),
    ],
)
def test_a_thread_that_cannot_start(machine, arguments, status):
    assert_says_so(run_within(machine.with_gpus(H100, H100), 1000, *arguments, stack_mib=1024), status)


def test_threads_that_did_start_do_not_wait_for_the_rest(machine):
    outcome = run_within(machine, 1500, "run", "fp32", "--quick", "--device", "cpu", stack_mib=1024)
    if not outcome.out:  # with one core, one thread is all
        assert_says_so(outcome)


@pytest.mark.parametrize("mib", [146, 300, 900])
def test_openblas_is_not_left_to_retry_for_ever(machine, mib):
    outcome = run_within(machine, mib, "run", "gemm.fp32", "--quick", "--device", "cpu", "--fail-on", "none")
    assert outcome.status == 0 or "memory" in outcome.err


def test_compare_does_without_threads(machine):
    assert run_within(machine, 1000, "compare", RECORDINGS / "h100-warm.json", stack_mib=1024).status == 0
