"""How the worker makes and reads features. It is no part of FME's API.

A feature's slots, which the worker's hot loops may read directly:

- `_feature_type`, `_coord_sys`: text, empty if there is none. A coordinate system is any text that the host knows.
- `_attributes`: a dict from flat names (`a`, `a{0}`, `a{0}.b`) to bool, int, float, str, bytes, or None for a null.
  What is missing has no key. Dates and times are text, as in FME. Values are of exactly these classes.
- `_column_types`: the FME_ATTR_ types with which attributes arrived. All features of a table share one mapping, which
  is never changed. It gives the type of a null, and the width of a number.
- `_null_types`: None, or the types that `setAttributeNullWithType` gave. One counts only while the value is None.
- `_sequenced`: None, or the names set by `setSequencedAttribute` as the keys of a dict. All are in `_attributes`.
- `_geometry`: None, little-endian ISO WKB as `bytes`, or an object that no one else holds. Reading the geometry
  leaves the same bytes object in place. `wkb_of` gives WKB or None for all three.
"""

from collections.abc import Mapping

from ._feature import FMEFeature
from ._state import NO_TYPES
from ._values import Value

__all__ = ["Value", "make_feature", "wkb_of"]

_allocate = object.__new__


def make_feature(
    feature_type: str,
    attributes: dict[str, Value],
    wkb: bytes | None = None,
    coord_sys: str = "",
    column_types: Mapping[str, int] = NO_TYPES,
) -> FMEFeature:
    """A feature that owns `attributes`. Nothing is checked or copied."""
    feature = _allocate(FMEFeature)
    feature._feature_type = feature_type
    feature._attributes = attributes
    feature._geometry = wkb
    feature._coord_sys = coord_sys
    feature._column_types = column_types
    feature._null_types = None
    feature._sequenced = None
    return feature


def wkb_of(feature: FMEFeature) -> bytes | None:
    geometry = feature._geometry
    return geometry if geometry is None or isinstance(geometry, bytes) else geometry._wkb()
