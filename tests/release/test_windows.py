"""The program for Windows, under Wine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from installed import (
    Installed,
    check_cpu_check_up,
    check_gpu_check_up,
    check_offline_commands,
    for_target,
    output_of,
    package,
    unpacked,
)
from machines import LAPTOP

pytestmark = for_target("windows")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """The environment of a new Windows, whose server stays up for all the tests."""
    prefix = tmp_path_factory.mktemp("wine")
    variables = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    }
    quiet = {"env": os.environ | variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    subprocess.run(["wineserver", "--persistent"], **quiet)
    subprocess.run(["wine", "wineboot", "--init"], **quiet)
    yield variables
    subprocess.run(["wineserver", "--kill"], **quiet)


@pytest.fixture
def machine(tmp_path, wine):
    machine = Installed(tmp_path, "wine", unpacked("*.zip", tmp_path) / "truepeak.exe", target="windows")
    machine.env |= wine
    return machine


def as_windows_has_it(path):
    return "Z:" + str(path).replace("/", "\\")


def put_libraries_at(machine, file):
    """One file plays the driver too, since each copy of the scripted driver has a machine of its own."""
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(machine.driver, file)
    machine.driver = file
    machine.with_gpus(LAPTOP, driver_version=12090)
    del machine.env["TRUEPEAK_CUBLASLT"]


def cublaslt_of(machine):
    files = machine.run("list").saved["library_files"]
    return [(each["file"], each["origin"]) for each in files if each["name"] == "cuBLASLt"]


def test_offline_commands(machine):
    check_offline_commands(machine)


def test_the_cpu_check_up(machine):
    check_cpu_check_up(machine)


def test_threads_that_meet_thousands_of_times_do_not_hang(machine):
    outcome = machine.run("run", "spmv", "--device", "cpu", "--quick", "--fail-on", "failed")
    assert (outcome.status, outcome.results["spmv"]["verified"]) == (0, True)


def test_the_laptop(machine):
    outcome = check_gpu_check_up(machine.with_gpus(LAPTOP))
    assert outcome.device["settings"]["driver_model"] == "wddm"
    assert "power-cap" in machine.run("run", "tensor.fp16").steps("tensor.fp16")


def test_watch_passes_on_its_commands_status(machine):
    outcome = machine.with_gpus(LAPTOP | {"load": {"kernels": 100}}).run("watch", "--", "cmd", "/c", "exit 7")
    assert (outcome.status, outcome.device["name"]) == (7, LAPTOP["name"])


def test_the_driver_comes_from_system32_only(machine, wine):
    machine.with_gpus(LAPTOP)
    del machine.env["TRUEPEAK_CUDA_DRIVER"]
    for folder in (machine.folder, machine.command[1].parent):
        shutil.copy(machine.driver, folder / "nvcuda.dll")
    machine.env["WINEPATH"] = as_windows_has_it(machine.folder)
    assert machine.run("list").device["backend"] == "cpu"

    installed = Path(wine["WINEPREFIX"], "drive_c", "windows", "system32", "nvcuda.dll")
    machine.driver = shutil.copy(machine.driver, installed)
    assert machine.with_gpus(LAPTOP, without=["CUDA_DRIVER"]).run("list").device["name"] == LAPTOP["name"]
    installed.unlink()


def test_no_library_comes_from_the_current_folder(machine):
    shutil.copy(machine.driver, machine.folder / "cublasLt64_12.dll")
    machine.with_gpus(LAPTOP, driver_version=12090)
    del machine.env["TRUEPEAK_CUBLASLT"]
    machine.env["WINEPATH"] = "."
    assert cublaslt_of(machine) == []


@pytest.mark.parametrize(
    ("variable", "folder", "origin"),
    [
        ("CUDA_PATH", "bin", "toolkit"),
        ("CONDA_PREFIX", "Library/bin", "conda"),
        ("VIRTUAL_ENV", "Lib/site-packages/torch/lib", "pytorch"),
    ],
)
def test_installations_are_found_whatever_the_letters_of_their_path(machine, variable, folder, origin):
    root = machine.folder / "Zoë 李"
    library = root / folder / "cublasLt64_12.dll"
    put_libraries_at(machine, library)
    machine.env |= {variable: as_windows_has_it(root), "LC_ALL": "C.UTF-8"}
    assert cublaslt_of(machine) == [(as_windows_has_it(library), origin)]


def test_the_wheel_finds_its_extra(machine):
    site = machine.folder / "site"
    options = ["--platform", "win_amd64", "--only-binary", ":all:", "--target", site]
    output_of(sys.executable, "-m", "pip", "install", *options, package("*-win_amd64.whl"))
    machine.command = ("wine", site / "bin" / "truepeak.exe")
    library = site / "nvidia" / "cublas" / "bin" / "cublasLt64_12.dll"
    put_libraries_at(machine, library)
    assert cublaslt_of(machine) == [(as_windows_has_it(library), "pip")]
