import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

GEOFERRY = Path(__file__).parents[3] / "dist" / "geoferry"

PRELUDE = """\
import os, sys, time
import fme, fmeobjects, pluginbuilder
from fmeobjects import FMEFeature, FMEPoint

def note(*words):
    with open("notes", "a") as notes:
        print(*words, file=notes)

def feature(layer="things", **attributes):
    made = FMEFeature()
    made.setFeatureType(layer)
    for name, value in attributes.items():
        made.setAttribute(name, value)
    return made

class Base:
    def __init__(self, type_name, keyword, mapping):
        super().__init__()
        self.type_name, self.keyword, self.mapping = type_name, keyword, mapping

class Reading(Base, pluginbuilder.FMEReader):
    def open(self, dataset, parameters):
        self.rest = iter(self.features())
    def read(self):
        return next(self.rest, None)

class Writing(Base, pluginbuilder.FMEWriter):
    def open(self, dataset, parameters):
        self.file = open(dataset, "w")
    def close(self):
        self.file.close()

def FME_createReader(*arguments):
    return Reader(*arguments)

def FME_createWriter(*arguments):
    return Writer(*arguments)
"""


class Desk:
    """A folder to run geoferry in, with a folder of formats."""

    def __init__(self, folder):
        self.folder = folder
        unwanted = ("GEOFERRY_PYTHON", "VIRTUAL_ENV")
        self.variables = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.variables |= {"GEOFERRY_FORMATS": str(folder / "formats"), "XDG_DATA_HOME": str(folder)}
        self.python = ["--python", sys.executable]
        self.write("in.toy", "")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def has(self, name):
        return (self.folder / name).exists()

    def notes(self):
        return self.read("notes").splitlines()

    def source(self, classes):
        return PRELUDE + textwrap.dedent(classes)

    def declare(self, name="toy", metafile="", folder="formats"):
        self.write(f"{folder}/{name}.db", f"{name.upper()}|Toy|FILE|BOTH|BOTH|YES|Toys%*.toy")
        self.write(f"{folder}/{name}.fmf", f"FORMAT_TYPE PYTHON\n{metafile}")

    def toy(self, classes, metafile=""):
        """The format TOY, whose module has the classes Reader and Writer."""
        self.declare(metafile=metafile)
        self.write("formats/toy.py", self.source(classes))

    def geojson(self, name, *properties):
        features = [{"type": "Feature", "properties": each, "geometry": None} for each in properties]
        self.write(name, json.dumps({"type": "FeatureCollection", "features": features}))

    def properties(self, name):
        return [feature["properties"] for feature in json.loads(self.read(name))["features"]]

    def start(self, *arguments):
        command = [GEOFERRY, *self.python, *arguments]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, text=True, **pipes)

    def run(self, *arguments, status=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate(timeout=300)
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def error(self, *arguments):
        return self.run(*arguments, status=1).stderr


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
