"""Notices a table that seems meant to have geometry, and would be written without."""

import os
import re

from ._errors import UsageError
from ._options import Location, WriteOptions
from ._results import Notice
from ._schema import Field

# Arrow's formats.
_BINARY = {"z", "Z", "vz"}
_TEXT = {"u", "U", "vu"}

#: As USUAL_NAMES in host/capi/src/incoming/schema.rs.
_TAKEN_FOR_WKB = {"geometry", "geom", "wkb_geometry", "the_geom", "wkb"}
_GEOMETRY_NAME = re.compile(r"(.*_)?(e?wk[tb]|geom|geometry)|(wk[tb]|st_as(text|wkb|binary))([_(].*)?")
_AXES = [("lon|lng|long|longitude", "lat|latitude"), ("eastings?", "northings?")]
#: These formats keep geometry in just such columns.
_TABULAR = re.compile(r"(.*\.)?(csv2?|tsv|xlsxw?|excel)(\.gz|\.zip)?")


def missed_geometry(table: Field, target: Location, options: WriteOptions) -> Notice | None:
    """A warning, or an error where a CRS leaves no doubt."""
    if options.get("geometry") is not None or _has_geometry(table):
        return None
    crs = next((name for name in ("from_crs", "to_crs") if options.get(name) is not None), None)
    hint, or_none = _hint(table.children), 'or pass geometry="none" if there is to be none'
    if crs and hint:
        raise UsageError(f"{crs} is given, but no column is marked as geometry; {hint}, {or_none}")
    if crs:
        hint = f"{crs} does nothing; name a column of WKT or WKB with geometry=..."
        return Notice("warning", f"the layer has no geometry, so {hint}, {or_none}", 0)
    if hint and not _TABULAR.fullmatch((options.get("to_format") or os.fsdecode(target)).lower()):
        return Notice("warning", f"the layer has no geometry; {hint}, {or_none}", 0)
    return None


def _has_geometry(table: Field) -> bool:
    return b"geo" in table.metadata or any(map(_is_geometry, table.children))


def _is_geometry(column: Field) -> bool:
    family, _, encoding = column.metadata.get(b"ARROW:extension:name", b"").partition(b".")
    is_marked = family in (b"geoarrow", b"ogc") and encoding != b"box"
    return is_marked or (column.format in _BINARY and column.name.lower() in _TAKEN_FOR_WKB)


def _hint(columns: list[Field]) -> str | None:
    for column in columns:
        if column.format in _TEXT | _BINARY and _GEOMETRY_NAME.fullmatch(column.name.lower()):
            return f'pass geometry="{column.name}" if that column holds {"WKT" if column.format in _TEXT else "WKB"}'
    if pair := _coordinates({column.name.lower(): column.name for column in columns}):
        ways = "with geopandas.points_from_xy, or as a column of WKT that geometry=... names"
        return f'make points of "{pair[0]}" and "{pair[1]}" {ways}'
    return None


def _coordinates(names: dict[str, str]) -> tuple[str, str] | None:
    """Longer names pair up if they differ only in the axis, except for x and y: `size_x` is no place."""
    for x_words, y_words in _AXES:
        xs, ys = _by_rest(names, x_words), _by_rest(names, y_words)
        for rest in xs:
            if rest in ys:
                return xs[rest], ys[rest]
    return (names["x"], names["y"]) if "x" in names and "y" in names else None


def _by_rest(names: dict[str, str], words: str) -> dict[tuple[str, ...], str]:
    pattern = re.compile(rf"(|.*[_ ]|decimal)(?:{words})(|[_ ].*)")
    return {found.groups(): name for lower, name in names.items() if (found := pattern.fullmatch(lower))}
