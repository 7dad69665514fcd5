"""The scripted library runs whole waves of 128x256 tiles, its first pick is 10% slower than its second, and
misaligned rows take four times as long."""

import json

import pytest
from conftest import ROOT
from machines import FUTURE, H100, LAPTOP
from prose import a_line_holds, holds, quotes

WHOLE_WAVES = "3072x2816x8192"
# The scripted library pays nothing for writing its result, as a real one does.
MODEL_ERROR = 0.05


def gemm(machine, *arguments, gpu=H100):
    return machine.with_gpus(gpu).run("gemm", "--quick", *arguments)


def ledger_of(outcome):
    (result,) = outcome.device["results"]
    steps = {step["cause"]: step for step in result["ledger"]["steps"]}
    return result["ledger"], {cause: step["to"] / step["from"] for cause, step in steps.items()}, steps


def test_the_first_pick_is_measured_and_a_better_one_is_named(machine):
    outcome = machine.with_gpus(H100).run("gemm", WHOLE_WAVES)
    _, kept, steps = ledger_of(outcome)
    assert (outcome.status, outcome.saved["kind"]) == (0, "gemm")
    assert (kept["slow-kernel"], steps["slow-kernel"]["basis"]) == (pytest.approx(1 / 1.1, rel=0.01), "experiment")
    assert kept["unexplained"] == pytest.approx(1, abs=MODEL_ERROR)
    assert (details_of(outcome)["tile_m"], details_of(outcome)["tile_n"]) == (128, 256)
    assert holds(outcome.out, "264", "128x256", "2.00")


def test_padding_is_sized_and_advised_by_experiment(machine):
    ledger, kept, steps = ledger_of(gemm(machine, "3072x2816x8191"))
    assert (ledger["verdict"], steps["alignment"]["basis"]) == ("limited", "experiment")
    assert kept["alignment"] * kept["slow-kernel"] == pytest.approx(1 / 4, rel=0.02)
    assert any(holds(advice, WHOLE_WAVES, "4.0") for advice in ledger["advice"])


def test_a_gain_is_the_same_on_a_shared_gpu(machine):
    ledger, _, _ = ledger_of(gemm(machine, "3072x2816x8191", gpu=H100 | {"time_share": 0.5}))
    assert any(holds(advice, WHOLE_WAVES, "4.0") for advice in ledger["advice"])


def test_a_nearly_empty_last_wave_is_advised_by_experiment(machine):
    ledger, kept, _ = ledger_of(gemm(machine, "1664x2816x8192"))
    assert (ledger["verdict"], kept["quantization"]) == ("limited", pytest.approx(143 / 264, rel=0.1))
    assert any(holds(advice, WHOLE_WAVES, "85%") for advice in ledger["advice"])


def test_a_shared_device_is_counted_once(machine):
    _, kept, _ = ledger_of(gemm(machine, WHOLE_WAVES, gpu=H100 | {"time_share": 0.5}))
    assert (kept["shared-device"], kept["unexplained"]) == (pytest.approx(0.5), pytest.approx(1, abs=0.02))
    assert "quantization" not in kept


@pytest.mark.parametrize("layout", ["nt", "nn", "tn", "TT"])
def test_batches_and_layouts(machine, layout):
    (result,) = gemm(machine, "768x512x4096", "--batch", "11", "--layout", layout).device["results"]
    assert (result["params"]["layout"], result["params"]["batch"]) == (layout.lower(), 11)
    assert result["burst"]["value"] > 0.8 * 132 * 4096 * result["burst"]["clock_mhz"] * 1e6


@pytest.mark.parametrize("after", [0, 25])
def test_a_multiply_that_does_no_work_fails_even_in_an_experiment(machine, after):
    fault = {"work": "matmul", "kind": "skip", "after": after}
    outcome = gemm(machine, "8192x8192x8192", gpu=H100 | {"fault": fault})
    assert (outcome.status, outcome.device["results"][0]["status"]) == (1, "failed")


@pytest.mark.parametrize(
    ("arguments", "token"),
    [(["512", "--metric", "fp8", "--layout", "nn"], "--layout nt"), (["2000000000"], "79.2 GiB")],
)
def test_a_multiply_that_cannot_run(machine, arguments, token):
    outcome = gemm(machine, *arguments)
    assert (outcome.status, outcome.device["results"][0]["status"]) == (3, "unavailable")
    assert holds(outcome.err, token)


@pytest.mark.parametrize("gpu", [LAPTOP, FUTURE])
def test_other_boards(machine, gpu):
    outcome = gemm(machine, "1024", "2048", "4096x512x1024", "--metric", "fp16", "--verbose", gpu=gpu)
    assert outcome.status == 0
    assert [result["status"] for result in outcome.device["results"]] == ["measured"] * 3


def test_without_a_gpu_it_points_to_explain(machine):
    outcome = machine.run("gemm", "512")
    assert outcome.status == 3
    assert "truepeak explain" in outcome.err


def test_gemm_after_a_flag_is_still_the_group_of_benchmarks(machine):
    assert machine.with_gpus(H100).run("--quick", "gemm").saved["kind"] == "run"


def test_the_search_finds_whole_waves_and_the_better_proposal(machine):
    (result,) = gemm(machine, "--find").device["results"]
    assert (result["params"]["fastest"], result["evidence"]["details"]["algorithm_rank"]) == ("burst", 2)
    m, n, _ = map(int, result["params"]["shape"].split("x"))
    assert m // 128 * (n // 256) % 132 == 0


def test_cold_calls_are_timed_beside_the_others_and_saved(machine):
    outcome = gemm(machine, WHOLE_WAVES, "--cold-cache")
    (result,) = outcome.device["results"]
    cold = result["cold"]
    assert cold["calls"] == len(result["evidence"]["cold"]["samples"]["seconds"]) == 100
    # Neither the emptying nor the copy into the output counts.
    assert [cold["fastest"], cold["median"], cold["mean"]] == pytest.approx([result["burst"]["value"]] * 3, rel=0.01)
    assert a_line_holds(outcome.out, "cold cache", f"{cold['fastest'] / 1e12:.0f}")
    (machine.folder / "cold.json").write_text(json.dumps(outcome.saved))
    assert machine.run("report", "cold.json").device["results"][0]["cold"] == pytest.approx(cold)
    assert "cold" not in gemm(machine, WHOLE_WAVES).device["results"][0]


def test_without_room_to_empty_the_cache_the_other_figures_stay(machine):
    outcome = gemm(machine, "4096", "--cold-cache", gpu=H100 | {"free_gib": 0.6})
    (result,) = outcome.device["results"]
    assert (outcome.status, result["status"], "cold" in result) == (0, "measured", False)
    assert holds(outcome.notes, "cold cache")


def test_the_cold_search_finds_whole_waves_for_the_first_pick(machine):
    (result,) = gemm(machine, "--find", "--cold-cache").device["results"]
    assert (result["params"]["fastest"], result["evidence"]["details"]["algorithm_rank"]) == ("cold", 1)
    m, n, _ = map(int, result["params"]["shape"].split("x"))
    assert (m % 128, n % 256, m // 128 * (n // 256) % 132) == (0, 0, 0)


def test_a_sparse_multiply_is_refused_with_the_command_that_measures_it(machine):
    outcome = gemm(machine, "512", "--metric", "sparse.bf16")
    assert (outcome.status, holds(outcome.err, "truepeak run sparse.bf16")) == (2, True)


def listed(machine, text):
    (machine.folder / "shapes").write_bytes(text.encode())
    return gemm(machine, "--shapes", "shapes")


@pytest.mark.parametrize(
    "text",
    [
        "m,n,k\n4096,2048,8192\n2048,4096,8192\n4096,2048,8192\n",
        "\ufeffMy layers\r\n\r\nName;K;M;N\r\n"
        '"up 1";8192.0;4096;2048\r\n;;;\r\ndown;8192;2.048E+3;4096\r\nTotal;16384;6144;6144\r\nEnd\r\n',
        "These are slow:\n```\n4096 x 2048 x 8192\n2048X4096X8192\n```\n",
    ],
)
def test_a_list_of_shapes(machine, text):
    shapes = [result["params"]["shape"] for result in listed(machine, text).device["results"]]
    assert shapes == ["4096x2048x8192", "2048x4096x8192"]


def test_a_list_gives_formats_batches_and_layouts(machine):
    (result,) = listed(machine, "m,n,k,batch,format,layout\n2048,2048,4096,2,FP16,nn\n").device["results"]
    assert (result["id"], result["params"]["batch"], result["params"]["layout"]) == ("gemm.fp16", 2, "nn")


def test_the_shapes_of_a_log(machine):
    results = gemm(machine, "--shapes", ROOT / "tests" / "pasted" / "cublaslt.txt").device["results"]
    assert [(result["params"]["shape"], result["params"]["layout"]) for result in results][-1] == (
        "16x16384x16384",
        "nn",
    )


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("4096,2048,512\n", ["4096,2048,512", "m,n,k"]),
        ("m,n,k\n4096,,512\n", ["line 2", "4096,,512"]),
        ("m,n,k\n1,2,-3\n", ["-3"]),
        ("m,n,k,dtype\n8,8,8,bf16\n8,8,8,torch.complex64\n", ["line 3", "torch.complex64"]),
        ("512x512x512,128\n", ["512,128", "comma"]),
        ("512x512\n", ["512x512", "MxNxK"]),
        ("", ["MxNxK", "CUBLASLT_LOG_LEVEL=2"]),
    ],
)
def test_a_bad_list_is_refused_before_any_measuring(machine, text, tokens):
    outcome = listed(machine, text)
    assert (outcome.status, outcome.saved) == (2, None)
    assert holds(outcome.err, *tokens)


def details_of(outcome):
    return outcome.device["results"][0]["evidence"]["details"]


SLOW = H100 | {"speed": {"matmul": 0.4}}


@pytest.mark.parametrize(("shape", "by_tiles"), [(WHOLE_WAVES, 1), ("1664x2816x8192", 143 / 264)])
def test_a_slow_board_is_suspect_and_the_shape_is_not_blamed(machine, shape, by_tiles):
    ledger, kept, steps = ledger_of(gemm(machine, shape, gpu=SLOW))
    assert (ledger["verdict"], steps["hardware-slowdown"]["basis"]) == ("suspect", "experiment")
    assert kept["hardware-slowdown"] == pytest.approx(0.4, abs=0.02)
    assert kept.get("quantization", 1) == pytest.approx(by_tiles, abs=0.04)
    assert kept["unexplained"] == pytest.approx(1, abs=MODEL_ERROR)


@pytest.mark.parametrize(
    ("gpu", "verdict"),
    [
        (H100 | {"speed": {"matmul": 0.85}}, "healthy"),  # its first pick alone would be too slow
        (H100 | {"throttled_mhz": 1300}, "healthy"),
        (H100 | {"time_share": 0.3, "other_processes": 2}, "limited"),
        (SLOW | {"time_share": 0.5, "other_processes": 1}, "limited"),
        (SLOW | {"other_processes": 1}, "unknown"),  # as under MPS
    ],
)
def test_the_control_is_judged_per_cycle_and_minds_other_work(machine, gpu, verdict):
    assert ledger_of(gemm(machine, WHOLE_WAVES, gpu=gpu))[0]["verdict"] == verdict


def test_the_control_and_the_minimal_multiply_are_never_the_measured_shape(machine):
    results = gemm(machine, "2048", "3072x2816x32768", "64").device["results"]
    depths = [[result["evidence"]["details"][run + ".k"] for run in ("control", "minimal")] for result in results]
    assert depths == [[32768, 64], [24576, 64], [32768, 128]]


@pytest.mark.parametrize(("shape", "by_tiles"), [("1536x5632x8192", 1), ("1664x5632x8192", 286 / 396)])
def test_a_poor_kernel_on_a_good_board_is_left_unexplained_and_not_the_users_to_fix(machine, shape, by_tiles):
    ledger, kept, _ = ledger_of(gemm(machine, shape, gpu=H100 | {"poor_n": 5632}))
    assert kept.get("quantization", 1) == pytest.approx(by_tiles, abs=0.01)
    assert kept["slow-kernel"] == pytest.approx(1 / 1.1, abs=0.01)
    assert kept["unexplained"] == pytest.approx(0.5, rel=MODEL_ERROR)
    assert [candidate["cause"] for candidate in ledger["candidates"]] == ["slow-kernel"]
    assert ledger["verdict"] == ("healthy" if by_tiles == 1 else "limited")


def test_tiles_that_run_in_pairs_can_take_another_wave(machine):
    shape = "1408x3072x8192"  # 11 by 12 tiles
    assert "quantization" not in ledger_of(gemm(machine, shape))[1]
    outcome = gemm(machine, shape, gpu=H100 | {"paired_tiles": True})
    _, kept, steps = ledger_of(outcome)
    assert (details_of(outcome)["cluster_m"], details_of(outcome)["cluster_n"]) == (2, 1)
    assert (kept["quantization"], kept["unexplained"]) == pytest.approx((0.5, 1), rel=MODEL_ERROR)
    assert holds(steps["quantization"]["evidence"], "132", "2 waves", "12 empty")


def test_the_launch_is_sized_by_a_minimal_multiply(machine):
    launch = ledger_of(gemm(machine, "1536x2816x512"))[2]["launch-overhead"]
    seconds = 2 * 1536 * 2816 * 512 * (1 / launch["to"] - 1 / launch["from"])
    # The scripted launch of 2 us, and one wave of tiles at k = 64.
    assert seconds == pytest.approx(2e-6 + 1.1 * 2 * 128 * 256 * 64 / (4096 * 1.4e9 * 0.96), rel=0.02)
    assert launch["basis"] == "experiment"


def test_operands_out_of_l2_size_the_cache_and_give_advice(machine):
    ledger, kept, steps = ledger_of(gemm(machine, "128x2048x4096", gpu=H100 | {"cold_slowdown": 1.25}))
    assert (kept["cache-resident"], steps["cache-resident"]["basis"]) == (pytest.approx(1.25, abs=0.01), "experiment")
    assert any(holds(advice, "L2", "19%") for advice in ledger["advice"])
    assert kept["unexplained"] == pytest.approx(1, abs=MODEL_ERROR)


def test_copies_of_the_operands_share_one_output(machine):
    assert "cold.seconds" in details_of(gemm(machine, "4096x4096x64", gpu=H100 | {"free_gib": 1}))


def test_l2_is_not_mentioned_where_it_gains_nothing(machine):
    outcome = gemm(machine, "128x2048x4096")
    assert "cold.seconds" in details_of(outcome)
    assert "L2" not in outcome.text
    assert "cold.seconds" not in details_of(gemm(machine, WHOLE_WAVES))


def test_without_room_for_a_deeper_run_a_shallower_one_stands_in(machine):
    outcome = gemm(machine, "3072x2816x163841", gpu=H100 | {"free_gib": 3})
    _, kept, steps = ledger_of(outcome)
    assert (details_of(outcome)["shallow.k"], details_of(outcome)["deep.k"]) == (81921, 122881)
    assert (steps["alignment"]["basis"], kept["alignment"]) == ("experiment", pytest.approx(1 / 4, rel=0.02))
    assert holds(outcome.out, "264", "128x256")
    assert holds(outcome.notes, "deep", "3.0 GiB", "122881")
    assert quotes(outcome.out, *outcome.all_notes)


@pytest.mark.parametrize("metric", ["fp16", "fp16.acc16"])
def test_sums_of_ones_never_overflow_fp16(machine, metric):
    flags = ["--metric", metric, "--data", "ones"]
    assert details_of(gemm(machine, "512x512x49152", *flags))["deep.k"] == 36864
    outcome = gemm(machine, "512x512x65536", *flags)
    assert (outcome.status, holds(outcome.err, "FP16", "--data")) == (3, True)


def test_a_multiply_near_a_display_watchdog_is_refused(machine):
    outcome = gemm(machine, "65536x65536x131072", "2048", gpu=H100 | {"watchdog_seconds": 2})
    assert [result["status"] for result in outcome.device["results"]] == ["unavailable", "measured"]
    assert (outcome.status, "watchdog" in outcome.err) == (3, True)


@pytest.mark.parametrize(("mhz", "status"), [(1700, "measured"), (210, "unavailable")])
def test_the_watchdog_is_kept_away_from_at_the_clock_that_the_gpu_holds(machine, mhz, status):
    gpu = LAPTOP | {"watchdog_seconds": 2, "throttled_mhz": mhz}
    outcome = gemm(machine, "8192x8192x12288", "--metric", "fp32", gpu=gpu)
    assert outcome.device["results"][0]["status"] == status


def test_a_kernel_that_the_watchdog_ended_is_reported_as_such(machine):
    outcome = gemm(machine, "8192", "--metric", "fp32", gpu=LAPTOP)
    (result,) = outcome.device["results"]
    assert (result["status"], holds(result["reason"], "watchdog")) == ("failed", True)


@pytest.mark.parametrize(("script", "depth"), [({}, 49152), ({"watchdog_seconds": 2}, 24576)])
def test_an_experiment_near_a_display_watchdog_is_left_out(machine, script, depth):
    outcome = gemm(machine, "65536x65536x32768", gpu=H100 | script)
    assert (details_of(outcome)["deep.k"], "watchdog" in outcome.text) == (depth, bool(script))


@pytest.mark.parametrize("arguments", [["2048"], ["--find"]])
def test_new_memory_errors_fail_the_multiply(machine, arguments):
    outcome = gemm(machine, *arguments, gpu=H100 | {"fault": {"work": "matmul", "kind": "ecc", "after": 3}})
    assert (outcome.status, outcome.device["health"]["after"]["ecc_uncorrected"]) == (1, 1)
    assert holds(outcome.device["results"][0]["reason"], "uncorrectable")


def test_a_failure_in_the_search_names_its_shape(machine):
    outcome = gemm(machine, "--find", gpu=H100 | {"fault": {"work": "matmul", "kind": "skip"}})
    (result,) = outcome.device["results"]
    assert (outcome.status, result["params"]["shape"] in outcome.text) == (1, True)


def test_a_narrow_format_that_cannot_run_has_a_way_forward(machine):
    error = gemm(machine, "500x512x512", "--metric", "fp8", "--layout", "nn").err
    assert holds(error, "--layout nt", "TN", "16", "512x512x512")


@pytest.mark.parametrize("shape", ["1x4096x4096", "128x4096x4096"])
def test_a_fuller_shape_is_at_most_about_twice_the_work(machine, shape):
    details = details_of(gemm(machine, shape))
    assert details.get("fuller.m", 0) * details.get("fuller.n", 0) == {"1x4096x4096": 0}.get(shape, 128 * 8448)


def test_the_table_keeps_its_columns_and_says_what_it_does_not_know(machine):
    outcome = gemm(machine, "1x1x1", WHOLE_WAVES, "32768", "--metric", "int8", "--layout", "nt")
    lines = outcome.out.splitlines()
    first = next(number for number, line in enumerate(lines) if line.split()[:3] == ["1x1x1", "int8", "nt"])
    heading, tiny, whole, huge = lines[first - 1 : first + 3]
    # The gain of the library's best proposal, which follows the rate.
    end = whole.index("+10%") + len("+10%")
    assert holds(heading[:end], "TOPS")
    assert [len(line[: end + 1].rstrip()) for line in (heading, huge)] == [end, end]
    assert (tiny[:end].split()[-2], huge[:end].split()[-1]) == ("<0.001", "?")


def test_one_tile(machine):
    out = gemm(machine, "1x1x1").out
    assert (holds(out, "1 tile"), holds(out, "1 tiles")) == (True, False)


def jobs_of(outcome):
    return [
        tuple(result["params"][key] for key in ("shape", "batch", "format")) for result in outcome.device["results"]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "M,N,K,batch_size,dtype\n2048,1024,512,8,float16\n",
        "B,M,N,K,Data Type\n8,2048,1024,512,torch.half\n",
        "name;shape;Batch Size;precision\nup;2048\u00d71024\u00d7512;8;torch.float16\n",
        "m,n,k,batch,layout,format,calls,seconds,lost_seconds,cause\n2048,1024,512,8,nt,fp16,9,0.5,0.1,alignment\n",
    ],
)
def test_headings_and_dtypes_as_people_write_them(machine, text):
    outcome = listed(machine, text)
    assert (jobs_of(outcome), outcome.saved.get("notes", [])) == ([("2048x1024x512", 8, "fp16")], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_shapes_among_labels_and_comments(machine, encoding):
    text = "# 64x64x64\n512x512x512 # qkv, 3 of them\nlayer 1: 1,024*512*512\n- 1024\u00d7512\u00d7256\n"
    (machine.folder / "shapes").write_bytes(text.encode(encoding))
    outcome = gemm(machine, "--shapes", "shapes")
    assert [job[0] for job in jobs_of(outcome)] == ["512x512x512", "1024x512x512", "1024x512x256"]
    assert not outcome.saved.get("notes")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("m,n,k,groups\n2048,2048,2048,4\n", ["groups"]),
        ("2048x2048x2048\nup: 8x512x512x512\ndown: 4k x 4k x 4k\n", ["2", "3", "MxNxK"]),
        ("2048x2048x2048 batch 8\n", ["1", "batch"]),
        ("2048x2048x2048 half\n", ["1", "format"]),
    ],
)
def test_what_a_list_loses_is_noted(machine, text, tokens):
    outcome = listed(machine, text)
    assert jobs_of(outcome) == [("2048x2048x2048", 1, "bf16")]
    [note] = outcome.saved["notes"]
    assert holds(note, *tokens)
    assert quotes(outcome.out, note)


def test_what_a_log_loses_is_noted(machine):
    log = (ROOT / "tests" / "pasted" / "cublaslt.txt").read_text()
    outcome = listed(machine, log + log.replace("type=R_", "type=C_"))
    assert holds(outcome.notes, "complex")
    assert quotes(outcome.out, *outcome.all_notes)


def test_lone_numbers_are_cubes_with_a_note(machine):
    assert holds(gemm(machine, "4096", "2048", "1024").out, "4096x2048x1024")
    assert gemm(machine, "2048").saved["notes"] == []


def test_a_shape_list_in_a_windows_code_page_is_refused_with_the_cause(machine, tmp_path):
    (tmp_path / "shapes.txt").write_bytes("8×128x256x512\n".encode("cp1252"))
    outcome = machine.run("gemm", "--shapes", tmp_path / "shapes.txt")
    assert outcome.status == 2
    assert "UTF-8" in outcome.err
