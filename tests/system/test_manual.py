"""The output in the manual is the program's, and its links lead somewhere. UPDATE_MANUAL=1 rewrites the output.

A `console` block holds one command and its output. The command runs in tests/recordings. Options follow `console`:

  recording=FILE  The command needs a GPU, so its output is that of `truepeak report FILE`.
  lines=N         Only the first N lines are shown.

A `python` block runs beside a copy of the recorded trace, on a scripted H100 and a stand-in for PyTorch. It may use
`torch`, `truepeak` and a function `step` without defining them. A `text` block right after it holds what it prints.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT
from machines import H100
from python_package import run_python

RECORDINGS = ROOT / "tests" / "recordings"
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]

# The command goes on after a backslash.
EXAMPLE = re.compile(r"```console(?P<options>.*)\n\$ (?P<command>(?:.*\\\n)*.*)\n(?:(?!```).*\n)*```")
PYTHON_EXAMPLE = re.compile(
    r"(?P<block>```python\n(?P<code>(?:(?!```).*\n)*)```)(?P<shown>\n\n```text\n(?:(?!```).*\n)*```)?"
)
EXAMPLE_START = re.compile("```(?:console|python)")
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r'(?:\]\(|src=")(?![a-z]+:)([^)"#]*)#?([^)"]*)')


def output_of(command):
    env = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["/bin/bash", "-c", command], cwd=RECORDINGS, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), command
    return done.stdout


def recorded_output_of(command, recording):
    words = command.split()
    kind = words[1] if len(words) > 1 and not words[1].startswith("-") else "run"
    assert json.loads((RECORDINGS / recording).read_text())["kind"] == kind, f"{recording} is not from `{command}`"
    # `report` adds a heading that names the file.
    return re.sub(rf"^{re.escape(recording)}:.*\n\n", "", output_of(f"truepeak report {recording}"), flags=re.M)


def with_real_output(example):
    command = example["command"]
    options = dict(option.split("=") for option in example["options"].split())
    assert options.keys() <= {"recording", "lines"}
    output = recorded_output_of(command, options["recording"]) if "recording" in options else output_of(command)
    lines = output.splitlines()
    shown = int(options.get("lines", len(lines)))
    if shown < len(lines):
        output = "\n".join(lines[:shown]).rstrip() + "\n...\n"
    return f"```console{example['options']}\n$ {command}\n{output}```"


def with_printed_output(example, machine):
    printed = run_python(machine, "import torch, truepeak\nstep = torch.stand_in_step\n" + example["code"])
    return example["block"] + (f"\n\n```text\n{printed}```" if example["shown"] else "")


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", [name for name in PAGES if EXAMPLE_START.search((ROOT / name).read_text())])
def test_examples_show_real_output(name, machine):
    page = ROOT / name
    shutil.copy(RECORDINGS / "resnet18-trace.json.gz", machine.folder)
    machine.with_gpus(H100)
    current, commands = EXAMPLE.subn(with_real_output, page.read_text())
    current, programs = PYTHON_EXAMPLE.subn(lambda example: with_printed_output(example, machine), current)
    if os.environ.get("UPDATE_MANUAL"):
        page.write_text(current)
    assert commands + programs == len(EXAMPLE_START.findall(current))
    assert page.read_text() == current


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    page = ROOT / name
    broken = []
    for path, anchor in LINK.findall(prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append((path, anchor))
    assert broken == []


def test_the_readme_lists_every_page():
    linked = {path for path, _ in LINK.findall(prose_of(ROOT / "README.md"))}
    assert set(PAGES) - linked == {"README.md"}
