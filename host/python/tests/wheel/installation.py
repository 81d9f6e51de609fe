"""A clean virtual environment, and what must hold once geoferry is installed in it, by whichever way."""

import json
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

WHERE_PLUGIN = """
import sys
import fmeobjects, pluginbuilder

class Reader(pluginbuilder.FMEReader):
    def open(self, dataset, parameters):
        self.prefixes = [sys.prefix]

    def readSchema(self):
        return None

    def read(self):
        if self.prefixes:
            feature = fmeobjects.FMEFeature()
            feature.setFeatureType("where")
            feature.setAttribute("prefix", self.prefixes.pop())
            return feature

def FME_createReader(type_name, keyword, mapping_file):
    return Reader()
"""

WHERE_JOB = """
format = 1
readers.towns.dataset = "towns.csv"
writers.out = { dataset = "where.csv", layers.where.input = "where" }

[transformers.where]
type = "PythonCaller"
input = "towns"
symbol = "where"
script = "import sys\\ndef where(feature): feature.setAttribute('prefix', sys.prefix)"
"""


class Installation:
    def __init__(self, prefix, source, *pip_options):
        self.prefix, self.python, self.command = prefix, prefix / "bin/python", prefix / "bin/geoferry"
        venv.create(prefix, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", self.python]
        subprocess.run([*pip, "install", *pip_options, source], cwd=prefix, check=True)
        (self.site_packages,) = prefix.glob("lib/python*/site-packages")
        self.native = self.site_packages / "geoferry/native"

    def environment(self, **more):
        """That of a user who has neither the checkout nor this virtual environment on any path."""
        return {"PATH": os.defpath, "HOME": os.getcwd(), **more}

    def run(self, *words, status=0, **environment):
        done = subprocess.run(words, env=self.environment(**environment), capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout


class Checks:
    """A subclass's module supplies the fixture `installed`."""

    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("towns.csv").write_text("name,lon,lat\nBern,7.45,46.95\n")

    @pytest.mark.parametrize("extension", ["csv", "fgb", "geojson", "gpkg", "gpx", "parquet", "shp", "xlsx"])
    def test_the_command_converts_and_reprojects(self, installed, extension):
        installed.run(installed.command, "convert", "towns.csv", f"out.{extension}", "--from-crs=EPSG:4326")
        line = f"info out.{extension} --from-crs EPSG:4326 --to-crs EPSG:2056 --json"
        layer = json.loads(installed.run(installed.command, *line.split()))["layers"][0]
        assert layer["geometry"]["extent"][:2] == pytest.approx([2600866, 1199880], abs=10)

    def test_it_has_every_stock_format(self, installed, pytestconfig):
        stock = {file.name for file in pytestconfig.rootpath.glob("plugins/*/*.db")}
        assert {file.name for file in installed.native.glob("formats/*.db")} == stock

    def test_the_exit_status_is_the_programs(self, installed):
        installed.run(installed.command, "info", "absent.csv", status=1)
        installed.run(installed.python, "-m", "geoferry", "--unknown", status=2)

    def test_a_signal_reaches_the_program(self, installed):
        os.mkfifo("pipe")
        words = [installed.command, "convert", "pipe", "out.gpkg", "--from", "csv"]
        with subprocess.Popen(words, env=installed.environment(), stderr=subprocess.PIPE, text=True) as job:
            # This opens once the job is reading, and then keeps it waiting.
            with open("pipe", "wb"):
                job.send_signal(signal.SIGTERM)
                assert (job.wait(120), "cancelled" in job.stderr.read()) == (1, True)
        assert sorted(os.listdir()) == ["pipe", "towns.csv"]

    @pytest.mark.parametrize("language", ["c", "python"])
    def test_a_new_plugin_works(self, installed, language):
        installed.run(installed.command, "plugin", "new", "trail", "--lang", language)
        installed.run("make", "-C", "trail", PATH=os.environ["PATH"])
        installed.run(installed.command, "--formats=trail", "convert", "towns.csv", "towns.trail")
        assert "Bern" in installed.run(installed.command, "--formats=trail", "convert", "towns.trail", "-", "--to=csv")

    def test_the_package_needs_nothing_else(self, installed):
        code = (
            "import geoferry as g; print(g.write(g.read('towns.csv'), 'out.gpkg').written, g.__version__, g.__file__)"
        )
        written, version, file = installed.run(installed.python, "-c", code).strip().split(maxsplit=2)
        assert (written, Path(file).parent) == ("1", installed.site_packages / "geoferry")
        assert installed.run(installed.command, "--version").split() == ["geoferry", version]
        # Nothing may shadow a real FME's modules.
        names = {entry.name for entry in installed.site_packages.iterdir()} - {"__pycache__"}
        assert names == {"geoferry", "_geoferry_command.py", "pyspark_geoferry.py", f"geoferry-{version}.dist-info"}

    def test_plugins_run_on_this_environments_python_unless_told_otherwise(self, installed):
        Path("where.db").write_text("WHERE|Where Python is|FILE|INPUT|BOTH|YES|Files%*.where\n")
        Path("where.fmf").write_text("FORMAT_NAME WHERE\nFORMAT_TYPE PYTHON\n")
        Path("where.py").write_text(WHERE_PLUGIN)
        Path("in.where").touch()
        by_command = [installed.command, "convert", "in.where", "-", "--to=csv", "--formats=."]
        code = "import geoferry; geoferry.convert('in.where', '-', to_format='csv', formats='.')"
        for words in (by_command, [installed.python, "-c", code]):
            assert installed.run(*words).splitlines() == ["prefix", str(installed.prefix)]
            assert installed.run(*words, GEOFERRY_PYTHON=sys.executable).splitlines() == ["prefix", sys.prefix]

    def test_scripts_run_on_this_environments_python(self, installed):
        Path("job.toml").write_text(WHERE_JOB)
        code = "import geoferry; geoferry.run('job.toml', allow_scripts=True)"
        for words in ([installed.command, "job.toml", "--allow-scripts"], [installed.python, "-c", code]):
            installed.run(*words)
            assert str(installed.prefix) in Path("where.csv").read_text()
            os.remove("where.csv")

    def test_a_c_program_builds_against_it(self, installed, pytestconfig):
        include = installed.run(installed.python, "-c", "import geoferry; print(geoferry.get_include())").strip()
        assert {"geoferry.h", "geoferry_plugin.h"} <= set(os.listdir(include))
        flags = [f"-I{include}", f"-L{include}/..", f"-Wl,-rpath,{include}/..", "-lgeoferry", "-o", "client"]
        subprocess.run(["cc", pytestconfig.rootpath / "host/capi/tests/client.c", *flags], check=True)
        assert json.loads(installed.run("./client", "convert", "towns.csv", "out.gpkg"))["written"] == 1

    def test_a_type_checker_sees_its_types(self, installed):
        Path("job.py").write_text("import geoferry\ngeoferry.convert('a', 'b', mode='append', threads='two')\n")
        mypy = [sys.executable, "-m", "mypy", "--python-executable", installed.python, "job.py"]
        mistake, _ = installed.run(*mypy, status=1).splitlines()
        assert 'Argument "threads"' in mistake

    def test_it_has_the_licences(self, installed):
        own = {file.name for file in installed.site_packages.glob("*.dist-info/licenses/*")}
        assert own == {"LICENSE-MIT", "LICENSE-APACHE"}
        others = (installed.native / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8", errors="replace")
        assert all(words in others for words in ("arrow-array-", "Frank Warmerdam", "Thai Open Source"))
