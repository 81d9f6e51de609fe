"""Makes the inputs, from a fixed seed and in batches, so that any size fits in memory."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
# The columns, and the geometries if there are any.
Batch = tuple[dict[str, Any], Array | None]

BATCH = 100_000
KINDS = np.array(["house", "shop", "works", "school", "shed", "chapel", "barn"])
STREETS = np.array(["Mühlweg", "Allée des Érables", "High Street", "Søndergade", 'The "New" Quay, East', "Rua do Poço"])
TOWNS = np.random.default_rng(0).uniform([6.5, 48], [11.5, 54], (500, 2))


def attributes(random: Generator, rows: Array) -> dict[str, Any]:
    count = len(rows)
    numbers = pa.array(random.integers(1, 400, count)).cast(pa.string())
    streets = pa.array(random.choice(STREETS, count), mask=random.random(count) < 0.1)
    return {
        "ref": 20_000_000_000 + 3 * rows,
        "name": pc.binary_join_element_wise(streets, numbers, " "),
        "kind": random.choice(KINDS, count),
        "height": pa.array(random.gamma(2, 5, count).round(2), mask=random.random(count) < 0.05),
        "levels": random.integers(1, 20, count, np.int32),
        "score": random.random(count).round(6),
        "built": pa.array(random.integers(0, 20_000, count, np.int32)).cast(pa.date32()),
    }


def places(random: Generator, rows: Array, total: int) -> Array:
    """Town after town, as surveyed data comes."""
    towns: Array = TOWNS[rows * len(TOWNS) // total]
    return towns + random.normal(0, 0.03, (len(rows), 2))


def outlines(random: Generator, middles: Array, corners: Array, size: float) -> Array:
    ring = np.repeat(np.arange(len(middles)), corners)
    turn = (np.arange(len(ring)) - (np.cumsum(corners) - corners)[ring]) / corners[ring]
    spokes = size * random.uniform(1, 2, len(ring)) * np.exp(2j * np.pi * turn)
    vertices = middles[ring] + np.stack([spokes.real, spokes.imag], 1)
    return np.asarray(shapely.polygons(shapely.linearrings(vertices.round(7), indices=ring)))


def buildings(random: Generator, rows: Array, total: int) -> Batch:
    shapes = outlines(random, places(random, rows, total), 3 + random.geometric(0.2, len(rows)), 8e-5)
    return attributes(random, rows), shapes


def roads(random: Generator, rows: Array, total: int) -> Batch:
    line = np.repeat(np.arange(len(rows)), 2 + random.geometric(0.025, len(rows)))
    steps = random.normal(0, 2e-4, (len(line), 2)).cumsum(0)
    vertices = places(random, rows, total)[line] + steps - steps[np.searchsorted(line, line)]
    return attributes(random, rows), shapely.linestrings(vertices.round(7), indices=line)


def points(random: Generator, rows: Array, total: int) -> Batch:
    lon, lat = places(random, rows, total).round(7).T
    return attributes(random, rows) | {"lon": lon.copy(), "lat": lat.copy()}, None


def visits(random: Generator, rows: Array, total: int) -> Batch:
    return {"visit": rows, "minutes": random.integers(1, 90, len(rows))}, shapely.points(places(random, rows, total))


def owners(random: Generator, rows: Array, total: int) -> Batch:
    """One for each building, in another order."""
    keys = 20_000_000_000 + 3 * (rows * 1_000_003 % total)
    return {
        "building": keys,
        "owner": random.choice(STREETS, len(rows)),
        "tax": random.random(len(rows)).round(4),
    }, None


def wide(random: Generator, rows: Array, total: int) -> Batch:
    columns = {f"{name}{copy}": values for copy in range(30) for name, values in attributes(random, rows).items()}
    return columns, shapely.points(places(random, rows, total))


def long_text(random: Generator, rows: Array, total: int) -> Batch:
    texts = [" ".join(random.choice(STREETS, 300)) for _ in rows]
    return {"ref": rows, "story": texts}, shapely.points(places(random, rows, total))


def huge_polygons(random: Generator, rows: Array, total: int) -> Batch:
    return {"ref": rows}, outlines(random, places(random, rows, total), np.full(len(rows), 50_000), 0.1)


def unsorted(random: Generator, rows: Array, total: int) -> Batch:
    return buildings(random, random.integers(0, total, len(rows)), total)


MAKERS = {
    "buildings": (buildings, 1_000_000),
    "few": (buildings, 200),
    "roads": (roads, 200_000),
    "points": (points, 2_000_000),
    "visits": (visits, 2_000_000),
    "owners": (owners, 1_000_000),
    "wide": (wide, 30_000),
    "long_text": (long_text, 20_000),
    "huge_polygons": (huge_polygons, 150),
    "unsorted": (unsorted, 300_000),
}


def tables(name: str, scale: float) -> Iterator[pa.Table]:
    (make, total), random = MAKERS[name], np.random.default_rng(len(name))
    total = total if name == "few" else max(1, int(total * scale))
    for first in range(0, total, BATCH):
        columns, shapes = make(random, np.arange(first, min(first + BATCH, total)), total)
        if shapes is None:
            yield pa.table(columns)
            continue
        about = {"encoding": "WKB", "geometry_types": [shapes[0].geom_type]}
        geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": about}}
        yield pa.table(columns | {"geometry": shapely.to_wkb(shapes)}, metadata={"geo": json.dumps(geo)})


def made(path: Path, scale: float, converter: Callable[[Path, Path], list[str | Path]]) -> Path:
    """`converter` gives the command that makes another format of a Parquet file."""
    done = path.with_name(f"{path.name}.done")
    if done.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if path.suffix in (".parquet", ".csv"):
        batches = tables(path.stem, scale)
        first = next(batches)
        open_writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
        with open_writer(path, first.schema) as writer:
            writer.write_table(first)
            for table in batches:
                writer.write_table(table)
    else:
        source = made(path.with_suffix(".parquet"), scale, converter)
        subprocess.run(converter(source, path), check=True, stderr=subprocess.DEVNULL)
    done.touch()
    return path
