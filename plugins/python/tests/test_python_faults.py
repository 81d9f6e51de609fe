import os
import signal
import subprocess
import sys
import time

import pytest


def reader_that(desk, statement):
    desk.toy(f"""
    def deep():
        {statement}
    class Reader(Reading):
        def features(self):
            yield feature(n=1)
            yield deep()
        def abort(self): note("abort")
        def close(self): note("close")
    """)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


def test_an_exception_fails_the_job_with_the_plugins_frames(desk):
    reader_that(desk, "return 1 / 0")
    error = desk.error("convert", "in.toy", "out.csv")
    assert error.startswith("error: in.toy: ZeroDivisionError: division by zero\nTraceback (most recent call last):")
    assert 'toy.py", line' in error and "return 1 / 0" in error and "geoferry_worker" not in error
    assert desk.notes() == ["abort", "close"] and not desk.has("out.csv")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("FMEFeature().noSuchCall()", "fmeobjects.FMEFeature.noSuchCall is not provided by geoferry"),
        ("from pluginbuilder import FMENothing", "pluginbuilder.FMENothing is not provided by geoferry"),
        ("raise fmeobjects.FMEException('no good')", "FMEException: no good"),
        ("return {}", "read must return an FMEFeature or None, not dict"),
        ("return feature(name='\\udcff')", "lone surrogate"),
        ("return feature(n=10**40)", "more than 38 digits"),
        ("sys.exit(0)", "SystemExit: 0"),
        ("os._exit(3)", "Python ended with exit status 3"),
        ("os.kill(os.getpid(), 9)", "Python ended with signal 9 (SIGKILL)"),
        ("(", "SyntaxError"),
    ],
)
def test_a_fault_is_named(desk, statement, message):
    reader_that(desk, statement)
    assert message in desk.error("convert", "in.toy", "out.csv")
    assert not desk.has("out.csv")


def test_a_hang_ends_at_the_timeout(desk):
    reader_that(desk, "note(os.getpid()); time.sleep(600)")
    assert "hung while reading" in desk.error("convert", "in.toy", "out.csv", "--plugin-timeout", "3")
    eventually(lambda: has_ended(desk.notes()[0]))


@pytest.mark.parametrize(
    ("stop", "waiting", "calls"),
    [
        (signal.SIGINT, "time.sleep(600)", ["abort", "close"]),
        (signal.SIGINT, "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)", []),
        (signal.SIGKILL, "time.sleep(600)", []),
    ],
)
def test_python_and_its_children_do_not_outlive_a_stopped_job(desk, stop, waiting, calls):
    starting = "import subprocess; child = subprocess.Popen(['sleep', '600'])"
    before, _, last = waiting.rpartition("; ")
    reader_that(desk, "; ".join(filter(None, [starting, before, "note(os.getpid(), child.pid)", last])))
    job = desk.start("convert", "in.toy", "out.csv")
    eventually(lambda: desk.has("notes") and desk.notes())
    job.send_signal(stop)
    job.communicate(timeout=60)
    pids, *made = desk.notes()
    assert job.returncode != 0 and made == calls and not desk.has("out.csv")
    eventually(lambda: all(map(has_ended, pids.split())))


def test_python_ends_as_a_program_does_before_geoferry(desk):
    reader_that(desk, "import atexit; atexit.register(note, os.getpid())")
    desk.start("convert", "in.toy", "out.csv").wait(60)
    assert desk.notes()[0] == "close" and has_ended(desk.notes()[1])


def test_the_interpreter_is_the_one_that_is_named(desk):
    reader_that(desk, "return feature(prefix=sys.prefix)")
    environment = desk.folder / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    desk.python = []
    choices = [
        ({"GEOFERRY_PYTHON": "absent"}, ["--python", "environment"]),
        ({"GEOFERRY_PYTHON": str(environment / "bin" / "python"), "VIRTUAL_ENV": "absent"}, []),
        ({"GEOFERRY_PYTHON": "", "VIRTUAL_ENV": str(environment)}, []),
        ({"VIRTUAL_ENV": "", "PATH": str(environment / "bin")}, []),
    ]
    for variables, option in choices:
        desk.variables |= variables
        desk.run("convert", "in.toy", "out.geojson", "--mode", "replace", *option)
        assert os.path.samefile(desk.properties("out.geojson")[1]["prefix"], environment)


def test_without_a_fit_python_only_its_formats_fail(desk):
    reader_that(desk, "pass")
    desk.python, desk.variables["PATH"] = [], str(desk.folder)
    assert "python3 (on PATH) was not found; name Python 3.10" in desk.error("convert", "in.toy", "out.csv")
    assert "TOY" in desk.run("formats").stdout
    desk.geojson("in.geojson", {"n": 1})
    desk.run("convert", "in.geojson", "out.csv")
    for script, fault in [("printf '\\003\\011' >&0; read -r _", "is Python 3.9"), ("exit 4", "exit status 4")]:
        desk.write("pretender", f"#!/bin/sh\n{script}\n").chmod(0o755)
        assert fault in desk.error("formats", "toy", "--python", "./pretender")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_plugins_own_threads_and_processes_do_not_disturb_the_channel(desk, method):
    desk.toy(f"""
    import multiprocessing, multiprocessing.pool
    def logged(n):
        fmeobjects.FMELogFile().logMessageString("x" * 100_000)
        return n
    class Reader(Reading):
        def features(self):
            with multiprocessing.get_context("{method}").Pool(2) as pool, multiprocessing.pool.ThreadPool(2) as threads:
                for each in (pool, threads):
                    yield from (feature(n=n) for n in each.imap(logged, range(20)))
    """)
    desk.run("convert", "in.toy", "out.geojson")
    assert [row["n"] for row in desk.properties("out.geojson")] == [*range(20), *range(20)]


@pytest.mark.parametrize(
    ("kind", "is_multi_file", "target", "cause"),
    [("FILE", True, "out.toy", "its multiFileWriter is true"), ("DIR", False, "out/", "its .db file says so")],
)
def test_a_writer_that_opens_its_folder_as_a_file_is_told_why_it_is_one(desk, kind, is_multi_file, target, cause):
    desk.toy(f"""
    class Writer(Writing):
        def multiFileWriter(self): return {is_multi_file}
    """)
    desk.write("formats/toy.db", f"TOY|Toy|{kind}|BOTH|BOTH|YES|Toys%*.toy")
    desk.geojson("in.geojson", {"n": 1})
    error = desk.error("convert", "in.geojson", target, "--to", "toy")
    assert f"is a folder because {cause}" in error and 'open(dataset, "w")' in error and "''" not in error
