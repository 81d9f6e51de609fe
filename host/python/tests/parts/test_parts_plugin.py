"""A stranger's partitions, in C: the host's use of them, and the rule of `plugin check`."""

import json
import subprocess
from pathlib import Path

import pytest
from parts_kit import joined, whole

import geoferry


def build(fault=""):
    Path("plugin").mkdir()
    Path("plugin/numbers.db").write_text("NUMBERS|Numbers|FILE|INPUT|BOTH|NO|Numbers%*.numbers\n")
    Path("some.numbers").write_text("100")
    source = Path(__file__).with_name("numbers.c")
    flags = ["-shared", "-fPIC", f"-I{geoferry.get_include()}", f'-DFAULT="{fault}"']
    subprocess.run(["cc", *flags, source, "-o", "plugin/numbers.so"], check=True)


def checked():
    program = Path(geoferry.get_include()).with_name("geoferry")
    words = ["plugin", "check", "plugin", "--sample", "some.numbers", "--rule", "partitions", "--json"]
    report = json.loads(subprocess.run([program, *words], stdout=subprocess.PIPE).stdout)
    return report["formats"][0]["rules"][-1]


@pytest.mark.parametrize("isolate", [False, True])
def test_features_come_in_parts(isolate):
    build()
    parts = geoferry.divide("some.numbers", parts=3, formats="plugin", isolate=isolate)
    assert [len(joined([part])) for part in parts] == [33, 33, 34]
    assert joined(parts).equals(whole("some.numbers", formats="plugin"))


def test_isolation_survives_a_crash_in_dividing():
    build("crashes")
    with pytest.raises(geoferry.Error, match="the NUMBERS plugin crashed"):
        geoferry.divide("some.numbers", parts=3, formats="plugin", isolate=True)


def test_sound_partitions_pass_the_check():
    build()
    assert {"rule": "partitions", "status": "passed"}.items() <= checked().items()


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        ("overlaps", "gave 101 rows instead of 100"),
        ("ignores", "gave 200 rows instead of 100"),
        ("misnumbers", "partition 2 of 2 of numbers has rows_before 0, and 50 came"),
        ("too-many", "divide gave 2 partitions, and at most 1 were wanted"),
        ("no-schema", "has partitions, but does not tell its layers"),
        ("crashes", "in the reader's divide"),
    ],
)
def test_the_check_finds_faults(fault, seen):
    build(fault)
    rule = checked()
    assert rule["status"] == "failed"
    assert any(seen in finding["seen"] for finding in rule["findings"]), rule
