"""Installs from conda-forge, without root, all that cmake/portable.cmake builds with.

Arguments: the folder, and the target's architecture, x86_64 or aarch64.
"""

import asyncio
import json
import platform
import shutil
import sys
from pathlib import Path

import rattler
from install_toolkit import PACKAGES as TOOLKIT

PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
# The versions that the tests run with: others wrap --help differently, or lay out their headers differently.
HEADERS = [
    "cli11 >=2.1,<2.4",
    "fmt 9.*",
    "nlohmann_json 3.11.*",
    "rapidjson 1.1.*",
    "utfcpp 3.2.*",
    "libvulkan-headers 1.*",
]
# The build reads only the headers of these, and they are most of the download.
RUN_TIME_ONLY = {"libcublas", "cuda-nvrtc", "libnvptxcompiler-dev", "libnvptxcompiler-dev_linux-64"}
COMPILED_IN = {"cli11", "fmt", "nlohmann_json", "rapidjson", "zlib", "libvulkan-headers"}


def compiler_for(architecture: str) -> list[str]:
    return [f"gxx_impl_{PLATFORMS[architecture]} 14.*", f"sysroot_{PLATFORMS[architecture]} 2.28.*"]


def keep_licences(folder: Path) -> None:
    """Installing leaves a package's licence behind in the cache."""
    for path in folder.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        if record["name"] in COMPILED_IN:
            source = Path(record["extracted_package_dir"], "info", "licenses")
            shutil.copytree(source, folder / "licenses" / record["name"], dirs_exist_ok=True)


async def install(folder: Path, packages: list[str], architecture: str) -> None:
    # The mark comes last, so that an interrupted download is taken up again.
    mark = folder / "installed.json"
    if mark.exists() and json.loads(mark.read_text()) == packages:
        return
    print(f"Installing from conda-forge into {folder}: {', '.join(packages)}", file=sys.stderr)
    subdir = PLATFORMS[architecture]
    records = await rattler.solve(
        ["conda-forge"], packages, platforms=[subdir, "noarch"], virtual_packages=rattler.VirtualPackage.detect()
    )
    wanted = [record for record in records if record.name.normalized not in RUN_TIME_ONLY]
    await rattler.install(wanted, folder, show_progress=sys.stderr.isatty())
    keep_licences(folder)
    mark.write_text(json.dumps(packages))


async def main(folder: Path, target: str) -> None:
    host = platform.machine()
    # Releases are made on x86-64. A build on Arm makes man pages if the machine has its own help2man.
    tools = ["glslang", "help2man"] if host == "x86_64" else ["glslang"]
    await install(folder / "host", [*compiler_for(host), *TOOLKIT, *HEADERS, *tools, "zlib"], host)
    if target != host:
        await install(folder / "cross", compiler_for(target), host)
        await install(folder / "target", ["zlib"], target)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve(), sys.argv[2]))
