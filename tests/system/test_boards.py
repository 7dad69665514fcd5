"""Which board a typed name or a tool's output means."""

import pytest
from asking import answer, document, truepeak
from machines import H100, RTX_4090
from prose import holds, quotes


def device_query(name, capability, mebibytes, sms, clock, memory_clock, bus, l2_mib=2):
    return f"""Device 0: "{name}"
  CUDA Capability Major/Minor version number:    {capability}
  Total amount of global memory:                 {mebibytes} MBytes ({mebibytes << 20} bytes)
  ({sms:03}) Multiprocessors, (128) CUDA Cores/MP:    {128 * sms} CUDA Cores
  GPU Max Clock rate:                            {clock} MHz ({clock / 1000:.2f} GHz)
  Memory Clock rate:                             {memory_clock} Mhz
  Memory Bus Width:                              {bus}-bit
  L2 Cache Size:                                 {l2_mib << 20} bytes
"""


def smi_row(name, columns):
    return f"name, {', '.join(columns)}\n{name}, {', '.join(map(str, columns.values()))}\n"


def copy_at(gigabytes, *flags, paste=""):
    return answer(f"--metric memory.copy --got '{gigabytes} GB/s'", *flags, "--from -" if paste else "", paste=paste)


@pytest.mark.parametrize(
    ("paste", "peak"),
    [
        (device_query("Orin", "8.7", 30623, 16, 1300, 1300, 128), 204.8),
        (device_query("Orin", "8.7", 62841, 8, 1300, 612, 256), 204.8),
        (device_query("Orin", "8.7", 15657, 4, 918, 612, 256), 102.4),
        (device_query("Orin", "8.7", 7618, 4, 765, 612, 128), 102.4),
        (device_query("Orin", "8.7", 7618, 4, 624, 612, 128), 68.2),
        (device_query("Xavier", "7.2", 31919, 4, 1377, 1377, 256), 136.5),
    ],
)
def test_a_jetson_has_its_modules_memory_even_with_sms_turned_off(paste, peak):
    got = copy_at(0.75 * peak, paste=paste)
    assert (got.result["peak"], got.verdict) == (pytest.approx(peak * 1e9, rel=0.01), "healthy")


@pytest.mark.parametrize(("name", "capability"), [("Orin", "8.7"), ("NVIDIA DRIVE Thor", "11.0")])
def test_an_unknown_integrated_gpu_has_no_memory_peak(name, capability):
    paste = device_query(name, capability, 45000, 16, 1300, 1300, 128)
    done = truepeak("explain --from - --metric memory.copy --got '150 GB/s'", paste=paste)
    assert done.returncode == 2
    assert "--bus-bits" in done.stderr


@pytest.mark.parametrize(
    ("paste", "board", "peak"),
    [
        (device_query("NVIDIA GeForce GTX 1650", "7.5", 3904, 14, 1665, 4001, 128), "GTX 1650", 128),
        (device_query("NVIDIA GeForce GTX 1650", "7.5", 3904, 14, 1590, 6001, 128), "GTX 1650 GDDR6", 192),
        (device_query("NVIDIA GeForce GTX 1650", "7.5", 3904, 14, 1515, 6001, 128), "GTX 1650 GDDR6 Laptop", 192),
        (device_query("NVIDIA GeForce GTX 1650", "7.5", 3912, 16, 1560, 4001, 128), "GTX 1650 Laptop", 128),
        (device_query("NVIDIA GeForce RTX 3060 Ti", "8.6", 7972, 38, 1695, 9501, 256), "RTX 3060 Ti GDDR6X", 608),
        (smi_row("NVIDIA GeForce RTX 3060 Ti", {"clocks.max.memory [MHz]": 9501}), "RTX 3060 Ti GDDR6X", 608),
        (device_query("NVIDIA GeForce GTX 1080", "6.1", 8114, 20, 1835, 5505, 256), "GTX 1080", 352),
    ],
)
def test_the_rated_memory_clock_chooses_the_variant_or_replaces_the_rows(paste, board, peak):
    got = copy_at(0.82 * peak, paste=paste)
    assert (got.result["board"], got.verdict) == (f"GeForce {board}", "healthy")
    assert got.result["peak"] == pytest.approx(peak * 1e9, rel=0.01)


def test_a_paste_chooses_among_the_variants_that_a_typed_name_covers():
    paste = device_query("NVIDIA GeForce RTX 3060", "8.6", 8000, 28, 1777, 7501, 128)
    assert copy_at(210, "--gpu 'RTX 3060'", paste=paste).result["board"] == "GeForce RTX 3060 8GB"
    assert copy_at(210, "--gpu 'RTX 3060 12GB'", paste=paste).result["board"] == "GeForce RTX 3060 12GB"


@pytest.mark.parametrize(("name", "got"), [("GTX 1650", 110), ("RTX 3060 Ti", 390)])
def test_a_typed_name_with_variants_is_not_refused(name, got):
    assert copy_at(got, f"--gpu '{name}'").result["board"] == f"GeForce {name}"


@pytest.mark.parametrize(
    ("name", "got", "variant"), [("GTX 1650", 170, "GDDR6"), ("RTX 3060 Ti", 540, "GDDR6X"), ("RTX 3080", 820, "12GB")]
)
def test_a_faster_variants_result_is_not_impossible(name, got, variant):
    outcome = copy_at(got, f"--gpu '{name}'")
    assert (outcome.result["board"], outcome.verdict) == (f"GeForce {name} {variant}", "healthy")
    assert variant in outcome.notes


@pytest.mark.parametrize(("name", "got"), [("GTX 1650 GDDR5", 170), ("RTX 3080 10GB", 820), ("GTX 1650", 230)])
def test_no_variant_excuses_what_the_name_or_all_variants_rule_out(name, got):
    assert copy_at(got, f"--gpu '{name}'").verdict == "impossible"


@pytest.mark.parametrize("name", ["RTX 4050 Laptop", "RTX 5060"])
def test_sixteen_mebibytes_fit_into_the_l2(name):
    assert "cache-resident" in answer(f"--gpu '{name}' --metric memory.read --size 16MiB --got '800 GB/s'").kept


@pytest.mark.parametrize(
    "facts",
    [
        ("NVIDIA GeForce RTX 4060", "8.9", 8000, 24, 2460, 8501, 128),
        ("NVIDIA GeForce RTX 5050", "12.0", 8000, 20, 2572, 10001, 128),
    ],
)
def test_the_l2_that_a_paste_shows_wins(facts):
    flags = "--from - --metric memory.read --size 32MiB --got '700 GB/s'"
    assert "cache-resident" in answer(flags, paste=device_query(*facts, l2_mib=64)).kept
    assert "cache-resident" not in answer(flags, paste=device_query(*facts, l2_mib=24)).kept


@pytest.mark.parametrize("name", ["NVIDIA T1000", "NVIDIA T900"])
def test_a_small_turing_has_no_tensor_peak(name):
    got = answer(
        "--from - --metric fp16 --got '4.5 TFLOPS'", paste=device_query(name, "7.5", 3900, 14, 1395, 5001, 128)
    )
    assert got.result["peak"] == pytest.approx(5e12, rel=0.01)
    assert got.notes == ""


@pytest.mark.parametrize(
    ("name", "headline"), [("Orin NX", 157), ("Orin NX Super", 157), ("Orin NX 8GB", 117), ("AGX Orin 32GB", 200)]
)
def test_an_orins_headline_counts_its_dla_engines(name, headline):
    got = answer(f"--gpu '{name}' --metric tensor.int8 --got '24 TOPS' --expected '{headline} TOPS'")
    assert {"op-counting", "sparsity"} <= set(got.kept)
    assert "reference" not in got.kept


@pytest.mark.parametrize(
    ("name", "columns", "board"),
    [
        ("RTX 2060", {"power.default_limit [W]": 90}, "RTX 2060 Laptop"),
        ("RTX 2060", {"power.limit [W]": 170}, "RTX 2060"),
        ("GTX 1660 Ti", {"power.max_limit [W]": 80}, "GTX 1660 Ti Laptop"),
        ("GTX 1660 Ti", {"power.default_limit [W]": 120}, "GTX 1660 Ti"),
        ("RTX 2080 Super", {"temperature.gpu": 60}, "RTX 2080 SUPER Laptop"),
        ("RTX 2080 SUPER", {"temperature.gpu": 60}, "RTX 2080 SUPER"),
    ],
)
def test_a_paste_tells_a_laptop_from_its_desktop_namesake(name, columns, board):
    got = answer("--from - --metric fp32 --got '4 TFLOPS'", paste=smi_row(f"NVIDIA GeForce {name}", columns))
    assert got.result["board"] == f"GeForce {board}"
    assert got.notes == ""  # which would list the boards that it may be


@pytest.mark.parametrize("name", ["GeForce RTX 2070", "GeForce GTX 1660 Ti"])
def test_both_remain_where_a_paste_cannot_tell(name):
    paste = smi_row(f"NVIDIA {name}", {"temperature.gpu": 60})
    done = truepeak("explain --from - --metric fp32 --got '4.5 TFLOPS'", paste=paste)
    assert f"{name} Laptop" in " ".join((done.stdout + done.stderr).split())


def test_a_live_laptop_with_a_desktops_name(machine):
    gpu = RTX_4090 | {"name": "NVIDIA GeForce RTX 2060", "capability": "7.5", "sms": 30, "memory_gib": 5.8}
    gpu |= {"nominal_mhz": 1200, "claimed_memory_mhz": 7001, "bus_bits": 192, "default_limit_w": 80}
    assert machine.with_gpus(gpu).run("spec").saved["board"]["name"] == "GeForce RTX 2060 Laptop"


@pytest.mark.parametrize(
    ("profile", "board", "sms", "gigabytes", "bandwidth"),
    [
        ("GRID A100D-40C", "A100 PCIe 80GB", 108, 40, 1935),
        ("NVIDIA A10-24Q", "A10", 72, 24, 600),
        ("a40-8q", "A40", 84, 8, 696),
        ("GRID T4-4Q", "Tesla T4", 40, 4, 320),
        ("NVIDIA H100XM-80C", "H100 SXM", 132, 80, 3352),
        ("NVIDIA L40S-48C", "L40S", 142, 48, 864),
        ("NVIDIA RTX6000-Ada-12Q", "RTX 6000 Ada", 142, 12, 960),
        ("A100-3-20C", "A100 PCIe 40GB MIG 3g.20gb", 42, 20, 778),
        ("NVIDIA A30-1-6CME", "A30 MIG 1g.6gb", 14, 6, 233),
        ("NVIDIA RTX Pro 6000 Blackwell DC-2-12Q", "RTX PRO 6000 Blackwell Server Edition MIG 2g.12gb", 94, 12, 799),
    ],
)
def test_a_vgpu_profile_is_its_board_typed_or_pasted(profile, board, sms, gigabytes, bandwidth):
    facts = document("spec", [profile])["board"]
    assert (facts["name"], facts["sms"], facts["memory_gb"]) == (board, sms, gigabytes)
    paste = smi_row(profile, {"memory.total [MiB]": gigabytes << 10})
    for got in copy_at(0.85 * bandwidth, f"--gpu '{profile}'"), copy_at(0.85 * bandwidth, paste=paste):
        assert (got.result["board"], got.result["peak"]) == (board, pytest.approx(bandwidth * 1e9, rel=0.01))


def test_a_live_vgpu_is_judged_as_its_board(machine):
    outcome = machine.with_gpus(H100 | {"name": "NVIDIA H100XM-20C", "memory_gib": 20}).run("run", "fp32")
    board = outcome.saved["devices"][0]["board"]
    assert (board["name"], board["memory_gb"]) == ("H100 SXM", 20)
    assert holds(outcome.notes, "virtual", "H100 SXM")
    assert quotes(outcome.out, *outcome.all_notes)


def test_a_mining_cards_tensor_rate():
    assert answer("--gpu 'CMP 170HX' --metric gemm.fp16 --got '156 TFLOPS'").verdict == "healthy"
