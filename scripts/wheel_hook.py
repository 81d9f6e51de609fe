"""Has hatchling build dist/ and put it into the wheel. With GEOFERRY_PREBUILT=1, dist/ is taken as it is."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

IS_PREBUILT = bool(os.environ.get("GEOFERRY_PREBUILT"))
# Python's packaging tools put their own results in a folder named dist too.
STRANGERS = (".*", "*.pyc", "*.whl", "*.tar.gz")
ON_EVERY_LINUX = re.compile(r"(libc|libm|libdl|librt|libpthread|libgcc_s|ld-linux[-\w]*)\.so\.\d+")


class NativeFiles(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if IS_PREBUILT else ["cmake>=3.16,<5"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not IS_PREBUILT:
            self.build_dist()
        if version == "editable":
            return
        dist = Path(self.root, "dist")
        if not (dist / "geoferry").is_file():
            self.app.abort("dist/ has not been built: run make, or unset GEOFERRY_PREBUILT.")
        files = [file for file in sorted(dist.rglob("*")) if file.is_file() and not any(map(file.match, STRANGERS))]
        # Below the package, FME's modules in the plugins' runtime cannot shadow those of a real FME.
        build_data["force_include"].update({str(file): f"geoferry/native/{file.relative_to(dist)}" for file in files})
        # Nothing links libpython, so one wheel serves every version.
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(files)}")

    def build_dist(self) -> None:
        if not shutil.which("make"):
            self.app.abort("geoferry needs make, Rust and a C and C++ compiler, and make is not on PATH.")
        # Nobody expects pip to install system packages.
        command = ["make", "build", "licences", "PROVIDE=scripts/provide --check"]
        if subprocess.run(command, cwd=self.root).returncode != 0:
            self.app.abort("geoferry could not be built; the reason is above.")


def platform_tag(files: Iterable[Path]) -> str:
    """On Linux: the oldest manylinux that has all that the binaries need, or else the tag that promises nothing."""
    if sys.platform != "linux":
        return next(iter(platform_tags()))
    binaries = [file for file in files if file.suffix == ".so" or file.name == "geoferry"]
    headers = subprocess.check_output(["objdump", "--private-headers", *binaries], text=True)
    libraries = re.findall(r"^ +NEEDED +(\S+)$", headers, re.MULTILINE)
    minors = re.findall(r" GLIBC_(?:2\.)?(\w+)", headers)
    local = sysconfig.get_platform().replace("-", "_")
    if minors and all(map(str.isdigit, minors)) and all(map(ON_EVERY_LINUX.fullmatch, libraries)):
        return local.replace("linux", f"manylinux_2_{max(map(int, minors))}")
    return local
