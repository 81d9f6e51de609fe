"""FMEFeature's older view of geometry: one list of coordinates, a type and a dimension."""

from collections.abc import Iterable, Sequence

from . import _constants as c
from ._areas import FMEArea, FMESimpleArea
from ._collections import members
from ._curves import FMECurve, FMELine
from ._errors import FMEException, expect
from ._geometry import FMEGeometry, FMENull, FMEPoint, Triple
from ._lacking import lacking
from ._shape import to_rows
from ._sketch import Sketch
from ._state import FeatureState

_SKETCHED_TYPES = (c.FME_GEOM_UNDEFINED, c.FME_GEOM_POINT, c.FME_GEOM_LINE, c.FME_GEOM_POLYGON)


class FeatureCoordinates(FeatureState):
    __slots__ = ()

    def _sketch(self, call: str) -> Sketch:
        if isinstance(self._geometry, Sketch):
            return self._geometry
        if self._geometry is None:
            self._geometry = Sketch(FMELine())
            return self._geometry
        match geometry := self._view():
            case FMENull():
                line = FMELine()
            case FMEPoint():
                line = FMELine([geometry] if geometry._vertices else [])
            case FMECurve():
                line = geometry.getAsLine()
            case FMESimpleArea():
                line = geometry.getBoundaryAsCurve().getAsLine()
            case _:
                raise lacking(f"fmeobjects.FMEFeature.{call} on an {type(geometry).__name__}")
        self._geometry = Sketch(line, geometry._classic_type)
        return self._geometry

    def addCoordinate(self, x: float, y: float, z: float = 0.0) -> None:
        """As in FME, a feature takes `z` only after `setDimension(FME_THREE_D)`."""
        line = self._sketch("addCoordinate").line
        line.appendPoint((x, y, z) if line.is3D() else (x, y))

    def addCoordinates(self, coordinates: Iterable[Sequence[float]]) -> None:
        for coordinate in coordinates:
            self.addCoordinate(*coordinate)

    def resetCoords(self) -> None:
        classic_type = self.getGeometryType()
        line = FMELine(self.getDimension() == c.FME_THREE_D)
        self._geometry = Sketch(line, classic_type if classic_type in _SKETCHED_TYPES else c.FME_GEOM_UNDEFINED)

    def getGeometryType(self) -> int:
        if self._geometry is None:
            return c.FME_GEOM_UNDEFINED
        if isinstance(self._geometry, Sketch) and not self._geometry.line.numPoints():
            return self._geometry.classic_type
        return self._view()._classic_type

    def setGeometryType(self, geomType: int) -> None:
        if expect(geomType, int, "a geometry type") == self.getGeometryType() and not isinstance(
            self._geometry, Sketch
        ):
            return
        if geomType not in _SKETCHED_TYPES:
            raise lacking(f"fmeobjects.FMEFeature.setGeometryType({geomType}) on a feature of another type")
        self._sketch("setGeometryType").classic_type = geomType

    def getDimension(self) -> int:
        geometry = self._geometry.line if isinstance(self._geometry, Sketch) else self._view()
        return c.FME_THREE_D if geometry.is3D() else c.FME_TWO_D

    def setDimension(self, dimension: int) -> None:
        if dimension not in (c.FME_TWO_D, c.FME_THREE_D):
            raise ValueError(f"{dimension!r} is neither FME_TWO_D nor FME_THREE_D")
        if dimension == self.getDimension():
            return
        if isinstance(self._geometry, Sketch) or isinstance(self._view(), FMENull):
            geometry: FMEGeometry = self._sketch("setDimension").line
        else:
            self._geometry = geometry = self._view()._copy()
        if dimension == c.FME_THREE_D:
            geometry.force3D(0.0)
        else:
            geometry.force2D()

    def getAllCoordinates(self) -> list[tuple[float, ...]]:
        geometry = self._view()
        has_z = geometry.is3D()
        return [row for run in geometry._runs() for row in to_rows(run, has_z)]

    def getCoordinate(self, index: int) -> tuple[float, ...]:
        geometry, rest = self._view(), expect(index, int, "an index")
        for run in geometry._runs():
            if 0 <= rest < len(run):
                return run[rest][: 3 if geometry.is3D() else 2]
            rest -= len(run)
        raise FMEException(f"a feature of {self.numVertices()} coordinates has no coordinate {index}")

    def numVertices(self) -> int:
        return sum(map(len, self._view()._runs()))

    numCoords = numVertices

    def numParts(self, flatten: bool = False, splitDonuts: bool = False) -> int:
        parts = (part for part in members(self._view(), flatten) if not isinstance(part, FMENull))
        return sum(len(part._parts) if splitDonuts and isinstance(part, FMEArea) else 1 for part in parts)

    def boundingBox(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return self._view().boundingBox()

    def boundingCube(self) -> tuple[Triple, Triple]:
        return self._view().boundingCube()
