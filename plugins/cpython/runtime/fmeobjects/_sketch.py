"""The geometry of a feature that is being built with addCoordinate, setGeometryType and setDimension."""

from ._areas import FMEPolygon
from ._constants import FME_GEOM_LINE, FME_GEOM_POLYGON, FME_GEOM_UNDEFINED
from ._curves import FMELine
from ._geometry import FMEGeometry, FMENull


class Sketch:
    """Those calls come in any order, so what the vertices form is decided only when someone looks."""

    def __init__(self, line: FMELine, classic_type: int = FME_GEOM_UNDEFINED) -> None:
        self.line = line
        self.classic_type = classic_type

    def _copy(self) -> "Sketch":
        return Sketch(self.line._copy(), self.classic_type)

    def _wkb(self) -> bytes | None:
        held = self.geometry()._held()
        return held._wkb() if isinstance(held, FMEGeometry) else held

    def geometry(self) -> FMEGeometry:
        count = self.line.numPoints()
        if count == 0:
            return FMENull()
        if count == 1 and self.classic_type != FME_GEOM_LINE:
            return self.line.getPointAt(0)
        return FMEPolygon(self.line) if count > 2 and self.classic_type == FME_GEOM_POLYGON else self.line
