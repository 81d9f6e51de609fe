"""Messages say what to do in Python's terms."""

import os
import warnings
from pathlib import Path

import geopandas as gpd
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shapely

import geoferry
from geoferry._wording import reworded

BERN = shapely.Point(7.45, 46.95)


@pytest.mark.parametrize("target", ["out.gpkg", "out.shp", "out.fgb", "out.parquet", "out.geojson"])
def test_write_names_no_option_that_it_lacks(target):
    table = pa.table({"n": [1], "geometry": [BERN.wkb]})
    geoferry.write(table, target, from_crs=4326)
    with pytest.raises(geoferry.Error, match="before writing|leave such columns out") as raised:
        geoferry.write(table.append_column("more", [[2]]), target, from_crs=4326, mode="append")
    assert "--" not in str(raised.value) and "select" not in raised.value.message


def test_errors_and_warnings_name_keyword_arguments(towns):
    with pytest.raises(geoferry.AccessError, match='pass mode="replace" to replace it, or mode="append"'):
        geoferry.convert(towns, towns)
    with pytest.raises(geoferry.Error, match='pass writer_settings={"KEEP_CRS": "yes"}'):
        geoferry.convert(towns, "out.geojson", to_crs=2056)
    with pytest.warns(geoferry.GeoferryWarning, match="name it with from_crs="):
        result = geoferry.convert(towns, "out.csv", to_crs=2056)
    assert not any("--" in notice.text for notice in result.notices)
    Path("job.toml").write_text("format = 1\nstartup_script = 'pass'")
    with pytest.raises(geoferry.UsageError, match="add allow_scripts=True"):
        geoferry.run("job.toml")
    Path("job.toml").write_text("format = 1\n[parameters]\nSOURCE = {}\n[readers.source]\ndataset = '$(SOURCE)'")
    with pytest.raises(geoferry.Error, match='parameters={"SOURCE": ...}'):
        geoferry.run("job.toml")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("pass --allow-loss, or --rejects FILE to", "pass allow_loss=True, or rejects=... to"),
        ("--select: there is no column", "select: there is no column"),
        ("give --to-crs EPSG:2056", 'give to_crs="EPSG:2056"'),
        ("a folder, with --to shp", 'a folder, with to_format="shp"'),
        ("--from and --to take a name", "from_format=... and to_format=... take a name"),
        ("name it with -r NULL_TEXT", 'name it with reader_settings={"NULL_TEXT": ...}'),
        ('the value "a --where b" is long', None),
        ("see ogrinfo --formats", None),
        ("--mode.csv and a--key and --unknown", None),
        ("KeyError\nTraceback (most recent call last):\n  x = 1 --key", None),
    ],
)
def test_only_our_options_are_reworded(message, expected):
    assert reworded(message, "geoferry_convert") == (expected or message)


UNMARKED = [
    ({"WKT": [BERN.wkt]}, 'pass geometry="WKT"'),
    ({"geometry": [BERN.wkt]}, 'pass geometry="geometry"'),
    ({"site_wkb": [BERN.wkb]}, 'pass geometry="site_wkb"'),
    ({"Lat": [46.95], "Lon": [7.45]}, 'points of "Lon" and "Lat"'),
    ({"stop_lon": [7.45], "stop_lat": [46.95]}, 'points of "stop_lon" and "stop_lat"'),
]


@pytest.mark.parametrize("table", [pa.table, pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize(("columns", "hint"), UNMARKED)
def test_geometry_that_is_not_marked_does_not_go_by_quietly(table, columns, hint):
    with pytest.raises(geoferry.UsageError, match=f"from_crs is given.*{hint}"):
        geoferry.write(table(columns), "out.gpkg", from_crs=4326)
    assert os.listdir() == []
    with pytest.warns(geoferry.GeoferryWarning, match=hint) as caught:
        result = geoferry.write(table(columns), "out.gpkg")
    assert (result.written, result.notices[0].text, caught[0].filename) == (1, str(caught[0].message), __file__)


def test_categories_of_wkt_are_hinted_at_too():
    with pytest.warns(geoferry.GeoferryWarning, match='pass geometry="wkt"'):
        geoferry.write(pd.DataFrame({"wkt": pd.Categorical([BERN.wkt])}), "out.gpkg")


def test_a_crs_without_any_geometry_is_warned_of():
    with pytest.warns(geoferry.GeoferryWarning, match="to_crs does nothing"):
        geoferry.write(pa.table({"place": [BERN.wkt]}), "out.gpkg", to_crs=2056)


def test_no_hint_where_geometry_is_there_or_is_not_meant(towns):
    degrees = {"lon": [7.45], "lat": [46.95]}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        geoferry.write(pa.table(degrees), "none.gpkg", geometry="none")
        geoferry.write(pa.table(degrees), "plain.csv")
        geoferry.write(pa.table({"size_x": [1], "size_y": [2], "long": [3], "geom": [4]}), "other.gpkg")
        geoferry.write(pa.table({**degrees, "geom": [BERN.wkb]}), "usual.gpkg", from_crs=4326)
        geoferry.write(geoferry.read(towns), "marked.gpkg", to_crs=2056)
    assert [str(each.message) for each in caught if "no geometry" in str(each.message)] == []


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pl.DataFrame({"n": [1], "odd": pl.Series([1], dtype=pl.Int128)}), "Int128; cast it"),
        (pl.DataFrame({"odd": pl.Series([[1]], dtype=pl.List(pl.UInt128))}), "UInt128; cast it"),
        (pl.DataFrame({"odd": pl.Series([BERN], dtype=pl.Object)}), "Python objects; make them"),
        (pd.DataFrame({"n": [1, 2, 3], "odd": [1, None, "a"]}), "mixes int and str.*astype"),
        (gpd.GeoDataFrame(geometry=[BERN] * 2).assign(odd=["a", 1.5]), "mixes float and str.*astype"),
        (pd.DataFrame({"odd": pd.period_range("2024-01", periods=2, freq="M")}), "periods.*start_time"),
        (pd.DataFrame({"odd": [2**70]}), "all its int values.*astype"),
        (pd.DataFrame({"odd": [BERN]}), "GeoDataFrame.frame, geometry='odd'"),
        (pd.DataFrame({"odd": gpd.GeoSeries([BERN])}), "GeoDataFrame.frame, geometry='odd'"),
    ],
)
def test_a_column_that_arrow_cannot_hold_is_named(data, words):
    with pytest.raises(geoferry.Error, match=f'column "odd": .*{words}') as raised:
        geoferry.write(data, "out.gpkg")
    assert (raised.value.column, os.listdir()) == ("odd", [])


def test_the_advised_conversions_work():
    geoferry.write(pl.DataFrame({"v": pl.Series([2**70], dtype=pl.Int128).cast(pl.Decimal(38, 0))}), "wide.parquet")
    geoferry.write(pd.DataFrame({"v": [1, None, "a"]}).astype("string"), "mixed.parquet")
    values = [pa.table(geoferry.read(f"{name}.parquet"))["v"].to_pylist() for name in ("wide", "mixed")]
    assert values == [[2**70], ["1", None, "a"]]
