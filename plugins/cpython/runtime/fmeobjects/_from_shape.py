"""FME's geometry for each of OGC's kinds."""

from ._arc import FMEArc
from ._areas import FMEDonut, FMEPolygon
from ._collections import FMEAggregate, FMEMultiArea, FMEMultiCurve, FMEMultiPoint
from ._curves import FMELine
from ._errors import FMEException
from ._geometry import FMEGeometry, FMEPoint
from ._path import FMEPath
from ._shape import Kind, Shape

_CLASSES: dict[Kind, type[FMEGeometry]] = {
    Kind.POINT: FMEPoint,
    Kind.LINESTRING: FMELine,
    Kind.CIRCULARSTRING: FMEArc,
    Kind.COMPOUNDCURVE: FMEPath,
    Kind.POLYGON: FMEPolygon,
    Kind.CURVEPOLYGON: FMEPolygon,
    Kind.TRIANGLE: FMEPolygon,
    Kind.MULTIPOINT: FMEMultiPoint,
    Kind.MULTILINESTRING: FMEMultiCurve,
    Kind.MULTICURVE: FMEMultiCurve,
    Kind.MULTIPOLYGON: FMEMultiArea,
    Kind.MULTISURFACE: FMEMultiArea,
    Kind.POLYHEDRALSURFACE: FMEMultiArea,
    Kind.TIN: FMEMultiArea,
    Kind.GEOMETRYCOLLECTION: FMEAggregate,
}


def from_shape(shape: Shape) -> FMEGeometry:
    """The geometry, which takes over the shape's vertices."""
    geometry_class = _CLASSES[shape.kind]
    if geometry_class is FMEArc and len(shape.vertices) != 3:
        path = from_shape(shape._replace(kind=Kind.COMPOUNDCURVE, vertices=[], parts=_single_arcs(shape)))
        path._kind_as_read = Kind.CIRCULARSTRING
        for arc in path._parts[1:]:
            arc._continues_run = True
        return path
    if geometry_class is FMEPolygon and len(shape.parts) > 1:
        geometry_class = FMEDonut
    geometry = object.__new__(geometry_class)
    geometry._has_z, geometry._has_m = shape.has_z, shape.has_m
    if geometry._is_leaf:
        geometry._vertices = shape.vertices
    else:
        geometry._parts = [from_shape(part) for part in shape.parts]
        geometry._kind_as_read = shape.kind
        if geometry_class is FMEPath:
            geometry._parts = list(geometry._leaves())
    return geometry


def _single_arcs(shape: Shape) -> list[Shape]:
    count = len(shape.vertices)
    if count and (count < 3 or count % 2 == 0):
        raise FMEException(f"a CIRCULARSTRING cannot have {count} vertices")
    return [shape._replace(vertices=shape.vertices[start : start + 3]) for start in range(0, count - 2, 2)]
