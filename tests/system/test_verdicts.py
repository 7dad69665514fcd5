"""A verdict is earned: no false all-clear and no false alarm. Each fault is tried on two boards."""

import json
import re

import pytest
from asking import SHARED, answer, answers, document, needs_shared, truepeak
from conftest import ROOT
from prose import FALSE_READING, VENDOR, holds, mentions, quotes, sentences_in

RECORDINGS = ROOT / "tests" / "recordings"
H100, A100, RTX_4090 = "NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-80GB", "NVIDIA GeForce RTX 4090"
COLUMNS = "name, utilization.gpu [%], clocks.sm [MHz], power.draw [W], power.limit [W], temperature.gpu"


def log(*rows):
    """Each row is a name, percent busy, MHz, watts, their limit, degrees and perhaps a mask of reasons."""
    header = COLUMNS + (", clocks_event_reasons.active" if len(rows[0]) > 6 else "")
    lines = [
        f"{name}, {busy} %, {mhz} MHz, {watts} W, {limit} W, {celsius}" + "".join(f", 0x{each:016x}" for each in mask)
        for name, busy, mhz, watts, limit, celsius, *mask in rows
    ]
    return "\n".join([header, *lines, ""])


def pasted(*rows):
    return answer("--from -", paste=log(*rows))


def blames_only_the_limit(given):
    """Whether it says what is said of a healthy board at its power limit, and not of one below it."""
    at_it, below = pasted((H100, 100, 1400, 698, 700, 60, 0x4)), pasted((H100, 100, 1980, 500, 700, 60, 0))
    excuses = sentences_in(" ".join(at_it.advice)) - sentences_in(" ".join(below.advice))
    assert (at_it.verdict, below.verdict, bool(excuses)) == ("healthy", "healthy", True)
    return excuses <= sentences_in(" ".join(given.advice))


@pytest.mark.parametrize(
    ("name", "mhz", "watts", "limit"), [(H100, 1000, 250, 700), (A100, 720, 150, 400), (RTX_4090, 1300, 170, 450)]
)
def test_a_hot_slow_board_is_suspect_in_every_form(name, mhz, watts, limit):
    dmon = f"# gpu pwr gtemp sm pclk\n# Idx W C % MHz\n0 {watts} 92 100 {mhz}\n"
    forms = [
        pasted((name, 100, mhz, watts, limit, 92)),
        answer(["--gpu", name], "--from -", paste=dmon),
        answer(["--gpu", name], f"--clock {mhz} --power {watts} --temperature 92"),
        answer(["--gpu", name], f"--clock {mhz} --power {watts} --temperature 92C --metric fp32 --got 9TFLOPS"),
    ]
    assert [(each.verdict, each.steps[0]["cause"]) for each in forms] == [("suspect", "thermal")] * 4


@pytest.mark.parametrize(("name", "mhz", "limit"), [(H100, 1400, 700), (RTX_4090, 2550, 450)])
def test_a_warm_board_at_its_power_limit_is_healthy_and_says_from_where(name, mhz, limit):
    given = pasted((name, 100, mhz, limit - 2, limit, 82, 0x4))
    assert given.verdict == "healthy"
    # Besides its own clock, the lowest healthy one.
    [lowest] = {int(each) for each in re.findall(r"(\d+) MHz", " ".join(given.advice))} - {mhz}
    assert 0.7 * mhz < lowest < mhz


@pytest.mark.parametrize(("name", "mhz", "limit"), [(H100, 1400, 700), (RTX_4090, 2550, 450)])
@pytest.mark.parametrize(("dips", "verdict"), [(1, "healthy"), (10, "unknown"), (40, "suspect"), (70, "suspect")])
def test_dips_with_no_flag_are_named_and_sized(name, mhz, limit, dips, verdict):
    rows = [(name, 100, mhz, limit - 2, limit, 60, 0x4)] * (100 - dips) + [(name, 100, 345, 120, limit, 60, 0)] * dips
    given = pasted(*rows)
    assert given.verdict == verdict
    if verdict != "healthy":
        dip = given.steps[-2]
        assert (dip["cause"], dip["to"] / dip["from"]) == ("clock", pytest.approx(1 - dips / 100 * (1 - 345 / mhz)))
        assert holds(dip["evidence"], f"{dips}%")


def query(errors=0, failure="No", pending="No", name=H100, uuid=1, celsius=60, mhz=1400, heat="Not Active"):
    return f"""GPU 00000000:19:00.0
    Product Name : {name}
    GPU UUID : GPU-{uuid:08}-0000-0000-0000-000000000000
    Clocks Event Reasons
        SW Power Cap : Not Active
        SW Thermal Slowdown : {heat}
    Utilization
        Gpu : 100 %
    ECC Errors
        Volatile
            DRAM Correctable : 0
            DRAM Uncorrectable : {errors}
    Remapped Rows
        Pending : {pending}
        Remapping Failure Occurred : {failure}
    Temperature
        GPU Current Temp : {celsius} C
    Clocks
        SM : {mhz} MHz
"""


@pytest.mark.parametrize("name", [H100, A100])
@pytest.mark.parametrize("fault", [{"errors": 412}, {"failure": "Yes"}, {"pending": "Yes"}])
def test_bad_memory_in_a_paste_is_suspect_as_in_a_run(name, fault):
    assert answer("--from -", paste=query(name=name)).verdict == "healthy"
    for flags in ("", "--metric fp32 --got 19TFLOPS --own-kernel"):
        assert answer("--from -", flags, paste=query(name=name, **fault)).verdict == "suspect"


@needs_shared
def test_a_real_query_with_a_failed_remap():
    text = (SHARED / "files" / "tools" / "query-h200-590.txt").read_text()
    broken, count = re.subn(r"(Remapping Failure Occurred\s*: )No", r"\1Yes", text)
    assert count > 0
    assert answers("--from -", paste=broken)[0].verdict == "suspect"


@pytest.mark.parametrize("name", [H100, A100])
@pytest.mark.parametrize("form", ["one paste", "files", "files without UUIDs"])
def test_three_hosts_are_three_gpus(tmp_path, name, form):
    hosts = [
        query(name=name, uuid=1),
        query(name=name, uuid=2, celsius=93, mhz=345, heat="Active"),
        query(name=name, uuid=3),
    ]
    files = []
    for number, text in enumerate(["".join(hosts)] if form == "one paste" else hosts):
        files += ["--from", tmp_path / f"host{number}.txt"]
        files[-1].write_text(re.sub(r".*UUID.*\n", "", text) if "without" in form else text)
    assert [each.verdict for each in answers(files)] == ["healthy", "suspect", "healthy"]
    assert answer(files, "--device 1").verdict == "suspect"


@pytest.mark.parametrize(("name", "limit"), [(H100, 700), (RTX_4090, 450)])
def test_a_paste_escaped_for_markdown_keeps_its_verdict(name, limit):
    clean = log((name, 100, 600, 200, limit, 70, 0x48))
    escaped = "".join("> " + re.sub(r"([][_#])", r"\\\1", line) for line in clean.splitlines(keepends=True))
    assert answer("--from -", paste=escaped).result == answer("--from -", paste=clean).result
    assert answer("--from -", paste=escaped).verdict == "suspect"


def expected(*flags):
    return answer(*flags).steps[-1]["from"]


@pytest.mark.parametrize(
    ("board", "metric", "low"),
    [
        ("H100 SXM", "memory.read", 0.26),
        ("RTX 4090", "memory.read", 0.26),
        ("Tesla T4", "tensor.fp16", 0.49),
        ("L4", "bf16", 0.49),
        ("RTX 4060 Laptop", "bf16", 0.6),
        ("RTX 3080 Laptop", "bf16", 0.6),
    ],
)
def test_below_the_healthy_range_the_verdict_is_unknown_and_then_suspect(board, metric, low):
    flags = ["--gpu", board, "--metric", metric]
    usual, unit = expected(flags), "B/s" if "memory" in metric else "FLOPS"
    at = {share: answer(flags, ["--got", f"{share * usual} {unit}"]) for share in (1, 1 - low, 0.2)}
    assert (at[1].verdict, at[0.2].verdict) == ("healthy", "suspect")
    assert at[1 - low].verdict in {"unknown", "suspect"}
    between = answer(flags, ["--got", f"{0.98 * at[1].healthy_from} {unit}"])
    assert (between.verdict, between.command.split()[:2]) == ("unknown", ["truepeak", "run"])


def test_no_boards_memory_is_healthy_at_28_percent_low():
    for board in document("list --boards")["boards"]:
        ranges = document("spec", [board["name"]], check=json.loads)["healthy"]
        assert all(each["lowest"] > 0.75 * each["typical"] for each in ranges if each["id"].startswith("memory")), board


@pytest.mark.parametrize(
    ("board", "got", "mhz"), [("H100 SXM", 380, 1000), ("A100 SXM4 80GB", 165, 850), ("RTX 4090", 100, 1600)]
)
def test_a_given_clock_excuses_nothing_if_healthy_boards_hold_a_higher_one(board, got, mhz):
    flags = ["--gpu", board, "--metric", "bf16", "--shape", 8192, "--got", f"{got} TFLOPS"]
    assert answer(flags).verdict == answer(flags, f"--clock {mhz}").verdict == "suspect"


def edited(tmp_path, path, change):
    saved = json.loads(path.read_text())
    change(saved)
    (tmp_path / "edited.json").write_text(json.dumps(saved))
    return tmp_path / "edited.json"


def device_in(path):
    return document("report", [path])["devices"][0]


@pytest.mark.parametrize("recording", ["h100", "h200"])
@pytest.mark.parametrize(("group", "kept"), [("gemm", 0.8), ("pcie", 0.7)])
def test_a_check_up_with_slow_multiplies_or_a_slow_link_is_not_healthy(tmp_path, recording, group, kept):
    def slow_down(saved):
        for result in saved["devices"][0]["results"]:
            if result["id"].startswith(group) and "evidence" in result:
                samples = result["evidence"]["sustained"]["samples"]
                samples["seconds"] = [seconds / kept for seconds in samples["seconds"]]

    assert device_in(RECORDINGS / f"{recording}.json")["verdict"] == "healthy"
    device = device_in(edited(tmp_path, RECORDINGS / f"{recording}.json", slow_down))
    slowed = [each for each in device["results"] if each["id"].startswith(group) and "ledger" in each]
    assert "healthy" not in {device["verdict"], *(each["ledger"]["verdict"] for each in slowed)}


@pytest.mark.parametrize("recording", ["h100", "h200"])
def test_a_check_up_that_was_stopped_says_what_it_did_not_test(tmp_path, recording):
    def stop(saved):
        saved["complete"] = False
        del saved["devices"][0]["results"][3:]
        for result in saved["devices"][0]["results"]:
            del result["evidence"]["sustained"]

    stopped = edited(tmp_path, RECORDINGS / f"{recording}.json", stop)
    assert device_in(stopped)["verdict"] == "unknown"
    # In the table, and again as the last that was tested.
    assert mentions(truepeak("report", [stopped]).stdout, "fp16") >= 2


@pytest.mark.parametrize("recording", ["h100", "h200"])
def test_uncorrectable_errors_before_a_run_make_it_suspect(tmp_path, recording):
    def damage(saved):
        for moment in ("before", "after"):
            saved["devices"][0]["health"][moment]["ecc_uncorrected"] = 412

    assert device_in(edited(tmp_path, RECORDINGS / f"{recording}.json", damage))["verdict"] == "suspect"


@pytest.mark.parametrize("metric", ["DRAM Throughput", "Compute (SM) Throughput"])
def test_a_profile_above_its_peak_is_impossible(metric):
    text = (ROOT / "tests" / "pasted" / "ncu-details.csv").read_text()
    broken, count = re.subn(rf'("{re.escape(metric)}","%",)"[^"]*"', r'\1"140"', text, count=1)
    assert (count, answers("--from -", paste=broken)[0].verdict) == (1, "impossible")


@needs_shared
@pytest.mark.parametrize("name", ["h200-neighbour-10pct", "h200-neighbour-copies"])
def test_a_good_board_beside_a_neighbour_is_not_suspect(name):
    path = SHARED / "recordings" / f"{name}.json"
    assert device_in(path)["verdict"] in {"limited", "unknown"}
    assert not holds(truepeak("report -v", [path]).stdout, VENDOR)


@pytest.mark.parametrize(("board", "peak"), [("H200 SXM", 989.4e12), ("A100 SXM4 80GB", 311.9e12)])
@pytest.mark.parametrize("mfu", [0.05, 0.2, 0.384, 0.6])
def test_a_count_with_no_shape_may_be_a_whole_program(board, peak, mfu):
    counted = answer(["--gpu", board, "--metric", "bf16", "--flops", 1.39e13, "--got", f"{1.39e13 / (mfu * peak)} s"])
    assert counted.verdict == answer(["--gpu", board, "--mfu", mfu]).verdict != "suspect"


@pytest.mark.parametrize("board", ["H100 SXM", "H200 SXM"])
def test_short_work_runs_at_the_burst_clock(board):
    flags = ["--gpu", board, "--own-kernel", "--metric", "bf16"]
    short = answer(flags, "--shape 4096 --got 0.19ms")
    assert (short.verdict, short.kept["unexplained"]) == ("healthy", pytest.approx(0.97, abs=0.04))
    assert short.kept["clock"] > 1.1 * answer(flags, "--shape 16384").kept["clock"]


@pytest.mark.parametrize(
    ("name", "watts", "limit"),
    [("NVIDIA GeForce RTX 3080", 421, 320), (RTX_4090, 460, 450), ("NVIDIA GeForce RTX 4070 Laptop GPU", 590, 115)],
)
def test_a_power_that_the_clock_cannot_draw_is_a_false_reading(name, watts, limit):
    given = pasted((name, 100, 210, watts, limit, 40, 0x4))
    assert given.verdict == "suspect"
    assert holds(given.words, FALSE_READING, f"{watts} W")
    assert not blames_only_the_limit(given)


@pytest.mark.parametrize(
    ("name", "watts", "limit"),
    [("NVIDIA GeForce RTX 4070 Laptop GPU", 590, 115), ("NVIDIA GeForce RTX 3050 Laptop GPU", 752, 60)],
)
def test_an_idle_laptops_false_reading_is_no_load(name, watts, limit):
    idle, working = (pasted((name, busy, mhz, watts, limit, 38, 0)) for busy, mhz in ((0, 210), (100, 2100)))
    assert (idle.verdict, idle.steps) == ("unknown", [])
    assert (working.verdict, "power-cap" in working.kept) == ("healthy", False)


@pytest.mark.parametrize(("name", "limit"), [(H100, 700), (RTX_4090, 450)])
def test_overheating_at_the_power_limit_is_named_as_heat(name, limit):
    given = pasted((name, 100, 600, limit - 2, limit, 95, 0x4C))
    assert (given.verdict, given.steps[0]["cause"]) == ("suspect", "hardware-slowdown")
    assert holds(given.evidence("hardware-slowdown"), "overheat")
    assert not blames_only_the_limit(given)


@pytest.mark.parametrize(("board", "mhz"), [("A100 PCIe 80GB", 1140), ("A30", 930)])
def test_the_power_brake_costs_more_than_the_clock_shows(board, mhz):
    given = answer(["--gpu", board], f"--clock {mhz} --throttle 0x88")
    assert (given.verdict, given.steps[-1]["to"]) == ("suspect", pytest.approx(0.25))
    assert holds(given.words, "BMC")


@pytest.mark.parametrize(("board", "mhz", "limit"), [("H100 SXM", 787, 500), ("A100 SXM4 80GB", 600, 300)])
def test_a_limit_accounts_only_for_the_clock_that_healthy_boards_hold_at_it(board, mhz, limit):
    given = answer(["--gpu", board], f"--metric bf16 --clock {mhz} --power-limit {limit} --throttle power")
    assert given.verdict == "suspect"
    assert given.kept["power-cap"] > 0.6
    assert given.kept["clock"] < 0.75


@pytest.mark.parametrize("name", [RTX_4090, "NVIDIA GeForce RTX 5080"])
@pytest.mark.parametrize("mask", [0x200, 0x400])
def test_a_boards_own_limits_are_reasons(name, mask):
    given = pasted((name, 100, 1900, 250, 450, 60, mask))
    assert given.verdict == "unknown"
    unflagged = pasted((name, 100, 1900, 250, 450, 60, 0))
    unread = pasted((name, 100, 1900, 250, 450, 60))
    assert given.evidence("clock") not in {unflagged.evidence("clock"), unread.evidence("clock")}
    assert "-rgc" not in given.words


@pytest.mark.parametrize(
    "flags", ["--gpu GB10 --metric gemm.bf16 --got 28TFLOPS --clock 611", "--gpu 'DGX Spark' --clock 702"]
)
def test_a_gb10_is_no_jetson(flags):
    given = answer(flags)
    assert given.verdict == "suspect"
    assert "USB-C" in given.words
    assert not re.search("jetson_clocks|nvpmodel|tegrastats", json.dumps(given.result))
    assert "jetson_clocks" in answer("--gpu 'AGX Orin' --clock 611").words


@pytest.mark.parametrize(
    ("row", "verdict"),
    [
        ("1400 MHz, 1980 MHz, 699 W, 700 W, 60", "healthy"),
        ("2700 MHz, 3105 MHz, 250 W, 450 W, 60", "healthy"),
        ("900 MHz, 1590 MHz, 69 W, 70 W, 60", "unknown"),
        ("600 MHz, 1980 MHz, 150 W, 700 W, 40", "suspect"),
        ("345 MHz, [N/A], 150 W, 700 W, 92", "suspect"),
        ("1400 MHz, [N/A], 699 W, 700 W, 60", "unknown"),
    ],
)
def test_a_paste_that_names_no_board(row, verdict):
    header = (
        "clocks.sm [MHz], clocks.max.sm [MHz], power.draw [W], power.limit [W], temperature.gpu, utilization.gpu [%]"
    )
    assert answer("--from -", paste=f"{header}\n{row}, 100 %\n").verdict == verdict


@pytest.mark.parametrize(("board", "before"), [("RTX 3080", 29), ("A100 SXM4 80GB", 18.5)])
@pytest.mark.parametrize(("share", "verdict"), [(0.98, "healthy"), (0.88, "unknown"), (0.75, "suspect")])
def test_before_is_evidence_about_the_board(board, before, share, verdict):
    flags = ["--gpu", board, "--metric", "fp32", "--own-kernel", "--got", f"{share * before} TFLOPS"]
    given = answer(flags, f"--before {before}TFLOPS")
    assert (given.verdict, given.kept["unexplained"]) == (verdict, pytest.approx(share))
    assert answer(flags, f"--expected {before}TFLOPS").verdict != "suspect"


def test_a_fall_that_a_lowered_limit_explains_is_limited():
    flags = "--gpu 'H100 SXM' --metric bf16 --got 520TFLOPS --before 720TFLOPS"
    assert (answer(flags).verdict, answer(flags, "--power-limit 350").verdict) == ("suspect", "limited")


def test_two_times_need_no_metric():
    given = answer("--gpu A30 --got 52ms --before 12ms --clock 930 --throttle power-brake")
    assert (given.verdict, given.result["id"], given.steps[-1]["to"]) == ("suspect", "change", pytest.approx(12 / 52))
    assert answer("--gpu A30 --got 12.1ms --before 12ms").verdict == "unknown"


@pytest.mark.parametrize(
    ("mask", "words"), [("0x88", "hardware,power-brake"), ("0x0000000000000004", "power"), ("0", "none")]
)
def test_a_mask_is_its_reasons(mask, words):
    flags = "--gpu 'H100 SXM' --clock 1400 --throttle"
    assert answer(flags, mask).result == answer(flags, words).result
    assert "0x20" in truepeak("explain", flags, "32").stderr


@pytest.mark.parametrize(("board", "size"), [("4060 Ti", "18.48GiB"), ("RTX 3080", "11GiB")])
def test_work_that_does_not_fit_gets_no_time(board, size):
    flags = ["--gpu", board, "--metric", "memory.read", "--size", size]
    small, large = document("predict", flags, "--gpu 4090")["predictions"]
    assert (small["fits"], "seconds" in small, large["fits"], large["ratio"]) == (False, False, True, 1)
    alone = document("predict", flags)
    assert holds(" ".join(alone["notes"]), board)
    assert quotes(truepeak("predict", flags).stdout, *alone["notes"])
    spilled = answer(flags, "--got 40GB/s")
    assert (spilled.verdict, spilled.guesses[0]) == ("limited", "spilled-memory")


@pytest.mark.parametrize("name", ["h200-gpt", "h100-misaligned-shapes"])
def test_a_watchs_headline_and_its_ledger_agree(name):
    (result,) = device_in(RECORDINGS / "watch" / f"{name}.json")["results"]
    kept = {step["cause"]: step["to"] / step["from"] for step in result["ledger"]["steps"]}
    assert (result["finding"]["id"], min(kept, key=kept.get)) == ("slow-multiplies", "alignment")
    assert kept["unexplained"] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("bfloat16", "bf16"), ("torch.bfloat16", "bf16"), ("gemm.float16", "gemm.fp16"), ("np.float32", "fp32")],
)
def test_a_metric_may_be_a_frameworks_dtype(typed, meant):
    assert answer("--gpu 4090 --metric", typed).result == answer("--gpu 4090 --metric", meant).result


@pytest.mark.parametrize("board", ["RTX 3060 Laptop", "RTX 4080 Laptop"])
def test_a_laptop_is_expected_to_have_eight_lanes(board):
    at = [
        answer(["--gpu", board], f"--metric pcie.d2h --host-memory pinned --got {got}GB/s") for got in (25, 12, 6, 1.5)
    ]
    assert [each.verdict for each in at] == ["healthy", "healthy", "unknown", "suspect"]


@pytest.mark.parametrize(("got", "verdict"), [(56.3, "healthy"), (25.1, "unknown"), (359, "unknown")])
def test_a_transfer_on_a_board_that_is_not_named(got, verdict):
    paste = f"Running host_to_device_memcpy_ce.\nmemcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)\n 0\n 0 {got}\n"
    assert answer("--from -", paste=paste).verdict == verdict


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ("--gpu 'RTX 3070 Laptop' --clock 1400 --power 55", "unknown"),
        ("--gpu 'RTX 4060 Laptop' --clock 2000 --power 45", "unknown"),
        ("--gpu 'RTX 4060 Laptop' --clock 2400 --power 60", "healthy"),
        ("--gpu 'RTX 3060 Laptop' --clock 210 --throttle power", "suspect"),
        ("--gpu 'RTX 4090 Laptop' --clock 405", "suspect"),
        ("--gpu 'RTX 4090 Laptop' --clock 800", "limited"),
        ("--gpu 'RTX 5090' --link gen2x16", "limited"),
        ("--gpu 'RTX 3090' --clock 1800 --link gen1x16", "limited"),
        ("--gpu 'RTX 3090' --clock 1800 --link gen3x16", "healthy"),
        ("--gpu 'TITAN V' --temperature 95", "limited"),
        ("--gpu 'RTX 3090' --temperature 93 --clock 1800", "unknown"),
        ("--gpu 'RTX 5090' --metric bf16 --shape 8192 --got 166TFLOPS --before 234TFLOPS --clock 1987", "suspect"),
    ],
)
def test_typed_states(flags, verdict):
    assert answer(flags).verdict == verdict


@pytest.mark.parametrize("board", ["A100 PCIe 40GB", "RTX 4090"])
def test_pageable_memory_can_account_for_any_rate(board):
    assert answer(["--gpu", board], "--metric pcie.d2h --got 1.4GB/s --host-memory pageable").verdict == "limited"


@pytest.mark.parametrize(("name", "mhz"), [("NVIDIA GeForce GTX 1070", 1300), ("NVIDIA GeForce RTX 2060", 1100)])
def test_a_name_that_a_laptop_shares_with_a_desktop_accuses_neither(name, mhz):
    row = f"{name}, 100 %, {mhz} MHz"
    alone = answer("--from -", paste=f"name, utilization.gpu [%], clocks.sm [MHz]\n{row}\n")
    assert (alone.verdict, "--gpu" in alone.words) == ("unknown", True)
    several = answers("--from -", paste=f"index, name, utilization.gpu [%], clocks.sm [MHz]\n0, {row}\n1, {row}\n")
    assert not any("Laptop" in each.result["board"] for each in several)


@pytest.mark.parametrize(("board", "mhz", "got"), [("H200 SXM", 1480, 655), ("H100 SXM", 1410, 680)])
def test_the_drivers_clock_may_be_above_the_real_one_in_tensor_work(board, mhz, got):
    assert answer(["--gpu", board], f"--metric bf16 --shape 8192 --clock {mhz} --got {got}TFLOPS").verdict == "healthy"


@pytest.mark.parametrize("name", ["h200-neighbour", "watch/h200-neighbour"])
def test_a_recorded_neighbour_is_named_and_the_board_not_accused(name):
    device = device_in(RECORDINGS / f"{name}.json")
    ledgers = [result["ledger"] for result in device["results"] if "ledger" in result]
    assert device["verdict"] in {"limited", "unknown"}
    assert "shared-device" in {each["cause"] for ledger in ledgers for each in ledger["steps"] + ledger["candidates"]}
