"""Datasets to divide, and ways to compare what is read."""

import os
import struct
from pathlib import Path

import pyarrow as pa

import geoferry


def point(x, y):
    return struct.pack("<BIdd", 1, 1, x, y)


def places(count, first=0):
    numbers = range(first, first + count)
    return pa.table(
        {
            "n": pa.array(numbers, pa.int32()),
            "name": pa.array([None if n % 11 == 0 else f"Zürich {n}" for n in numbers], pa.string()),
            "geometry": pa.array([point(n % 100, n // 100 % 80) for n in numbers], pa.binary()),
        }
    )


def save(table, target, **options):
    geoferry.write(table, target, **{"from_crs": 4326, **options})
    return str(target)


def tiles(folder, files, rows):
    """Every third file has a further column, and every fifth spells a name otherwise and has reals for its integers."""
    for index in range(files):
        table = places(rows, index * rows)
        if index % 3 == 2:
            table = table.append_column("tile", pa.array([index] * rows, pa.int32()))
        if index % 5 == 4:
            table = table.set_column(0, "n", table["n"].cast(pa.float64())).rename_columns({"name": "NAME"})
        save(table, Path(folder) / f"tile{index:03}.shp")
    return str(folder)


def whole(source, **options):
    return pa.table(geoferry.read(source, **options))


def merged(source, **options):
    return whole(source, merge="all", **options)


def joined(parts):
    return pa.concat_tables(pa.table(part.read()) for part in parts)


def by_number(table):
    return table.sort_by("n").to_pylist()


def snapshot(folder="."):
    """Every file and folder, hidden ones included."""
    paths = (Path(root, name) for root, folders, files in os.walk(folder) for name in folders + files)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def workspace(path, source, target, *transformers, reader="", writer=""):
    """The transformers, each a name and its settings, stand in a row."""
    text, previous = f"format = 1\n[readers.source]\ndataset = '{source}'\n{reader}\n", "source"
    for name, settings in transformers:
        text += f"[transformers.{name}]\ninput = '{previous}'\n{settings}\n"
        previous = f"{name}.Passed" if '"Tester"' in settings else name
    Path(path).write_text(f"{text}[writers.out]\ndataset = '{target}'\ninput = '{previous}'\n{writer}\n")
    return str(path)


SOME = ("some", 'type = "Tester"\ntest = "n % 7 <> 3"')
MOVED = ("moved", 'type = "Offsetter"\nx = 0.5')
