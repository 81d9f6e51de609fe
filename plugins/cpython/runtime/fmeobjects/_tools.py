"""FMEGeometryTools. Each call gives a new geometry and leaves its arguments as they were."""

from ._collections import FMEAggregate, collect, members
from ._curves import FMECurve, FMELine
from ._errors import expect
from ._geometry import FMEGeometry, FMEPoint, G
from ._lacking import NamesWhatItLacks
from ._path import FMEPath, closed, extended


def _copy(geometry: G) -> G:
    return expect(geometry, FMEGeometry, "a geometry")._copy()


class FMEGeometryTools(NamesWhatItLacks):
    def convertToLine(self, curve: FMECurve | None) -> FMELine | None:
        return None if curve is None else expect(curve, FMECurve, "a curve").getAsLine()

    def closeCurve(self, curve: FMECurve | None) -> FMECurve | None:
        return None if curve is None else closed(curve)

    def extendToPoint(self, curve: FMECurve | None, point: FMEPoint | None) -> FMECurve | None:
        return curve if point is None else extended(curve or FMELine(), point)

    def appendCurve(self, destinationCurve: FMECurve | None, sourceCurve: FMECurve | None) -> FMECurve | None:
        if destinationCurve is None or sourceCurve is None:
            return destinationCurve or sourceCurve
        path = FMEPath()
        path.appendPart(destinationCurve)
        path.appendPart(sourceCurve)
        return path

    def join(self, firstGeom: FMEGeometry, secondGeom: FMEGeometry, aggregatable: bool = True) -> FMEGeometry | None:
        joined = collect([*members(firstGeom, recurse=False), *members(secondGeom, recurse=False)])
        return joined if aggregatable or not isinstance(joined, FMEAggregate) else None

    def force2D(self, geometry: G) -> G:
        result = _copy(geometry)
        result.force2D()
        return result

    def offset(self, geometry: G, point: FMEPoint) -> G:
        result = _copy(geometry)
        result.offset(point)
        return result

    def scale(self, geometry: G, xScale: float, yScale: float, zScale: float = 1.0) -> G:
        result = _copy(geometry)
        result.scale(xScale, yScale, zScale)
        return result

    def rotate2D(self, geometry: G, center: FMEPoint, angle: float) -> G:
        result = _copy(geometry)
        result.rotate2D(center, angle)
        return result
