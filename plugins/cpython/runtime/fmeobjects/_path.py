"""FMEPath, a curve made of lines and arcs that join end to start."""

import math
from collections.abc import Iterable, Iterator, Sequence

from ._curves import FMECurve, FMELine, FMESegment, PointLike
from ._errors import expect
from ._shape import Kind, Shape, Vertex


class FMEPath(FMECurve):
    _parts: list[FMESegment]

    def __init__(self, path: "FMEPath | None" = None) -> None:
        self._start_empty_or_as(path, FMEPath)

    def __iter__(self) -> Iterator[FMESegment]:
        return iter([part._copy() for part in self._parts])

    def _shape(self) -> Shape:
        has_z, has_m = self.is3D(), self.hasMeasures()
        if self._kind_as_read is None and self.isLinear():
            # Few formats hold a CompoundCurve, and the others would count it as a loss.
            return Shape(Kind.LINESTRING, has_z, has_m, self._stroked(), [])
        parts: list[Shape] = []
        for segment in self._parts:
            if segment._continues_run and parts and parts[-1].kind is Kind.CIRCULARSTRING:
                parts[-1].vertices.extend(segment._vertices[1:])
            else:
                parts.append(segment._shape()._replace(vertices=segment._vertices.copy()))
        if self._kind_as_read is Kind.CIRCULARSTRING and [part.kind for part in parts] in ([], [Kind.CIRCULARSTRING]):
            return Shape(Kind.CIRCULARSTRING, has_z, has_m, parts[0].vertices if parts else [], [])
        return Shape(Kind.COMPOUNDCURVE, has_z, has_m, [], parts)

    def _stroked(self) -> list[Vertex]:
        vertices: list[Vertex] = []
        for run in (part._stroked() for part in self._parts):
            vertices += run[1:] if vertices and run and vertices[-1][:3] == run[0][:3] else run
        return vertices

    def _runs(self) -> list[list[Vertex]]:
        return [self._stroked()]

    def _area_swept(self, x: float, y: float) -> float:
        return math.fsum(part._area_swept(x, y) for part in self._parts)

    def _end_leaf(self, end: int) -> FMESegment | None:
        return next((part for part in (reversed(self._parts) if end else self._parts) if part._vertices), None)

    def numParts(self) -> int:
        return len(self._parts)

    def getPartAt(self, index: int) -> FMESegment | None:
        return self._parts[index]._copy() if 0 <= index < len(self._parts) else None

    def removeEndPart(self) -> FMESegment | None:
        return self._parts.pop() if self._parts else None

    def appendPart(self, curve: FMECurve | None) -> None:
        if curve is None:
            return
        end, start = self.getEndPoint(), expect(curve, FMECurve, "a part of FMEPath").getStartPoint()
        if start is None:
            return
        if end is not None and not end.equalCoordinate(start):
            self._parts.append(FMELine([end, start]))
        self._parts += [leaf._copy() for leaf in curve._leaves() if isinstance(leaf, FMESegment)]

    def appendPartWithSnapping(self, curve: FMECurve | None) -> None:
        if curve is not None and (end := self.getEndPoint()) is not None:
            curve = expect(curve, FMECurve, "a part of FMEPath")._copy()
            curve.setStartPoint(end)
        self.appendPart(curve)

    def extendToPoint(self, point: PointLike) -> None:
        if self._parts and isinstance(last := self._parts[-1], FMELine):
            last.appendPoint(point)
        else:
            end = self.getEndPoint()
            self._parts.append(FMELine([point] if end is None else [end, point]))

    def extendToPointXY(self, xcoord: float, ycoord: float) -> None:
        self.extendToPoint((xcoord, ycoord))

    def extendToPointXYZ(self, xcoord: float, ycoord: float, zcoord: float) -> None:
        self.extendToPoint((xcoord, ycoord, zcoord))

    def extendToPointsXY(self, coords: Iterable[Sequence[float]]) -> None:
        for point in coords:
            self.extendToPoint(point)

    extendToPointsXYZ = extendToPointsXY


def extended(curve: FMECurve, point: PointLike) -> FMECurve:
    """A copy that goes straight on to the point."""
    if isinstance(curve, FMELine):
        line = curve._copy()
        line.appendPoint(point)
        return line
    path = curve._copy() if isinstance(curve, FMEPath) else FMEPath()
    if not isinstance(curve, FMEPath):
        path.appendPart(curve)
    path.extendToPoint(point)
    return path


def closed(curve: FMECurve) -> FMECurve:
    """A copy that ends where it starts."""
    if expect(curve, FMECurve, "a boundary").isClosed() or (start := curve.getStartPoint()) is None:
        return curve._copy()
    return extended(curve, start)
