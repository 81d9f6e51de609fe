"""What curves share, and FMELine."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import TypeAlias

from . import _wkb
from ._constants import FME_GEOM_LINE
from ._errors import FMEException, expect, real, wrong_type
from ._geometry import FMEGeometry, FMEPoint, check_measure_name
from ._shape import NO_MEASURE, Kind, Vertex

PointLike: TypeAlias = FMEPoint | Sequence[float]


class FMECurve(FMEGeometry):
    _classic_type = FME_GEOM_LINE
    _fme_type = "fme_line"

    def _stroked(self) -> list[Vertex]:
        """Its vertices, with arcs as short straight steps."""
        raise NotImplementedError

    def _area_swept(self, x: float, y: float) -> float:
        """The area that a ray from (x, y) covers in following the curve, which is positive anticlockwise."""
        raise NotImplementedError

    def _end_leaf(self, end: int) -> "FMESegment | None":
        """The first (0) or last (-1) segment that has vertices."""
        raise NotImplementedError

    def _end_point(self, end: int) -> FMEPoint | None:
        leaf = self._end_leaf(end)
        return None if leaf is None else FMEPoint._at(leaf._vertices[end], leaf)

    def _set_end_point(self, end: int, point: FMEPoint) -> None:
        if (leaf := self._end_leaf(end)) is not None:
            leaf._vertices[end] = leaf._admit(point)

    def getStartPoint(self) -> FMEPoint | None:
        return self._end_point(0)

    def getEndPoint(self) -> FMEPoint | None:
        return self._end_point(-1)

    def setStartPoint(self, point: FMEPoint) -> None:
        self._set_end_point(0, point)

    def setEndPoint(self, point: FMEPoint) -> None:
        self._set_end_point(-1, point)

    def isClosed(self, threeD: bool = False) -> bool:
        first, last, width = self._end_leaf(0), self._end_leaf(-1), 3 if threeD else 2
        return first is not None and last is not None and first._vertices[0][:width] == last._vertices[-1][:width]

    def isLinear(self) -> bool:
        return all(isinstance(leaf, FMELine) for leaf in self._leaves())

    def getLength(self, threeD: bool = False) -> float:
        return self._length(threeD)

    def getAsLine(self) -> "FMELine":
        line = FMELine(self.is3D())
        line._vertices, line._has_m = self._stroked().copy(), self.hasMeasures()
        line._name, line._traits = self._name, self._traits
        return line

    def reverse(self) -> None:
        for node in self._nodes():
            (node._vertices if node._is_leaf else node._parts).reverse()

    def removeDuplicates(self, checkZ: bool = False) -> None:
        width = 3 if checkZ else 2
        for leaf in self._leaves():
            if isinstance(leaf, FMELine):
                leaf._vertices = [next(same) for _, same in groupby(leaf._vertices, lambda vertex: vertex[:width])]


class FMESegment(FMECurve):
    _is_leaf = True
    # WKB can hold a run of arcs as one segment. This is set on all of them but the first.
    _continues_run = False

    def _end_leaf(self, end: int) -> "FMESegment | None":
        return self if self._vertices else None

    def _admit(self, point: PointLike) -> Vertex:
        """The point's vertex. The segment gains the dimensions that the point has."""
        if type(point) is tuple and len(point) == 2:
            x, y = point
            if type(x) is float and type(y) is float:
                return x, y, 0.0, NO_MEASURE
        elif isinstance(point, FMEPoint):
            self._has_z, self._has_m = self._has_z or point._has_z, self._has_m or point._has_m
            return point._vertex
        if isinstance(point, (str, bytes)) or not hasattr(point, "__len__") or len(point) not in (2, 3):
            raise wrong_type("a point", "an FMEPoint, (x, y) or (x, y, z)", point)
        if len(point) == 2:
            return real(point[0]), real(point[1]), 0.0, NO_MEASURE
        self._has_z = True
        return real(point[0]), real(point[1]), real(point[2]), NO_MEASURE

    def getMeasureValues(self, measureName: str | None = None) -> tuple[float | None, ...]:
        if not self.measureExists(measureName):
            raise FMEException("the curve has no such measure")
        return tuple(None if math.isnan(m) else m for _, _, _, m in self._vertices)


class FMELine(FMESegment):
    _kinds = (Kind.LINESTRING,)

    def __init__(self, points: "Iterable[PointLike] | FMELine | bool" = False) -> None:
        self._vertices = []
        if isinstance(points, bool):
            self._has_z = points
        elif isinstance(points, FMELine):
            self._become(points)
        else:
            self.appendPoints(points)

    def __iter__(self) -> Iterator[FMEPoint]:
        return iter(self.getPoints())

    def _held(self) -> bytes | FMEGeometry:
        if self._name or self._traits:
            return self._copy()
        has_z, has_m = self._has_z, self._has_m
        return _wkb.header(Kind.LINESTRING, has_z, has_m) + _wkb.sequence(self._vertices, has_z, has_m)

    def _stroked(self) -> list[Vertex]:
        return self._vertices

    def _length(self, in_3d: bool) -> float:
        width = 3 if in_3d else 2
        return math.fsum(math.dist(a[:width], b[:width]) for a, b in pairwise(self._vertices))

    def _area_swept(self, x: float, y: float) -> float:
        return math.fsum((a[0] - x) * (b[1] - y) - (b[0] - x) * (a[1] - y) for a, b in pairwise(self._vertices)) / 2

    def _checked(self, index: int) -> int:
        if not 0 <= expect(index, int, "an index") < len(self._vertices):
            raise FMEException(f"a line of {len(self._vertices)} points has no point {index}")
        return index

    def numPoints(self) -> int:
        return len(self._vertices)

    def getPoints(self) -> list[FMEPoint]:
        return [FMEPoint._at(vertex, self) for vertex in self._vertices]

    def getPointAt(self, index: int) -> FMEPoint:
        return FMEPoint._at(self._vertices[self._checked(index)], self)

    def setPointAt(self, index: int, point: PointLike) -> None:
        self._vertices[self._checked(index)] = self._admit(point)

    def insertPointAtIndex(self, point: PointLike, index: int) -> None:
        self._vertices.insert(index if index == len(self._vertices) else self._checked(index), self._admit(point))

    def removePointAt(self, index: int) -> FMEPoint | None:
        return FMEPoint._at(self._vertices.pop(index), self) if 0 <= index < len(self._vertices) else None

    def appendPoint(self, point: PointLike) -> None:
        self._vertices.append(self._admit(point))

    def appendPoints(self, points: Iterable[PointLike]) -> None:
        self._vertices += list(map(self._admit, points))

    def appendLine(self, line: "FMELine") -> None:
        self.appendPoints(expect(line, FMELine, "a line").getPoints())

    def reset(self, coords: Iterable[PointLike] = ()) -> None:
        self._vertices, self._has_m = [], False
        self.appendPoints(coords)

    def setMeasure(self, measureValues: Sequence[float], measureName: str | None = None) -> None:
        check_measure_name(measureName)
        if len(measureValues) != len(self._vertices):
            raise FMEException(f"a line of {len(self._vertices)} points cannot take {len(measureValues)} measures")
        self._vertices = [(*vertex[:3], real(m)) for vertex, m in zip(self._vertices, measureValues, strict=True)]
        self._has_m = True
