import json
import subprocess
from pathlib import Path

import pytest

TOWNS = "name,people,lon,lat\nBern,134000,7.45,46.95\nZug,31000,8.52,47.17\nNowhere,,,\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("GEOFERRY_FORMATS", raising=False)
    monkeypatch.delenv("GEOFERRY_PYTHON", raising=False)
    return tmp_path


@pytest.fixture
def towns(folder):
    (folder / "towns.csv").write_text(TOWNS)
    return Path("towns.csv")


@pytest.fixture
def gdal_rows():
    """A dataset's rows as GDAL reads them, with the geometry as GeoJSON has it."""

    def rows(path):
        features = json.loads(subprocess.check_output(["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path]))["features"]
        return [{**feature["properties"], "geometry": feature["geometry"]} for feature in features]

    return rows
