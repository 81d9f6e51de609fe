"""Converts spatial data between formats, runs workspaces, and exchanges layers with any library that speaks Arrow.

geoferry.convert("roads.shp", "roads.gpkg", to_crs="EPSG:25832")
roads = geopandas.GeoDataFrame.from_arrow(geoferry.read("roads.gpkg", where="lanes > 2"))
geoferry.write(roads, "wide.parquet")
"""

from ._errors import AccessError, DataError, Error, GeoferryWarning, LossError, UnsupportedError, UsageError
from ._functions import convert, info, read, run, write
from ._library import VERSION, get_include
from ._parts import Part, divide
from ._reader import Reader
from ._results import Column, Crs, Geometry, Layer, Notice, Result

__version__ = VERSION

__all__ = [
    "AccessError",
    "Column",
    "Crs",
    "DataError",
    "Error",
    "GeoferryWarning",
    "Geometry",
    "Layer",
    "LossError",
    "Notice",
    "Part",
    "Reader",
    "Result",
    "UnsupportedError",
    "UsageError",
    "convert",
    "divide",
    "get_include",
    "info",
    "read",
    "run",
    "write",
]
