"""What a dataset holds, in a few figures that do not depend on the order of its rows."""

import math
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
import pyogrio
import shapely

# Peers add these, and so do formats.
EXTRAS = {"fid", "ogc_fid", "bbox", "geometry_bbox", "geom_bbox"}
GEOMETRIES = {"geometry", "geom", "wkb_geometry"}


def total_of(values: pa.ChunkedArray) -> float:
    if pa.types.is_temporal(values.type):
        values = values.cast(pa.date32()).cast(pa.int32())
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        return float(pc.sum(values.cast(pa.float64())).as_py())
    counted = pc.value_counts(values.cast(pa.string()).drop_null()).to_pylist()
    return sum(zlib.crc32(entry["values"].encode()) * int(entry["counts"]) for entry in counted)


def figures(path: Path) -> dict[str, float]:
    table = pyarrow.parquet.read_table(path) if path.suffix == ".parquet" else pyogrio.read_arrow(path)[1]
    found = {"rows": table.num_rows}
    if path.suffix in (".gpkg", ".fgb"):
        found["index"] = int(pyogrio.read_info(path)["capabilities"]["fast_spatial_filter"])
    for name in table.column_names:
        if name in GEOMETRIES:
            vertices = shapely.get_coordinates(shapely.from_wkb(table[name].to_numpy(zero_copy_only=False)))
            found |= {"vertices": len(vertices), "x": vertices[:, 0].sum(), "y": vertices[:, 1].sum()}
        elif name.lower() not in EXTRAS:
            # Some peers write a date as text.
            found[name] = total_of(table[name].cast(pa.date32()) if name.startswith("built") else table[name])
    return {name: float(figure) for name, figure in found.items()}


def differences(own: dict[str, float], reference: dict[str, float]) -> list[str]:
    return [key for key in reference if key not in own or not math.isclose(own[key], reference[key], rel_tol=1e-10)]
