"""Fills a folder with each target's first inputs: those in seeds/, and binary ones that GDAL and pyarrow write."""

import datetime as dt
import json
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent

GEOMETRIES = [
    "POINT (1 2)",
    "MULTIPOINT Z ((1 2 3),(7 8 9))",
    "LINESTRING M (0 0 1,3 4 2)",
    "MULTILINESTRING ZM ((0 0 1 2,3 4 5 6),(7 7 1 2,8 9 1 2))",
    "POLYGON ((0 0,0 9,9 9,9 0,0 0),(1 1,2 1,2 2,1 1))",
    "MULTIPOLYGON Z (((0 0 1,0 4 1,4 0 1,0 0 1)),((6 6 1,6 9 1,9 6 1,6 6 1)))",
    "TIN Z (((0 0 0,0 1 0,1 0 0,0 0 0)),((1 1 0,0 1 0,1 0 0,1 1 0)))",
    "POLYHEDRALSURFACE Z (((0 0 0,0 1 0,1 0 0,0 0 0)))",
    "MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0,1 1,2 0),(2 0,0 0))))",
    "GEOMETRYCOLLECTION (POINT EMPTY,MULTICURVE ((0 0,1 1)))",
]
SHAPEFILE_GEOMETRIES = GEOMETRIES[:7]


def by_gdal(wkt: str, target: str, *options: str) -> dict[str, bytes]:
    """The files of a layer with two rows of this geometry, by their names."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = f'Zürich,1,2.5,2024-02-29,1,9007199254740993,2024-02-29T08:05:00Z,"{wkt}"\n,,,,,,,"{wkt}"\n'
        (folder / "rows.csv").write_text("s,i,r,d,b,l,t,WKT\n" + rows, encoding="utf-8")
        (folder / "rows.csvt").write_text("String(8),Integer(3),Real(6.2),Date,Integer(Boolean),Integer64,DateTime,WKT")
        command = ["ogr2ogr", target, "rows.csv", "-oo", "KEEP_GEOM_COLUMNS=NO", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return {file.name: file.read_bytes() for file in sorted(folder.glob("in.*"))}


def joined(files: dict[str, bytes]) -> bytes:
    return b"\n".join(b"@@ %s\n%s" % (name.encode(), content) for name, content in files.items())


def dbase(fields: list[tuple[str, bytes]], version: int) -> bytes:
    """A table of one row, from each field's type and value."""
    record = b" " + b"".join(value for _, value in fields)
    header = struct.pack("<B3xIHH17xB2x", version, 1, 33 + 32 * len(fields), len(record), 0x57)
    described = (struct.pack("<11sc4xB15x", kind.encode(), kind.encode(), len(value)) for kind, value in fields)
    return header + b"".join(described) + b"\r" + record + b"\x1a"


def shapefiles() -> Iterator[bytes]:
    for wkt in SHAPEFILE_GEOMETRIES:
        files = by_gdal(wkt, "in.shp", "-lco", "ENCODING=UTF-8", "-select", "s,i,r,d,b,l")
        yield joined({"in.shp": files["in.shp"]})
        yield joined(files | {"in.prj": b'GEOGCS["a"]'})
    memos = struct.pack("<20xH10x", 32) + b"\xff\xff\x08\x00\x0a\0\0\0ab" + b"\x1a"
    yield joined({"in.dbf": dbase([("M", b"         1"), ("L", b"T"), ("F", b"1e3")], 0x8B), "in.dbt": memos})
    binary = [("M", b"\1\0\0\0"), ("I", b"\7\0\0\0"), ("Y", bytes(8)), ("B", bytes(8)), ("T", b"\0\x80\x25\0\1\0\0\0")]
    yield joined({"in.dbf": dbase(binary, 0x30), "in.fpt": struct.pack(">6xH24xII2s", 32, 1, 2, b"ab")})


def flatgeobufs() -> Iterator[bytes]:
    for index, wkt in enumerate(GEOMETRIES):
        options = ["-lco", "SPATIAL_INDEX=NO"] if index % 3 == 2 else ["-nlt", wkt.split()[0]] if index % 3 else []
        yield by_gdal(wkt, "in.fgb", *options)["in.fgb"]
    yield by_gdal(GEOMETRIES[0], "in.fgb", "-a_srs", "EPSG:4326")["in.fgb"]


def geometries() -> Iterator[bytes]:
    for wkt in GEOMETRIES:
        yield wkt.encode()
        query = "SELECT hex(geom) AS blob FROM rows LIMIT 1"
        with tempfile.NamedTemporaryFile(suffix=".gpkg") as file:
            Path(file.name).write_bytes(by_gdal(wkt, "in.gpkg", "-lco", "GEOMETRY_NAME=geom")["in.gpkg"])
            blob = bytes.fromhex(subprocess.check_output(["sqlite3", file.name, query], text=True))
        yield blob
        yield blob[8 + 8 * [0, 4, 6, 6, 8][blob[3] >> 1 & 7] :]
    yield b"SRID=4326;POINTM(1e3 -.5 NaN)"
    yield struct.pack(">BIIddd", 0, 0xA0000001, 4326, 1, 2, 3)


def parquet(columns: Mapping[str, object], geo: dict[str, object] | None = None, **options: object) -> bytes:
    described = {"version": "1.1.0", "primary_column": "g", "columns": {"g": geo}}
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pq.ParquetWriter(sink, table.schema, **{"compression": "none", "store_schema": False, **options}) as writer:
        writer.write_table(table, row_group_size=3)
        writer.add_key_value_metadata({"geo": json.dumps(described)} if geo else {})
    return bytes(sink.getvalue())


def parquets() -> Iterator[bytes]:
    points = [struct.pack("<BIdd", 1, 1, x, x) for x in (1, 2, 3, 9)]
    sides = ["xmin", "ymin", "xmax", "ymax"]
    covering = {"bbox": {side: ["b", side] for side in sides}}
    boxes = [dict.fromkeys(sides, float(x)) for x in (1, 2, 3, 9)]
    yield parquet({"g": points, "b": boxes}, {"encoding": "WKB", "geometry_types": ["Point"], "covering": covering})
    yield parquet(
        {"g": points}, {"encoding": "WKB", "geometry_types": [], "crs": {"id": {"authority": "EPSG", "code": 4326}}}
    )
    vertex = {"x": 1.0, "y": 2.0, "z": 3.0}
    for encoding, value in [("point", vertex), ("linestring", [vertex] * 2), ("multipolygon", [[[vertex] * 4]])]:
        yield parquet({"g": [value, None]}, {"encoding": encoding, "geometry_types": []}, write_statistics=False)

    texts, moment = {"s": ["ab", None, "abc", "ab"]}, dt.datetime(2024, 2, 29, 8, 5, tzinfo=dt.timezone.utc)
    for compression in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        yield parquet(texts, compression=compression, data_page_version="2.0" if len(compression) > 4 else "1.0")
    for encoding in ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"]:
        encodings = {"s": encoding, "i": "DELTA_BINARY_PACKED", "r": "BYTE_STREAM_SPLIT"}
        yield parquet(texts | {"i": [1, 5, None, 2], "r": [0.5] * 4}, use_dictionary=False, column_encoding=encodings)
    yield parquet({"t": [moment]}, use_deprecated_int96_timestamps=True)
    yield parquet({"t": [moment], "d": [moment.date()], "h": [moment.time()], "b": [True]}, store_schema=True)
    yield parquet({"n": [Decimal("1.50")], "w": [Decimal("1" * 50)], "u": pa.array([bytes(16)], pa.uuid())})
    pairs = pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))
    yield parquet({"l": [[[1, None]]], "m": pairs, "o": [{"a": b"x", "t": moment}]}, write_statistics=False)


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "seeds", folder)
    made = {"shapefile": shapefiles, "flatgeobuf": flatgeobufs, "geometry": geometries, "parquet": parquets}
    for target, inputs in made.items():
        (folder / target).mkdir()
        for index, content in enumerate(inputs()):
            (folder / target / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
