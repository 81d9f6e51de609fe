"""Both directions with GeoPandas, Polars and DuckDB."""

import datetime as dt
import decimal

import duckdb
import geopandas as gpd
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

import geoferry

SHAPES = [
    "POINT (1 2)",
    "POINT Z (1 2 3)",
    "LINESTRING (0 0, 1 2, 3 4)",
    "POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 4, 8 1, 5 1))",
    "MULTIPOINT ((1 2), (3 4))",
    "MULTILINESTRING Z ((0 0 1, 1 1 2), (2 2 3, 3 3 4))",
    "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 6 5, 6 6, 5 5)))",
]


@pytest.fixture
def sites():
    places = [shapely.Point(2600000, 1200000), None, shapely.Point(2680000.125, 1225000.1)]
    columns = {"name": ["Bern", None, "Zug"], "people": [134000, 2**40, 31000], "area": [51.6, None, 21.6]}
    return gpd.GeoDataFrame(columns, geometry=places, crs=2056)


@pytest.mark.parametrize("file", ["sites.gpkg", "sites.shp"])
def test_geopandas_reads_what_gdal_wrote(sites, file):
    sites.to_file(file)
    frame = gpd.GeoDataFrame.from_arrow(geoferry.read(file))
    assert frame.crs == "EPSG:2056" and frame.crs.to_json_dict()["id"]["code"] == 2056
    assert list(frame.geometry) == list(sites.geometry)
    pd.testing.assert_frame_equal(frame[["name", "people", "area"]], sites.drop(columns="geometry"))


@pytest.mark.parametrize("file", ["sites.gpkg", "sites.shp"])
def test_gdal_reads_what_geopandas_wrote(sites, file):
    assert geoferry.write(sites, file).written == 3
    assert_geodataframe_equal(gpd.read_file(file), sites)
    assert pyogrio.read_info(file)["geometry_type"] == "Point"


@pytest.mark.parametrize("crs", [None, "+proj=laea +lat_0=47.1 +lon_0=8.2 +ellps=GRS80", "EPSG:2056+5728", "EPSG:4326"])
def test_any_crs_comes_back(sites, crs):
    sites = sites.set_crs(crs, allow_override=True)
    geoferry.write(sites, "sites.parquet")
    assert_geodataframe_equal(gpd.GeoDataFrame.from_arrow(geoferry.read("sites.parquet")), sites)


@pytest.mark.parametrize("interleaved", [True, False])
@pytest.mark.parametrize("wkt", SHAPES)
def test_native_geoarrow(wkt, interleaved):
    shape = shapely.from_wkt(wkt)
    frame = gpd.GeoDataFrame(
        geometry=[shape, None, shapely.transform(shape, lambda xyz: xyz + 1, include_z=None)], crs=2056
    )
    geoferry.write(frame.to_arrow(geometry_encoding="geoarrow", interleaved=interleaved), "out.parquet")
    written = gpd.read_parquet("out.parquet")
    assert (list(written.geometry.to_wkt()), written.crs) == (list(frame.geometry.to_wkt()), frame.crs)


def test_the_active_geometry_is_the_layers_and_another_keeps_its_crs(sites):
    sites = sites.assign(degrees=sites.to_crs(4326).geometry).set_geometry("degrees")
    geoferry.write(sites, "sites.parquet")
    written = gpd.read_parquet("sites.parquet")
    assert (written.active_geometry_name, written.crs, written["geometry"].crs) == ("degrees", 4326, 2056)
    with pytest.raises(geoferry.LossError, match="geometry"):
        geoferry.write(sites, "sites.shp")


def test_an_index_is_written_unless_it_only_numbers_the_rows(sites):
    geoferry.write(sites.iloc[[2, 0, 1]], "numbered.parquet")
    geoferry.write(sites.set_index("name"), "named.parquet")
    for file in ("numbered.parquet", "named.parquet"):
        assert pq.read_schema(file).names[:4] == ["name", "people", "area", "geometry"]


def test_an_empty_geodataframe(sites):
    geoferry.write(sites.iloc[:0], "none.gpkg")
    frame = gpd.GeoDataFrame.from_arrow(geoferry.read("none.gpkg"))
    assert (len(frame), list(frame.columns[:3]), frame.crs) == (0, ["name", "people", "area"], sites.crs)


def test_a_geoseries(sites):
    geoferry.write(sites.centroid, "out.gpkg")
    assert_geodataframe_equal(gpd.read_file("out.gpkg"), sites[["geometry"]])


def test_a_plain_dataframe(gdal_rows):
    geoferry.write(pd.DataFrame({"kind": pd.Categorical(["a", None]), "n": pd.array([None, 2], "Int64")}), "out.gpkg")
    assert gdal_rows("out.gpkg") == [
        {"kind": "a", "n": None, "geometry": None},
        {"kind": None, "n": 2, "geometry": None},
    ]


def test_polars_in_both_directions(sites):
    sites.to_file("in.gpkg")
    frame = pl.DataFrame(geoferry.read("in.gpkg"))
    assert frame["name"].to_list() == ["Bern", None, "Zug"]
    geoferry.write(frame.filter(pl.col("area") < 30), "out.gpkg")
    assert_geodataframe_equal(gpd.read_file("out.gpkg"), sites.iloc[2:].reset_index(drop=True))


@pytest.mark.parametrize("rows", [slice(None), slice(1, None), slice(0)], ids=["whole", "sliced", "empty"])
def test_the_types_of_polars(rows):
    frame = pl.DataFrame(
        {
            "text": ["short", None, "longer than the twelve bytes of a view"],
            "category": pl.Series(["a", None, "b"], dtype=pl.Categorical),
            "choice": pl.Series(["a", None, "b"], dtype=pl.Enum(["b", "a"])),
            "nothing": [None] * 3,
            "nothings": [[None], [], None],
            "list": [["a"], None, ["b", "c"]],
            "struct": [{"a": 1}, None, {"a": 2}],
            "money": [decimal.Decimal("1.50"), None, decimal.Decimal("-2.25")],
            "moment": [dt.datetime(2024, 1, 31, 12), None, dt.datetime(1900, 1, 1)],
        }
    )[rows]
    geoferry.write(frame, "out.parquet")
    assert pq.read_table("out.parquet").to_pylist() == frame.to_dicts()


def test_duckdb_in_both_directions(sites):
    sites.to_file("in.gpkg")
    with duckdb.connect() as database, geoferry.read("in.gpkg") as reader:
        database.register("sites", reader)
        pairs = database.sql("SELECT count(*) FROM sites a, sites b").fetchall()
        assert pairs == [(9,)]
        assert database.sql("SELECT ST_AsText(geom) FROM sites").fetchall()[:2] == [
            ("POINT (2600000 1200000)",),
            (None,),
        ]
        geoferry.write(database.sql("SELECT * FROM sites WHERE area < 30"), "out.gpkg")
    assert_geodataframe_equal(gpd.read_file("out.gpkg"), sites.iloc[2:].reset_index(drop=True))


def test_a_query_that_fails_midway_publishes_nothing(folder):
    query = "SELECT CASE WHEN n < 900000 THEN n ELSE error('too far') END AS n FROM range(1000000) t(n)"
    with duckdb.connect() as database, pytest.raises((geoferry.DataError, duckdb.Error), match="too far"):
        geoferry.write(database.sql(query), "out.parquet")
    assert list(folder.iterdir()) == []
