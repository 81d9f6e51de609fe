"""The three multis and FMEAggregate."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic

from ._areas import FMEArea
from ._constants import FME_GEOM_AGGREGATE
from ._curves import FMECurve
from ._errors import expect
from ._geometry import FMEGeometry, FMEPoint, G
from ._shape import Kind


class Collection(FMEGeometry, Generic[G]):
    _classic_type = FME_GEOM_AGGREGATE
    _part_class: type
    _parts: list[G]

    def __iter__(self) -> Iterator[G]:
        return iter([part._copy() for part in self._parts])

    def isCollection(self) -> bool:
        return True

    def numParts(self) -> int:
        return len(self._parts)

    def getPartAt(self, index: int) -> G | None:
        return self._parts[index]._copy() if 0 <= index < len(self._parts) else None

    def appendPart(self, part: G | None) -> None:
        if part is not None:
            self._parts.append(expect(part, self._part_class, f"a part of {type(self).__name__}")._copy())

    def appendParts(self, parts: Iterable[G] | None) -> None:
        for part in parts or ():
            self.appendPart(part)

    def removeLastPart(self) -> G | None:
        return self._parts.pop() if self._parts else None

    def getArea(self) -> float:
        return math.fsum(part.getArea() for part in self._parts)


class FMEMultiPoint(Collection[FMEPoint]):
    _kinds = (Kind.MULTIPOINT,)
    _fme_type = "fme_point"
    _part_class = FMEPoint

    def __init__(self, multiPoint: "FMEMultiPoint | None" = None) -> None:
        self._start_empty_or_as(multiPoint, FMEMultiPoint)


class FMEMultiCurve(Collection[FMECurve]):
    _kinds = (Kind.MULTILINESTRING, Kind.MULTICURVE)
    _fme_type = "fme_line"
    _part_class = FMECurve

    def __init__(self, multiCurve: "FMEMultiCurve | None" = None) -> None:
        self._start_empty_or_as(multiCurve, FMEMultiCurve)

    def getLength(self, threeD: bool = False) -> float:
        return self._length(threeD)


class FMEMultiArea(Collection[FMEArea]):
    _kinds = (Kind.MULTIPOLYGON, Kind.MULTISURFACE, Kind.TIN)
    _fme_type = "fme_area"
    _part_class = FMEArea

    def __init__(self, multiArea: "FMEMultiArea | None" = None) -> None:
        self._start_empty_or_as(multiArea, FMEMultiArea)


class FMEAggregate(Collection[FMEGeometry]):
    _kinds = (Kind.GEOMETRYCOLLECTION,)
    _fme_type = "fme_collection"
    _part_class = FMEGeometry

    def __init__(self, aggregate: "FMEAggregate | None" = None) -> None:
        self._start_empty_or_as(aggregate, FMEAggregate)


def collect(parts: Sequence[FMEGeometry]) -> Collection[Any]:
    """The multi that can hold them all, or else an aggregate."""
    candidates: list[Collection[Any]] = [FMEMultiPoint(), FMEMultiCurve(), FMEMultiArea()] if parts else []
    fitting = (each for each in candidates if all(isinstance(part, each._part_class) for part in parts))
    collection = next(fitting, FMEAggregate())
    collection.appendParts(parts)
    return collection


def members(geometry: FMEGeometry, recurse: bool) -> list[FMEGeometry]:
    """The parts of a collection, not copied. Anything else is its own only member."""
    if not geometry.isCollection():
        return [geometry]
    return [member for part in geometry._parts for member in members(part, True)] if recurse else geometry._parts
