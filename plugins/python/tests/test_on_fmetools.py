import json
import shutil
from pathlib import Path

import pytest

TABBED = Path(__file__).with_name("tabbed")
TOWNS = """{"type":"FeatureCollection","name":"towns","features":[
{"type":"Feature","properties":{"name":"Gen\\tève","people":203856,"share":0.30000000000000004,"big":true,
"day":"2024-02-29","seen":"2024-02-29T08:05:00+01:00","tags":["a","b"]},"geometry":{"type":"Point","coordinates":[6.1,46.2]}},
{"type":"Feature","properties":{"name":"","people":null,"seen":"2024-02-29T08:05:00.500-03:30","tags":[]},
"geometry":{"type":"Polygon","coordinates":[[[0,0],[9,0],[9,9],[0,0]]]}},
{"type":"Feature","properties":{"name":"Vésenaz"},"geometry":null}]}"""


@pytest.fixture
def towns(desk):
    shutil.copytree(TABBED, desk.folder / "formats")
    desk.write("towns.geojson", TOWNS)
    return desk


@pytest.mark.parametrize("isolation", [[], ["--isolate"]])
def test_data_comes_back_as_it_was(towns, isolation):
    towns.run("convert", "towns.geojson", "towns.tabbed", "-w", "ENCODING=utf-16", *isolation)
    towns.run("convert", "towns.tabbed", "back.geojson", "-r", "ENCODING=utf-16", *isolation)
    towns.run("convert", "towns.geojson", "direct.geojson")
    assert json.loads(towns.read("back.geojson")) == json.loads(towns.read("direct.geojson"))
    assert "\t20240229080500+01:00\t" in (towns.folder / "towns.tabbed").read_text("utf-16").replace(
        "%2B", "+"
    ).replace("%3A", ":")


def test_the_writer_knows_every_layer_when_it_is_opened(towns):
    towns.geojson("roads.geojson", {"lanes": 2})
    towns.run("convert", "towns.geojson", "roads.geojson", "both.tabbed")
    assert [line.split("\t")[:2] for line in towns.read("both.tabbed").splitlines()[:2]] == [
        ["L", "towns"],
        ["L", "roads"],
    ]
    towns.run("convert", "both.tabbed", "one.geojson", "--layer", "roads")
    assert towns.properties("one.geojson") == [{"lanes": 2}]


def test_a_box_reaches_the_reader(towns):
    towns.run("convert", "towns.geojson", "towns.tabbed")
    log = towns.run("convert", "towns.tabbed", "near.geojson", "--bbox", "6,46,7,47", "--verbose").stderr
    assert "searching within ((6.0, 46.0), (7.0, 47.0))" in log
    assert [town["people"] for town in towns.properties("near.geojson")] == [203856]


def test_it_passes_the_check(towns):
    [report] = json.loads(towns.run("plugin", "check", "formats", "--json").stdout)["formats"]
    assert [rule["rule"] for rule in report["rules"] if rule["status"] != "passed"] == ["partitions"]
    assert [rule["notes"] for rule in report["rules"] if rule["status"] == "passed" and rule["notes"]] == []
