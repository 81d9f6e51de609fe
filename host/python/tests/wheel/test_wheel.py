"""The wheel, made from the dist/ that is there."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from installation import Checks, Installation


@pytest.fixture(scope="module")
def wheel(pytestconfig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "wheel", "--no-index", "--no-deps", "--no-build-isolation", "-w", folder]
    subprocess.run([*pip, pytestconfig.rootpath], env={**os.environ, "GEOFERRY_PREBUILT": "1"}, check=True)
    yield from folder.iterdir()
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("an environment")
    yield Installation(prefix, wheel, "--no-index")
    shutil.rmtree(prefix)


class TestWheel(Checks):
    pass


def test_the_tag_promises_no_more_than_the_binaries_keep(wheel, installed):
    python, abi, platform = wheel.stem.split("-")[2:]
    assert (python, abi) == ("py3", "none") and platform != "any"
    if sys.platform == "linux":
        binaries = [installed.native / "geoferry", *installed.native.rglob("*.so")]
        needs = re.findall(r"^\t\t(\S+) \((\S+)\) =>", installed.run("ldd", "-v", *binaries), re.MULTILINE)
        libraries = set(re.findall(r"^\t(\S+) =>", installed.run("ldd", *binaries), re.MULTILINE))
        if libraries & {"libexpat.so.1", "libstdc++.so.6"}:
            assert platform.startswith("linux_")
        else:
            newest = max(int(version.split(".")[1]) for _, version in needs if version.startswith("GLIBC_2."))
            assert platform.startswith(f"manylinux_2_{newest}_")


def test_a_build_names_what_it_lacks_and_installs_nothing(pytestconfig, tmp_path):
    """Nothing is on PATH but what comes before the compiling, and a package manager that would leave a trace."""
    for name in ("make", "sh", "dirname", "uname", "id"):
        (tmp_path / name).symlink_to(shutil.which(name))
    for name in ("apt-get", "cargo", "cc", "c++", "cmake"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} >>"$TRACE"\n')
        (tmp_path / name).chmod(0o755)
    project = tmp_path / "project"
    shutil.copytree(pytestconfig.rootpath / "scripts", project / "scripts")
    for name in ("Cargo.toml", "LICENSE-APACHE", "LICENSE-MIT", "Makefile", "README.md", "pyproject.toml"):
        shutil.copy(pytestconfig.rootpath / name, project)
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    environment = {"PATH": str(tmp_path), "TRACE": str(tmp_path / "trace")}
    done = subprocess.run(build, cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search("Install them with: apt-get install .* sqlite3", done.stderr)
    assert (tmp_path / "trace").read_text().split() == ["cc"]
