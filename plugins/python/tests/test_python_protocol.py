import json

import pytest

NOTING_WRITER = """
class Writer(Writing):
    def open(self, dataset, parameters):
        super().open(dataset, parameters)
        self.mapping.startIteration()
        note("open", *(line[1] for line in iter(lambda: self.mapping.nextLineWithFilter(self.keyword + "_DEF"), None)))
    def write(self, feature):
        note("write", feature.getAttribute("n"))
        assert feature.getAttribute("n") != 13, "unlucky"
    def startTransaction(self): note("start")
    def commitTransaction(self): note("commit")
    def rollbackTransaction(self): note("rollback")
    def abort(self): note("abort")
    def close(self): note("close"); super().close()
"""


def test_a_reader_is_opened_once_for_the_schema_and_once_for_the_data(desk):
    metafile = """SOURCE_READER TOY -_GRID "$(GRID)" FIXED 5
        SOURCE_SETTINGS
        DEFAULT_VALUE GRID 10
        DEFAULT_VALUE OTHER yes
        END_SOURCE_SETTINGS"""
    classes = """
    class Reader(Reading):
        def open(self, dataset, parameters):
            prefixes = self.keyword, self.type_name
            note(parameters, self.mapping.fetchWithPrefix(*prefixes, "_GRID"),
                 self.mapping.fetchFlagWithPrefix(*prefixes, "_OTHER"), self.mapping.fetchSearchEnvelope(*prefixes),
                 self.mapping.fetchFeatureTypes(*prefixes, parameters, pluginbuilder.kFetchFeatureTypes_IDsAndDEFs),
                 fme.macroValues.get("SourceDataset"))
            self.rest = iter([feature(n="fme_int16" if parameters else 1)])
        readSchema = Reading.read
        def close(self): note("close")
    """
    desk.toy(classes, metafile)
    desk.run("convert", "in.toy", "out.csv", "-r", "GRID=7", "--layer", "things", "--bbox", "1,2,3,4")
    assert desk.notes() == [
        "['in.toy', 'GRID', '7', 'FIXED', '5', '+ID', 'things'] 7 True None ['things'] in.toy",
        "close",
        "[] 7 True ((1.0, 2.0), (3.0, 4.0)) ['things'] in.toy",
        "close",
    ]


def test_values_keep_their_kinds(desk):
    desk.toy("""
    class Reader(Reading):
        def features(self):
            first = feature(whole=2**63, real=0.1, truth=True, text="é", data=b"\\0\\xff", tags=["a", "b"])
            first.setAttribute("fme_type", "fme_no_geom")
            first.setAttribute("parts{0}.size", 3)
            first.setAttributeNullWithType("nothing", fmeobjects.FME_ATTR_INT32)
            return first, feature(text="")
    """)
    desk.run("convert", "in.toy", "out.geojson")
    first = {"whole": 2**63, "real": 0.1, "truth": True, "text": "é", "data": "00FF", "tags": ["a", "b"]}
    assert desk.properties("out.geojson") == [first | {"parts": [{"size": 3}], "nothing": None}, {"text": ""}]


def test_text_takes_its_declared_type_only_where_nothing_changes(desk):
    desk.toy("""
    class Reader(Reading):
        def open(self, dataset, parameters):
            schema = feature(count="fme_int32", code="fme_int32", day="fme_date", bad="fme_date", any="fme_json")
            data = feature(count="12", code="007", day="20240229", bad="20230229", any='{"a": 1}')
            self.rest = iter([schema if parameters else data])
        readSchema = Reading.read
    """)
    desk.run("convert", "in.toy", "out.geojson")
    expected = {"count": 12, "code": "007", "day": "2024-02-29", "bad": "20230229", "any": {"a": 1}}
    assert desk.properties("out.geojson") == [expected]


@pytest.mark.parametrize("rows", [3, 70_000])
def test_a_value_that_is_not_as_declared_is_told_of_and_changes_no_other(desk, rows):
    desk.toy(f"""
    class Reader(Reading):
        def open(self, dataset, parameters):
            texts = ["fme_real64"] if parameters else ["1.50"] * {rows} + ["x"]
            self.rest = (feature(size=text) for text in texts)
        readSchema = Reading.read
    """)
    assert 'declares "size" as real64, but gave other values' in desk.run("convert", "in.toy", "out.geojson").stderr
    assert desk.properties("out.geojson") == [{"size": "1.5"}] * rows + [{"size": "x"}]


@pytest.mark.parametrize(("supports_shim", "order"), [(False, "a0 b0 a1 b1"), (True, "a0 a1 b0 b1")])
def test_features_are_gathered_by_type_only_with_the_shim(desk, supports_shim, order):
    desk.toy(f"""
    class Reader(Reading):
        def hasSupportFor(self, support):
            return {supports_shim} and support == fmeobjects.FME_SUPPORT_FEATURE_TABLE_SHIM
        def features(self): return (feature(layer, n=n) for n in range(2) for layer in "ab")
    class Writer(Writing):
        def write(self, feature): print(feature.getFeatureType(), feature.getAttribute("n"), sep="", file=self.file)
    """)
    desk.run("convert", "in.toy", "out.toy")
    assert desk.read("out.toy").split() == order.split()


def test_a_condition_reaches_a_reader_that_offers_to_search(desk):
    desk.toy("""
    class Reader(Reading):
        def open(self, dataset, parameters):
            self.rest = iter([feature(n="fme_int32")] if parameters else [feature(n=n) for n in range(4)])
        readSchema = Reading.read
        def getProperties(self, category):
            offers = {"fme_search_type": "fme_all_features", "fme_all_features": "fme_test"}
            return [category, offers[category]] if category in offers else None
        def setConstraints(self, search):
            note(*(search.getAttribute(f"fme_test{{0}}.{part}") for part in ("attribute", "operator", "value")))
    """)
    desk.run("convert", "in.toy", "out.geojson", "--where", "n > 2")
    assert (desk.notes(), desk.properties("out.geojson")) == (["n > 2"], [{"n": 3}])


def test_many_batches_arrive_whole_and_in_order(desk):
    desk.toy("""
    class Reader(Reading):
        def features(self):
            reused = feature()
            for n in range(10_000):
                reused.setAttribute("n", n)
                yield reused
    class Writer(Writing):
        def write(self, feature): print(feature.getAttribute("n"), file=self.file)
    """)
    desk.run("convert", "in.toy", "out.toy")
    assert list(map(int, desk.read("out.toy").split())) == list(range(10_000))


def test_transactions_come_at_the_interval(desk):
    desk.toy(NOTING_WRITER)
    desk.geojson("in.geojson", {"n": 1}, {"n": 2}, {"n": 3})
    desk.run("convert", "in.geojson", "out.toy", "--transaction-interval", "2")
    assert ", ".join(desk.notes()) == "open in, start, write 1, write 2, commit, start, write 3, commit, close"


def test_a_failed_write_is_aborted_and_publishes_nothing(desk):
    desk.toy(NOTING_WRITER)
    desk.geojson("in.geojson", {"n": 1}, {"n": 13}, {"n": 3})
    desk.write("out.toy", "old")
    error = desk.error("convert", "in.geojson", "out.toy", "--mode", "replace")
    assert 'out.toy, layer "in", row 2: AssertionError: unlucky' in error
    assert ", ".join(desk.notes()) == "open in, start, write 1, write 13, abort, rollback, close"
    assert desk.read("out.toy") == "old"


def test_a_single_writer_is_told_of_def_lines_and_templates(desk):
    desk.toy("""
    class Writer(Writing):
        def addMappingFileDefLine(self, line): note(*line)
        def write(self, feature): note(feature.getFeatureType(), feature.getAttribute("fme_template_feature_type"))
    """)
    desk.geojson("in.geojson", {"kind": "a"}, {"kind": "b"})
    desk.run("convert", "in.geojson", "out.toy", "--fan-out", "kind")
    assert desk.notes() == ["TOY_1_DEF in kind fme_buffer", "a in", "b in"]


def test_a_def_lines_options_stand_before_its_attributes(desk):
    classes = """
    class Writer(Writing):
        def addMappingFileDefLine(self, line): note(*line[1:])
        def write(self, feature): pass
    """
    desk.toy(classes, "DEF_LINE_TEMPLATE {FME_GEN_GROUP_NAME} toy_mode fast toy_mode fast")
    desk.geojson("in.geojson", {"kind": "a"})
    desk.run("convert", "in.geojson", "out.toy")
    assert desk.notes() == ["in toy_mode fast kind fme_buffer"]


def test_multi_file_writers_share_a_process_and_need_not_close_their_files(desk):
    desk.toy("""
    class Writer(Base, pluginbuilder.FMEWriter):
        def multiFileWriter(self): return True
        def open(self, folder, parameters):
            self.cycle, self.file = self, open(os.path.join(folder, parameters[0] + ".toy"), "w")
            types = self.mapping.fetchFeatureTypes(self.keyword, self.type_name, parameters, "FETCH_IDS_AND_DEFS")
            print(*parameters, *types, file=self.file)
            note(os.getpid())
        def write(self, feature): print(feature.getAttribute("ID"), file=self.file)
    """)
    desk.geojson("in.geojson", {"ID": "a"}, {"ID": "b"})
    desk.run("convert", "in.geojson", "out/", "--to", "toy", "--fan-out", "ID")
    assert [desk.read("out/a.toy"), desk.read("out/b.toy")] == ["a ID fme_buffer a\na\n", "b ID fme_buffer b\nb\n"]
    assert len(set(desk.notes())) == 1


def test_printing_and_logging_leave_the_data_alone(desk):
    desk.toy("""
    class Reader(Reading):
        def features(self):
            print("printed", repr(sys.stdin.read()))
            os.system("echo echoed")
            fmeobjects.FMELogFile().logMessageString("careful", fmeobjects.FME_WARN)
            yield feature(wkt=fmeobjects.FMECoordSysManager().getCoordSysAsOGCDef("LL84")[:6])
    """)
    run = desk.run("convert", "in.toy", "-", "--to", "geojson")
    assert json.loads(run.stdout)["features"][0]["properties"] == {"wkt": "GEOGCS"}
    assert all(text in run.stderr for text in ("printed ''", "echoed", "warning: in.toy: careful"))


def test_a_mapping_files_macros_and_def_lines_reach_the_writer(desk):
    desk.toy("""
    class Writer(Writing):
        def open(self, dataset, parameters):
            super().open(dataset, parameters)
            note(fme.macroValues["OWNER"], *self.mapping.nextLineWithFilter("OUT_DEF"))
        def write(self, feature):
            note(*(repr(feature.getAttribute(name)) for name in feature.getAllAttributeNames()))
    """)
    desk.geojson("in.geojson", {"n": "5", "day": "2024-02-29"})
    lines = ["READER_TYPE GEOJSON", "GEOJSON_DATASET in.geojson", "WRITER_TYPE TOY", "WRITER_KEYWORD OUT"]
    desk.write("job.fme", "\n".join([*lines, "OUT_DATASET out.toy", "OUT_DEF in n fme_int16 day fme_date"]))
    desk.run("run", "job.fme", "--OWNER", "me")
    assert desk.notes() == ["me OUT_DEF in n fme_int16 day fme_date", "5 '20240229'"]


def test_a_multi_writer_of_a_database_is_given_its_feature_type(desk):
    desk.toy("""
    class Writer(Base, pluginbuilder.FMEWriter):
        def multiFileWriter(self): return True
        def open(self, dataset, parameters): note(dataset, *parameters)
        def write(self, feature): pass
    """)
    desk.write("formats/toy.db", "TOY|Toy|DATABASE|OUTPUT|OUTPUT|NO|")
    desk.geojson("in.geojson", {"name": "a"})
    desk.run("convert", "in.geojson", "stores", "--to", "toy")
    assert desk.notes() == ["stores in name fme_buffer"]
