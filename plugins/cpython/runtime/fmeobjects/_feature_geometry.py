"""The geometry and coordinate system of FMEFeature."""

from collections.abc import Callable, Iterable, Sequence

from . import _constants as c
from . import _host, _wkb, _wkt
from ._areas import FMEArea, FMEDonut, FMEPolygon
from ._collections import collect, members
from ._errors import expect, real, text, wrong_type
from ._from_shape import from_shape
from ._geometry import FMEGeometry, FMENull, FMEPoint
from ._shape import Shape
from ._state import F, FeatureState


class FeatureGeometry(FeatureState):
    __slots__ = ()

    def getGeometry(self) -> FMEGeometry:
        """A copy. A change to it reaches the feature only by `setGeometry`."""
        held = self._geometry
        return from_shape(_wkb.read(held)) if isinstance(held, bytes) else self._view()._copy()

    def setGeometry(self, geometry: FMEGeometry | None) -> None:
        if isinstance(geometry, FMEGeometry):
            self._geometry = geometry._held()
        elif geometry is None:
            self._geometry = None
        else:
            raise wrong_type("a feature's geometry", "an FMEGeometry or None", geometry)

    def removeGeometry(self) -> FMEGeometry:
        geometry, self._geometry = self.getGeometry(), None
        return geometry

    def hasGeometry(self) -> bool:
        return isinstance(self._geometry, bytes) or not isinstance(self._view(), FMENull)

    def getCoordSys(self) -> str:
        return self._coord_sys

    def setCoordSys(self, coordSys: str) -> None:
        self._coord_sys = text(coordSys, "a coordinate system")

    def reproject(self, coordSys: str) -> None:
        coordSys = text(coordSys, "a coordinate system")
        if self._coord_sys not in ("", coordSys):
            if (wkb := self.exportGeometryToOGCWKB()) is not None:
                view = self._view()
                moved = from_shape(_wkb.read(_host.current.reproject(wkb, self._coord_sys, coordSys)))
                moved._name, moved._traits = view._name, view._traits
                self.setGeometry(moved)
        self._coord_sys = coordSys

    def _exported(self, version: int) -> Shape | None:
        if version not in (c.ogcvOneDotOne, c.ogcvOneDotTwo):
            raise ValueError(f"{version!r} is neither ogcvOneDotOne nor ogcvOneDotTwo")
        if not self.hasGeometry():
            return None
        shape = _wkb.read(self._geometry) if isinstance(self._geometry, bytes) else self._view()._shape()
        return shape._replace(has_z=False, has_m=False) if version == c.ogcvOneDotOne else shape

    def exportGeometryToOGCWKB(self, version: int = c.ogcvOneDotTwo) -> bytes | None:
        if isinstance(self._geometry, bytes) and version == c.ogcvOneDotTwo:
            return self._geometry
        shape = self._exported(version)
        return None if shape is None else _wkb.write(shape)

    def exportGeometryToOGCWKT(self, version: int = c.ogcvOneDotTwo) -> str:
        shape = self._exported(version)
        return "" if shape is None else _wkt.write(shape)

    def importGeometryFromOGCWKB(self, ogcwkb: bytes | bytearray | memoryview) -> None:
        if not isinstance(ogcwkb, bytes | bytearray | memoryview):
            raise wrong_type("WKB", "bytes or bytearray", ogcwkb)
        self._geometry = from_shape(_wkb.read(bytes(ogcwkb)))

    def importGeometryFromOGCWKT(self, ogcwkt: str) -> None:
        self._geometry = from_shape(_wkt.read(ogcwkt)) if expect(ogcwkt, str, "WKT") else None

    def _change_geometry(self, change: Callable[[FMEGeometry], None]) -> None:
        geometry = self.getGeometry()
        change(geometry)
        self.setGeometry(geometry)

    def offset(self, x: float, y: float, z: float = 0.0) -> None:
        self._change_geometry(lambda geometry: geometry.offset(FMEPoint(x, y, z)))

    def scale(self, x: float, y: float, z: float = 1.0) -> None:
        self._change_geometry(lambda geometry: geometry.scale(x, y, z))

    def rotate2D(self, origin: Sequence[float], angle: float) -> None:
        self._change_geometry(lambda geometry: geometry.rotate2D(FMEPoint(*origin), real(angle)))

    def outerShell(self) -> None:
        def drop_holes(geometry: FMEGeometry) -> FMEGeometry:
            if geometry.isCollection():
                geometry._parts = [drop_holes(part) for part in geometry._parts]
            return geometry.getOuterBoundaryAsSimpleArea() if isinstance(geometry, FMEDonut) else geometry

        self.setGeometry(drop_holes(self.getGeometry()))

    def splitAggregate(self: F, recurse: bool = False) -> list[F]:
        return _with_each(self, members(self._view(), recurse))

    def getDonutParts(self: F) -> list[F]:
        geometry = self._view()
        return _with_each(self, map(FMEPolygon, geometry._parts) if isinstance(geometry, FMEArea) else [geometry])

    def buildAggregateFeat(self, featureList: Iterable["FeatureGeometry"]) -> None:
        self._geometry = collect([feature._view() for feature in featureList if feature.hasGeometry()])


def _with_each(feature: F, geometries: Iterable[FMEGeometry]) -> list[F]:
    features = []
    for geometry in geometries:
        features.append(feature._clone(with_geometry=False))
        features[-1]._geometry = geometry._held()
    return features
