"""`truepeak profile -- COMMAND` on made-up programs, with the real recorder and a scripted CUPTI.

Recording takes several seconds of waiting and little work, so each test runs its cases side by side.
"""

import gzip
import json
import os
import resource
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, ROOT, Machine
from machines import H100

FOLDER = BUILD / "tests" / "recorded"
PROGRAM = [sys.executable, str(ROOT / "tests" / "recorded" / "program.py")]


def scripted(folder, gpu=H100, **environment):
    folder.mkdir(exist_ok=True)
    machine = Machine(folder).with_gpus(gpu)
    machine.env |= {"SCRIPTED_CUPTI_FOLDER": str(FOLDER), **environment}
    return machine


def wait_for(is_done):
    until = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < until
        time.sleep(0.02)


def record(machine, *arguments, command=PROGRAM, flags=(), **options):
    """Lets the program run until the profile has been saved."""
    process = machine.start("profile", *flags, "--", *command, *arguments, **options)
    wait_for(lambda: machine.saved.exists() or process.poll() is not None)
    (machine.folder / "enough").touch()
    return machine.finish(process)


@pytest.fixture
def side_by_side(tmp_path):
    def run(function, cases):
        with ThreadPoolExecutor(len(cases)) as pool:
            list(pool.map(lambda number: function(tmp_path / str(number), *cases[number]), range(len(cases))))

    return run


def added(step):
    return {each["cause"]: each["to"] - each["from"] for each in step["ledger"]["steps"]}


def words(text):
    return " ".join(text.split())


def test_a_step_has_its_time_without_tracing_and_cupti_is_left_where_that_is_safe(side_by_side):
    def check(folder, name, seconds, fix, state):
        done = record(scripted(folder), name)
        step = done.device["step"]
        assert step["seconds"] == pytest.approx(seconds, rel=0.015), name
        assert step["unprofiled_seconds"] == pytest.approx(step["seconds"])
        assert (step["source"], done.device["format"]) == ("timed", "truepeak")
        assert [each["change"] for each in step["fixes"]][:1] == fix
        assert "profiler" not in added(step)
        assert abs(added(step)["unexplained"]) < 0.02 * seconds
        assert (done.status, done.out) == (0, f"CUPTI is {state}\n")
        assert "a step takes" in done.err
        assert not done.saved["notes"]

    side_by_side(
        check,
        [
            ("heavy", 20e-3, [], "gone"),
            ("host_bound", 4.009e-3, ["cuda-graph"], "gone"),  # tracing makes it 4.31
            ("slow_loader", 30e-3, ["prefetch"], "gone"),
            ("graph", 1.014e-3, [], "idle"),  # tracing makes it 1.075
        ],
    )


def test_the_gpu_is_waited_for_before_pytorchs_profiler_stops_unless_that_could_hang(side_by_side):
    def check(folder, name, state, recorder):
        done = record(scripted(folder), name)
        assert (done.status, done.out) == (0, f"CUPTI is {state}\n")
        assert (done.device["step"]["source"], done.device["format"]) == ("timed", recorder)

    side_by_side(
        check,
        [
            ("pytorch_running_ahead", "gone", "pytorch"),
            ("pytorch_pipeline", "idle", "truepeak"),
            ("pipeline", "idle", "truepeak"),
        ],
    )


def test_loading_and_tuning_are_skipped(side_by_side):
    def check(folder, flags):
        done = record(scripted(folder, WARM_UP="1"), "heavy", flags=flags)
        assert done.device["step"]["operations"][0]["name"] == "dense_matmul"
        assert done.device["step"]["seconds"] == pytest.approx(20e-3, rel=0.01)
        assert ("Recording begins in 6 s" in done.err) == bool(flags)

    side_by_side(check, [([],), (["--after", "6"],)])


def test_pytorch_adds_shapes_and_a_saved_trace_gives_the_same_answer(side_by_side):
    def check(folder, name, trace, change):
        machine = scripted(folder, TMPDIR=str(folder / "tmp"), A_SECRET="hunter2")
        (folder / "tmp").mkdir()
        done = record(machine, name, "59.5", flags=["--save-trace", trace, "--html", "page.html", "--on", "h200-sxm"])
        step = done.device["step"]
        assert (step["fixes"][0]["change"], done.out) == (change, "CUPTI is gone\n")
        assert (step["flops"] == 8 * 4096**3) == name.startswith("pytorch")
        assert not list((folder / "tmp").iterdir())
        saved = (folder / trace).read_bytes()
        saved = gzip.decompress(saved) if trace.endswith(".gz") else saved
        assert json.loads(saved)["traceEvents"]
        for text in (saved.decode(), machine.saved.read_text(), (folder / "page.html").read_text()):
            assert not any(private in text for private in ("program.py", "59.5 ", '"59.5"', "hunter2", "TMPDIR"))
        assert machine.run("profile", trace, "--on", "h200-sxm").device["step"] == step

    side_by_side(
        check,
        [
            ("pytorch", "trace.json.gz", "bf16"),
            ("pytorch_compiled", "trace.json", "bf16"),
            ("host_bound", "trace.json", "cuda-graph"),
        ],
    )


def test_the_programs_own_profiler_works_whenever_it_starts(side_by_side):
    def check(folder, moment):
        machine = scripted(folder, OWN_PROFILER=moment, STATUS="7")
        done = record(machine, "pytorch_with_its_profiler", *(["2"] if moment == "early" else []))
        assert (done.status, done.out.splitlines()[0]) == (7, "own profile: 5"), moment
        assert ("another profiler is at work" in done.err) == (moment != "late")
        assert (done.saved is None) == (moment == "early")

    side_by_side(check, [("early",), ("during",), ("late",)])


def test_killing_truepeak_leaves_the_program_running_at_full_speed(side_by_side):
    def check(folder, name, seconds):
        process = scripted(folder).start("profile", "--", *PROGRAM, name)
        while "A step repeats" not in process.stderr.readline():
            assert process.poll() is None
        time.sleep(seconds)
        process.kill()
        time.sleep(1)
        (folder / "enough").touch()
        assert process.communicate()[0] == "CUPTI is gone\n"

    side_by_side(check, [("host_bound", 0), ("host_bound", 1), ("pytorch", 0), ("pytorch", 0.25)])


def test_a_full_disk_costs_only_the_shapes_and_the_files(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    machine = scripted(tmp_path)
    done = machine.run("profile", "--", *PROGRAM, "pytorch", "9", preexec_fn=fill_the_disk)
    assert (done.status, done.out, done.saved) == (0, "CUPTI is gone\n", None)
    assert "a step takes 10.9 ms" in done.err
    assert "No shapes were recorded, because the temporary folder has no room" in words(done.err)
    assert "cannot write" in done.err


def test_steps_on_another_thread_are_recorded_without_shapes(tmp_path):
    done = record(scripted(tmp_path, IN_A_THREAD="1"), "pytorch")
    assert done.device["step"]["seconds"] == pytest.approx(10.9e-3, rel=0.01)
    assert done.saved["notes"] == ["No shapes were recorded, because Python's main thread was not running the steps."]
    assert done.out == "CUPTI is gone\n"


def test_a_failure_to_record_says_why_and_changes_nothing(side_by_side, tmp_path):
    hidden = shutil.copy(FOLDER / "libcupti.so.13", tmp_path / "libgpu.so")

    def check(folder, environment, message):
        done = scripted(folder, STATUS="3", **environment).run("profile", "--stop", "--", *PROGRAM, "heavy", "1")
        assert (done.status, done.saved) == (3, None)
        assert done.out.startswith("CUPTI is ")
        assert done.out != "CUPTI is tracing\n"
        assert message in done.err
        assert "saved.json' was not written" in done.err

    side_by_side(
        check,
        [
            ({"SCRIPTED_GPU": str(hidden), "TRUEPEAK_CUPTI": "absent.so"}, "install it with `pip install "),
            ({"SCRIPTED_CUPTI_REFUSES": "1"}, "CUPTI_ERROR_NOT_SUPPORTED"),
            ({"SCRIPTED_CUPTI_VERSION": "140000"}, "only those of CUDA 11 to 13"),
            ({"CUDA_INJECTION64_PATH": str(BUILD / "libtruepeak-recorder.so")}, "is set already"),
        ],
    )


def test_a_program_that_ends_early_or_never_repeats(side_by_side):
    def check(folder, name, seconds, source, note):
        done = scripted(folder).run("profile", "--", *PROGRAM, name, seconds)
        assert (done.status, done.device["step"]["source"]) == (0, source)
        assert note in done.notes

    side_by_side(
        check,
        [
            ("heavy", "0.1", "whole", "its work on the GPU is taken as one step"),
            ("never_repeats", "3", "whole", "without repeating a step"),
            ("heavy", "1.2", "timed", "ended before its steps were recorded in detail"),
        ],
    )


def test_the_ranks_of_a_wrapper_script_are_followed_and_stopped(tmp_path):
    rank = f"LOCAL_RANK=0 WORLD_SIZE=2 {' '.join(PROGRAM)} heavy"
    script = f"{' '.join(PROGRAM)} host_bound 0.1; RANK=1 {rank} & RANK=0 {rank} & wait; echo the script went on"
    machine = scripted(tmp_path)
    start = time.monotonic()
    done = machine.run("profile", "--stop", "--save-trace", "trace.json", "--", "sh", "-c", script)
    assert time.monotonic() - start < 40  # the ranks would hold the pipes for a minute
    assert (done.status, done.out.count("\n")) == (0, 1)
    assert [device["rank"] for device in done.saved["devices"]] == [0, 1]
    assert "2 of the program's processes take turns" in words(done.err)
    waits = [added(device["step"])["shared-device"] for device in done.saved["devices"]]
    assert waits == pytest.approx([10e-3, 10e-3], rel=0.05)
    assert done.device["step"]["ledger"]["verdict"] == "limited"
    assert [device["rank"] for device in machine.run("profile", "trace-2.json", "trace-1.json").saved["devices"]] == [
        0,
        1,
    ]


def test_the_program_keeps_its_input_signals_status_and_sitecustomize(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('its own sitecustomize')")
    machine = scripted(tmp_path, PYTHONPATH=str(tmp_path))
    process = machine.start("profile", "--", *PROGRAM, "pytorch")
    wait_for(machine.saved.exists)
    process.send_signal(signal.SIGUSR1)
    assert [process.stdout.readline() for _ in range(2)] == ["its own sitecustomize\n", "the program's handler ran\n"]
    process.terminate()
    assert machine.finish(process).status == -signal.SIGTERM

    read, write = os.pipe()
    os.write(write, b"typed")
    os.close(write)
    done = machine.run("profile", "--", "sh", "-c", "cat; exit 5", stdin=read)
    os.close(read)
    assert (done.status, done.out) == (5, "typed")
    assert "no process of the command used CUDA" in done.err


def test_heat_is_a_step_of_the_ledger(tmp_path):
    hot = H100 | {"load": {"throttled": True}, "throttled_mhz": 900, "reasons": 0x20, "celsius": 88, "throttled_w": 400}
    step = record(scripted(tmp_path, hot), "heavy").device["step"]
    assert added(step)["thermal"] == pytest.approx(20e-3 * (1 - 900 / 1980), rel=0.02)
    assert (step["ledger"]["verdict"], "cooling" in step["ledger"]["advice"][0]) == ("suspect", True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--stop", "trace.json"], 2, "need a command"),
        (["trace.json", "--", "true"], 125, "words before --"),
        (["--json", "-", "--", "true"], 125, "standard output belongs"),
        (["--on", "no such board", "--", "touch", "ran"], 125, "no such board"),
        (["--save-trace", "train.py", "--", "python", "train.py"], 125, "one of the inputs"),
        (["--", "no-such-program"], 127, "cannot run"),
    ],
)
def test_bad_usage_is_refused_before_the_command_runs(machine, arguments, status, message):
    done = machine.run("profile", *arguments, save=False)
    assert (done.status, message in done.err) == (status, True)
    assert not (machine.folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "by_its_own_clock", "cause", "share"),
    [("jax", 5.69e-3, "host-wait", 0.2), ("stencil", 2.37e-3, "transfers", 0.7)],
)
def test_real_recordings_give_the_programs_own_time_and_no_pytorch_code(machine, name, by_its_own_clock, cause, share):
    step = machine.run("profile", ROOT / "tests" / "recorded" / "traces" / f"h200-{name}.json.gz").device["step"]
    assert step["seconds"] == pytest.approx(by_its_own_clock, rel=0.03)
    assert added(step)[cause] == pytest.approx(share * step["seconds"], rel=0.1)
    assert ("power-cap" in added(step)) == (name == "jax")
    assert not any(fix["code"] for fix in step["fixes"])
