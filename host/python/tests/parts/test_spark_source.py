"""The data source without a JVM. Its objects are pickled between the calls, as Spark does."""

import datetime
import decimal
import json
import pickle
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parts_kit import by_number, merged, places, save, snapshot, tiles, whole
from pyspark.sql import types
from pyspark.sql.datasource import CaseInsensitiveDict
from pyspark.sql.pandas.types import from_arrow_schema

import geoferry
from geoferry.spark import GeoferryDataSource

pytestmark = pytest.mark.filterwarnings("ignore::geoferry.GeoferryWarning")


def sent(value):
    return pickle.loads(pickle.dumps(value))


def source(path, options):
    return GeoferryDataSource(CaseInsensitiveDict({"path": str(path), **options}))


def load(path, **options):
    """The schema, and the batches of each partition."""
    data_source = source(path, options)
    schema = types.StructType.fromJson(json.loads(data_source.schema().json()))
    reader = sent(sent(data_source).reader(schema))
    return schema, [list(reader.read(sent(partition))) for partition in reader.partitions()]


def table_of(path, **options):
    return pa.Table.from_batches(batch for batches in load(path, **options)[1] for batch in batches)


def writer(path, overwrite=True, schema=None, **options):
    return sent(source(path, options).writer(schema or from_arrow_schema(places(0).schema), overwrite))


@pytest.fixture
def write(monkeypatch):
    """Runs one attempt of a task."""

    def attempt(writer, index, batches):
        context = type("Context", (), {"partitionId": lambda _: index, "cpus": lambda _: 1})()
        monkeypatch.setattr("pyspark.TaskContext.get", lambda: context)
        return sent(sent(writer).write(iter(batches.to_batches() if isinstance(batches, pa.Table) else batches)))

    return attempt


def test_options_reach_the_reader(folder):
    tiles("tiles", 6, 5)
    options = {
        "parts": "3",
        "Where": "n > 3",
        "select": "name,n",
        "to_crs": "3857",
        "reader_settings.check_all_rows": "yes",
    }
    schema, partitions = load(f"file://{folder}/tiles", **options)
    assert len(partitions) == 3
    assert schema.simpleString() == "struct<name:string,n:double,geometry:binary>"
    assert (
        geoferry.info(save(places(1), "crs.gpkg", from_crs=schema["geometry"].metadata["crs"]))[0].geometry.crs.code
        == "EPSG:3857"
    )
    assert (
        table_of("tiles", **options).to_pylist()
        == merged("tiles", where="n > 3", select="name,n", to_crs=3857).to_pylist()
    )
    assert len(table_of("", paths='["tiles/tile000.shp", "tiles/tile003.shp"]')) == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [({"wehre": "1"}, "no option wehre"), ({"parts": "many"}, "parts cannot be"), ({"isolate": "1"}, "true or false")],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(geoferry.UsageError, match=message):
        load(save(places(1), "a.gpkg"), **options)


def test_another_schema_is_refused():
    with pytest.raises(geoferry.UsageError, match="its own schema, struct<n:int"):
        source(save(places(1), "a.gpkg"), {}).reader(types.StructType().add("n", "long"))


def test_types_that_spark_lacks_keep_their_values():
    noon, day = datetime.datetime(2024, 2, 29, 12, 0, 0, 1), 86_400 * 10**6
    columns = {
        "u8": (pa.array([255, None], pa.uint8()), "smallint", [255, None]),
        "u32": (pa.array([2**32 - 1, 0], pa.uint32()), "bigint", [2**32 - 1, 0]),
        "u64": (pa.array([2**64 - 1, 0], pa.uint64()), "decimal(20,0)", [decimal.Decimal(2**64 - 1), 0]),
        "time": (pa.array([1, day], pa.time64("us")), "string", ["00:00:00.000001", "24:00:00"]),
        "local": (pa.array([noon, None], pa.timestamp("ns")), "timestamp_ntz", [noon, None]),
        "utc": (
            pa.array([noon, None], pa.timestamp("ns", "UTC")),
            "timestamp",
            [noon.replace(tzinfo=datetime.UTC), None],
        ),
        "nested": (
            pa.array(
                [None, [{"at": 10**6, "n": 65535}, None]],
                pa.list_(pa.struct({"at": pa.time64("us"), "n": pa.uint16()})),
            ),
            "array<struct<at:string,n:int>>",
            [None, [{"at": "00:00:01.000000", "n": 65535}, None]],
        ),
    }
    pq.write_table(pa.table({name: own[0] for name, own in columns.items()}), "a.parquet")
    schema, table = load("a.parquet")[0], table_of("a.parquet")
    for name, (_, spark_type, values) in columns.items():
        assert (schema[name].dataType.simpleString(), table[name].to_pylist()) == (spark_type, values)


def test_nanoseconds_are_not_lost_quietly():
    pq.write_table(pa.table({"at": pa.array([1000, -1], pa.timestamp("ns", "UTC"))}), "a.parquet")
    with pytest.raises(geoferry.LossError, match='column "at": 1969-12-31T23:59:59.999999999Z has nanoseconds'):
        table_of("a.parquet")
    texts = table_of("a.parquet", nanoseconds_as_text="true")["at"].to_pylist()
    assert texts == ["1970-01-01T00:00:00.000001000Z", "1969-12-31T23:59:59.999999999Z"]
    with pytest.warns(geoferry.GeoferryWarning, match='loss allowed in column "at"'):
        assert table_of("a.parquet", allow_loss="true")["at"].cast(pa.int64()).to_pylist() == [1, -1]


def test_the_crs_and_json_survive_a_round_trip(write):
    features = [
        {"type": "Feature", "properties": {"n": n, "any": any}, "geometry": None}
        for n, any in enumerate([1, "a", [{}]])
    ]
    features[0]["geometry"] = {"type": "Point", "coordinates": [7.5, 47]}
    Path("a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    schema, (batches,) = load("a.geojson", to_crs="2056")
    output = writer("out", schema=schema, to_format="GEOJSON")
    output.commit([write(output, 0, batches)])
    (file,) = Path("out").iterdir()
    written = json.loads(file.read_text())["features"]
    assert [own["properties"] for own in written] == [own["properties"] for own in features]
    assert written[0]["geometry"]["coordinates"] == pytest.approx([7.5, 47])


@pytest.mark.parametrize("target", ["out.gpkg", "out.shp", "out.parquet", "new/er/out.shp.zip"])
def test_only_the_attempts_that_spark_names_are_published(write, target):
    output = writer(target, from_crs="4326")
    messages = [write(output, index, places(5, 5 * index)) for index in (0, 1, 1)] + [write(output, 2, [])]
    assert not Path(target).exists()
    output.commit([messages[0], messages[2], messages[3]])
    pattern = f"{target}/*.{target.rpartition('.')[2]}"
    assert len(list(Path().glob(pattern))) == 2
    assert whole(pattern)["n"].to_pylist() == list(range(10))
    assert not [path for path in snapshot() if path.name.startswith(".")]


def test_append_adds_and_overwrite_replaces(write):
    for overwrite, first, expected in [(False, 0, [0]), (False, 1, [0, 1]), (True, 2, [2])]:
        output = writer("out.gpkg", overwrite, layer="towns")
        output.commit([write(output, 0, places(1, first))])
        assert [row["n"] for row in by_number(whole("out.gpkg/*", layer="towns"))] == expected


def test_no_rows_still_give_the_columns(write):
    output = writer("out.parquet")
    output.commit([write(output, index, []) for index in range(3)])
    assert load("out.parquet")[0].names == ["n", "name", "geometry"]


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize(("target", "overwrite"), [("old.shp", True), ("old.shp", False), ("a/b/new.shp", True)])
def test_a_failed_job_leaves_everything_as_it_was(write, target, overwrite, is_published):
    old = writer("old.shp")
    old.commit([write(old, 0, places(3))])
    before, output = snapshot(), writer(target, overwrite)
    message = write(output, 0, places(5))
    with pytest.raises(geoferry.LossError):
        write(output, 1, places(1).set_column(1, "name", pa.array(["long" * 99])))
    if is_published:
        # As when the process that commits is killed.
        output._output.publish([message.attempt])
    output.abort([message, None])
    assert snapshot() == before
    with pytest.raises(geoferry.AccessError, match="the job has ended"):
        write(output, 1, places(5))
    assert snapshot() == before


def test_an_attempt_that_outlives_its_job_leaves_nothing():
    output = writer("out.gpkg")
    with output._output.attempt() as folder:
        output.abort([])
        save(places(1), folder / "late.gpkg")
    assert snapshot() == {}


def test_what_cannot_be_written_is_refused_before_any_task():
    save(places(1), "file.gpkg")
    Path("mine").mkdir()
    shutil.copy("file.gpkg", "mine")
    before = snapshot()
    mapping = types.StructType().add("tags", types.MapType(types.StringType(), types.StringType()))
    for target, options, message in [
        ("file.gpkg", {}, "it is a file, and Spark writes a folder"),
        ("mine", {"to_format": "gpkg"}, "would remove file.gpkg, which is no part"),
        ("out", {}, "format"),
        ("out.gpkg", {"writer_settings.nonsense": "1"}, "NONSENSE"),
        ("out.gpkg", {"geometry": "shape"}, 'no column "shape"'),
        ("out.gpkg", {"schema": mapping}, 'column "tags": geoferry has no type for map'),
        ("out.gpkg", {"__partition_columns": '["n"]'}, "partitionBy"),
        ("s3://bucket/out.gpkg", {}, "files in a folder"),
    ]:
        with pytest.raises(geoferry.Error, match=message):
            writer(target, **options)
    assert snapshot() == before
