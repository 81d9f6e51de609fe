"""`read`, as pyarrow sees it."""

import gc
import json
import warnings
from pathlib import Path

import pyarrow as pa
import pytest
import shapely

import geoferry

pytestmark = pytest.mark.filterwarnings("error")
SMALL_BATCHES = {"reader_settings": {"CHUNK_BYTES": 500}}


def test_geometry_is_geoarrow_with_projjson(towns):
    table = pa.table(geoferry.read(towns, from_crs="LL84", select="name"))
    table.validate(full=True)
    assert table["name"].to_pylist() == ["Bern", "Zug", "Nowhere"]
    assert table["geometry"].to_pylist() == [shapely.Point(7.45, 46.95).wkb, shapely.Point(8.52, 47.17).wkb, None]
    marks = table.schema.field("geometry").metadata
    assert marks[b"ARROW:extension:name"] == b"geoarrow.wkb"
    assert json.loads(marks[b"ARROW:extension:metadata"])["crs"]["id"] == {"authority": "EPSG", "code": 4326}


def test_a_layer_without_rows_has_its_schema(towns):
    table = pa.table(geoferry.read(towns, where="people < 0"))
    assert (table.num_rows, table.schema) == (0, pa.schema(geoferry.read(towns)))


def test_each_stream_starts_afresh_and_outlives_its_reader():
    Path("many.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(4000)))
    with geoferry.read("many.csv", **SMALL_BATCHES) as reader:
        left_early, whole = (pa.RecordBatchReader.from_stream(reader) for _ in range(2))
    with pytest.raises(geoferry.UsageError, match="closed"):
        pa.table(reader)
    del reader
    gc.collect()
    assert left_early.read_next_batch().num_rows < 4000
    left_early.close()
    assert whole.read_all()["n"].to_pylist() == list(range(4000))


def test_a_fault_at_the_start_is_raised_by_read(towns):
    with pytest.raises(geoferry.Error, match="peple"):
        geoferry.read(towns, select=["peple"])


def test_a_later_fault_is_raised_by_the_consumer_with_its_position():
    Path("far.csv").write_text("x,y\n" + "8,47\n" * 4000 + "8,99\n")
    reader = geoferry.read("far.csv", from_crs=4326, to_crs=3857, **SMALL_BATCHES)
    with pytest.raises(pa.ArrowException, match="far.csv, row 4001"):
        pa.table(reader)


def test_late_warnings_are_issued_once_when_the_reader_goes():
    Path("far.csv").write_text("x,y\n" + "8,47\n" * 4000 + "8,99\n" * 2)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        reader = geoferry.read("far.csv", from_crs=4326, to_crs=3857, allow_loss=True, **SMALL_BATCHES)
        assert [pa.table(reader).num_rows for _ in range(2)] == [4000] * 2
        (notice,) = (notice for notice in reader.notices if notice.count == 2)
        del reader
    assert [warning.filename for warning in caught if str(warning.message) == notice.text] == [__file__]


def test_one_of_several_layers_must_be_chosen(towns):
    for name in ("a", "b"):
        geoferry.write(geoferry.read(towns), "both.gpkg", layer=name, mode="append")
    assert pa.table(geoferry.read("both.gpkg", layer="b")).num_rows == 3
    with pytest.raises(Exception, match="choose it with layer="):
        pa.table(geoferry.read("both.gpkg"))
