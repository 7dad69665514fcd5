"""The machines that people bring: laptops, GeForce boards, WSL, Jetsons, a node with a slow GPU, and old boards."""

import re
import shlex

import pytest
from machines import H100, JETSON, LAPTOP, RTX_4070_UNDER_WSL, RTX_4090, WSL_FILES, battery_files, jetson_files
from prose import MAINS, holds, mentions, quotes

LINUX_LAPTOP = {key: value for key, value in LAPTOP.items() if key != "driver_model"}
K80 = H100 | {"name": "Tesla K80", "capability": "3.7", "sms": 13, "memory_gib": 11.2, "clock_mhz": 824}
C2050 = H100 | {"name": "Tesla C2050", "capability": "2.0", "sms": 14, "memory_gib": 2.6, "clock_mhz": 1147}
NANO = JETSON | {"name": "NVIDIA Tegra X1", "capability": "5.3", "sms": 1, "memory_gib": 3.9, "nominal_mhz": 921}
GT_730 = K80 | {"name": "GeForce GT 730", "capability": "3.5", "sms": 2, "memory_clock_mhz": 2505, "bus_bits": 64}


def ledger_of(outcome, benchmark):
    return outcome.results[benchmark]["ledger"]


def jetson(machine, gpu=JETSON, **state):
    return machine.with_gpus(gpu, without=["NVML"]).with_files(jetson_files(gpu, **state))


def test_a_laptop_whose_limit_moves_is_held_to_its_mean(machine):
    outcome = machine.with_gpus(LAPTOP | {"limit_w": 28, "lent_limit_w": 34}).run("run", "tensor.fp16")
    assert holds(outcome.evidence("tensor.fp16", "power-cap"), "31 W", "28", "34 W")
    assert holds(outcome.advice("tensor.fp16"), "Best performance", "Windows")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"limit_w": 15, "throttled_w": 15}, "power-cap"),
        ({"limit_w": 15, "default_limit_w": 15, "throttled_w": 15}, "power-cap"),
        ({"reasons": 0, "throttled_w": 12}, "clock"),
        ({"reasons": 0x88, "throttled_w": 12}, "hardware-slowdown"),
        ({"reasons": 0x20, "throttled_w": 12, "celsius": 48}, "clock"),
        ({"reasons": 0x2, "throttled_w": 12}, "clock-setting"),
        ({"name": "NVIDIA GeForce RTX 4060", "sms": 24, "memory_gib": 8, "reasons": 0, "throttled_w": 12}, "clock"),
    ],
)
def test_a_slow_laptop_on_battery_is_limited_and_not_broken(machine, change, cause):
    machine.with_gpus(LINUX_LAPTOP | {"throttled_mhz": 600} | change).with_files(battery_files(on_battery=True))
    outcome = machine.run("run", "fp32")
    assert (outcome.status, outcome.verdict("fp32"), outcome.device["settings"]["on_battery"]) == (0, "limited", True)
    assert cause in outcome.steps("fp32")
    assert holds(outcome.advice("fp32"), MAINS)
    assert holds(outcome.notes, "battery")
    assert quotes(outcome.out, *outcome.all_notes)


@pytest.mark.parametrize(("default_w", "remedy"), [(50, "laptop"), (200, "nvidia-smi -pl 200")])
def test_a_battery_tells_a_laptop_with_a_desktops_name_but_not_a_large_card(machine, default_w, remedy):
    gpu = LINUX_LAPTOP | {"name": "NVIDIA GeForce RTX 4060", "sms": 24, "memory_gib": 8, "default_limit_w": default_w}
    outcome = machine.with_gpus(gpu).with_files(battery_files(on_battery=False)).run("run", "fp32")
    assert holds(outcome.advice("fp32"), remedy)
    assert holds(outcome.advice("fp32"), "nvidia-smi") == (default_w == 200)


def test_a_laptop_that_is_plugged_in_is_not_told_to_be(machine):
    machine.with_gpus(LINUX_LAPTOP).with_files(battery_files(on_battery=False))
    outcome = machine.with_files({"sys/firmware/acpi/platform_profile": "low-power"}).run("run", "fp32")
    assert (outcome.device["settings"]["on_battery"], outcome.device["settings"]["power_mode"]) == (False, "low-power")
    assert holds(outcome.out, "low-power")
    assert not holds(outcome.advice("fp32"), MAINS)
    assert "powerprofilesctl set performance" in outcome.advice("fp32")


@pytest.mark.parametrize(("model", "verdict"), [("wddm", "unknown"), ("tcc", "suspect")])
def test_memory_at_the_speed_of_the_link_may_have_been_spilled_by_windows(machine, model, verdict):
    gpu = RTX_4090 | {"driver_model": model, "speed": {"d2d": 0.02}}
    outcome = machine.with_gpus(gpu).run("run", "memory.memcpy", "--quick")
    assert (outcome.device["settings"]["driver_model"], outcome.verdict("memory.memcpy")) == (model, verdict)
    assert (ledger_of(outcome, "memory.memcpy")["candidates"][0]["cause"] == "spilled-memory") == (model == "wddm")


@pytest.mark.parametrize(
    ("mode", "guest", "speed", "verdict"),
    [(0, False, 0.55, "suspect"), (1, True, 0.55, "unknown"), (2, True, 0.55, "unknown"), (1, True, 0.3, "suspect")],
)
def test_other_guests_may_take_half_of_the_link(machine, mode, guest, speed, verdict):
    gpu = RTX_4090 | {"virtualization_mode": mode, "speed": {"h2d": speed}}
    outcome = machine.with_gpus(gpu).run("run", "pcie.h2d", "--quick")
    assert (outcome.device["settings"]["virtual_machine"], outcome.verdict("pcie.h2d")) == (guest, verdict)


@pytest.mark.parametrize(("gib", "warned"), [(3.9, True), (3, False)])
def test_a_watched_program_that_fills_the_memory_under_windows_is_warned(machine, gib, warned):
    outcome = machine.with_gpus(LAPTOP | {"load": {"kernels": 100, "gib": gib}}).run("watch", "--duration", "1")
    assert ("spilled-memory" in [each["cause"] for each in ledger_of(outcome, "watch")["candidates"]]) == warned
    assert holds(outcome.out, "Task Manager") == warned


def test_an_rtx_4090_is_healthy_above_its_data_sheet(machine):
    outcome = machine.with_gpus(RTX_4090).run("run", "fp32", "tensor", "gemm.fp8", "memory", "pcie", "--quick")
    assert (outcome.status, outcome.device["verdict"], outcome.device["notes"]) == (0, "healthy", [])
    assert outcome.results["tensor.fp8"]["peak"] == pytest.approx(330.3e12, rel=1e-3)
    assert outcome.results["tensor.fp8.acc16"]["peak"] == pytest.approx(660.6e12, rel=1e-3)
    assert outcome.steps("fp32")["clock"] == pytest.approx(2745 / 2520, rel=1e-3)
    assert outcome.steps("memory.read")["memory-clock"] == pytest.approx(10251 / 10500, rel=1e-3)
    assert not {"driver_model", "on_battery", "power_mode"} & set(outcome.device["settings"])


def test_a_desktop_under_wsl_is_healthy_and_says_what_is_not_known(machine):
    gpu = {key: value for key, value in RTX_4070_UNDER_WSL.items() if key != "celsius"}
    outcome = machine.with_gpus(gpu).with_files(WSL_FILES).run("run", "fp32", "gemm.fp16", "memory", "pcie", "--quick")
    assert (outcome.status, outcome.device["verdict"], outcome.device["settings"]["driver_model"]) == (
        0,
        "healthy",
        "wsl",
    )
    assert any(holds(note, "temperature", "process") and quotes(outcome.out, note) for note in outcome.device["notes"])
    assert outcome.steps("fp32")["shared-device"] == pytest.approx(0.96, abs=0.005)
    assert holds(outcome.advice("fp32"), "Task Manager")


@pytest.mark.parametrize(
    ("change", "benchmark", "command"),
    [
        ({"limit_w": 100, "throttled_w": 100, "throttled_mhz": 1700}, "tensor.fp16", "-pl 200"),
        ({"reasons": 0x2, "throttled_w": 90, "throttled_mhz": 1500}, "tensor.fp16", "-rgc"),
        ({"memory_set_to_mhz": 5001}, "memory.read", "-rmc"),
    ],
)
def test_advice_under_wsl_names_the_commands_of_windows(machine, change, benchmark, command):
    outcome = machine.with_gpus(RTX_4070_UNDER_WSL | change).with_files(WSL_FILES).run("run", benchmark)
    assert f"`nvidia-smi.exe {command}`" in outcome.advice(benchmark)
    assert holds(outcome.advice(benchmark), "Windows", "administrator")
    assert "sudo" not in outcome.text


def test_wsl_without_a_working_driver_is_sent_to_windows(machine):
    outcome = machine.with_files(WSL_FILES).run()
    assert outcome.status == 3
    assert holds(outcome.err, "Windows", "wsl --update")


@pytest.mark.parametrize(
    ("model", "tokens"), [("WDDM", ["`nvidia-smi -pl 450`", "administrator"]), ("N/A", ["`sudo nvidia-smi -pl 450`"])]
)
def test_pasted_output_gets_the_commands_of_its_system(machine, model, tokens):
    columns = "name, driver_model.current, clocks.sm [MHz], power.draw [W], power.limit [W], power.default_limit [W]"
    (machine.folder / "pasted").write_text(
        f"{columns}\nNVIDIA GeForce RTX 4090, {model}, 1700 MHz, 200 W, 200 W, 450 W\n"
    )
    assert holds(machine.run("explain", "--from", "pasted").out, *tokens)


def test_a_jetson_is_read_from_sysfs(machine):
    outcome = jetson(machine).run("run", "fp32", "tensor.fp16", "memory.read", "pcie")
    assert (outcome.status, outcome.device["verdict"]) == (0, "healthy")
    assert outcome.device["board"]["name"] == "Jetson Orin Nano Super"
    assert outcome.device["settings"] == {"max_clock_mhz": 1020, "power_mode": "MAXN_SUPER"}
    readings = outcome.results["fp32"]["evidence"]["sustained"]["readings"]
    assert [set(readings[key]) for key in ("clock_mhz", "temperature_c", "thermal_margin_c")] == [{1020}, {52}, {47}]
    assert outcome.results["memory.read"]["peak"] == 102.4e9
    transfer = outcome.results["pcie.h2d"]
    assert (transfer["status"], holds(transfer["reason"], "PCIe")) == ("unavailable", True)
    assert "NVML" not in outcome.text


def test_a_jetsons_power_mode_is_named_as_the_cause(machine):
    outcome = jetson(machine, JETSON | {"clock_mhz": 612, "throttled_mhz": 612}, mode=0).run("run", "fp32", "--quick")
    assert outcome.verdict("fp32") == "limited"
    assert holds(outcome.evidence("fp32", "clock-setting"), "15W", "612")


@pytest.mark.parametrize(("celsius", "cause"), [(98, "thermal"), (75, "clock"), (-256, "clock")])
def test_a_jetson_is_slowed_by_heat_only_at_its_trip_point(machine, celsius, cause):
    outcome = jetson(machine, JETSON | {"throttled_mhz": 714}, celsius=celsius).run("run", "tensor.fp16")
    assert outcome.verdict("tensor.fp16") == "limited"
    assert outcome.steps("tensor.fp16")[cause] == pytest.approx(0.7, rel=1e-3)


def test_a_hot_jetson_without_trip_points_is_not_told_to_raise_its_clock(machine):
    gpu = JETSON | {"throttled_mhz": 714}
    files = {name: text for name, text in jetson_files(gpu, celsius=97).items() if "trip_point" not in name}
    outcome = machine.with_gpus(gpu, without=["NVML"]).with_files(files).run("run", "tensor.fp16")
    assert holds(outcome.advice("tensor.fp16"), "97 C", "cool")
    assert "jetson_clocks" not in outcome.text


def test_a_jetson_without_its_clock_files_keeps_its_other_readings(machine):
    files = {name: text for name, text in jetson_files().items() if "devfreq" not in name}
    outcome = machine.with_gpus(JETSON, without=["NVML"]).with_files(files).run("run", "fp32")
    assert outcome.device["settings"] == {"power_mode": "MAXN_SUPER"}
    assert set(outcome.results["fp32"]["evidence"]["sustained"]["readings"]["temperature_c"]) == {52}


def test_a_jetson_that_shows_nothing_is_not_told_about_nvml(machine):
    machine.with_gpus(JETSON, without=["NVML"]).with_files({"proc/device-tree/model": "NVIDIA Jetson Orin Nano\0"})
    for outcome in (machine.run("run", "fp32", "--quick"), machine.run("watch", "--duration", "1")):
        assert holds(outcome.out + outcome.err, "/sys")
        assert "NVML" not in outcome.text + outcome.err


@pytest.mark.parametrize(
    ("model", "change", "board", "pins"),
    [
        (
            "Orin Nano Engineering Reference Developer Kit Super",
            {"nominal_mhz": 612},
            "Jetson Orin Nano Super",
            102.4e9,
        ),
        ("Orin Nano Developer Kit", {}, "Jetson Orin Nano 8GB", 68.224e9),
        ("Orin NX Engineering Reference Developer Kit", {"memory_gib": 15.3}, "Jetson Orin NX 16GB", 102.4e9),
        ("Orin NX Engineering Reference Developer Kit", {}, "Jetson Orin NX 8GB", 102.4e9),
        ("Orin NX Engineering Reference Developer Kit", {"memory_gib": 11}, "Orin", None),
        ("AGX Orin Developer Kit", {"memory_gib": 61.4}, "Orin", 204.8e9),
        ("on a carrier with a name of its own", {}, "Jetson Orin Nano Super", 102.4e9),
    ],
)
def test_the_device_tree_tells_the_orins_apart(machine, model, change, board, pins):
    jetson(machine, JETSON | change).with_files({"proc/device-tree/model": f"NVIDIA Jetson {model}\0"})
    outcome = machine.run("run", "memory.read", "--quick")
    assert outcome.device["board"]["name"] == board
    assert outcome.results["memory.read"].get("peak") == pytest.approx(pins)
    assert holds(outcome.notes, "Jetson", board) == (board != "Orin")
    assert quotes(outcome.out, *outcome.all_notes)


@pytest.mark.parametrize("mhz", [1600, 2133])
@pytest.mark.parametrize(("as_root", "verdict"), [(True, "limited"), (False, "unknown")])
def test_a_jetsons_slow_memory_is_sized_only_where_its_clock_can_be_read(machine, as_root, verdict, mhz):
    outcome = jetson(machine, JETSON | {"memory_clock_mhz": mhz}, as_root=as_root).run("run", "memory.read", "--quick")
    assert outcome.verdict("memory.read") == verdict
    assert ("memory-clock" in outcome.steps("memory.read")) == as_root


def test_a_jetson_can_be_watched(machine):
    outcome = jetson(machine).run("watch", "--duration", "1")
    assert outcome.status == 0
    seen = outcome.results["watch"]["working"]
    assert (seen["busy"], seen["reported_clock_mhz"], seen["temperature_c"]) == pytest.approx((0.997, 1020, 52))


def test_the_slow_one_of_eight_gpus_is_named(machine):
    gpus = [H100] * 5 + [H100 | {"speed": {"fma_fp32": 0.85}}] + [H100] * 2
    outcome = machine.with_gpus(*gpus).run("run", "fp32", "--quick", "--device", "all")
    assert outcome.status == 1
    assert [device["verdict"] for device in outcome.saved["devices"]] == ["healthy"] * 5 + ["suspect"] + ["healthy"] * 2
    # A summary, besides each GPU's own part.
    assert holds(outcome.out, "0, 1, 2, 3, 4, 6")
    assert mentions(outcome.out, "GPU 5") >= 2
    node = machine.saved.rename(machine.folder / "node.json")
    assert [finding["ordinal"] for finding in machine.run("compare", node).saved["findings"]] == [5]


@pytest.mark.parametrize(
    ("gpu", "cuda", "peak", "bandwidth"),
    [
        (K80, 11040, "4.37 TFLOPS", 240.6e9),
        (C2050, 9010, "1.03 TFLOPS", 144e9),
        (NANO, 10020, "236 GFLOPS", 25.6e9),
        (GT_730, 11040, "633 GFLOPS", 40.08e9),
    ],
)
def test_a_board_too_old_to_run_gets_its_peaks_and_a_command_that_works(machine, gpu, cuda, peak, bandwidth):
    outcome = machine.with_gpus(gpu, driver_version=cuda).run()
    assert outcome.status == 3
    assert holds(outcome.err, "fp32", peak)
    assert "driver" not in outcome.err
    explained = machine.run(*shlex.split(re.search("`truepeak (explain .*?)`", outcome.err)[1]))
    assert explained.saved["results"][0]["peak"] == pytest.approx(bandwidth, rel=1e-3)
    assert peak in machine.run("list").text
    assert machine.run("spec").status == 0


def test_an_old_jetson_that_the_catalog_lacks_gets_a_command_that_works(machine):
    outcome = machine.with_gpus(NANO | {"memory_gib": 1.9}, driver_version=10020).run()
    explained = machine.run(*shlex.split(re.search("`truepeak (explain .*?)`", outcome.err)[1]))
    assert explained.saved["results"][0]["peak"] == pytest.approx(236e9, rel=1e-2)


def test_a_xavier_is_not_sent_to_a_jetpack_that_it_cannot_run(machine):
    xavier = JETSON | {"name": "Xavier", "capability": "7.2", "memory_gib": 30}
    outcome = machine.with_gpus(xavier, driver_version=11040).run()
    assert holds(outcome.err, "JetPack 5", "cuda-compat")


@pytest.mark.parametrize(
    ("board", "absent"), [("Tesla K80", "truepeak run"), ("Jetson Nano", "truepeak run"), ("Jetson TX2", "nvidia-smi")]
)
@pytest.mark.parametrize("result", [("memory.copy", "3GB/s"), ("fp32", "20GFLOPS")])
def test_explain_names_no_tool_that_the_board_cannot_run(machine, board, absent, result):
    outcome = machine.run("explain", "--gpu", board, "--metric", result[0], "--got", result[1])
    assert outcome.saved["results"][0]["ledger"]["candidates"]
    assert absent not in outcome.text


def test_a_command_that_changes_a_setting_names_its_gpu_as_nvidia_smi_does(machine):
    machine.with_gpus(H100, H100, H100 | {"limit_w": 400, "throttled_w": 400, "throttled_mhz": 1000})
    machine.env["CUDA_VISIBLE_DEVICES"] = "2"
    assert "`sudo nvidia-smi -i 2 -pl 700`" in machine.run("run", "tensor.bf16").advice("tensor.bf16")
    columns = "index, name, clocks.sm [MHz], power.draw [W], power.limit [W], power.default_limit [W]"
    rows = [f"{i}, NVIDIA GeForce RTX 4090, {mhz}, {w}, {w}, 450" for i, mhz, w in [(0, 2600, 450), (1, 1700, 200)]]
    (machine.folder / "pasted").write_text("\n".join([columns, *rows]))
    assert "`sudo nvidia-smi -i 1 -pl 450`" in machine.run("explain", "--from", "pasted").text


def test_a_kepler_that_the_driver_does_not_see_is_not_told_to_get_another(machine):
    outcome = machine.with_card_on_the_bus("0x102d").with_gpus().run()
    assert outcome.status == 3
    assert holds(outcome.err, "Kepler")
    assert "driver" not in outcome.err
