"""`convert`, `run` and `info`, with their options, errors and warnings."""

import os
import pickle
import shutil
import warnings
from pathlib import Path

import pyproj
import pytest

import geoferry


def test_convert_returns_counts_that_add_up(towns, gdal_rows):
    result = geoferry.convert(towns, Path("out.gpkg"), where="people > 50000", select=["name"])
    assert (result.read, result.written, result.filtered, result.rejected) == (3, 1, 2, 0)
    assert result.outputs == ("out.gpkg",)
    assert gdal_rows("out.gpkg") == [{"name": "Bern", "geometry": {"type": "Point", "coordinates": [7.45, 46.95]}}]


def test_any_path_like_will_do_and_several_are_merged(towns):
    shutil.copy(towns, "more.csv")
    entries = list(os.scandir())
    assert geoferry.convert(entries, "all.parquet").written == 6
    assert geoferry.convert(Path().glob("*.csv"), "again.parquet").written == 6


def test_no_path_or_value_passes_for_an_option(towns):
    shutil.copy(towns, "--mode=ü.csv")
    assert geoferry.convert("--mode=ü.csv", "--allow-loss.gpkg", where="-1 < people").written == 2
    assert Path("--allow-loss.gpkg").exists()


@pytest.mark.parametrize("crs", ["EPSG:2056", 2056, pyproj.CRS(2056)], ids=["text", "number", "pyproj"])
def test_a_crs_may_be_text_a_number_or_an_object(towns, crs):
    geometry = geoferry.info(towns, from_crs=4326, to_crs=crs, where="name = 'Bern'")[0].geometry
    assert geometry.crs.code == "EPSG:2056"
    assert geometry.extent[:2] == pytest.approx((2600866, 1199880), abs=10)


def test_settings_and_boxes(towns):
    options = {"reader_settings": {"INFER_TYPES": False}, "writer_settings": {"SEPARATOR": ";", "GEOMETRY": "none"}}
    geoferry.convert(towns, "out.csv", bbox=(-8, -47, 8, 47), **options)
    assert Path("out.csv").read_text().splitlines()[1].startswith("Bern;134000")
    assert len(Path("out.csv").read_text().splitlines()) == 2


def test_upsert_takes_a_list_of_keys(towns, gdal_rows):
    geoferry.convert(towns, "out.gpkg")
    towns.write_text("name,people,lon,lat\nZug,32000,8.52,47.17\n")
    geoferry.convert(towns, "out.gpkg", mode="upsert", key=["name"])
    assert [row["people"] for row in gdal_rows("out.gpkg")] == [134000, 32000, None]


def test_plugins_can_be_isolated(towns):
    assert geoferry.convert(towns, "out.gpkg", isolate=True, threads=1, memory_limit="64M").written == 3


def test_run_takes_parameters(pytestconfig):
    for name in ("cities.toml", "cities.csv"):
        shutil.copy(pytestconfig.rootpath / "examples" / name, name)
    result = geoferry.run(Path("cities.toml"), parameters={"MIN_PEOPLE": 2_000_000}, stats=Path("stats.json"))
    layers = {layer.name: layer.rows for layer in geoferry.info(result.outputs)}
    assert layers == {"large": 4, "small": result.read - 4}
    assert Path("stats.json").exists()
    with pytest.raises(geoferry.UsageError, match="MIN_PEOPLE"):
        geoferry.run("cities.toml", parameters={"MIN_PEOPL": 1})


def test_info_describes_layers(towns):
    (layer,) = geoferry.info(towns, from_crs="EPSG:4326", select="name,people")
    assert (layer.name, layer.rows, [column.name for column in layer.columns]) == ("towns", 3, ["name", "people"])
    assert (layer.geometry.types, layer.geometry.nulls) == (("Point",), 1)
    assert layer.geometry.extent == (7.45, 46.95, 8.52, 47.17)
    assert geoferry.info(towns, reader_settings={"GEOMETRY": "none"})[0].geometry is None


def test_an_error_has_its_position_and_can_be_pickled():
    Path("bad.csv").write_text('name,people\nBern,1\n"Zug,2\n')
    with pytest.raises(geoferry.DataError, match="bad.csv, line 3") as raised:
        geoferry.convert("bad.csv", "out.gpkg")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (type(error), error.file, error.line) == (geoferry.DataError, "bad.csv", 3)
        assert "bad.csv" not in error.message
    assert os.listdir() == ["bad.csv"]


def test_a_loss_is_an_error_unless_it_is_allowed():
    Path("long.csv").write_text(f"name,x,y\nshort,1,2\n{'a' * 300},3,4\n")
    with pytest.raises(geoferry.LossError) as raised:
        geoferry.convert("long.csv", "out.shp")
    assert (raised.value.file, raised.value.row, raised.value.column) == ("long.csv", 2, "name")
    with pytest.warns(geoferry.GeoferryWarning, match=r"\(1\)$") as caught:
        result = geoferry.convert("long.csv", "out.shp", allow_loss=True)
    assert [str(warning.message) for warning in caught] == [str(n) for n in result.notices if n.level == "warning"]
    assert caught[0].filename == __file__


def test_a_warning_that_is_made_an_error_hides_no_failure():
    Path("long.csv").write_text(f"a,a,x,y\n1,{'a' * 300},3,4\n")
    with warnings.catch_warnings(), pytest.raises(geoferry.LossError):
        warnings.simplefilter("error")
        geoferry.convert("long.csv", "out.shp")


def test_errors_are_also_the_builtin_ones(towns):
    with pytest.raises(OSError, match="absent.csv: there is no such file") as raised:
        geoferry.info("absent.csv")
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), geoferry.AccessError)
    with pytest.raises(OSError, match="exists already"):
        geoferry.convert(towns, towns)
    with pytest.raises(ValueError, match="overwrite"):
        geoferry.convert(towns, "out.csv", mode="overwrite")


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"wher": "1"}, TypeError, "unexpected keyword argument 'wher'"),
        ({"allow_loss": "no"}, TypeError, "allow_loss: expected True or False"),
        ({"reader_settings": "A=1"}, TypeError, "reader_settings: expected a dict"),
        ({"reader_settings": {"A=": 1}}, geoferry.UsageError, 'cannot hold "="'),
        ({"select": ["name,people"]}, geoferry.UsageError, "with a comma"),
        ({"layer": []}, geoferry.UsageError, "the list is empty"),
        ({"where": "name = '\0'"}, geoferry.UsageError, "null character"),
        ({"layer": "\udcff"}, geoferry.UsageError, "not UTF-8"),
    ],
)
def test_wrong_arguments_are_refused(towns, options, error, words):
    with pytest.raises(error, match=words):
        geoferry.convert(towns, "out.gpkg", **options)
    assert os.listdir() == ["towns.csv"]
