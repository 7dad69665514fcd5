"""A sign of trouble counts in every form and on every page, however good the rest of the evidence is."""

import json
import re

import pytest
from asking import answer, answers, document, truepeak
from conftest import ROOT
from prose import FALSE_READING, holds
from saved_runs import on, reading, save
from test_verdicts import A100, H100, RTX_4090, log, pasted, query

SERVERS = [(H100, 1980, 700), (A100, 1410, 400)]


def dmon(*rows):
    """Each row is watts, the degrees of the chip and of the memory, and MHz."""
    lines = (f"0 {watts:.0f} {chip} {memory} 100 {mhz:.0f}\n" for watts, chip, memory, mhz in rows)
    return "# gpu pwr gtemp mtemp sm pclk\n# Idx W C C % MHz\n" + "".join(lines)


@pytest.mark.parametrize(("name", "mhz", "limit"), SERVERS)
def test_a_log_in_which_the_board_heats_up_without_a_flag(name, mhz, limit):
    cool, hot = (0.7 * limit, 70, 75, mhz), (0.42 * limit, 93, 80, 0.62 * mhz)
    assert answer(["--gpu", name], "--from -", paste=dmon(*[cool] * 10)).verdict == "healthy"
    given = answer(["--gpu", name], "--from -", paste=dmon(*[cool] * 6, *[hot] * 4))
    assert (given.verdict, "thermal" in given.kept) == ("suspect", True)


@pytest.mark.parametrize(("name", "mhz", "limit"), SERVERS)
@pytest.mark.parametrize("mask", [0, 0x8])
def test_a_shallow_dip_on_little_power(name, mhz, limit, mask):
    rows = [(name, 100, mhz, 0.7 * limit, limit, 60, 0)] * 6 + [
        (name, 100, mhz * 2 // 3, limit / 3, limit, 60, mask)
    ] * 4
    assert pasted(*rows).verdict == "suspect"


@pytest.mark.parametrize(("name", "mhz", "limit"), SERVERS)
def test_a_low_clock_on_little_power_is_never_healthy(name, mhz, limit):
    slow, watts = round(0.72 * mhz), limit // 3
    forms = [
        answer(["--gpu", name], f"--clock {slow} --power {watts}"),
        answer(["--gpu", name], "--from -", paste=dmon((watts, 60, 60, slow))),
        pasted((name, 100, slow, watts, limit, 60, 0x4)),
    ]
    assert {each.verdict for each in forms} <= {"unknown", "suspect"}


@pytest.mark.parametrize(("name", "mhz", "limit"), SERVERS)
def test_signs_at_a_good_clock(name, mhz, limit):
    hot_memory = answer(["--gpu", name], "--from -", paste=dmon((0.7 * limit, 70, 104, mhz)))
    assert (hot_memory.verdict, holds(hot_memory.words, "9 C")) == ("unknown", True)
    assert pasted((name, 100, mhz * 9 // 10, limit - 2, limit, 87, 0x24)).verdict == "unknown"
    assert pasted((name, 100, mhz, 0.7 * limit, limit, 60, 0x8)).verdict == "unknown"
    assert pasted((name, 0, 345, 70, limit, 99)).verdict == "limited"


@pytest.mark.parametrize(
    "flags",
    [
        "--gpu 'H100 SXM' --metric memory.read --got 3100GB/s",
        "--gpu 'RTX 4090' --metric fp32 --got 84TFLOPS",
        "--gpu 'AGX Orin' --clock 1300",
    ],
)
def test_no_good_result_is_healthy_at_99_degrees(flags):
    assert [answer(flags, f"--temperature {celsius}").verdict for celsius in (60, 99)] == ["healthy", "unknown"]


@pytest.mark.parametrize("name", [H100, A100])
@pytest.mark.parametrize(
    ("label", "good", "bad"),
    [
        ("GPU Recovery Action", "None", "Drain and Reset"),
        ("Channel Repair Pending", "No", "Yes"),
        ("TPC Repair Pending", "No", "Yes"),
        ("Unrepairable Memory", "No", "Yes"),
        ("SRAM Threshold Exceeded", "No", "Yes"),
    ],
)
def test_the_drivers_own_word_for_a_fault(name, label, good, bad):
    tag = label.lower().replace(" ", "_")
    for value, verdicts in ((good, {"healthy", "unknown"}), (bad, {"suspect"})):
        xml = f"<gpu>\n<product_name>{name}</product_name>\n<ecc_errors>\n<{tag}>{value}</{tag}>\n</ecc_errors>\n</gpu>"
        for paste in (f"{query(name=name)}    {label} : {value}\n", f"<nvidia_smi_log>\n{xml}\n</nvidia_smi_log>\n"):
            assert answer("--from -", paste=paste).verdict in verdicts


@pytest.mark.parametrize("board", ["H100 SXM", "A100 SXM4 80GB"])
def test_flags_about_the_state_count_beside_a_profile(board):
    profile = ROOT / "tests" / "pasted" / "ncu-details.csv"
    assert answers(["--gpu", board, "--from", profile], "--throttle power-brake")[0].verdict == "suspect"


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ("--gpu 'AGX Orin' --got 30ms --before 12ms", "unknown"),
        ("--gpu 'Orin Nano 8GB' --got 30ms --before 12ms", "unknown"),
        ("--gpu 'RTX 4090' --got 30ms --before 12ms --link gen1x4", "limited"),
        ("--gpu 'RTX 3090' --got 30ms --before 12ms --link gen1x4", "limited"),
        ("--gpu 'RTX 3090' --got 30ms --before 12ms", "suspect"),
        ("--gpu 'H100 SXM' --metric bf16 --got 200TFLOPS --throttle clock-setting", "limited"),
        ("--gpu 'RTX 4090' --metric fp32 --got 20TFLOPS --throttle clock-setting", "limited"),
        ("--gpu 'H100 SXM' --clock 345 --throttle 0x1", "unknown"),
        ("--gpu 'RTX 4090' --clock 210 --throttle 0x1", "unknown"),
    ],
)
def test_what_else_could_be_the_reason_spares_the_board(flags, verdict):
    assert answer(flags).verdict == verdict


@pytest.mark.parametrize(("name", "mhz", "limit", "celsius"), [("Tesla T4", 405, 70, 70), (RTX_4090, 600, 450, 91)])
def test_a_small_or_hot_board_can_fill_its_limit_at_a_low_clock(name, mhz, limit, celsius):
    assert not holds(pasted((name, 100, mhz, limit - 1, limit, celsius, 0x4)).words, FALSE_READING)


@pytest.mark.parametrize(("name", "mhz", "limit"), SERVERS)
def test_a_page_is_not_healthy_while_one_of_its_gpus_is_unknown(name, mhz, limit):
    header, *rows = log((name, 100, mhz, 400, limit, 60), (name, 100, mhz, 400, limit, 95)).splitlines()
    paste = f"index, {header}\n0, {rows[0]}\n1, {rows[1]}\n"
    assert [each.verdict for each in answers("--from -", paste=paste)] == ["healthy", "unknown"]
    page = truepeak("explain --from - --markdown -", paste=paste).stdout
    title = re.search("^#.*", page, re.MULTILINE)[0]
    assert re.findall("healthy|unknown", title) == ["unknown"]


def fleet_with(tmp_path, recording, *changes, odd=None):
    for host in "abcd":
        save(tmp_path / f"{host}.json", on(host), recording=recording)
    save(tmp_path / "odd.json", on("odd"), *changes, recording=odd or recording)
    return json.loads(truepeak("compare --json -", [tmp_path]).stdout)


def corrected_often(run):
    run["devices"][0]["health"]["after"]["ecc_corrected"] = 50000


@pytest.mark.parametrize("recording", ["h100", "h200"])
@pytest.mark.parametrize(
    ("change", "verdict", "cause"),
    [
        (reading(temperature_c=97, thermal_margin_c=-10), "unknown", "thermal"),
        (corrected_often, "unknown", "ecc"),
        (reading(reasons=0x88), "suspect", "hardware-slowdown"),
    ],
)
def test_a_fleet_is_no_better_than_the_report_on_one_of_its_gpus(tmp_path, recording, change, verdict, cause):
    compared = fleet_with(tmp_path, recording, change)
    assert compared["verdict"] == document("report", [tmp_path / "odd.json"])["devices"][0]["verdict"] == verdict
    assert {each["host"] for each in compared["findings"]} == {"odd"}
    assert cause in {each["cause"] for each in compared["findings"]}


@pytest.mark.parametrize(("recording", "odd"), [("h200", "h200-neighbour"), ("h100-quick", "h100-shared")])
def test_a_gpu_with_a_neighbour_is_no_outlier(tmp_path, recording, odd):
    compared = fleet_with(tmp_path, recording, odd=odd)
    found = {(each["kind"], each["cause"]) for each in compared["findings"] if each["kind"] != "untested"}
    assert ("limited", "shared-device") in found
    assert {kind for kind, _ in found} == {"limited"}
