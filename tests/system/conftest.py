import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("TRUEPEAK_BUILD", "build")
SCRIPTED = BUILD / "tests" / "libscripted_driver.so"
SCHEMAS = {path.name: json.loads(path.read_text()) for path in (ROOT / "docs" / "schema").glob("*.json")}
REGISTRY = Registry().with_resources((name, Resource.from_contents(schema)) for name, schema in SCHEMAS.items())

# A shell starts a background job with Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def keys_in(value):
    """The keys of a document or a schema, except those of the free-form maps."""
    if isinstance(value, list):
        return set().union(*map(keys_in, value))
    if not isinstance(value, dict):
        return set()
    return set(value).union(*(keys_in(v) for k, v in value.items() if k not in {"params", "details", "libraries"}))


def validated(text):
    document = json.loads(text)
    schema = SCHEMAS[document["kind"].replace("gemm", "run") + ".json"]
    Draft202012Validator(schema, registry=REGISTRY).validate(document)
    # The schemas let readers meet unknown fields, but we must not write any.
    referred_to = [other for name, other in SCHEMAS.items() if name in json.dumps(schema)]
    assert keys_in(document) <= keys_in(referred_to)
    return document


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    saved: dict | None

    @property
    def text(self):
        """Standard output without its line wrapping."""
        return " ".join(self.out.split())

    @property
    def device(self):
        return self.saved["devices"][0]

    @property
    def all_notes(self):
        """Those on the run and on its first device."""
        return [*self.saved.get("notes", []), *self.device.get("notes", [])]

    @property
    def notes(self):
        return " ".join(self.all_notes)

    @property
    def results(self):
        return {result["id"]: result for result in self.device["results"]}

    def steps(self, benchmark):
        return {step["cause"]: step["to"] / step["from"] for step in self.results[benchmark]["ledger"]["steps"]}

    def verdict(self, benchmark):
        return self.results[benchmark]["ledger"]["verdict"]

    def advice(self, benchmark):
        return " ".join(self.results[benchmark]["ledger"]["advice"])

    def evidence(self, benchmark, cause):
        return next(step["evidence"] for step in self.results[benchmark]["ledger"]["steps"] if step["cause"] == cause)


class Machine:
    """Runs truepeak on a made-up machine, which has no GPU and no driver until it is given them."""

    def __init__(self, folder):
        self.folder = folder
        self.saved = folder / "saved.json"
        absent = str(folder / "absent.so")
        self.env = os.environ | {"TRUEPEAK_SYSTEM_ROOT": str(folder / "root"), "TRUEPEAK_CUDA_DRIVER": absent}
        self.env |= {"TRUEPEAK_NVML": absent, "TRUEPEAK_CUBLASLT": absent, "TRUEPEAK_VULKAN": absent}
        self.env |= {"TRUEPEAK_" + library: absent for library in ("CUFFT", "CUSPARSE", "CUSOLVER", "NPPC")}
        self.env.pop("CUDA_VISIBLE_DEVICES", None)

    def with_gpus(self, *gpus, without=(), **script):
        self.env["SCRIPTED_MACHINE"] = json.dumps({"gpus": gpus, **script})
        for library in {"CUDA_DRIVER", "NVML", "CUBLASLT", "CUSPARSE"} - set(without):
            self.env["TRUEPEAK_" + library] = str(SCRIPTED)
        return self

    def with_files(self, files):
        for name, text in files.items():
            path = self.folder / "root" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return self

    def with_card_on_the_bus(self, device="0x2330"):
        card = "sys/bus/pci/devices/0000:a0:00.0/"
        return self.with_files({card + "vendor": "0x10de", card + "device": device, card + "class": "0x030200"})

    def with_commands(self, **scripts):
        """Puts truepeak on the path, with these shell scripts in place of the programs of their names."""
        folder = self.folder / "bin"
        folder.mkdir()
        for name, script in scripts.items():
            (folder / name).write_text("#!/bin/bash\n" + script)
            (folder / name).chmod(0o755)
        self.env["PATH"] = os.pathsep.join([str(folder), str(BUILD), self.env["PATH"]])
        return self

    def call(self, *command):
        """Runs a program that runs truepeak."""
        done = subprocess.run(command, env=self.env, cwd=self.folder, text=True, capture_output=True, timeout=300)
        return Outcome(done.returncode, done.stdout, done.stderr, None)

    def start(self, *arguments, save=True, **options):
        self.saved.unlink(missing_ok=True)
        end = arguments.index("--") if "--" in arguments else len(arguments)
        command = [BUILD / "truepeak", *arguments[:end], *(["--json", self.saved] if save else []), *arguments[end:]]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **options)

    def finish(self, process):
        out, err = process.communicate(timeout=300)
        return Outcome(process.returncode, out, err, validated(self.saved.read_text()) if self.saved.exists() else None)

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
