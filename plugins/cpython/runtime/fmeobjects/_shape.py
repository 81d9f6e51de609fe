"""A geometry as OGC sees it. WKB, WKT and GeoJSON are read into this and written from it."""

import math
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

# x, y, z and measure. Where there is no z it is 0, and where there is no measure it is NaN.
Vertex: TypeAlias = tuple[float, float, float, float]
NO_MEASURE = math.nan


class Kind(IntEnum):
    """The names are WKT's and the values WKB's."""

    POINT = 1
    LINESTRING = 2
    POLYGON = 3
    MULTIPOINT = 4
    MULTILINESTRING = 5
    MULTIPOLYGON = 6
    GEOMETRYCOLLECTION = 7
    CIRCULARSTRING = 8
    COMPOUNDCURVE = 9
    CURVEPOLYGON = 10
    MULTICURVE = 11
    MULTISURFACE = 12
    POLYHEDRALSURFACE = 15
    TIN = 16
    TRIANGLE = 17


_CURVES = (Kind.LINESTRING, Kind.CIRCULARSTRING, Kind.COMPOUNDCURVE)

# What the parts of each kind may be. WKT writes the first without its name. A kind that is not here holds vertices.
PART_KINDS: dict[Kind, tuple[Kind, ...]] = {
    Kind.POLYGON: (Kind.LINESTRING,),
    Kind.TRIANGLE: (Kind.LINESTRING,),
    Kind.MULTIPOINT: (Kind.POINT,),
    Kind.MULTILINESTRING: (Kind.LINESTRING,),
    Kind.MULTIPOLYGON: (Kind.POLYGON,),
    Kind.GEOMETRYCOLLECTION: tuple(Kind),
    Kind.COMPOUNDCURVE: (Kind.LINESTRING, Kind.CIRCULARSTRING),
    Kind.CURVEPOLYGON: _CURVES,
    Kind.MULTICURVE: _CURVES,
    Kind.MULTISURFACE: (Kind.POLYGON, Kind.CURVEPOLYGON),
    Kind.POLYHEDRALSURFACE: (Kind.POLYGON,),
    Kind.TIN: (Kind.TRIANGLE,),
}


class Shape(NamedTuple):
    """Writers give every part the dimensions of the whole."""

    kind: Kind
    has_z: bool
    has_m: bool
    vertices: list[Vertex]
    parts: list["Shape"]


def to_vertices(rows: Iterable[Sequence[float]], has_z: bool, has_m: bool) -> list[Vertex]:
    if has_z:
        return [(x, y, z, m) for x, y, z, m in rows] if has_m else [(x, y, z, NO_MEASURE) for x, y, z in rows]
    return [(x, y, 0.0, m) for x, y, m in rows] if has_m else [(x, y, 0.0, NO_MEASURE) for x, y in rows]


def to_rows(vertices: Iterable[Vertex], has_z: bool, has_m: bool = False) -> list[tuple[float, ...]]:
    if has_m and not has_z:
        return [(x, y, m) for x, y, _, m in vertices]
    width = 2 + has_z + has_m
    return [vertex[:width] for vertex in vertices]
