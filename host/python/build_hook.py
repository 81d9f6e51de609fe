"""Has hatchling put the compiled product into the wheel."""

import os
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


def platform_tag() -> str:
    """That of this machine, with the version of its C library: the binaries may need all of that."""
    tags = list(platform_tags())
    return next((tag for tag in tags if not tag.startswith("linux_")), tags[0])


class NativeFiles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            self.make("build")
            return
        # `make wheel` has made the bundle already.
        bundle = os.environ.get("GEOFERRY_BUNDLE")
        if not bundle:
            self.scratch = tempfile.TemporaryDirectory()
            bundle = os.path.join(self.scratch.name, "bundle")
            self.make("bundle", f"BUNDLE={bundle}")
        build_data["force_include"][bundle] = "geoferry/native"
        # Nothing links libpython, so one wheel serves every version.
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag()}")

    def make(self, *arguments: str) -> None:
        subprocess.run(["make", *arguments], cwd=self.root, check=True)
