"""Where NVIDIA's libraries are found. Each one here is empty, and passes its calls to the scripted driver."""

import functools
import shutil
import subprocess

import pytest
from conftest import BUILD, SCRIPTED, validated
from machines import H100, JETSON, jetson_files
from prose import holds

VOLTA = H100 | {"name": "Tesla V100-SXM2-16GB", "capability": "7.0", "sms": 80}
LT_12, LT_13 = "libcublasLt.so.12", "libcublasLt.so.13"
PACKAGES = "lib/python3.12/site-packages"
PLACES = ["LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"]


class Host:
    def __init__(self, machine):
        self.machine = machine.with_gpus(H100)
        self.folder = machine.folder
        self.program = BUILD / "truepeak"
        for variable in [*PLACES, "TRUEPEAK_CUBLASLT", "TRUEPEAK_CUSPARSE"]:
            machine.env.pop(variable, None)
        machine.env |= {"PATH": "", "HOME": str(self.folder / "home")}

    def file(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path

    def library(self, name, needs=()):
        path = self.file(name)
        link = ["g++", "-shared", "-nostdlib", f"-Wl,--no-as-needed,-soname,{path.name}", "-o", path]
        subprocess.run([*link, SCRIPTED, *needs], check=True)
        return path

    def set(self, **folders):
        self.machine.env |= {variable: str(self.folder / folder) for variable, folder in folders.items()}

    def install(self, prefix, packages=PACKAGES):
        """As pip would."""
        self.file(f"{prefix}/{packages}/truepeak-1.0.dist-info/RECORD")
        self.program = self.file(f"{prefix}/bin/truepeak")
        shutil.copy(BUILD / "truepeak", self.program)

    @functools.cached_property
    def listed(self):
        return validated(self.machine.call(self.program, "list", "--json", "-").out)

    def took(self, name="cuBLASLt"):
        found = [(each["file"], each["origin"]) for each in self.listed["library_files"] if each["name"] == name]
        return found[0] if found else None

    def reason(self, benchmark):
        return next(each for each in self.listed["devices"][0]["benchmarks"] if each["id"] == benchmark)["reason"]


@pytest.fixture
def host(machine):
    return Host(machine)


@pytest.mark.parametrize(
    ("folder", "variables", "other_files", "origin"),
    [
        ("libs", {"LD_LIBRARY_PATH": "libs"}, [], "system"),
        ("cuda/lib64", {"CUDA_HOME": "cuda"}, [], "toolkit"),
        ("root/usr/local/cuda/lib64", {}, [], "toolkit"),
        ("root/usr/local/cuda-12.6/lib64", {}, [], "toolkit"),
        ("env/lib", {"CONDA_PREFIX": "env"}, [], "conda"),
        (f"env/{PACKAGES}/nvidia/cublas/lib", {"CONDA_PREFIX": "env"}, [], "pip"),
        (f"env/{PACKAGES}/nvidia/cublas/lib", {"VIRTUAL_ENV": "env"}, [f"env/{PACKAGES}/torch/lib/x"], "pytorch"),
        (f"env/{PACKAGES}/torch/lib", {"PATH": "env/bin"}, ["env/bin/python3"], "pytorch"),
        (f"pyenv/versions/3.12/{PACKAGES}/nvidia/cublas/lib", {"PATH": "pyenv/shims"}, ["pyenv/shims/python3"], "pip"),
        (f"home/.local/{PACKAGES}/nvidia/cublas/lib", {}, [], "pip"),
        ("root/usr/local/lib/python3.10/dist-packages/nvidia/cublas/lib", {}, [], "pip"),
        ("target/nvidia/cublas/lib", {"PYTHONPATH": "target"}, [], "pip"),
    ],
)
def test_each_kind_of_installation_is_found_and_named(host, folder, variables, other_files, origin):
    library = host.library(f"{folder}/{LT_12}")
    host.set(**variables)
    for name in other_files:
        host.file(name)
    assert host.took() == (str(library), origin)


@pytest.mark.parametrize("packages", [PACKAGES, "lib64/python3.9/site-packages", "."])
def test_the_wheels_own_extra_comes_first_even_through_a_link(host, packages):
    host.install("tool", packages)
    library = host.library(f"tool/{packages}/nvidia/cublas/lib/{LT_12}")
    host.library(f"libs/{LT_13}")
    host.set(LD_LIBRARY_PATH="libs")
    (host.folder / "link").symlink_to(host.program)
    host.program = host.folder / "link"
    assert host.took() == (str(library), "pip")
    assert f"cuBLASLt pip {library}" in host.machine.call(host.program, "list").text
    assert host.machine.call(host.program, "run", "gemm.bf16", "--quick").status == 0


@pytest.mark.parametrize(("gpu", "name"), [(H100, f"cu13/lib/{LT_13}"), (VOLTA, f"cublas/lib/{LT_12}")])
def test_cuda_13_is_taken_unless_it_has_dropped_the_board(host, gpu, name):
    host.machine.with_gpus(gpu, without=["CUBLASLT"])
    host.library(f"site/nvidia/cu13/lib/{LT_13}")
    host.library(f"site/nvidia/cublas/lib/{LT_12}")
    host.set(PYTHONPATH="site")
    assert host.took()[0].endswith(name)


def test_what_a_library_needs_is_opened_first_and_from_its_own_installation(host):
    host.library("cuda/lib/libcusparse.so.12", needs=[host.library("unsought/libnvJitLink.so.13")])
    linker = host.library("site/nvidia/nvjitlink/lib/libnvJitLink.so.12")
    library = host.library("site/nvidia/cusparse/lib/libcusparse.so.12", needs=[linker])
    host.set(CUDA_HOME="cuda", PYTHONPATH="site")
    assert host.took("cuSPARSE") == (str(library), "pip")


def test_two_installations_are_not_mixed_into_one_solver(host):
    del host.machine.env["TRUEPEAK_CUSOLVER"]
    host.machine.with_gpus(VOLTA, without=["CUBLASLT"])
    in_use = host.library(f"cuda/lib/{LT_12}")
    for name in (LT_12, "libcublas.so.12", "libcusparse.so.12", "libnvJitLink.so.12", "libcusolver.so.11"):
        host.library(f"env/lib/{name}")
    host.set(CUDA_HOME="cuda", CONDA_PREFIX="env")
    assert host.took("cuSOLVER") is None
    assert holds(host.reason("solver.lu"), str(in_use), str(host.folder / "env" / "lib"))


def test_a_damaged_copy_is_passed_over(host):
    host.file(f"cuda/lib/{LT_12}")
    library = host.library(f"env/lib/{LT_12}")
    host.set(CUDA_HOME="cuda", CONDA_PREFIX="env")
    assert host.took() == (str(library), "conda")


def test_a_variable_replaces_the_search_and_a_damaged_file_is_named(host):
    host.library(f"env/lib/{LT_12}")
    host.set(CONDA_PREFIX="env", TRUEPEAK_CUBLASLT=host.file("cut-off.so"))
    assert host.took() is None
    assert "cut-off.so: file too short" in host.reason("gemm.bf16")


@pytest.mark.parametrize(
    ("gpu", "by_pip", "command"),
    [
        (H100, True, 'pip install "truepeak[cuda13]"'),
        (VOLTA, True, 'pip install "truepeak[cuda12]"'),
        (H100, False, 'pip install "nvidia-cufft==12.*"'),
        (VOLTA, False, "pip install nvidia-cufft-cu12"),
        (VOLTA, False, "conda install -c conda-forge libcufft cuda-version=12"),
        (JETSON, True, "sudo apt install nvidia-jetpack"),
    ],
)
def test_the_help_names_the_command_for_this_installation(host, gpu, by_pip, command):
    host.machine.with_gpus(gpu).with_files(jetson_files() if gpu is JETSON else {})
    if by_pip:
        host.install("env")
    assert f"`{command}`" in host.reason("fft.1d")
