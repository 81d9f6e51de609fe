"""Times dist/geoferry beside ogr2ogr, DuckDB spatial and SedonaDB, and prints the tables of docs/performance.md."""

import argparse
import multiprocessing
import os
import shutil
import statistics
import subprocess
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

# The seconds, the peak MiB or 0, the MB written and the output's figures.
Outcome = tuple[float, int, float, dict[str, float] | None]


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


def inputs_of(job: jobs.Job, scale: float, converter: Callable[[Path, Path], list[str | Path]]) -> list[Path]:
    folder = ROOT / f"target/race/{scale:g}-{converter.__name__}"
    return [apart("inputs", "made", folder / name, scale, converter) for name in job.sources]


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


def settled(job: jobs.Job, sources: list[Path], runs: int) -> tuple[float, int]:
    """The median seconds and the peak MiB after a first run, which also pays for fetching the source into memory."""
    results = [run("geoferry", job, sources, False) for _ in range(1 + runs)]
    return statistics.median(result[0] for result in results[1:]), max(result[1] for result in results)


def growth(options: argparse.Namespace) -> None:
    print("\n| Route | Time | At ten times the rows | Growth | Peak memory then |\n|---|---|---|---|---|")
    scales = (options.scale, 10 * options.scale)
    for title, job in jobs.ROUTES.items():
        # ogr2ogr would take half an hour to make these.
        sources = [inputs_of(job, scale, by_geoferry) for scale in scales]
        small, large = (settled(job, own, options.runs) for own in sources)
        print(
            f"| {title} | {small[0]:.2f} s | {large[0]:.2f} s | {large[0] / small[0]:.1f}x | {large[1]} MiB |",
            flush=True,
        )
    for own in sources:
        shutil.rmtree(own[0].parent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="routes, shapes, workspaces or growth; by default all")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    tables: dict[str, Mapping[str, jobs.Job]] = {"routes": jobs.ROUTES, "shapes": jobs.SHAPES, "workspaces": jobs.JOBS}
    for part in options.parts or [*tables, "growth"]:
        growth(options) if part == "growth" else race(tables[part], options)
