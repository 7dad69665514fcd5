"""The HTML report in a real browser, and the Markdown report in GitHub's parser."""

import json
import random
import re
import shutil
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from conftest import ROOT
from machines import H100
from playwright.sync_api import sync_playwright
from profiles import odd_vocabulary, save_profile
from prose import holds

RECORDINGS = ROOT / "tests" / "recordings"
MARKUP = '</title><script>alert(1)</script><img src=x onerror="alert(1)">&amp; `a` | **b** [c](d) @e'
PIECES = [*"`|\\*_~<>[]()!#$&@:\"'-+= \n\r\t", "```", "\033[31m", "\u202e", "&lt;", "<b>", "1. ", "    ", "word", "é"]
PIECES += ["@name", "#12", "http://a.example", "www.a.example", "a@b.example", ":smile:", "---", "<!--", "[^1]"]
JOINER = "\u2060"


def recorded(name):
    return json.loads((RECORDINGS / f"{name}.json").read_text())


def written(machine, form, *arguments):
    path = machine.folder / f"report.{form}"
    path.unlink(missing_ok=True)
    machine.run(*arguments, f"--{form}", path, save=False)
    return path


def rendered(machine, form, run):
    saved = machine.folder / "run.json"
    saved.write_text(json.dumps(run))
    return written(machine, form, "report", "--full-command", saved)


def watch_with(name, word):
    run = recorded("watch/h100-tiny")
    run["devices"][0]["name"] = name
    run["command"]["words"] = ["python", word]
    return run


def workloads_with_cpu():
    """The CPU's results are the GPU's, slowed by 10, 20, 30 and so on."""
    run = recorded("h100-workloads")
    results = [each for each in recorded("h100-workloads")["devices"][0]["results"] if each["id"].startswith("fft")]
    for index, result in enumerate(results):
        result["params"] |= {"library": "FFTW", "threads": 16}
        for window in ("burst", "sustained"):
            samples = result["evidence"][window]["samples"]
            samples["work"] = [work / (10 * (index + 1)) for work in samples["work"]]
    cpu = {"cores": 16, "instruction_set": "AVX2", "fp64_per_cycle": 16, "rate_confirmed": True, "clock_mhz": 3000}
    run["devices"].append(
        {"name": "A CPU", "backend": "cpu", "cpu": cpu, "settings": {}, "seconds": 9, "notes": [], "results": results}
    )
    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser):
    """Opens a report at a phone's width. It must not complain, fetch anything or scroll sideways."""
    page = browser.new_page(viewport={"width": 390, "height": 800})
    events = []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))
    page.on("request", lambda request: events.append(request.url))

    def open_report(path):
        events.clear()
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert events == [path.as_uri()]
        return page

    yield open_report
    page.close()


def tip_of(element):
    return element.evaluate("each => getComputedStyle(each, '::after').content")


def test_every_recording_opens_cleanly(machine, show):
    files = sorted(RECORDINGS.rglob("*.json"))
    page = show(written(machine, "html", "report", *files))
    assert page.locator("h1").count() == len(files)
    assert page.locator("[style*=nan], [style*=inf], path[d*=n]").count() == 0


def test_a_checkup_leads_with_its_verdict_and_draws_its_evidence(machine, show):
    page = show(rendered(machine, "html", recorded("h100")))
    assert page.inner_text("h1").split() == ["NVIDIA", "H100", "80GB", "HBM3", "✓", "healthy"]
    widths = [page.locator(f".waterfall .{bar}").first.bounding_box()["width"] for bar in ("start", "loss", "main")]
    assert [1979 * width / widths[0] for width in widths] == pytest.approx([1979, 1979 - 1336, 1225], rel=0.01)
    assert page.locator(".bars .main.bar").count() == page.locator(".bars .second.bar").count() == 26
    axes = page.locator(".plot .legend b").all_inner_texts()
    assert all(holds(axis, unit) for axis, unit in zip(axes, ["MHz", "W", "TFLOPS"], strict=True))
    assert page.locator(".area .shade").count() > 0


def test_values_show_on_hover(machine, show):
    page = show(rendered(machine, "html", recorded("sweep/h100-read")))
    launch, cache = machine.run("report", "run.json").device["sweep"]["cliffs"]
    assert (launch["mechanism"], cache["mechanism"]) == ("fixed-cost", "leaves-cache")
    assert page.locator(".marker").all_text_contents() == [f"A: {launch['title']}", f"B: {cache['title']}"]
    area, last = page.locator(".area"), page.locator(".strip").last
    assert tip_of(last) == "none"
    area.hover(position={"x": area.bounding_box()["width"] - 1, "y": 100})
    assert tip_of(last) == '"1 GiB: 3149 GB/s"'
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_page_is_dark_on_a_dark_screen_but_not_on_paper(machine, show):
    page = show(rendered(machine, "html", recorded("h100-warm")))

    def ink(**media):
        page.emulate_media(**media)
        return page.evaluate("getComputedStyle(document.body).color")

    assert ink(color_scheme="light") == ink(color_scheme="dark", media="print") != ink(media="screen")


def test_speed_ups_over_the_cpu(machine, show):
    page = show(rendered(machine, "html", workloads_with_cpu()))
    figures = page.locator(".figure").filter(has_text=re.compile(r"\dx$"))
    assert figures.all_inner_texts() == ["10.0x", "20.0x", "30.0x", "40.0x"]


def test_a_node_leads_with_its_worst_gpu(machine, show):
    machine.with_gpus(H100, H100 | {"reasons": 0x88, "throttled_mhz": 495})
    page = show(written(machine, "html", "run", "tensor.bf16", "--device", "all", "--duration", "0.2"))
    assert "suspect" in page.inner_text("h1")
    assert [holds(page.inner_text("header"), token) for token in ("2", "GPU 1", "GPU 0")] == [True, True, False]
    assert page.locator(".area .shade.bad").count() > 0


def test_an_explanation(machine, show):
    question = ("explain", "--gpu", "H100 SXM", "--metric", "bf16", "--got", "670 TFLOPS", "--expected", "1979 TFLOPS")
    labels = show(written(machine, "html", *question)).locator(".waterfall .label").all_inner_texts()
    assert (labels[1], labels[-2]) == ("sparsity", "unexplained")  # between the expected figure and the result
    assert "| sparsity | -50.0% | 989 |" in written(machine, "markdown", *question).read_text()


def test_markup_stays_text_in_the_browser(machine, show):
    name = MARKUP + "\033[31m" + "W" * 300
    page = show(rendered(machine, "html", watch_with(name, MARKUP) | {"notes": [MARKUP]}))
    assert page.text_content("h1 span") == name.replace("\033", "?")
    assert page.text_content("pre") == f"python '{MARKUP}'"
    assert page.locator("script, img, a").count() == 0


def test_a_profile_gives_each_cause_one_colour_in_all_its_charts(machine, show):
    page = show(written(machine, "html", "report", save_profile(machine.folder / "p.json", odd_vocabulary())))

    def colours(selector, style, part=None):
        script = "(all, [style, part]) => all.map(each => [each.classList.value, getComputedStyle(each, part)[style]])"
        found = page.locator(selector).evaluate_all(script, [style, part])
        return {classes.split("by-")[1].strip(): colour for classes, colour in found}

    waterfall = colours(".waterfall .by", "backgroundColor")
    assert len(set(waterfall.values())) == len(waterfall) == 6
    drawn = {cause: colour for cause, colour in waterfall.items() if cause != "profiler"}
    assert colours(".timeline path", "fill") == colours(".timeline .legend i", "backgroundColor") == drawn
    dots = colours(".area .weight", "backgroundColor", "::before")
    assert dots == {cause: waterfall[cause] for cause in ("none", "alignment", "unfused")}


def test_a_profile_is_drawn_to_scale(machine, show):
    page = show(written(machine, "html", "report", save_profile(machine.folder / "p.json", odd_vocabulary())))
    assert page.locator(".timeline .label").all_inner_texts() == ["stream 7", "stream 20", "idle"]
    lane, slow = page.locator(".timeline .track").first, page.locator("path.by-alignment").bounding_box()
    whole = lane.bounding_box()
    assert [80 * (slow["x"] - whole["x"]), 80 * slow["width"]] == pytest.approx(
        [15 * whole["width"], 36 * whole["width"]], rel=0.01
    )
    lane.hover(position={"x": whole["width"] * 30 / 80, "y": 5})
    assert tip_of(lane.locator(".strip").first) == '"aten::mm on 16384x50257x1024: 36.0 ms, alignment"'
    bars = [page.locator(f".waterfall .by-{cause}").bounding_box()["width"] for cause in ("none", "alignment")]
    assert bars[1] / bars[0] == pytest.approx(33 / 20, rel=0.01)
    script = "each => parseFloat(getComputedStyle(each, '::before').width)"
    dots = [page.locator(f".area .by-{cause}").first.evaluate(script) for cause in ("none", "alignment")]
    assert (dots[1] / dots[0]) ** 2 == pytest.approx(36 / 16, rel=0.02)


def profile_with(text):
    """Every text that comes from a trace is this one."""
    device = odd_vocabulary() | {"name": text, "file": "trace of " + text}
    for each in device["step"]["operations"]:
        each |= dict.fromkeys(["name", "shape", "format", "module", "source"], text)
    device["step"]["fixes"][0] |= {"title": text, "code": "x = 1\n" + text}
    return device


@pytest.mark.parametrize("command", ["report", "compare"])
def test_a_profiles_names_stay_text_in_the_browser(machine, show, command):
    name = "<script>alert(1)</script><img src=x>&amp;" + "W" * 30
    files = [save_profile(machine.folder / "a.json", profile_with(name))]
    files += [save_profile(machine.folder / "b.json", odd_vocabulary())] if command == "compare" else []
    page = show(written(machine, "html", command, *files))
    assert page.locator("td").filter(has_text=name).count() > 0
    assert page.locator("script, img, a, [style*=nan], [style*=inf]").count() == 0


class Parsed(HTMLParser):
    """The tags and the pieces of text that GitHub would make of a file."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(path.read_text(), options))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_no_name_or_command_becomes_markdown(machine):
    def parsed(text):
        run = watch_with(text, text)
        run["devices"] *= 2  # which puts the name into a table
        return Parsed(rendered(machine, "markdown", run | {"notes": [text.replace("`", "")]}))

    plain = parsed("plain").tags
    assert {"table", "pre", "li"} <= set(plain)
    seeded = random.Random(1)
    for _ in range(100):
        text = "".join(seeded.choices(PIECES, k=8)) + "."
        found = parsed(text)
        assert found.tags == plain, text
        shown = "".join(letter if letter.isprintable() else "?" for letter in text)
        assert f"GPU 0, {shown}" in [piece.replace(JOINER, "") for piece in found.texts], text
        prose = "".join(piece for piece in found.texts if not piece.startswith("$ python"))
        assert not any(live in prose for live in ("@name", "#12", ":smile:")), text


def test_nor_do_the_names_in_a_profile(machine):
    def tags(text):
        saved = save_profile(machine.folder / "p.json", profile_with(text))
        return Parsed(written(machine, "markdown", "report", saved)).tags

    plain = tags("plain")
    assert {"table", "pre", "h5"} <= set(plain)
    seeded = random.Random(2)
    for _ in range(50):
        text = "".join(seeded.choices(PIECES, k=8)) + "."
        assert tags(text) == plain, text


def test_markdown_has_the_system_but_nothing_that_identifies_it(machine):
    run = recorded("watch/h100-tiny")
    gpu = run["devices"][0]
    run["host"]["name"], gpu["settings"]["serial"] = "rack7-n3.example.org", "1650123456789"
    secrets = ["rack7-n3", gpu["settings"]["serial"], gpu["uuid"][4:]]
    run["command"]["words"] += secrets
    run["notes"] = [f"See {secret}." for secret in secrets]
    run["devices"].append(
        {key: gpu[key] for key in gpu if key != "results"} | {"error": " ".join(secrets), "results": []}
    )
    markdown = rendered(machine, "markdown", run).read_text()
    assert "580.178.04" in markdown
    assert markdown.count("(hidden)") >= 9
    assert not any(secret in markdown for secret in secrets)
    assert all(secret in rendered(machine, "html", run).read_text() for secret in secrets)
