"""A workspace on parts, without a JVM."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
from parts_kit import MOVED, SOME, by_number, merged, places, save, snapshot, tiles, whole, workspace

import geoferry
from geoferry.spark._workspace import DividedRun

pytestmark = pytest.mark.filterwarnings("ignore::geoferry.GeoferryWarning")


def run(job, parts=3, **options):
    """Every task runs twice."""
    with DividedRun(job, parts, options) as divided:
        task = pickle.loads(pickle.dumps(divided))
        return divided.commit([[task.run_part(index) for _ in range(2)][1] for index in range(divided.count)])


def counts(result):
    return result.read, result.written, result.filtered, result.rejected


@pytest.mark.parametrize("source", ["a.gpkg", "tiles", "tiles/*.shp"])
@pytest.mark.parametrize("reader", ["", "where = 'n > 4'", "attributes.add.line = 'row_number'"])
def test_the_rows_are_those_of_one_machine(source, reader):
    save(places(60), "a.gpkg"), tiles("tiles", 3, 20)
    alone = geoferry.run(workspace("one.toml", source, "one.gpkg", SOME, MOVED, reader=reader))
    result = run(workspace("job.toml", source, "out.gpkg", SOME, MOVED, reader=reader))
    assert (result.written, result.outputs) == (alone.written, (str(Path("out.gpkg").resolve()),))
    assert reader.startswith("where") or counts(result) == counts(alone)
    assert len(list(Path("out.gpkg").iterdir())) == (1 if source == "a.gpkg" and "line" in reader else 3)
    assert by_number(merged("out.gpkg")) == by_number(merged("one.gpkg"))
    assert not [path for path in snapshot() if path.name.startswith(".")]


def test_every_layer_of_a_file_is_divided():
    save(places(30), "a.gpkg", layer="many")
    save(places(1, 30), "a.gpkg", layer="one", mode="append")
    save(places(0), "a.gpkg", layer="none", mode="append")
    run(workspace("job.toml", "a.gpkg", "out/", writer="format = 'shp'"))
    names = sorted(path.name for path in Path("out").glob("part-*/*.shp"))
    assert names == ["many.shp"] * 3 + ["none.shp", "one.shp"]
    assert merged("out/*/many.shp")["n"].to_pylist() == list(range(30))
    ported = "feature_types.Port = { layer = 'many', where = 'n < 20' }"
    Path(workspace("job.toml", "a.gpkg", "ported.gpkg", reader=ported)).write_text(
        Path("job.toml").read_text().replace("input = 'source'", "input = 'source.Port'")
    )
    assert run("job.toml").written == 20


def test_several_readers_lookups_fan_out_and_relative_parameters(monkeypatch):
    save(places(20), "a.gpkg"), save(places(10, 20), "b.geojson")
    Path("kinds.csv").write_text("n,kind\n" + "".join(f"{n},{'odd' if n % 2 else 'even'}\n" for n in range(30)))
    Path("jobs").mkdir()
    Path("jobs/job.toml").write_text("""
        format = 1
        parameters = { A = {}, OUT = {} }
        readers.a.dataset = "$(A)"
        readers.b.dataset = "../b.geojson"
        transformers.kind = { type = "DatabaseJoiner", input = ["a", "b"], dataset = "../kinds.csv", on = { n = "n" } }
        writers.out = { input = "kind.Joined", dataset = "$(OUT)", fan_out = "@Value(kind).gpkg" }
    """)
    with DividedRun("jobs/job.toml", 2, {"parameters": {"A": "a.gpkg", "OUT": "out"}}) as divided:
        with monkeypatch.context() as elsewhere:
            elsewhere.chdir("jobs")
            reports = [divided.run_part(index) for index in range(divided.count)]
        assert divided.commit(reports).written == 30
    assert sorted(merged("out/*/odd.gpkg", to_crs=4326)["n"].to_pylist()) == list(range(1, 30, 2))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ('type = "Sorter"\nby = "n"', "all the features"),
        ('type = "Counter"\nattribute = "count"', "all the features"),
        ('type = "Dissolver"', "all the features"),
        ('type = "VariableSetter"\nname = "last"\nvalue = "@Value(n)"', "all the features"),
        ('type = "PythonCaller"\nscript = "def process(feature): pass"\nsymbol = "process"', ""),
        ('type = "SystemCaller"\ncommand = "true"', "tried again"),
    ],
)
def test_a_node_that_needs_everything_is_refused_by_name(settings, reason):
    job = workspace("job.toml", "absent.gpkg", "out.gpkg", SOME, ("culprit", settings))
    with pytest.raises(geoferry.UnsupportedError, match=rf"job.toml, line \d+.*: culprit \(\w+\): .*{reason}"):
        run(job)
    assert list(snapshot()) == [Path(job)]


@pytest.mark.parametrize(
    ("line", "name"), [("startup_script = 'pass'", "start-up script"), ("parameters.P.script = 'pass'", "parameter P")]
)
def test_a_script_that_would_run_for_each_part_is_refused(line, name):
    nodes = "readers.source.dataset = 'absent.gpkg'\nwriters.out = { dataset = 'out.gpkg', input = 'source' }"
    Path("job.toml").write_text(f"format = 1\n{line}\n{nodes}\n")
    with pytest.raises(geoferry.UnsupportedError, match=f"the {name} would run for each"):
        run("job.toml")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reader": "max_features = 5"}, r"source \(Reader\): .*counts the features"),
        ({"writer": "mode = 'upsert'\nkey = 'n'"}, r"out \(Writer\): .*by their keys"),
        ({"writer": "publish_early = true"}, r"out \(Writer\): .*publishes early"),
        ({"reader": "layers = 'absent'"}, r'source \(Reader\): there is no layer "absent"'),
        ({"writer": "[writers.schemas]\ndataset = 's.json'\ninput = 'source.Schema'"}, "repeat its schema features"),
        ({"writer": "[writers.inner]\ndataset = 'out.gpkg/a.csv'\ninput = 'source'"}, "inner writes where out does"),
    ],
)
def test_readers_and_writers_that_cannot_be_divided(changes, message):
    with pytest.raises(geoferry.Error, match=message):
        run(workspace("job.toml", save(places(9), "a.gpkg"), "out.gpkg", **changes))


def test_a_rule_decides_for_a_validator_and_a_custom_transformer_is_looked_into():
    save(places(9), "a.gpkg")
    custom = """
        [custom.Checked]
        inputs = ["Input"]
        outputs = { Output = "valid.Passed" }
        [custom.Checked.transformers.valid]
        type = "AttributeValidator"
        input = "Input"
        rules = [{ attributes = "n", check = "%s" }]
    """
    node = ("own", 'type = "Checked"')
    assert run(workspace("job.toml", "a.gpkg", "out.gpkg", node, writer=custom % "not_null")).written == 9
    with pytest.raises(geoferry.UnsupportedError, match=r"own/valid \(AttributeValidator\)"):
        run(workspace("job.toml", "a.gpkg", "out.gpkg", node, writer=custom % "unique"))


def test_a_dynamic_writer_gets_its_schema_in_every_part():
    job = workspace("job.toml", save(places(9), "a.gpkg"), "out.gpkg", writer="schema = 'source'")
    assert run(job).written == 9
    assert merged("out.gpkg").to_pylist() == whole("a.gpkg").to_pylist()


def test_scripts_are_refused():
    job = Path(workspace("job.toml", "$(SOURCE)", "out.gpkg", writer="[parameters]\nSOURCE.script = 'return 1'"))
    with pytest.raises(geoferry.UnsupportedError, match="the parameter SOURCE would run for each"):
        run(job)


def test_an_fme_workspace():
    tiles("tiles", 2, 10)
    shutil.copy(Path(__file__).with_name("gather.fmw"), ".")
    for _ in range(2):
        assert counts(run("gather.fmw")) == (20, 20, 0, 0)
    assert sorted(os.listdir()) == ["gather.fmw", "out", "tiles"]
    assert merged("out/*/places.shp")["n"].to_pylist() == list(range(20))


def test_modes_and_no_log():
    job = Path(workspace("job.toml", save(places(9), "a.gpkg"), "out.gpkg"))
    job.write_text("log_file = 'job.log'\n" + job.read_text())
    run(job)
    with pytest.raises(geoferry.AccessError, match="it exists already"):
        run(job)
    for mode, rows in [("append", 18), ("replace", 9)]:
        run(job, mode=mode)
        assert len(merged("out.gpkg")) == rows
    assert not Path("job.log").exists()
    with pytest.raises(geoferry.UsageError, match="lies where out writes its parts"):
        run(workspace("job.toml", "**/*.gpkg", "out.gpkg"), mode="replace")


def test_warnings_are_summed():
    table = places(9).rename_columns({"name": "a_very_long_name"})
    job = workspace("job.toml", save(table, "a.gpkg"), "out.shp", ("cut", 'type = "3DForcer"\nz = "@Value(absent)"'))
    Path(job).write_text("on_rejected = 'continue'\n" + Path(job).read_text())
    alone = geoferry.run(job)
    for file in Path().glob("out.*"):
        file.unlink()
    with pytest.warns(geoferry.GeoferryWarning) as caught:
        result = run(job)
    assert counts(result) == counts(alone)
    assert any(notice.count == 9 and notice in result.notices for notice in alone.notices)
    assert len(caught) == len({str(warning.message) for warning in caught})


def test_if_one_target_cannot_be_published_none_is():
    second = "[writers.second]\ndataset = 'second.gpkg'\ninput = 'source'"
    job = workspace("job.toml", save(places(9), "a.gpkg"), "out.gpkg", writer=second)
    run(job)
    before = snapshot()
    with pytest.raises(geoferry.AccessError, match="notes.txt"), DividedRun(job, 2, {"mode": "replace"}) as divided:
        reports = [divided.run_part(index) for index in range(2)]
        Path("second.gpkg/notes.txt").touch()
        divided.commit(reports)
    Path("second.gpkg/notes.txt").unlink()
    assert snapshot() == before
