"""`geoferry.divide`, and through it the C API, the host and the stock formats' partitions."""

import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parts_kit import joined, merged, places, save, tiles, whole

import geoferry
from geoferry._wording import reworded

pytestmark = pytest.mark.filterwarnings("ignore::geoferry.GeoferryWarning")

DIVISIBLE = ["a.gpkg", "a.shp", "a.fgb", "a.parquet"]


def dataset(name, rows=1000):
    save(places(rows), name)
    if name.endswith(".parquet"):
        pq.write_table(pq.read_table(name), name, row_group_size=64)
    return name


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def unindexed(table, path):
    return save(table, path, writer_settings={"SPATIAL_INDEX": False})


@pytest.mark.parametrize("name", DIVISIBLE)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"isolate": True},
        {"where": "n >= 240 AND n < 777", "select": "name"},
        {"bbox": (10, 2, 30, 8), "to_crs": 3857},
        {"where": "n < 0"},
    ],
    ids=lambda options: ",".join(options),
)
def test_the_parts_of_a_file_add_up(name, options):
    parts = pickle.loads(pickle.dumps(geoferry.divide(dataset(name), parts=4, **options)))
    assert len(parts) == 4
    assert joined(parts).equals(whole(name, **options), check_metadata=True)


@pytest.mark.parametrize("name", DIVISIBLE)
def test_parts_are_of_about_one_size_and_no_more_than_the_rows(name):
    assert all(200 <= len(pa.table(part.read())) <= 300 for part in geoferry.divide(dataset(name), parts=4))
    assert len(geoferry.divide(name)) == 1
    for rows in (0, 1, 3):
        parts = geoferry.divide(dataset(f"{rows}{name}", rows), parts=9)
        assert 1 <= len(parts) <= max(rows, 1)
        assert joined(parts).equals(whole(f"{rows}{name}"))


def test_rowids_may_have_gaps_and_lie_anywhere():
    unindexed(places(500), "a.gpkg")
    change("a.gpkg", "DELETE FROM a WHERE n % 3 = 0 OR n BETWEEN 100 AND 300")
    change(
        "a.gpkg", "UPDATE a SET fid = CASE n WHEN 1 THEN -9223372036854775808 ELSE 9223372036854775807 END WHERE n < 3"
    )
    parts = geoferry.divide("a.gpkg", parts=5)
    assert {len(pa.table(part.read())) for part in parts} <= {39, 40}
    assert joined(parts).equals(whole("a.gpkg"))


def test_plain_tables_are_divided_and_views_are_not():
    save(places(100).drop_columns("geometry"), "a.db3", from_crs=None)
    change("a.db3", "CREATE VIEW v AS SELECT * FROM a")
    for layer, count in [("A", 3), ("v", 1)]:
        parts = geoferry.divide("a.db3", layer=layer, parts=3)
        assert len(parts) == count
        assert joined(parts).equals(whole("a.db3", layer=layer))
    with pytest.raises(geoferry.DataError, match="2 layers"):
        geoferry.divide("a.db3", parts=3)


def test_a_statement_runs_on_the_whole():
    (part,) = geoferry.divide(dataset("a.gpkg"), parts=4, sql="SELECT count(*) AS rows FROM a")
    assert pa.table(part.read()).to_pylist() == [{"rows": 1000}]


def test_deleted_records_and_absent_indexes():
    table = bytearray(Path(dataset("a.shp", 100)).with_suffix(".dbf").read_bytes())
    start, size = (int.from_bytes(table[at : at + 2], "little") for at in (8, 10))
    for row in range(20, 60):
        table[start + row * size] = ord("*")
    Path("a.dbf").write_bytes(table)
    for name in ("a.shp", "a.dbf"):
        parts = geoferry.divide(name, parts=4)
        assert [len(pa.table(part.read())) for part in parts] == [20, 0, 15, 25]
        assert joined(parts).equals(whole(name))
    Path("a.shx").unlink()
    for name in ("a.shp", unindexed(places(100), "a.fgb"), dataset("a.geojson"), dataset("a.shp.zip")):
        (part,) = geoferry.divide(name, parts=4)
        assert joined([part]).equals(whole(name))


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize("name", DIVISIBLE)
def test_an_error_names_the_row_in_the_whole_layer(name, isolate):
    table = places(1000)
    beyond = [shape.as_py() for shape in table["geometry"]]
    beyond[876] = places(1, 0)["geometry"][0].as_py()[:13] + b"\0\0\0\0\0\xc0\x58\x40"
    save(table.set_column(2, "geometry", pa.array(beyond)), name)
    if name.endswith(".parquet"):
        pq.write_table(pq.read_table(name), name, row_group_size=64)
    with pytest.raises(Exception, match=r"row \d+") as plain:
        whole(name, to_crs=3857)
    with pytest.raises(pa.ArrowException, match="cannot be reprojected") as divided:
        joined(geoferry.divide(name, parts=4, to_crs=3857, isolate=isolate))
    # What comes through Arrow has the command's spelling of options.
    assert reworded(str(divided.value), "geoferry_read").endswith(reworded(str(plain.value), "geoferry_read"))
    assert name == "a.fgb" or "row 877" in str(divided.value)


@pytest.mark.parametrize("parts", [1, 4])
@pytest.mark.parametrize("name", DIVISIBLE)
def test_a_file_that_has_changed_fails(name, parts):
    part = geoferry.divide(dataset(name), parts=parts)[-1]
    save(places(999, 1), name, mode="replace")
    with pytest.raises(geoferry.DataError, match=f"{name}: it has changed"):
        part.read()


def test_a_change_beside_the_file_fails():
    part = geoferry.divide(dataset("a.shp"), parts=4)[0]
    Path("a.cpg").write_text("ISO-8859-1")
    with pytest.raises(Exception, match="has changed since"):
        joined([part])

    unindexed(places(100), "a.gpkg")
    with closing(sqlite3.connect("a.gpkg", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        part = geoferry.divide("a.gpkg", parts=4, isolate=True)[0]
        database.execute("DELETE FROM a WHERE n = 50")
        with pytest.raises(Exception, match="has changed since"):
            joined([part])


@pytest.mark.parametrize(
    "options", [{}, {"where": "tile = 5 OR n = 3", "select": "Name,tile"}, {"source_column": "file"}]
)
def test_a_folder_has_the_schema_of_one_read(options):
    tiles("tiles", 12, 5)
    for source in ("tiles", "tiles/*.shp"):
        parts = geoferry.divide(source, parts=6, **options)
        assert len(parts) == 6
        assert joined(parts).equals(merged(source, **options))


def test_values_decide_between_types():
    Path("a.csv").write_text("exact,inexact,blank\n1,9007199254740993,\n")
    Path("b.csv").write_text("exact,inexact,blank\n1.5,1.5,7\n")
    table = joined(geoferry.divide(["a.csv", "b.csv"], parts=2))
    assert table.to_pydict() == {"exact": [1, 1.5], "inexact": ["9007199254740993", "1.5"], "blank": [None, 7]}


def test_a_folder_may_mix_formats_sizes_and_packings():
    for name in ("a.csv.gz", "b.shp.zip", "d.gpx", "e.geojson"):
        save(places(5).drop_columns("n"), f"mixed/{name}")
    save(places(0), "mixed/0.shp", from_crs=None)
    save(places(30), "mixed/c.gpkg")
    options = {"reader_settings": {"INFER_TYPES": False}, "from_crs": 4326}
    files = [f"mixed/{name}" for name in ("0.shp", "a.csv.gz", "b.shp.zip", "c.gpkg", "d.gpx", "e.geojson")]
    # The archives in a folder are not read.
    for source, read in [(files, files), ("mixed", files[:2] + files[3:])]:
        parts = geoferry.divide(source, parts=20, **options)
        assert len(parts) > len(read)
        assert joined(parts).to_pylist() == whole(read, **options).to_pylist()


def test_a_reader_without_a_final_schema():
    save(places(5).drop_columns("n"), "gpx/a.gpx")
    save(places(5).drop_columns("n").append_column("ele", pa.array([1.5] * 5)), "gpx/b.gpx")
    assert joined(geoferry.divide("gpx", parts=2)).equals(whole("gpx/*.gpx"))


def test_a_file_that_is_named_twice_is_read_twice():
    assert len(joined(geoferry.divide([dataset("a.gpkg", 10), "a.gpkg"], parts=4))) == 20


def test_a_part_needs_only_its_own_files():
    first, second = geoferry.divide(tiles("tiles", 2, 5), parts=2)
    Path("tiles/tile001.shp").write_text("damaged")
    shutil.copy("tiles/tile001.shp", "tiles/later.shp")
    assert len(joined([first])) == 5
    for file in Path("tiles").glob("tile001.*"):
        file.unlink()
    with pytest.raises(geoferry.DataError, match="tile001.shp: it has changed or gone"):
        second.read()


def test_a_layer_may_be_in_only_some_files():
    assert joined(geoferry.divide(tiles("tiles", 3, 5), parts=3, layer="tile001"))["n"].to_pylist() == [5, 6, 7, 8, 9]


def test_files_in_two_systems_need_reprojecting():
    save(places(5), "both/a.shp")
    save(places(5), "both/b.shp", to_crs=3857)
    with pytest.raises(pa.ArrowException, match="b.shp, row 1: .*different coordinate systems"):
        joined(geoferry.divide("both", parts=2))
    assert joined(geoferry.divide("both", parts=2, to_crs=4326)).equals(merged("both", to_crs=4326))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("a.gpkg", {"select": "nmae"}, 'no column "nmae"'),
        ("a.gpkg", {"where": "nmae = 1"}, "nmae"),
        ("a.gpkg", {"layer": "b"}, 'no layer "b"'),
        ("a.gpkg", {"reader_settings": {"NONSENSE": 1}}, "NONSENSE"),
        ("a.gpkg", {"parts": 0}, "for parts"),
        ("absent.gpkg", {}, "no such file"),
    ],
)
def test_mistakes_show_before_any_part_is_read(source, options, message):
    dataset("a.gpkg", 3)
    with pytest.raises(geoferry.Error, match=message):
        geoferry.divide(source, **options)


def test_a_damaged_part_is_refused():
    (part,) = geoferry.divide(dataset("a.gpkg", 3))
    for text in ("", "nonsense", part._text[:40], part._text[:-8], "BTkuOS45" + part._text[8:]):
        with pytest.raises(geoferry.UsageError, match="the part is damaged, or was not made by geoferry"):
            geoferry.Part(part._sources, {}, text).read()
