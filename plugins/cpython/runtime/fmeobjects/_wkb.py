"""Well-known binary. It reads either byte order and PostGIS's flags, and writes little-endian ISO."""

import math
import struct
from itertools import chain

from ._errors import FMEException
from ._shape import PART_KINDS, Kind, Shape, Vertex, to_vertices

_KINDS = {kind.value: kind for kind in Kind}
_HEADER = struct.Struct("<BI").pack
_OF_BARE_RINGS = (Kind.POLYGON, Kind.TRIANGLE)
_POSTGIS_Z, _POSTGIS_M, _POSTGIS_SRID = 1 << 31, 1 << 30, 1 << 29


def read(wkb: bytes) -> Shape:
    reader = _Reader(wkb)
    shape = reader.geometry(PART_KINDS[Kind.GEOMETRYCOLLECTION])
    if reader.position != len(wkb):
        raise reader.error("there is more after the geometry")
    return shape


class _Reader:
    def __init__(self, wkb: bytes) -> None:
        self.wkb = wkb
        self.position = 0

    def error(self, problem: str) -> FMEException:
        return FMEException(f"invalid WKB at byte {self.position}: {problem}")

    def take(self, size: int) -> bytes:
        start, end = self.position, self.position + size
        if end > len(self.wkb):
            raise self.error("it ends too soon")
        self.position = end
        return self.wkb[start:end]

    def count(self, order: str) -> int:
        return int.from_bytes(self.take(4), "little" if order == "<" else "big")

    def vertices(self, count: int, order: str, has_z: bool, has_m: bool) -> list[Vertex]:
        width = 2 + has_z + has_m
        return to_vertices(struct.iter_unpack(f"{order}{width}d", self.take(8 * width * count)), has_z, has_m)

    def geometry(self, allowed: tuple[Kind, ...]) -> Shape:
        marker = self.take(1)[0]
        if marker > 1:
            raise self.error(f"{marker} is no byte order")
        order = "<" if marker else ">"
        code = self.count(order)
        thousands, number = divmod(code % _POSTGIS_SRID, 1000)
        kind = _KINDS.get(number)
        if kind not in allowed or kind is None or thousands > 3:
            raise self.error(f"a geometry of type {code} cannot stand here")
        has_z, has_m = bool(thousands & 1 or code & _POSTGIS_Z), bool(thousands & 2 or code & _POSTGIS_M)
        if code & _POSTGIS_SRID:
            self.take(4)
        if kind is Kind.POINT:
            vertices = self.vertices(1, order, has_z, has_m)
            is_empty = math.isnan(vertices[0][0]) and math.isnan(vertices[0][1])
            return Shape(kind, has_z, has_m, [] if is_empty else vertices, [])
        count = self.count(order)
        if kind not in PART_KINDS:
            return Shape(kind, has_z, has_m, self.vertices(count, order, has_z, has_m), [])
        if kind in _OF_BARE_RINGS:
            rings = (self.vertices(self.count(order), order, has_z, has_m) for _ in range(count))
            return Shape(kind, has_z, has_m, [], [Shape(Kind.LINESTRING, has_z, has_m, ring, []) for ring in rings])
        return Shape(kind, has_z, has_m, [], [self.geometry(PART_KINDS[kind]) for _ in range(count)])


def write(shape: Shape) -> bytes:
    return _geometry(shape, shape.has_z, shape.has_m)


def header(kind: Kind, has_z: bool, has_m: bool) -> bytes:
    return _HEADER(1, kind + 1000 * has_z + 2000 * has_m)


def sequence(vertices: list[Vertex], has_z: bool, has_m: bool) -> bytes:
    ordinates = list(chain.from_iterable(vertices))
    if not has_m:
        del ordinates[3::4]
    if not has_z:
        del ordinates[2 :: 3 + has_m]
    return struct.pack(f"<I{len(ordinates)}d", len(vertices), *ordinates)


def _geometry(shape: Shape, has_z: bool, has_m: bool) -> bytes:
    start = header(shape.kind, has_z, has_m)
    if shape.kind is Kind.POINT:
        return start + sequence(shape.vertices or [(math.nan,) * 4], has_z, has_m)[4:]
    if shape.kind not in PART_KINDS:
        return start + sequence(shape.vertices, has_z, has_m)
    if shape.kind in _OF_BARE_RINGS:
        parts = [sequence(ring.vertices, has_z, has_m) for ring in shape.parts]
    else:
        parts = [_geometry(part, has_z, has_m) for part in shape.parts]
    return b"".join([start, len(parts).to_bytes(4, "little"), *parts])
