"""Times dist/geoferry beside ogr2ogr, DuckDB spatial and SedonaDB, and prints the tables of docs/performance.md."""

import argparse
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import jobs

ROOT = Path(__file__).parents[3]
GEOFERRY = ROOT / "dist/geoferry"
# A run that takes longer than this varies too little to be worth repeating.
LONG_SECONDS = 6
# About twice what the files of a run at ten times the rows take.
WARM_BYTES = 14 << 30

# The seconds, the peak MiB or 0, the MB written and the output's figures.
Outcome = tuple[float, int, float, dict[str, float] | None]
Converter = Callable[[Path, Path], list[str | Path]]


def apart(module: str, function: str, *arguments: object) -> Any:
    """Calls it in a fresh process. This one stays small, because a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, module, function, arguments).result()


def call(module: str, function: str, arguments: tuple[object, ...]) -> Any:
    return getattr(__import__(module), function)(*arguments)


def by_ogr2ogr(source: Path, target: Path) -> list[str | Path]:
    return ["ogr2ogr", "-a_srs", "EPSG:4326", *["-lco", "ENCODING=UTF-8"] * (target.suffix == ".shp"), target, source]


def by_geoferry(source: Path, target: Path) -> list[str | Path]:
    return [GEOFERRY, "convert", source, target, "--mode", "replace"]


def run(who: str, job: jobs.Job, sources: list[Path], verifies: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        target, peak = Path(folder) / f"out{job.suffix}", 0
        os.sync()
        if who in ("duckdb", "sedonadb"):
            seconds = apart("peers", who, job.sql(who), sources, target)
        else:
            command = [GEOFERRY if who == "geoferry" else who, *getattr(job, who)(sources, target)]
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
            seconds, peak = time.perf_counter() - started, usage.ru_maxrss // 1024
            if status:
                raise SystemExit(f"this failed: {' '.join(map(str, command))}")
        size = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
        return seconds, peak, size, apart("content", "figures", target) if verifies else None


def measure(who: str, job: jobs.Job, sources: list[Path], runs: int) -> Outcome:
    results = [run(who, job, sources, True)]
    results += [run(who, job, sources, False) for _ in range(runs - 1) if results[0][0] < LONG_SECONDS]
    seconds = statistics.median(result[0] for result in results)
    return seconds, max(result[1] for result in results), *results[0][2:]


def folder_of(scale: float, converter: Converter) -> Path:
    return ROOT / f"target/race/{scale:g}-{converter.__name__}"


def inputs_of(job: jobs.Job, scale: float, converter: Converter) -> list[Path]:
    return [apart("inputs", "made", folder_of(scale, converter) / name, scale, converter) for name in job.sources]


def race(table: Mapping[str, jobs.Job], options: argparse.Namespace) -> None:
    peers = list(dict.fromkeys(peer for job in table.values() for peer in job.peers))
    print(f"\n| Job | geoferry | Its peak memory | {' | '.join(peers)} | Lead |\n{'|---' * (len(peers) + 4)}|")
    leads = []
    for title, job in table.items():
        sources = inputs_of(job, options.scale, by_ogr2ogr)
        results = {who: measure(who, job, sources, options.runs) for who in ["geoferry", *job.peers]}
        wrong = {who: apart("content", "differences", results[who][3], results[job.peers[0]][3]) for who in results}
        seconds, peak, size, _ = results["geoferry"]
        if wrong["geoferry"]:
            raise SystemExit(f"{title}: the result differs from {job.peers[0]}'s in {wrong['geoferry']}")
        if job.suffix == ".parquet" and "ogr2ogr" in results and size > results["ogr2ogr"][2]:
            print(f"(the next output has {size:.1f} MB, and ogr2ogr's {results['ogr2ogr'][2]:.1f})")
        cells = {who: f"differs in {wrong[who][0]}" if wrong[who] else f"{results[who][0]:.2f} s" for who in job.peers}
        leads.append(min(results[who][0] for who in job.peers if not wrong[who]) / seconds)
        others = " | ".join(cells.get(who, "") for who in peers)
        print(f"| {title} | {seconds:.2f} s | {peak} MiB | {others} | {leads[-1]:.1f}x |", flush=True)
    print(f"\nThe lead's geometric mean is {statistics.geometric_mean(leads):.1f}x.")


def warm_memory(scale: float) -> None:
    """A virtual machine may hand free memory back to its host, and pay for it anew. Only large runs meet that."""
    free = os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    size = int(min(0.9 * free, scale * WARM_BYTES))
    subprocess.run([sys.executable, "-c", f"import numpy; numpy.ones({size}, 'u1')"], check=True)


def uncache_all_but(source: Path) -> None:
    """The other routes' sources would fill the memory, and only the large runs would pay for evicting them."""
    os.sync()
    for path in source.parent.iterdir():
        if path.suffix != source.suffix and not (source.suffix == ".shp" and path.suffix in (".dbf", ".shx")):
            with path.open() as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def at_both_sizes(job: jobs.Job, options: argparse.Namespace) -> tuple[float, float, int]:
    """The median seconds of each, and the peak MiB. The sizes take turns, since the machine's speed drifts."""
    # ogr2ogr would take half an hour to make these.
    small, large = (inputs_of(job, scale, by_geoferry) for scale in (options.scale, 10 * options.scale))
    uncache_all_but(large[0])
    smalls, larges = [], []
    for _ in range(options.runs):
        warm_memory(options.scale)
        smalls += [run("geoferry", job, small, False)[0] for _ in range(3)]
        larges.append(run("geoferry", job, large, False))
    return statistics.median(smalls), statistics.median(own[0] for own in larges), max(own[1] for own in larges)


def growth(options: argparse.Namespace) -> None:
    print("\n| Route | Time | At ten times the rows | Growth | Peak memory then |\n|---|---|---|---|---|")
    for title, job in jobs.ROUTES.items():
        small, large, peak = at_both_sizes(job, options)
        print(f"| {title} | {small:.2f} s | {large:.2f} s | {large / small:.1f}x | {peak} MiB |", flush=True)
    for scale in (options.scale, 10 * options.scale):
        shutil.rmtree(folder_of(scale, by_geoferry))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="routes, shapes, workspaces or growth; by default all")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    tables: dict[str, Mapping[str, jobs.Job]] = {"routes": jobs.ROUTES, "shapes": jobs.SHAPES, "workspaces": jobs.JOBS}
    for part in options.parts or [*tables, "growth"]:
        growth(options) if part == "growth" else race(tables[part], options)
