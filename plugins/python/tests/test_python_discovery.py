import zipfile

import pytest

READER = """
class Reader(Reading):
    def features(self):
        import csv
        yield feature(module=__name__, csv=csv.QUOTE_ALL)
"""


def module_that_reads(desk):
    desk.run("convert", "in.toy", "out.geojson", "--mode", "replace")
    return desk.properties("out.geojson")[0]["module"]


@pytest.mark.parametrize(
    ("metafile", "file", "module"),
    [
        ("", "Toy.py", "Toy"),
        ("", "toy/__init__.py", "toy"),
        ("PLUGIN_NAME other", "other.py", "other"),
        ("PLUGIN_NAME maker.toys", "maker/toys.py", "maker.toys"),
        ("PLUGIN_NAME csv", "csv.py", "geoferry_format_csv"),
    ],
)
def test_a_module_is_found_beside_its_metafile(desk, metafile, file, module):
    desk.declare(metafile=metafile)
    desk.write(f"formats/{file}", desk.source(READER))
    desk.write("formats/csv.so", "as among the stock formats")
    desk.write("csv.py", "raise RuntimeError('the current folder is not searched')")
    assert module_that_reads(desk) == module


@pytest.mark.parametrize("has_data", [False, True])
def test_an_unpacked_package_brings_its_wheels(desk, has_data):
    package = "formats/maker.toys-1.0.0"
    desk.write(f"{package}/package.yml", "fpkg_version: 1")
    desk.declare(metafile="PLUGIN_NAME fmepy_toys", folder=f"{package}/formats")
    wheel = desk.write(f"{package}/python/fme_toys-1.0.0-py3-none-any.whl", "")
    with zipfile.ZipFile(wheel, "w") as archive:
        reading = "open(os.path.join(os.path.dirname(__file__), 'codes.txt')).close()" if has_data else ""
        archive.writestr("fmepy_toys/__init__.py", desk.source(READER) + reading)
        archive.writestr("fmepy_toys/codes.txt" if has_data else "fme_toys-1.0.0.dist-info/METADATA", "")
    assert module_that_reads(desk) == "fmepy_toys"


def test_what_is_absent_is_named(desk):
    desk.declare(metafile="PLUGIN_NAME absent")
    assert "there is no module absent in" in desk.error("formats", "toy")
    desk.write("formats/absent.py", "import not_installed")
    assert "No module named 'not_installed'" in desk.error("formats", "toy")
    desk.write("formats/absent.py", "")
    assert "absent.py does not define FME_createReader" in desk.error("convert", "in.toy", "out.csv")
    desk.write("formats/maker.toys-1.0.0.fpkg", "")
    assert "unpack it" in desk.run("formats").stderr


def test_the_check_finds_a_fault_in_python(desk):
    desk.run("plugin", "new", "pins", "--lang", "python")
    desk.write(
        "pins/pins.py", desk.read("pins/pins.py").replace("self.file.close()", "self.file.close(); del self.file")
    )
    report = desk.run("plugin", "check", "pins/pins.py", "--rule", "repeated-close", status=1).stdout
    assert "FAIL  repeated-close" in report and "AttributeError" in report
