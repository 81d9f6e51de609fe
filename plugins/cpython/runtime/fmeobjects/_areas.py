"""Polygons, ellipses and donuts. The parts of each are its rings, the outer one first."""

import math
from collections.abc import Iterator
from typing import Any

from . import _wkb
from ._arc import MAX_STEP, FMEArc
from ._constants import FME_GEOM_DONUT, FME_GEOM_POLYGON, FME_LEFT_HAND_RULE, FME_RIGHT_HAND_RULE
from ._curves import FMECurve, FMELine
from ._errors import expect, real
from ._geometry import FMEGeometry, FMEPoint
from ._path import FMEPath, closed
from ._shape import Kind, Shape

_ONE_RING = (1).to_bytes(4, "little")


def _signed_area(ring: FMECurve) -> float:
    # Measuring from the ring's own start keeps the digits that large coordinates would cancel.
    start = ring.getStartPoint()
    return 0.0 if start is None else ring._area_swept(*start.getXYZ()[:2])


class FMEArea(FMEGeometry):
    _kinds = (Kind.POLYGON, Kind.CURVEPOLYGON)
    _fme_type = "fme_area"
    _parts: list[FMECurve]

    def _shape(self) -> Shape:
        shape = super()._shape()
        if shape.kind is Kind.TRIANGLE and [len(ring.vertices) for ring in shape.parts] not in ([], [4]):
            return shape._replace(kind=Kind.POLYGON)
        return shape

    def _outer(self) -> FMECurve:
        return self._parts[0]._copy() if self._parts else FMELine()

    def _rings_against(self, rule: int) -> list[FMECurve]:
        if rule not in (FME_LEFT_HAND_RULE, FME_RIGHT_HAND_RULE):
            raise ValueError(f"{rule!r} is neither FME_LEFT_HAND_RULE nor FME_RIGHT_HAND_RULE")
        sign = 1 if rule == FME_LEFT_HAND_RULE else -1
        return [ring for index, ring in enumerate(self._parts) if _signed_area(ring) * (-sign if index else sign) < 0]

    def getArea(self) -> float:
        outer, *holes = [abs(_signed_area(ring)) for ring in self._parts] or [0.0]
        return outer - math.fsum(holes)

    def isBoundaryLinear(self) -> bool:
        return all(ring.isLinear() for ring in self._parts)

    def isOriented(self, rightOrLeft: int) -> bool:
        return not self._rings_against(rightOrLeft)

    def orient(self, rightOrLeft: int) -> None:
        for ring in self._rings_against(rightOrLeft):
            ring.reverse()

    def reverse(self) -> None:
        for ring in self._parts:
            ring.reverse()

    def removeDuplicates(self, checkZ: bool = False) -> None:
        for ring in self._parts:
            ring.removeDuplicates(checkZ)


class FMESimpleArea(FMEArea):
    _classic_type = FME_GEOM_POLYGON

    def getBoundaryAsCurve(self) -> FMECurve:
        return self._outer()


class FMEPolygon(FMESimpleArea):
    def __init__(self, boundary: "FMECurve | FMEPolygon | None" = None) -> None:
        self._parts = []
        if isinstance(boundary, FMEPolygon):
            self._become(boundary)
        elif boundary is not None:
            self.setBoundary(boundary)

    def _held(self) -> bytes | FMEGeometry:
        ring = self._parts[0] if self._parts and self._kind_as_read in (None, Kind.POLYGON) else None
        if not isinstance(ring, FMELine) or self._name or self._traits or ring._name or ring._traits:
            return self._copy()
        has_z, has_m = ring._has_z, ring._has_m
        return _wkb.header(Kind.POLYGON, has_z, has_m) + _ONE_RING + _wkb.sequence(ring._vertices, has_z, has_m)

    def setBoundary(self, boundary: FMECurve) -> None:
        ring = closed(boundary)
        self._parts = [] if ring._end_leaf(0) is None else [ring]


class FMEEllipse(FMESimpleArea):
    """A circle is two arcs. WKB has no other ellipse, so that is short straight steps."""

    def __init__(self, *arguments: Any) -> None:
        match arguments:
            case [FMEEllipse() as ellipse]:
                self._become(ellipse)
            case [FMEArc() as arc]:
                self._set(arc.getCenterPoint(), arc.getPrimaryRadius(), arc.getPrimaryRadius(), arc.getStartAngle())
                self.orient(FME_RIGHT_HAND_RULE if arc.isCW() else FME_LEFT_HAND_RULE)
            case [FMEPoint() as centre, primary, secondary, rotation, orientation]:
                self._set(centre, real(primary), real(secondary), real(rotation))
                self.orient(orientation)
            case _:
                raise TypeError("FMEEllipse takes an arc, or a centre, two radii, a rotation and an orientation")

    def _set(self, centre: FMEPoint, primary: float, secondary: float, rotation: float) -> None:
        if primary == secondary:
            # One arc would not say which way the circle runs.
            halves = FMEPath()
            halves.appendPart(FMEArc([(primary, 0), (0, primary), (-primary, 0)]))
            halves.appendPart(FMEArc([(-primary, 0), (0, -primary), (primary, 0)]))
            self._parts = [halves]
        else:
            angles = (step * MAX_STEP for step in range(round(math.tau / MAX_STEP)))
            self._parts = [closed(FMELine((primary * math.cos(at), secondary * math.sin(at)) for at in angles))]
        if centre.is3D():
            self.force3D(0.0)
        self.rotate2D(FMEPoint(), rotation)
        self.offset(centre)

    def getAsLine(self) -> FMELine:
        return self._outer().getAsLine()


class FMEDonut(FMEArea):
    _classic_type = FME_GEOM_DONUT

    def __init__(self, outerBoundary: "FMECurve | FMESimpleArea | FMEDonut") -> None:
        if isinstance(outerBoundary, FMEDonut):
            self._become(outerBoundary)
        elif isinstance(outerBoundary, FMESimpleArea):
            self._parts = [outerBoundary._outer()]
        else:
            self._parts = [closed(outerBoundary)]

    def __iter__(self) -> Iterator[FMESimpleArea]:
        """The holes."""
        return iter([FMEPolygon(ring) for ring in self._parts[1:]])

    def getOuterBoundaryAsCurve(self) -> FMECurve:
        return self._outer()

    def getOuterBoundaryAsSimpleArea(self) -> FMESimpleArea:
        return FMEPolygon(self._outer())

    def setOuterBoundaryCurve(self, outerBoundary: FMECurve) -> None:
        self._parts[0] = closed(outerBoundary)

    def setOuterBoundarySimpleArea(self, outerBoundary: FMESimpleArea) -> None:
        self.setOuterBoundaryCurve(expect(outerBoundary, FMESimpleArea, "a boundary")._outer())

    def numInnerBoundaries(self) -> int:
        return len(self._parts) - 1

    def addInnerBoundaryCurve(self, innerBoundary: FMECurve) -> None:
        self._parts.append(closed(innerBoundary))

    def addInnerBoundarySimpleArea(self, innerBoundary: FMESimpleArea) -> None:
        self.addInnerBoundaryCurve(expect(innerBoundary, FMESimpleArea, "a boundary")._outer())

    def getInnerBoundaryAsCurveAt(self, index: int) -> FMECurve | None:
        return self._parts[index + 1]._copy() if 0 <= index < self.numInnerBoundaries() else None

    def getInnerBoundaryAsSimpleAreaAt(self, index: int) -> FMESimpleArea | None:
        ring = self.getInnerBoundaryAsCurveAt(index)
        return None if ring is None else FMEPolygon(ring)

    def removeLastInnerBoundaryAsCurve(self) -> FMECurve | None:
        return self._parts.pop() if self.numInnerBoundaries() else None
