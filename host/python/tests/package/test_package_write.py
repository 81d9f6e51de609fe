"""`write`, with the types and layouts that pyarrow can make."""

import datetime as dt
import decimal
import json
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import geoferry

BERN = shapely.Point(7.45, 46.95).wkb
WORDS = ["Zürich", None, "", "longer than the twelve bytes of a view"]
NOON = dt.datetime(2024, 1, 31, 12, 0, 1)


def marked(column, encoding, **facts):
    marks = {"ARROW:extension:name": f"geoarrow.{encoding}", "ARROW:extension:metadata": json.dumps(facts)}
    return pa.table([column], schema=pa.schema([pa.field("shape", column.type, metadata=marks)]))


def wkts(path):
    return [wkb and shapely.from_wkb(wkb).wkt for wkb in pq.read_table(path)["shape"].to_pylist()]


COLUMNS = [
    *(pa.array(WORDS, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *(pa.array([b"\0\xff", None, b"a" * 20], kind) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    pa.array(WORDS * 2).dictionary_encode(),
    pa.DictionaryArray.from_arrays(pa.array([3, None, 1, 0], pa.uint8()), pa.array(WORDS, pa.string_view())),
    pa.array([None, None], pa.dictionary(pa.int8(), pa.string())),
    pa.nulls(3),
    pa.array([True, None, False]),
    pa.array([0, None, 2**64 - 1], pa.uint64()),
    pa.array([0.5, None, float("inf")], pa.float32()),
    pa.array([None, decimal.Decimal("12345678901234567890.12")]),
    pa.array([None, NOON.date()]),
    pa.array([None, NOON.time()], pa.time32("s")),
    pa.array([None, NOON], pa.timestamp("s")),
    pa.array([None, NOON], pa.timestamp("ms", "Europe/Zurich")),
    pa.array([["a"], None, [], ["b", None]], pa.large_list(pa.large_string())),
    pa.array([[1, 2], None, [3, 4]], pa.list_(pa.int8(), 2)),
    pa.array([{"a": "x"}, None, {"a": None}], pa.struct({"a": pa.dictionary(pa.int8(), pa.string())})),
]


@pytest.mark.parametrize("skipped", [0, 1, 99], ids=["whole", "sliced", "empty"])
@pytest.mark.parametrize("column", COLUMNS, ids=lambda column: str(column.type))
def test_values_survive(column, skipped):
    table = pa.table({"value": column}).slice(skipped)
    assert geoferry.write(table, "out.parquet").written == table.num_rows
    assert pq.read_table("out.parquet")["value"].to_pylist() == table["value"].to_pylist()


def test_large_batches_keep_their_order_and_may_have_different_dictionaries():
    names = [[f"{letter}{n % 7}" for n in range(50_000)] for letter in "ab"]
    table = pa.table({"n": range(100_000), "name": pa.chunked_array(pa.array(p).dictionary_encode() for p in names)})
    geoferry.write(table, "out.gpkg")
    assert pa.table(geoferry.read("out.gpkg")).to_pydict() == table.to_pydict()


@pytest.mark.parametrize("target", ["out.gpkg", "out.shp", "out.geojson"])
def test_missing_geometry_is_kept(target, gdal_rows):
    geoferry.write(marked(pa.array([BERN, None]), "wkb", crs="EPSG:4326").append_column("n", [[1, 2]]), target)
    point = {"type": "Point", "coordinates": [7.45, 46.95]}
    assert {row["n"]: row["geometry"] for row in gdal_rows(target)} == {1: point, 2: None}


@pytest.mark.parametrize("target", ["out.gpkg", "out.fgb", "out.parquet"])
def test_a_stream_without_batches_makes_an_empty_layer(target):
    schema = marked(pa.array([BERN]), "wkb", crs="EPSG:2056").append_column("n", [[1]]).schema
    assert geoferry.write(pa.RecordBatchReader.from_batches(schema, []), target).written == 0
    (layer,) = geoferry.info(target)
    assert (layer.name, layer.rows, layer.columns[-1].name, layer.geometry.crs.code) == ("out", 0, "n", "EPSG:2056")


def test_geometry_is_found_by_its_name_or_is_named():
    geoferry.write(pa.table({"geom": [BERN]}), "usual.gpkg")
    geoferry.write(pa.table({"place": [BERN]}), "named.gpkg", geometry="place", from_crs=4326)
    geoferry.write(pa.table({"place": ["POINT (7.45 46.95)"]}), "text.gpkg", geometry="place")
    for name in ("usual", "named", "text"):
        assert geoferry.info(f"{name}.gpkg")[0].geometry.extent == (7.45, 46.95, 7.45, 46.95)
    geoferry.write(pa.table({"geom": [b"no WKB"]}), "none.gpkg", geometry="none")
    assert geoferry.info("none.gpkg")[0].geometry is None
    with pytest.raises(geoferry.UsageError, match="WKB, WKT or GeoArrow"):
        geoferry.write(pa.table({"n": [1]}), "number.gpkg", geometry="n")


def test_a_table_from_geoparquet_keeps_its_crs(towns):
    geoferry.convert(towns, "in.parquet", from_crs=4326, to_crs=2056)
    geoferry.write(pq.read_table("in.parquet").drop_columns("geometry_bbox"), "out.gpkg")
    assert geoferry.info("out.gpkg")[0].geometry.crs.code == "EPSG:2056"


@pytest.mark.filterwarnings("ignore:M values")
@pytest.mark.parametrize(("axes", "wkt"), [("xyz", "LINESTRING Z"), ("xym", "LINESTRING M")])
def test_large_lists_of_interleaved_vertices(axes, wkt):
    kind = pa.large_list(pa.list_(pa.field(axes, pa.float64()), 3))
    lines = pa.array([[[0, 0, 0], [9, 9, 9]], None, [[1, 2, 3], [4, 5, 6]]], kind)
    geoferry.write(marked(lines, "linestring").slice(1), "out.parquet")
    assert wkts("out.parquet") == [None, f"{wkt} (1 2 3, 4 5 6)"]


@pytest.mark.parametrize(
    ("encoding", "good", "bad", "kind"),
    [
        ("wkb", BERN, BERN[:-1], pa.binary()),
        ("wkt", "POINT (1 2)", "POINT (1", pa.string()),
        ("point", [1, 2], [1, None], pa.list_(pa.float64(), 2)),
        ("point", {"x": 1, "y": 2}, {"x": 1}, pa.struct({"x": pa.float64(), "y": pa.float64()})),
    ],
    ids=["wkb", "wkt", "interleaved", "separated"],
)
def test_bad_geometry_is_named_by_its_row(encoding, good, bad, kind):
    with pytest.raises(geoferry.DataError) as raised:
        geoferry.write(marked(pa.array([good] * 40_000 + [bad], kind), encoding), "out.gpkg")
    assert (raised.value.file, raised.value.row) == ("<stream>", 40_001)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        (pa.table({"wait": [dt.timedelta(1)]}), geoferry.UnsupportedError, "wait.*Duration"),
        (marked(pa.array([1.5]), "point"), geoferry.UnsupportedError, "shape.*make it WKB"),
        (pa.table([[1], [2]], names=["a", "a"]), geoferry.DataError, "two columns have this name"),
        (pa.chunked_array([[1]]), geoferry.UsageError, "not a table"),
        ("in.csv", TypeError, "__arrow_c_stream__"),
    ],
    ids=["duration", "layout", "names", "array", "text"],
)
def test_what_cannot_be_written_is_refused(data, error, words):
    with pytest.raises(error, match=words):
        geoferry.write(data, "out.gpkg")
    assert os.listdir() == []


@pytest.mark.parametrize("mode", ["replace", "append"])
@pytest.mark.parametrize("target", ["out.gpkg", "out.shp", "out.csv"])
def test_a_stream_that_fails_midway_publishes_nothing(target, mode):
    batch = pa.record_batch({"n": range(20_000), "geometry": [BERN] * 20_000})

    def breaking_off():
        yield from [batch] * 3
        raise ConnectionError("the line went dead")

    def files():
        return {file: file.read_bytes() for file in Path().iterdir()}

    for _ in ("absent", "present"):
        before = files()
        with pytest.raises(geoferry.DataError, match="the line went dead"):
            geoferry.write(pa.RecordBatchReader.from_batches(batch.schema, breaking_off()), target, mode=mode)
        assert files() == before
        geoferry.write(batch.slice(0, 2), target, mode=mode)


def test_a_layer_can_be_replaced_by_its_own_rows(towns, gdal_rows):
    geoferry.convert(towns, "towns.gpkg")
    geoferry.write(geoferry.read("towns.gpkg", where="name = 'Zug'"), "towns.gpkg", mode="replace")
    assert [row["name"] for row in gdal_rows("towns.gpkg")] == ["Zug"]


@pytest.mark.parametrize("target", ["out.gpkg", "out.unknown"])
def test_the_callers_memory_is_given_back(target):
    before = pa.total_allocated_bytes()
    try:
        geoferry.write(pa.table({"n": range(100_000)}), target)
    except geoferry.UsageError:
        assert target == "out.unknown"
    assert pa.total_allocated_bytes() <= before
