"""Features as they cross the socket. Rust makes names flat and values plain, and undoes that by the notes."""

from collections.abc import Iterator
from typing import TypeAlias

import fmeobjects
from fmeobjects import FMEFeature
from fmeobjects._exchange import Value, make_feature, wkb_of

#: The feature type, the CRS, the name of each column's FME_ATTR_ type, and rows of attributes, WKB and notes.
Batch: TypeAlias = tuple[str, str, dict[str, str], list[tuple[dict[str, Value], bytes | None, str]]]
#: The feature type, the attributes, WKB, the CRS and the notes.
Row: TypeAlias = tuple[str, dict[str, Value], bytes | None, str, str]


class _NotedTypes(dict[str, int]):
    """The types of a feature's columns, which its copies share, and which so carry the notes back to Rust."""

    notes = ""


def from_batch(batch: Batch) -> Iterator[FMEFeature]:
    feature_type, crs, type_names, rows = batch
    types = _NotedTypes({name: getattr(fmeobjects, type_name) for name, type_name in type_names.items()})
    for attributes, wkb, notes in rows:
        if notes != types.notes:
            types = _NotedTypes(types)
            types.notes = notes
        yield make_feature(feature_type, attributes, wkb, crs, types)


def to_row(feature: FMEFeature) -> Row:
    """The feature as it is now, for `load_feature` in Rust. The user's code may go on to change it."""
    notes = getattr(feature._column_types, "notes", "")
    return feature._feature_type, feature._attributes.copy(), wkb_of(feature), feature._coord_sys, notes
