"""FMEArc, a circular arc. It is held as WKB holds it, by its start, a point on the way and its end."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._curves import FMESegment, PointLike
from ._errors import FMEException, expect, real
from ._geometry import FMEPoint, Matrix
from ._lacking import lacking
from ._shape import Kind, Vertex

# The same as the host takes in straightening a curve.
MAX_STEP = math.radians(4)


class _Circle(NamedTuple):
    """Angles are in radians, and sweeps are positive anticlockwise."""

    x: float
    y: float
    radius: float
    start: float
    sweep_to_middle: float
    sweep: float

    def at(self, angle: float) -> tuple[float, float]:
        return self.x + self.radius * math.cos(angle), self.y + self.radius * math.sin(angle)


def _circle_through(start: Vertex, middle: Vertex, end: Vertex) -> _Circle | None:
    """None if they lie on a line."""
    bx, by, cx, cy = middle[0] - start[0], middle[1] - start[1], end[0] - start[0], end[1] - start[1]
    if cx == cy == 0:
        radius = math.hypot(bx, by) / 2
        return _Circle(start[0] + bx / 2, start[1] + by / 2, radius, math.atan2(-by, -bx), math.pi, math.tau)
    cross = bx * cy - by * cx
    if cross == 0:
        return None
    b, c = bx * bx + by * by, cx * cx + cy * cy
    x, y = (cy * b - by * c) / (2 * cross), (bx * c - cx * b) / (2 * cross)
    first, turn = math.atan2(-y, -x), math.copysign(math.tau, cross)
    to_middle, to_end = (math.atan2(by - y, bx - x) - first) % turn, (math.atan2(cy - y, cx - x) - first) % turn
    return _Circle(start[0] + x, start[1] + y, math.hypot(x, y), first, to_middle, to_end)


class FMEArc(FMESegment):
    _kinds = (Kind.CIRCULARSTRING,)
    _fme_type = "fme_arc"

    def __init__(self, *arguments: Any) -> None:
        match arguments:
            case [FMEArc() as arc]:
                self._become(arc)
            case [[_, _, _] as points]:
                self._vertices = [self._admit(point) for point in points]
            case [[start, end], bulge]:
                self._set_by_bulge(start, end, real(bulge))
            case [[start, end], radius, counter_clockwise]:
                half_chord = math.dist(self._admit(start)[:2], self._admit(end)[:2]) / 2
                if not 0 < half_chord <= real(radius):
                    raise FMEException(f"no arc of radius {radius} joins these points")
                bulge = math.tan(math.asin(half_chord / radius) / 2)
                self._set_by_bulge(start, end, bulge if counter_clockwise else -bulge)
            case [FMEPoint() as centre, rotation, primary, secondary, start, sweep, *ends] if len(ends) in (0, 2):
                if real(primary) != real(secondary):
                    raise lacking("An elliptical fmeobjects.FMEArc")
                self._set_by_centre(centre, primary, real(rotation) + real(start), real(sweep), ends)
            case _:
                raise TypeError(
                    "FMEArc takes three points; two points and a bulge; two points, a radius and a direction; "
                    "or a centre, a rotation, two radii, a start angle and a sweep angle"
                )

    def _set_by_bulge(self, start: PointLike, end: PointLike, bulge: float) -> None:
        a, b = self._admit(start), self._admit(end)
        x, y, z, m = ((first + second) / 2 for first, second in zip(a, b, strict=True))
        self._vertices = [a, (x + bulge * (b[1] - a[1]) / 2, y - bulge * (b[0] - a[0]) / 2, z, m), b]

    def _set_by_centre(self, centre: FMEPoint, radius: float, start: float, sweep: float, ends: Sequence[Any]) -> None:
        x, y, z, m = self._admit(centre)
        sweep = max(-360.0, min(sweep, 360.0))
        angles = (math.radians(degrees % 360) for degrees in (start, start + sweep / 2, start + sweep))
        self._vertices = [(x + radius * math.cos(angle), y + radius * math.sin(angle), z, m) for angle in angles]
        if abs(sweep) == 360:
            self._vertices[2] = self._vertices[0]
        for end, point in zip((0, -1), ends, strict=False):
            if point is not None:
                self._set_end_point(end, expect(point, FMEPoint, "an arc's end"))

    def _circle(self) -> _Circle:
        circle = _circle_through(*self._vertices)
        if circle is None:
            raise FMEException("the arc is straight, and has no centre")
        return circle

    def _check_transform(self, matrix: Matrix) -> None:
        (a, b, c, _), (e, f, g, _), _ = matrix
        if c or g or not (math.isclose(a * a + e * e, b * b + f * f) and math.isclose(a * b, -e * f)):
            raise lacking("Stretching an fmeobjects.FMEArc into an ellipse")

    def _stroked(self) -> list[Vertex]:
        start, middle, end = self._vertices
        circle = _circle_through(start, middle, end)
        if circle is None:
            return self._vertices
        vertices = [start]
        for a, b, angle, sweep in (
            (start, middle, circle.start, circle.sweep_to_middle),
            (middle, end, circle.start + circle.sweep_to_middle, circle.sweep - circle.sweep_to_middle),
        ):
            steps = math.ceil(abs(sweep) / MAX_STEP)
            for share in (step / steps for step in range(1, steps)):
                z, m = a[2] + share * (b[2] - a[2]), a[3] + share * (b[3] - a[3])
                vertices.append((*circle.at(angle + share * sweep), z, m))
            vertices.append(b)
        return vertices

    def _runs(self) -> list[list[Vertex]]:
        return [self._stroked()]

    def _length(self, in_3d: bool) -> float:
        start, middle, end = self._vertices
        circle = _circle_through(start, middle, end)
        if circle is None:
            return self.getAsLine()._length(in_3d)
        rises = (middle[2] - start[2], end[2] - middle[2]) if in_3d else (0.0, 0.0)
        sweeps = (circle.sweep_to_middle, circle.sweep - circle.sweep_to_middle)
        return sum(math.hypot(circle.radius * sweep, rise) for sweep, rise in zip(sweeps, rises, strict=True))

    def _area_swept(self, x: float, y: float) -> float:
        start, middle, end = self._vertices
        triangle = ((start[0] - x) * (end[1] - y) - (end[0] - x) * (start[1] - y)) / 2
        circle = _circle_through(start, middle, end)
        return triangle + (0.0 if circle is None else circle.radius**2 * (circle.sweep - math.sin(circle.sweep)) / 2)

    def _extremes(self) -> list[Vertex]:
        circle = _circle_through(*self._vertices)
        if circle is None:
            return self._vertices
        x, y, radius, start, _, sweep = circle
        _, _, z, m = self._vertices[0]
        compass = ((x + radius, y), (x, y + radius), (x - radius, y), (x, y - radius))
        turn = math.copysign(math.tau, sweep)
        passed = (at for quarter, at in enumerate(compass) if abs((quarter * math.pi / 2 - start) % turn) <= abs(sweep))
        return [*self._vertices, *((*at, z, m) for at in passed)]

    def isCircular(self) -> bool:
        return True

    def isCW(self) -> bool:
        return self._circle().sweep < 0

    def getCenterPoint(self) -> FMEPoint:
        circle = self._circle()
        return FMEPoint(circle.x, circle.y, self._vertices[0][2] if self._has_z else None)

    def getMidPoint(self) -> FMEPoint:
        return FMEPoint._at(self._vertices[1], self)

    def getPrimaryRadius(self) -> float:
        return self._circle().radius

    getSecondaryRadius = getPrimaryRadius

    def getRotation(self) -> float:
        return 0.0

    def getStartAngle(self) -> float:
        return math.degrees(self._circle().start) % 360

    def getSweepAngle(self) -> float:
        return math.degrees(self._circle().sweep)

    def getBulge(self) -> float:
        return math.tan(self._circle().sweep / 4)

    def getPropertiesAs3Points(self) -> tuple[FMEPoint, ...]:
        return tuple(FMEPoint._at(vertex, self) for vertex in self._vertices)
