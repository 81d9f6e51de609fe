"""GeoJSON's geometry objects."""

import json
from typing import Any

from ._errors import FMEException, real
from ._lacking import lacking
from ._shape import NO_MEASURE, PART_KINDS, Kind, Shape, to_rows

_NAMES = {
    Kind.POINT: "Point",
    Kind.LINESTRING: "LineString",
    Kind.POLYGON: "Polygon",
    Kind.MULTIPOINT: "MultiPoint",
    Kind.MULTILINESTRING: "MultiLineString",
    Kind.MULTIPOLYGON: "MultiPolygon",
    Kind.GEOMETRYCOLLECTION: "GeometryCollection",
}
_KINDS = {name: kind for kind, name in _NAMES.items()}


def read(text: str) -> Shape | None:
    try:
        geometry = json.loads(text)
        if geometry is not None and geometry["type"] == "Feature":
            geometry = geometry["geometry"]
        return None if geometry is None else _from_object(geometry)
    except (ValueError, TypeError, LookupError) as error:
        raise FMEException(f"invalid GeoJSON geometry: {error!r}") from error


def _from_object(geometry: Any) -> Shape:
    kind = _KINDS[geometry["type"]]
    if kind is Kind.GEOMETRYCOLLECTION:
        return Shape(kind, False, False, [], [_from_object(member) for member in geometry["geometries"]])
    return _from_coordinates(kind, geometry["coordinates"])


def _from_coordinates(kind: Kind, coordinates: Any) -> Shape:
    if kind in PART_KINDS:
        return Shape(kind, False, False, [], [_from_coordinates(PART_KINDS[kind][0], part) for part in coordinates])
    rows = [coordinates] if kind is Kind.POINT and coordinates else coordinates
    vertices = [(real(x), real(y), real(rest[0]) if rest else 0.0, NO_MEASURE) for x, y, *rest in rows]
    return Shape(kind, any(len(row) > 2 for row in rows), False, vertices, [])


def write(shape: Shape | None) -> str:
    return json.dumps(None if shape is None else _to_object(shape, shape.has_z), separators=(",", ":"))


def _to_object(shape: Shape, has_z: bool) -> dict[str, Any]:
    if shape.kind not in _NAMES:
        raise lacking(f"A {shape.kind.name} as GeoJSON")
    if shape.kind is Kind.GEOMETRYCOLLECTION:
        return {"type": _NAMES[shape.kind], "geometries": [_to_object(part, has_z) for part in shape.parts]}
    return {"type": _NAMES[shape.kind], "coordinates": _to_coordinates(shape, has_z)}


def _to_coordinates(shape: Shape, has_z: bool) -> Any:
    if shape.kind in PART_KINDS:
        return [_to_coordinates(part, has_z) for part in shape.parts]
    rows = to_rows(shape.vertices, has_z)
    return rows[0] if shape.kind is Kind.POINT and rows else rows
