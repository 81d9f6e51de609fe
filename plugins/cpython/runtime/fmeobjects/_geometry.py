"""What all geometries share, and the two that have no parts: FMENull and FMEPoint.

A geometry is a tree. Points, lines and arcs are its leaves and hold vertices; the others hold parts. As in FME,
whatever is put into a geometry or taken out of one is a copy.
"""

import math
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from . import _host, _wkb
from ._constants import FME_GEOM_POINT, FME_GEOM_UNDEFINED
from ._errors import FMEException, expect, real, wrong_type
from ._lacking import lacking
from ._shape import NO_MEASURE, PART_KINDS, Kind, Shape, Vertex
from ._traits import Traits

G = TypeVar("G", bound="FMEGeometry")
Triple: TypeAlias = tuple[float, float, float]
# The rows for x, y and z, each of three factors and an offset.
Matrix: TypeAlias = Sequence[tuple[float, float, float, float]]


def check_measure_name(name: str | None) -> None:
    if name:
        raise lacking(f"A measure with a name ({name!r})")


class FMEGeometry(Traits):
    _classic_type = FME_GEOM_UNDEFINED
    _fme_type = "fme_no_geom"
    # The kinds that it can be written as. The first that can hold its parts is taken.
    _kinds: tuple[Kind, ...] = ()
    _kind_as_read: Kind | None = None
    _has_z = False
    _has_m = False
    _vertices: list[Vertex]
    _parts: list[Any]
    _is_leaf = False

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} is abstract")

    def _become(self, original: "FMEGeometry") -> None:
        self.__dict__.update(original.__dict__)
        if self._is_leaf:
            self._vertices = original._vertices.copy()
        else:
            self._parts = [part._copy() for part in original._parts]

    def _start_empty_or_as(self, original: "FMEGeometry | None", wanted: type) -> None:
        self._parts = []
        if original is not None:
            self._become(expect(original, wanted, f"what {wanted.__name__} copies"))

    def _copy(self: G) -> G:
        copy = object.__new__(type(self))
        copy._become(self)
        return copy

    __copy__ = _copy

    def __deepcopy__(self: G, memo: object) -> G:
        return self._copy()

    def _held(self) -> "bytes | FMEGeometry | None":
        """What a feature keeps. Points, lines and polygons give WKB, both the cheapest copy and what is sent."""
        return self._copy()

    def _nodes(self) -> Iterator["FMEGeometry"]:
        yield self
        if not self._is_leaf:
            for part in self._parts:
                yield from part._nodes()

    def _leaves(self) -> Sequence["FMEGeometry"]:
        return (self,) if self._is_leaf else [leaf for part in self._parts for leaf in part._leaves()]

    def _runs(self) -> list[list[Vertex]]:
        """The vertices of each point, curve and ring."""
        return [self._vertices] if self._is_leaf else [run for part in self._parts for run in part._runs()]

    def _shape(self) -> Shape:
        if self._is_leaf:
            return Shape(self._kinds[0], self._has_z, self._has_m, self._vertices, [])
        parts = [part._shape() for part in self._parts]
        kinds = self._kinds if self._kind_as_read is None else (self._kind_as_read, *self._kinds)
        kind = next((kind for kind in kinds if all(part.kind in PART_KINDS[kind] for part in parts)), None)
        has_z = self._has_z or any(part.has_z for part in parts)
        has_m = self._has_m or any(part.has_m for part in parts)
        return Shape(kind or Kind.GEOMETRYCOLLECTION, has_z, has_m, [], parts)

    def _wkb(self) -> bytes | None:
        """What is sent to the host."""
        if any(node._name or node._traits for node in self._nodes()):
            _host.current.warn_once("Geometry names and traits exist only within Python, and are left behind")
        return None if isinstance(self, FMENull) else _wkb.write(self._shape())

    def _change_vertices(self, change: Callable[[Vertex], Vertex]) -> None:
        for leaf in self._leaves():
            leaf._vertices = list(map(change, leaf._vertices))

    def _length(self, in_3d: bool) -> float:
        return 0.0 if self._is_leaf else math.fsum(part._length(in_3d) for part in self._parts)

    def _extremes(self) -> list[Vertex]:
        """Vertices that have the same bounds as the geometry."""
        return self._vertices if self._is_leaf else [vertex for part in self._parts for vertex in part._extremes()]

    def _check_transform(self, matrix: Matrix) -> None:
        """Raises if the result would be of a kind that does not exist here."""

    def _transform(self, matrix: Matrix) -> None:
        (a, b, c, d), (e, f, g, h), (i, j, k, n) = matrix
        leaves = self._leaves()
        for leaf in leaves:
            leaf._check_transform(matrix)
        for leaf in leaves:
            has_z = leaf._has_z
            leaf._vertices = [
                (a * x + b * y + c * z + d, e * x + f * y + g * z + h, i * x + j * y + k * z + n if has_z else 0.0, m)
                for x, y, z, m in leaf._vertices
            ]

    def isCollection(self) -> bool:
        return False

    def is3D(self) -> bool:
        return self._has_z or (not self._is_leaf and any(part.is3D() for part in self._parts))

    def force2D(self) -> None:
        self.force3D(0.0)
        for node in self._nodes():
            node._has_z = False

    def force3D(self, newZ: float) -> None:
        z = real(newZ)
        self._change_vertices(lambda vertex: (vertex[0], vertex[1], z, vertex[3]))
        for node in self._nodes():
            node._has_z = True

    def getArea(self) -> float:
        return 0.0

    def boundingCube(self) -> tuple[Triple, Triple]:
        xs, ys, zs, _ = zip(*self._extremes() or [(0.0, 0.0, 0.0, 0.0)], strict=True)
        return (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))

    def boundingBox(self) -> tuple[tuple[float, float], tuple[float, float]]:
        least, greatest = self.boundingCube()
        return least[:2], greatest[:2]

    def bounds(self) -> "tuple[FMEPoint, FMEPoint] | None":
        if not self._extremes():
            return None
        least, greatest = self.boundingCube() if self.is3D() else self.boundingBox()
        return FMEPoint(*least), FMEPoint(*greatest)

    def offset(self, offsetPoint: "FMEPoint") -> None:
        x, y, z = expect(offsetPoint, FMEPoint, "an offset").getXYZ()
        self._transform([(1, 0, 0, x), (0, 1, 0, y), (0, 0, 1, z)])

    def scale(self, xScale: float, yScale: float, zScale: float = 1.0) -> None:
        self._transform([(real(xScale), 0, 0, 0), (0, real(yScale), 0, 0), (0, 0, real(zScale), 0)])

    def rotate2D(self, center: "FMEPoint", angle: float) -> None:
        x, y, _ = expect(center, FMEPoint, "the centre").getXYZ()
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        if angle % 90 == 0:
            cos, sin = round(cos), round(sin)
        self._transform([(cos, -sin, 0, x - cos * x + sin * y), (sin, cos, 0, y - sin * x - cos * y), (0, 0, 1, 0)])

    def hasMeasures(self) -> bool:
        return any(node._has_m for node in self._nodes())

    def getMeasureNames(self) -> tuple[str, ...]:
        return ("",) if self.hasMeasures() else ()

    def measureExists(self, measureName: str | None = None) -> bool:
        return not measureName and self.hasMeasures()

    def removeMeasure(self, measureName: str | None = None) -> None:
        if self.measureExists(measureName):
            self.clearMeasures()

    def clearMeasures(self) -> None:
        self._change_vertices(lambda vertex: (*vertex[:3], NO_MEASURE))
        for node in self._nodes():
            node._has_m = False


class FMENull(FMEGeometry):
    """No geometry. It can still have a name and traits."""

    _kinds = (Kind.GEOMETRYCOLLECTION,)

    def __init__(self, null: "FMENull | None" = None) -> None:
        self._start_empty_or_as(null, FMENull)

    def _held(self) -> FMEGeometry | None:
        return self._copy() if self._name or self._traits else None


_POINT_2D = struct.Struct("<BIdd").pack
_POINT_3D = struct.Struct("<BIddd").pack
_EMPTY = (math.nan, math.nan, math.nan, NO_MEASURE)


class FMEPoint(FMEGeometry):
    _classic_type = FME_GEOM_POINT
    _fme_type = "fme_point"
    _kinds = (Kind.POINT,)
    _is_leaf = True

    def __init__(self, x: "float | FMEPoint" = 0.0, y: float | None = None, z: float | None = None) -> None:
        if type(x) is float and type(y) is float and z is None:
            self._vertices = [(x, y, 0.0, NO_MEASURE)]
        elif isinstance(x, FMEPoint):
            self._become(x)
        elif y is None and x != 0.0:
            raise wrong_type("FMEPoint's only argument", "an FMEPoint", x)
        else:
            self._vertices = [(real(x), 0.0 if y is None else real(y), 0.0 if z is None else real(z), NO_MEASURE)]
            self._has_z = z is not None

    @staticmethod
    def _at(vertex: Vertex, owner: FMEGeometry) -> "FMEPoint":
        point = object.__new__(FMEPoint)
        point._vertices, point._has_z, point._has_m = [vertex], owner._has_z, owner._has_m
        return point

    def _held(self) -> bytes | FMEGeometry:
        if self._name or self._traits or self._has_m or not self._vertices:
            return self._copy()
        x, y, z, _ = self._vertices[0]
        return _POINT_3D(1, 1001, x, y, z) if self._has_z else _POINT_2D(1, 1, x, y)

    @property
    def _vertex(self) -> Vertex:
        return self._vertices[0] if self._vertices else _EMPTY

    def getXYZ(self) -> Triple:
        return self._vertex[:3]

    def setXYZ(self, newX: float, newY: float, newZ: float | None = None) -> None:
        _, _, z, m = self._vertices[0] if self._vertices else (0.0, 0.0, 0.0, NO_MEASURE)
        self._vertices = [(real(newX), real(newY), z if newZ is None else real(newZ), m)]
        self._has_z = self._has_z or newZ is not None

    def setXYZAsTuple(self, point: Sequence[float]) -> None:
        self.setXYZ(*point)

    def setX(self, newX: float) -> None:
        self.setXYZ(newX, self._vertex[1])

    def setY(self, newY: float) -> None:
        self.setXYZ(self._vertex[0], newY)

    def setZ(self, newZ: float) -> None:
        self.force3D(newZ)

    def reset(self, point: "FMEPoint") -> None:
        self._vertices = expect(point, FMEPoint, "a point")._vertices.copy()
        self._has_z, self._has_m = self._has_z or point._has_z, point._has_m

    def getMeasureValue(self, measureName: str | None = None) -> float | None:
        if not self.measureExists(measureName):
            raise FMEException("the point has no such measure")
        return None if math.isnan(self._vertex[3]) else self._vertex[3]

    def setMeasure(self, measureValue: float, measureName: str | None = None) -> None:
        check_measure_name(measureName)
        self._vertices = [(*self.getXYZ(), real(measureValue))]
        self._has_m = True

    def equalCoordinate(self, point: "FMEPoint", checkZ: bool = True) -> bool:
        width = 3 if checkZ else 2
        return self._vertex[:width] == expect(point, FMEPoint, "a point")._vertex[:width]

    def equals(self, point: "FMEPoint") -> bool:
        ours, theirs = self._vertex[3], expect(point, FMEPoint, "a point")._vertex[3]
        return self.equalCoordinate(point) and (ours == theirs or (math.isnan(ours) and math.isnan(theirs)))
