"""Runs SQL in DuckDB spatial or SedonaDB, and gives the seconds without the start of Python."""

import time
from importlib import resources
from pathlib import Path
from typing import Any

GDAL_DRIVERS = {".gpkg": "GPKG", ".geojson": "GeoJSON", ".fgb": "FlatGeobuf", ".shp": "ESRI Shapefile"}


def duckdb_source(connection: Any, path: Path) -> str:
    if path.suffix == ".csv":
        return f"SELECT *, ST_Point(lon, lat) AS geometry FROM '{path}'"
    if path.suffix == ".parquet":
        return f"SELECT * FROM '{path}'"
    reader = "ST_ReadSHP" if path.suffix == ".shp" else "ST_Read"
    table = f"{reader}('{path}')"
    name = next((row[0] for row in connection.execute(f"DESCRIBE FROM {table}").fetchall() if "GEOMETRY" in row[1]), "")
    geometry = f", {name} AS geometry" if name else ""
    return f"SELECT COLUMNS(c -> lower(c) NOT IN ('fid', 'ogc_fid', '{name}')){geometry} FROM {table}"


def duckdb(sql: str, sources: list[Path], target: Path) -> float:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    package = Path(str(resources.files("duckdb_extension_spatial")))
    connection.load_extension(str(next(package.rglob("spatial.duckdb_extension"))))
    connection.execute("SET geometry_always_xy = true")
    options = (
        "FORMAT parquet" if target.suffix == ".parquet" else f"FORMAT gdal, DRIVER {GDAL_DRIVERS[target.suffix]!r}"
    )
    if target.suffix == ".shp":
        options += ", LAYER_CREATION_OPTIONS 'ENCODING=UTF-8'"
    views = ", ".join(f"{path.stem} AS ({duckdb_source(connection, path)})" for path in sources)
    started = time.perf_counter()
    connection.execute(f"COPY (WITH {views} {sql}) TO '{target}' ({options})")
    return time.perf_counter() - started


def sedonadb(sql: str, sources: list[Path], target: Path) -> float:
    import pyogrio  # noqa: F401 (so that loading it is not timed)
    import sedonadb

    connection = sedonadb.connect()
    started = time.perf_counter()
    for path in sources:
        if path.suffix == ".csv":
            frame = connection.sql(f"SELECT *, ST_SetSRID(ST_Point(lon, lat), 4326) AS geometry FROM '{path}'")
        elif path.suffix == ".parquet":
            frame = connection.read_parquet(path)
        else:
            frame = connection.read_pyogrio(path)
            frame.to_view(f"{path.stem}_file")
            named = (f"{name} AS geometry" if name in ("geom", "wkb_geometry") else name for name in frame.columns)
            frame = connection.sql(f"SELECT {', '.join(named)} FROM {path.stem}_file")
        frame.to_view(path.stem)
    result = connection.sql(sql)
    (result.to_parquet if target.suffix == ".parquet" else result.to_pyogrio)(target)
    return time.perf_counter() - started
