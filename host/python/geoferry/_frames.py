"""Makes an Arrow stream of what `write` is given, or names the column that stands in the way."""

import sys
from typing import Any

from ._errors import DataError, Error, UnsupportedError
from ._schema import Field

#: Polars' own additions to Arrow's formats.
_WIDE_INTEGERS = {"_pli128": "Int128", "_plu128": "UInt128"}


def stream_of(data: Any) -> tuple[object, str | None]:
    """The capsule, and the name of a GeoDataFrame's active geometry."""
    if _is_instance(data, "geopandas", "GeoSeries"):
        data = data.to_frame(data.name or "geometry")
    if _is_instance(data, "pandas", "DataFrame"):
        return _stream_of_pandas(_without_row_numbers(data))
    if _is_instance(data, "polars", "DataFrame"):
        _refuse_objects(data)
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"write takes a table with __arrow_c_stream__ and then a target, not {type(data).__name__}")
    return data.__arrow_c_stream__(), None


def refuse_foreign_types(table: Field) -> None:
    for column in table.children:
        if column.metadata.get(b"ARROW:extension:name") == b"pandas.period":
            remedy = 'convert them with .dt.start_time or .astype("string")'
            raise _fault(UnsupportedError, column.name, f"periods would become mere counts from 1970; {remedy}")
        if kind := _wide_integer_in(column):
            remedy = "cast it to polars.Int64, polars.Decimal(38, 0) or polars.String"
            raise _fault(UnsupportedError, column.name, f"Arrow has no type for Polars' {kind}; {remedy}")


def _wide_integer_in(field: Field) -> str | None:
    return _WIDE_INTEGERS.get(field.format) or next(filter(None, map(_wide_integer_in, field.children)), None)


def _refuse_objects(frame: Any) -> None:
    """Polars would hand over their addresses in memory, as binary values."""
    for name, kind in frame.schema.items():
        if kind == sys.modules["polars"].Object:
            remedy = "make them text, numbers or WKB with map_elements"
            raise _fault(UnsupportedError, name, f"it holds Python objects; {remedy}")


def _is_instance(data: object, module: str, name: str) -> bool:
    """A library that has not been imported has no instances, so none need be imported."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _without_row_numbers(frame: Any) -> Any:
    """As in GeoPandas' `to_file`, an index of integers that has no name is no data."""
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    return frame.reset_index(drop=True) if is_numbering else frame.reset_index()


def _stream_of_pandas(frame: Any) -> tuple[object, str | None]:
    is_spatial = _is_instance(frame, "geopandas", "GeoDataFrame")
    try:
        if is_spatial:
            return frame.to_arrow(geometry_encoding="WKB").__arrow_c_stream__(), frame.active_geometry_name
        return frame.__arrow_c_stream__(), None
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        # Not all of pyarrow's errors name the column, so each is tried alone.
        for name, column in frame.items():
            if not (is_spatial and column.dtype.name == "geometry") and not _converts(column):
                raise _fault_in(name, column) from error
        raise


def _converts(column: Any) -> bool:
    try:
        column.to_frame().__arrow_c_stream__()
    except (ValueError, TypeError, OverflowError, NotImplementedError):
        return False
    return True


def _fault_in(name: object, column: Any) -> Error:
    values = column.dropna()
    if any(_is_instance(value, "shapely", "Geometry") for value in values):
        remedy = f"make it a GeoDataFrame's geometry, with geopandas.GeoDataFrame(frame, geometry={name!r})"
        return _fault(DataError, str(name), f"it holds shapes as Python objects; {remedy}")
    kinds = sorted({type(value).__name__ for value in values})
    remedy = f'frame[{name!r}] = frame[{name!r}].astype("string")'
    if len(kinds) > 1:
        return _fault(DataError, str(name), f"it mixes {' and '.join(kinds)}; give it one type, as in {remedy}")
    what = f"no Arrow type holds all its {''.join(kinds)} values"
    return _fault(UnsupportedError, str(name), f"{what}; convert them, as in {remedy}")


def _fault(kind: type[Error], column: str, message: str) -> Error:
    error = kind(f'<stream>, column "{column}": {message}')
    error.message, error.file, error.column = message, "<stream>", column
    return error
