"""The Python package, as pip installs it from the wheel."""

import sys
import zipfile

import pytest
from conftest import ROOT
from installed import output_of, package

WHEEL = "*-manylinux_2_28_x86_64.whl"


def test_every_wheel_holds_the_whole_package_for_any_python():
    sources = {f"truepeak/{path.name}" for path in (ROOT / "python" / "truepeak").iterdir() if path.is_file()}
    for wheel in package(WHEEL).parent.glob("*.whl"):
        assert "-py3-none-" in wheel.name
        with zipfile.ZipFile(wheel) as archive:
            assert {name for name in archive.namelist() if name.startswith("truepeak/")} == sources


@pytest.mark.parametrize("where", ["venv", "user", "target"])
def test_it_finds_its_program_without_the_path(tmp_path, where):
    output_of(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    env = {"PYTHONUSERBASE": tmp_path / "user", "PYTHONPATH": tmp_path / "target", "PATH": ""}
    options = {"venv": [], "user": ["--user"], "target": ["--target", tmp_path / "target"]}[where]
    output_of(python, "-m", "pip", "install", "--no-index", *options, package(WHEEL), env=env, cwd=tmp_path)

    code = "import truepeak as t; print(t.__file__, t.__version__, t.spec(4090).json['version'], sep='\\n')"
    file, version, of_the_program = output_of(python, "-c", code, env=env, cwd=tmp_path).splitlines()
    assert file.startswith(str(tmp_path / where))
    assert version == of_the_program
    assert output_of(python, "-m", "truepeak", "--version", env=env, cwd=tmp_path) == f"truepeak {version}\n"
