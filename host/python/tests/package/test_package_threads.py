"""The GIL, threads and Ctrl-C. A call that kept the GIL or missed a signal would hang, so those run in a child."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import geoferry

PATIENCE_SECONDS = 120
# What runs into the plugin, and which of its calls then waits until the job is cancelled.
CALLS = {
    "convert": ("geoferry.convert('towns.csv', 'out.unruly', mode='replace', formats='formats')", "writer write"),
    "info": ("geoferry.info('out.unruly', formats='formats')", "reader read"),
    "read": ("geoferry.read('out.unruly', formats='formats')", "reader read"),
    "write": (
        "geoferry.write(geoferry.read('towns.csv'), 'out.unruly', mode='replace', formats='formats')",
        "writer write",
    ),
}


@pytest.fixture
def unruly(pytestconfig, towns):
    formats = Path("formats")
    formats.mkdir()
    (formats / "unruly.db").write_text("UNRULY|A test format|FILE|BOTH|BOTH|YES|Files%*.unruly\n")
    source = pytestconfig.rootpath / "tests/end-to-end/plugins/unruly.c"
    library = formats / ("unruly.dylib" if sys.platform == "darwin" else "unruly.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-I", geoferry.get_include(), source, "-o", library], check=True)
    Path("out.unruly").write_text("old\n")


def run_python(code, stuck_at="", sent=None):
    """Sends the signal once stuck.log exists. Returns the status and what was printed."""
    environment = {"PYTHONPATH": str(Path(geoferry.__file__).parents[1]), "UNRULY_DOES": "wait to be cancelled"}
    # A test that runs in the background inherits an ignored SIGINT.
    prelude = "import geoferry, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    child = subprocess.Popen(
        [sys.executable, "-c", prelude + code],
        env={**os.environ, **environment, "UNRULY_AT": stuck_at},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while sent and not Path("stuck.log").exists() and child.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        if sent:
            child.send_signal(sent)
        output = child.communicate(timeout=PATIENCE_SECONDS)[0]
        return child.returncode, output
    finally:
        child.kill()


def assert_the_target_is_as_it_was():
    assert Path("cancelled.log").exists()
    assert Path("out.unruly").read_text() == "old\n"
    assert [name for name in os.listdir() if name.startswith(".")] == []


@pytest.mark.parametrize("name", CALLS)
def test_another_thread_runs_meanwhile_and_ctrl_c_cancels(unruly, name):
    call, stuck_at = CALLS[name]
    code = f"""
import os, threading, time
def interrupt():
    while not os.path.exists("stuck.log"):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    {call}
except KeyboardInterrupt:
    print("then", geoferry.convert("towns.csv", "later.gpkg").written)
"""
    assert run_python(code, stuck_at) == (0, "then 3\n")
    assert_the_target_is_as_it_was()


def test_ctrl_c_cancels_the_jobs_of_other_threads(unruly):
    call, stuck_at = CALLS["convert"]
    code = (
        f"import concurrent.futures as cf\nwith cf.ThreadPoolExecutor() as pool: pool.submit(lambda: {call}).result()"
    )
    status, output = run_python(code, stuck_at, signal.SIGINT)
    assert (status, output.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
    assert_the_target_is_as_it_was()


def test_an_exception_from_any_handler_cancels(unruly):
    call, stuck_at = CALLS["convert"]
    code = f"import sys\nsignal.signal(signal.SIGTERM, lambda *_: sys.exit(7))\n{call}"
    assert run_python(code, stuck_at, signal.SIGTERM) == (7, "")
    assert_the_target_is_as_it_was()


@pytest.mark.parametrize(
    "answer", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nname\n"], ids=["none", "partial"]
)
def test_ctrl_c_ends_the_wait_for_a_server(answer):
    code = f"""
import os, socket, threading, time
server = socket.create_server(("127.0.0.1", 0))
def stall():
    connection, _ = server.accept()
    connection.sendall({answer!r})
    open("stuck.log", "w").close()
    time.sleep(999)
threading.Thread(target=stall, daemon=True).start()
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
geoferry.convert(f"http://127.0.0.1:{{server.getsockname()[1]}}/towns.csv", "out.gpkg")
"""
    assert run_python(code, sent=signal.SIGINT)[0] == -signal.SIGINT
    assert os.listdir() == ["stuck.log"]


def test_ctrl_c_ends_a_stream_and_outlasts_the_consumers_own_exception():
    Path("many.csv").write_text("n\n" + "123456789\n" * 5000)
    code = """
import ctypes, functools, itertools, operator, pyarrow, time
readers = [geoferry.read("many.csv", reader_settings={"CHUNK_BYTES": 500})]
stream = pyarrow.RecordBatchReader.from_stream(readers[0])
# No Python runs between these, as none does within pyarrow.table(geoferry.read(...)).
libc = ctypes.CDLL(None)
steps = [(libc["raise"], signal.SIGINT.value), (libc.usleep, 500_000), (readers.clear,), (stream.read_all,)]
try:
    list(map(operator.methodcaller("__call__"), itertools.starmap(functools.partial, steps)))
except pyarrow.ArrowException as error:
    print(error)
time.sleep(999)
"""
    status, output = run_python(code)
    assert status == -signal.SIGINT and "cancelled" in output and "Exception ignored" not in output


def test_ctrl_c_in_the_callers_own_stream_leaves_nothing():
    code = """
import pyarrow
batch = pyarrow.record_batch({"n": [1]})
def batches():
    yield batch
    signal.raise_signal(signal.SIGINT)
    yield batch
geoferry.write(pyarrow.RecordBatchReader.from_batches(batch.schema, batches()), "out.gpkg")
"""
    assert run_python(code)[0] == -signal.SIGINT
    assert os.listdir() == []


def test_a_program_may_end_with_a_stream_open_and_still_warns():
    Path("many.csv").write_text("n,n\n" + "123456789,1\n" * 5000)
    code = """
reader = geoferry.read("many.csv", reader_settings={"CHUNK_BYTES": 500})
stream = reader.__arrow_c_stream__()
"""
    status, output = run_python(code)
    assert (status, output.count("GeoferryWarning")) == (0, 1)


def test_threads_work_side_by_side():
    def round_trip(number):
        table = pa.table({"n": [number] * 2000, "geometry": [f"POINT (8 {40 + number})"] * 2000})
        geoferry.write(table, f"{number}.gpkg", geometry="geometry", from_crs=4326)
        geoferry.convert(f"{number}.gpkg", f"{number}.parquet", to_crs=3857)
        with pytest.raises(geoferry.AccessError, match=f"absent{number}.csv"):
            geoferry.info(f"absent{number}.csv")
        return pa.table(geoferry.read(f"{number}.parquet"))["n"].to_pylist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, range(16))) == [[number] * 2000 for number in range(16)]


def test_threads_may_share_a_reader(towns):
    with ThreadPoolExecutor(4) as pool, geoferry.read(towns) as reader:
        assert [table.num_rows for table in pool.map(pa.table, [reader] * 12)] == [3] * 12
