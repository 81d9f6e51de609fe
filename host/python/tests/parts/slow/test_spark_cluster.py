"""A real cluster on this machine, with two executor processes."""

import os
import sys
import uuid
from pathlib import Path

import pyarrow as pa
import pyspark
import pytest
from parts_kit import MOVED, SOME, merged, places, save, snapshot, tiles, workspace
from pyspark import TaskContext
from pyspark.sql import SparkSession, functions

import geoferry
import geoferry.spark
from geoferry.spark._workspace import DividedRun

pytestmark = pytest.mark.filterwarnings("ignore::geoferry.GeoferryWarning")

LARGE = 1_000_000


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    # Workers keep their folders in SPARK_HOME.
    home = tmp_path_factory.mktemp("spark")
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(Path(geoferry.__file__).parents[1]),
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    }
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": str(home),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.task.maxFailures": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        for name, value in environment.items():
            patch.setenv(name, value)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.cores.max", "2")
        with builder.config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module", params=["one large GeoPackage", "100 Shapefiles"])
def source(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    return tiles(folder, 100, 500) if "Shapefiles" in request.param else save(places(LARGE), folder / "large.gpkg")


def assert_same_rows(found, expected):
    expected = expected.sort_by("n")
    assert found.column_names == expected.column_names
    assert found.sort_by("n").cast(expected.schema).equals(expected)


@pytest.fixture
def trouble(folder):
    """A function that kills its Python process in the first attempt of the second task, and a check that it did."""
    notes = folder / "attempts"
    notes.mkdir()

    def strike():
        context = TaskContext.get()
        # The parent is the daemon that one executor has for its Python processes.
        (notes / f"{context.partitionId()} {context.attemptNumber()} {os.getppid()} {uuid.uuid4()}").touch()
        if (context.partitionId(), context.attemptNumber()) == (1, 0):
            os._exit(1)

    yield strike
    attempts = [note.name.split() for note in notes.iterdir()]
    assert {attempt for task, attempt, *_ in attempts if task == "1"} == {"0", "1"}
    assert len({executor for _, _, executor, _ in attempts}) == 2


def load(spark, source, **options):
    return spark.read.format("geoferry").options(parts=4, **options).load(source)


def test_reading(spark, source):
    options = {"where": "n % 2 = 0", "select": "name,n", "to_crs": 3857}
    frame = load(spark, source, **options)
    assert frame.rdd.getNumPartitions() == 4
    assert_same_rows(frame.toArrow(), merged(source, **options))


def test_reading_when_a_task_fails_midway(spark, source, trouble):
    def pass_on(batches):
        for batch in batches:
            yield batch
            trouble()

    frame = load(spark, source)
    assert_same_rows(frame.mapInArrow(pass_on, frame.schema).toArrow(), merged(source))


def test_writing_when_a_task_fails_after_it_has_written(spark, source, folder, trouble):
    class Unlucky(geoferry.spark.GeoferryDataSource):
        @classmethod
        def name(cls):
            return "unlucky"

        def writer(self, schema, overwrite):
            writer = super().writer(schema, overwrite)
            own = type(writer).write
            writer.write = lambda batches: (own(writer, batches), trouble())[0]
            return writer

    spark.dataSource.register(Unlucky)
    load(spark, source).write.format("unlucky").mode("overwrite").save(str(folder / "out.parquet"))
    assert len(os.listdir("out.parquet")) == 4
    assert sorted(os.listdir()) == ["attempts", "out.parquet"]
    assert_same_rows(merged("out.parquet"), merged(source))
    assert geoferry.info("out.parquet")[0].geometry.crs.code == "EPSG:4326"


def test_a_workspace_when_a_task_fails_after_it_has_written(spark, source, trouble, monkeypatch):
    class Unlucky(DividedRun):
        def run_part(self, index):
            return (super().run_part(index), trouble())[0]

    monkeypatch.setattr("geoferry.spark._workspace.DividedRun", Unlucky)
    merging = "merge = 'all'"
    alone = geoferry.run(workspace("one.toml", source, "one.gpkg", SOME, MOVED, reader=merging))
    result = geoferry.spark.run(spark, workspace("job.toml", source, "out.gpkg", SOME, MOVED, reader=merging), parts=4)
    assert (result.read, result.written, result.filtered) == (alone.read, alone.written, alone.filtered)
    assert len(os.listdir("out.gpkg")) == 4
    assert_same_rows(merged("out.gpkg"), merged("one.gpkg"))


def test_save_modes_and_a_job_that_fails(spark, folder):
    frame, target = load(spark, save(places(8), folder / "a.gpkg")), str(folder / "out.shp")
    frame.write.format("geoferry").mode("append").save(target)
    frame.where("n < 3").write.format("geoferry").mode("append").save(target)
    assert len(merged(target)) == 11
    before = snapshot()
    too_long = frame.withColumn("name", functions.repeat("name", functions.col("n") * 5))
    with pytest.raises(Exception, match="allow_loss=True"):
        too_long.write.format("geoferry").mode("overwrite").save(target)
    with pytest.raises(Exception, match="UNSUPPORTED_DATA_SOURCE_SAVE_MODE"):
        frame.write.format("geoferry").save(target)
    assert snapshot() == before
    load(spark, target).where("n = 7").write.format("geoferry").mode("overwrite").save(target)
    assert merged(target)["n"].to_pylist() == [7]


def test_every_type_passes_through_the_jvm(spark, folder):
    geoferry.spark.register(spark)
    types = [pa.int8(), pa.uint64(), pa.float32(), pa.decimal128(25, 2), pa.bool_(), pa.string()]
    types += [pa.timestamp("us"), pa.timestamp("ns", "UTC")]
    columns = {
        f"c{index}": pa.array([1000 if pa.types.is_timestamp(own) else 1, None]).cast(own)
        for index, own in enumerate(types)
    }
    table = pa.table({"n": [0, 1], **columns, "day": pa.array([1, None], pa.date32()), "nested": [[{"a": 1}], None]})
    geoferry.write(table, "a.parquet")
    load(spark, str(folder / "a.parquet")).write.format("geoferry").mode("append").save(str(folder / "out.parquet"))
    assert_same_rows(merged("out.parquet"), table)
