"""A watched command runs as it would alone."""

import errno
import fcntl
import os
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from machines import H100
from prose import holds

# Prints each signal that it gets, until its input ends.
LISTENER = """
import os, signal, sys
if sys.argv[1:]: os.setpgrp()
for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1:
    signal.signal(number, lambda got, _: os.write(1, b"%d\\n" % got))
print(os.getpid(), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def host(machine):
    return machine.with_gpus(H100)


def listen(host, *arguments, **options):
    options = {"start_new_session": True} | options
    process = host.start("watch", "--", sys.executable, "-c", LISTENER, *arguments, stdin=subprocess.PIPE, **options)
    return process, int(process.stdout.readline())


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def comes_true(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def children_of(pid):
    found = subprocess.run(
        ["grep", "-ls", f"^PPid:.{pid}$", *Path("/proc").glob("[0-9]*/status")],
        capture_output=True,
        text=True,
        check=False,
    )
    return [int(Path(path).parent.name) for path in found.stdout.split()]


def test_input_output_arguments_and_status_pass_through(host):
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 7'
    process = host.start(
        "watch", "--", "sh", "-c", script, "sh", "a b", "", "--json", "--", "-h", stdin=subprocess.PIPE
    )
    process.stdin.write("input\n")
    outcome = host.finish(process)
    assert (outcome.status, outcome.out) == (7, "input\n[a b][][--json][--][-h]")
    assert outcome.err.startswith("oops\n")
    assert outcome.saved["command"]["status"] == 7


@pytest.mark.parametrize("ignored", [[], [signal.SIGHUP, signal.SIGPIPE, signal.SIGCHLD]])
def test_the_command_inherits_what_it_would_alone(host, ignored):
    def prepare():
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"], ["env"]):
        alone = subprocess.run(
            command, env=host.env, cwd=host.folder, preexec_fn=prepare, capture_output=True, text=True, check=True
        )
        outcome = host.run("watch", "--", *command, preexec_fn=prepare)
        assert (outcome.status, outcome.out) == (0, alone.stdout)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("own_group", [[], ["yes"]])
def test_each_signal_arrives_once(host, send, own_group):
    process, _ = listen(host, *own_group)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGINT:
        send(process.pid, number)
        assert int(process.stdout.readline()) == number
        time.sleep(0.2)
    process.stdin.close()
    assert (process.stdout.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV])
def test_death_by_a_signal_is_reported_and_passed_on(host, number):
    outcome = host.run("watch", "--", "sh", "-c", f"ulimit -c 0; kill -{int(number)} $$")
    assert outcome.status == -number
    assert outcome.saved["command"]["status"] == 128 + number


def test_stopping_and_continuing_reach_the_command(host):
    process, command = listen(host, start_new_session=False, preexec_fn=os.setpgrp)
    process.send_signal(signal.SIGTSTP)
    assert comes_true(lambda: state_of(command) == state_of(process.pid) == "T")
    process.send_signal(signal.SIGCONT)
    assert comes_true(lambda: state_of(command) != "T")
    assert host.finish(process).status == 0


def test_in_a_terminal_the_job_stops_exactly_when_the_command_does(host):
    def stops(script, keys):
        leader, follower = os.openpty()

        def as_a_shell_would():
            # A group whose parent is outside its session ignores the terminal's stops, hence the fork.
            fcntl.ioctl(0, termios.TIOCSCTTY)
            if job := os.fork():
                os.closerange(3, 1024)
                stopped = os.WIFSTOPPED(os.waitpid(job, os.WUNTRACED)[1])
                os._exit(int(stopped))
            os.setpgrp()
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            os.tcsetpgrp(0, os.getpid())

        options = {"stdin": follower, "start_new_session": True, "preexec_fn": as_a_shell_would}
        process = host.start("watch", "--", "sh", "-c", script, save=False, **options)
        process.stdout.readline()
        os.write(leader, keys)
        return process.wait(timeout=20) == 1

    assert stops("echo; exec sleep 5", b"\x1a")
    assert stops("echo; kill -TSTP $$", b"")
    assert not stops("trap '' TSTP; echo; sleep 1", b"\x1a")


def test_a_pipe_closes_when_the_command_closes_it(host):
    process = host.start("watch", "--", "sh", "-c", "exec >&-; read line", stdin=subprocess.PIPE)
    assert select.select([process.stdout], [], [], 10)[0]
    assert (process.stdout.read(), process.poll()) == ("", None)
    process.stdin.close()
    process.wait()


@pytest.mark.parametrize("killed", [False, True])
def test_nothing_is_left_running(host, killed):
    process, command = listen(host)
    children = children_of(process.pid)
    assert command in children
    # `pkill -f truepeak` must find only the watcher, or its signal would pass for one to the whole group.
    assert [
        pid for pid in children if b"truepeak watch" in Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ")
    ] == []
    process.kill() if killed else process.stdin.close()
    process.wait()
    assert comes_true(lambda: {state_of(pid) for pid in children} == {"Z"})


@pytest.mark.parametrize(("name", "status"), [("no-such-program", 127), ("./text", 126)])
def test_a_command_that_cannot_run(host, name, status):
    (host.folder / "text").write_text("")
    outcome = host.run("watch", "--", name)
    assert (outcome.status, outcome.saved) == (status, None)
    assert holds(outcome.err, name, os.strerror({127: errno.ENOENT, 126: errno.EACCES}[status]))


@pytest.mark.parametrize(
    ("flags", "tokens"),
    [
        (["--bogus"], ["--bogus"]),
        (["--json", "-"], ["standard output"]),
        (["--json", "absent/run.json"], ["absent/run.json"]),
        (["--save-shapes", "absent/s.csv"], ["absent/s.csv"]),
        (["--save-shapes", "same", "--json", "./same"], ["--json", "--save-shapes"]),
        (["--duration", "5"], ["--duration"]),
        (["--device", "4"], ["4", "truepeak list"]),
    ],
)
def test_our_own_failure_is_125_and_runs_nothing(host, flags, tokens):
    outcome = host.run("watch", *flags, "--", "touch", "ran", save=False)
    assert outcome.status == 125
    assert holds(outcome.err, *tokens)
    assert not (host.folder / "ran").exists()


def test_a_users_own_log_is_not_taken_over(host):
    host.env["CUBLASLT_LOG_FILE"] = "mine.log"
    outcome = host.run("watch", "--save-shapes", "s.csv", "--", "true")
    assert outcome.status == 125
    assert holds(outcome.err, "CUBLASLT_LOG_FILE")


@pytest.mark.parametrize(("own_status", "status"), [(0, 125), (3, 3)])
def test_a_lost_file_fails_only_a_command_that_succeeded(host, own_status, status):
    (host.folder / "out").mkdir()
    outcome = host.run("watch", "--json", "out/run.json", "--", "sh", "-c", f"rmdir out; exit {own_status}", save=False)
    assert outcome.status == status
    assert holds(outcome.err, "out/run.json", os.strerror(errno.ENOENT))


def test_without_a_gpu_the_command_still_runs(machine):
    outcome = machine.run("watch", "--", "sh", "-c", "echo hello; exit 3")
    assert (outcome.status, outcome.out, outcome.saved["complete"]) == (3, "hello\n", False)
    assert holds(outcome.err, "warning:", "NVIDIA")
