"""What a feature holds. `_exchange` describes each slot."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import TypeVar

from . import _wkb
from ._from_shape import from_shape
from ._geometry import FMEGeometry, FMENull
from ._lacking import NamesWhatItLacks
from ._sketch import Sketch
from ._values import Value

F = TypeVar("F", bound="FeatureState")

NO_TYPES: Mapping[str, int] = MappingProxyType({})


# A script that walks a line by index would otherwise decode it again for each vertex.
@lru_cache(maxsize=8)
def _decoded(wkb: bytes) -> FMEGeometry:
    return from_shape(_wkb.read(wkb))


class FeatureState(NamesWhatItLacks):
    __slots__ = (
        "_attributes",
        "_column_types",
        "_coord_sys",
        "_feature_type",
        "_geometry",
        "_null_types",
        "_sequenced",
    )

    _feature_type: str
    _attributes: dict[str, Value]
    _geometry: bytes | FMEGeometry | Sketch | None
    _coord_sys: str
    _column_types: Mapping[str, int]
    _null_types: dict[str, int] | None
    _sequenced: dict[str, None] | None

    def _take_state(self, original: "FeatureState", with_geometry: bool) -> None:
        self._feature_type = original._feature_type
        self._attributes = original._attributes.copy()
        self._coord_sys = original._coord_sys
        self._column_types = original._column_types
        self._null_types = original._null_types.copy() if original._null_types else None
        self._sequenced = original._sequenced.copy() if original._sequenced else None
        held = original._geometry if with_geometry else None
        self._geometry = held if held is None or isinstance(held, bytes) else held._copy()

    def _clone(self: F, with_geometry: bool) -> F:
        clone = object.__new__(type(self))
        clone._take_state(self, with_geometry)
        return clone

    def _view(self) -> FMEGeometry:
        """The geometry, to look at only: other features may share it."""
        held = self._geometry
        if held is None:
            return FMENull()
        if isinstance(held, bytes):
            return _decoded(held)
        return held.geometry() if isinstance(held, Sketch) else held
