"""The five things that geoferry does. Their keyword arguments are the command's options."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from . import _capsules
from ._job import Job, call
from ._options import ConvertOptions, Location, ReadOptions, RunOptions, WriteOptions, arguments
from ._reader import Reader
from ._results import Layer, Result, layer_of, result_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def convert(source: Location | Iterable[Location], target: Location, **options: Unpack[ConvertOptions]) -> Result:
    """Converts one or more sources, as `geoferry convert` does. It writes everything or nothing."""
    return result_of(call("geoferry_convert", arguments([*_listed(source), target], options, ConvertOptions)))


def run(job: Location, **options: Unpack[RunOptions]) -> Result:
    """Runs a workspace, an FME workspace or a mapping file. `parameters` is a dict of the values of its parameters."""
    return result_of(call("geoferry_run", arguments([job], options, RunOptions)))


def info(source: Location | Iterable[Location], **options: Unpack[ReadOptions]) -> list[Layer]:
    """Describes each layer. It reads all the data, so its counts and extents are true."""
    report = call("geoferry_info", arguments(_listed(source), options, ReadOptions))
    return [layer_of(layer) for layer in report["layers"]]


def read(source: Location | Iterable[Location], **options: Unpack[ReadOptions]) -> Reader:
    """Opens one layer as an Arrow stream, whose geometry is a geoarrow.wkb column with its CRS.

    Pass the result to `geopandas.GeoDataFrame.from_arrow`, `polars.DataFrame`, `pyarrow.table` or a DuckDB query.
    """
    return Reader(arguments(_listed(source), options, ReadOptions))


def write(data: ArrowStream, target: Location, **options: Unpack[WriteOptions]) -> Result:
    """Writes a GeoDataFrame, or anything with `__arrow_c_stream__`, as one layer. It writes everything or nothing.

    `layer` names the layer, `geometry` its column, and `from_crs` its CRS, where the data does not say them.
    """
    if _is_instance(data, "geopandas", "GeoSeries"):
        data = _as_frame(data)
    if _is_instance(data, "pandas", "DataFrame"):
        data = _without_row_numbers(data)
    if _is_instance(data, "geopandas", "GeoDataFrame"):
        data, active = _as_geoarrow(data)
        options["geometry"] = options.get("geometry") or active
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"write takes a table with __arrow_c_stream__ and then a target, not {type(data).__name__}")
    words = arguments([target], options, WriteOptions)
    # The stream may run the caller's own code, which may work only on the caller's thread.
    return result_of(Job().call_here("geoferry_write", words, _capsules.stream_in(data.__arrow_c_stream__())))


def _listed(source: Location | Iterable[Location]) -> list[Location]:
    return [source] if isinstance(source, str | bytes | os.PathLike) else list(source)


def _is_instance(data: object, module: str, name: str) -> bool:
    """A library that has not been imported has no instances, so none need be imported."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _as_frame(series: Any) -> Any:
    return series.to_frame(series.name or "geometry")


def _without_row_numbers(frame: Any) -> Any:
    """As in GeoPandas' `to_file`, an index of integers that has no name is no data."""
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    return frame.reset_index(drop=True) if is_numbering else frame.reset_index()


def _as_geoarrow(frame: Any) -> tuple[ArrowStream, str | None]:
    return frame.to_arrow(geometry_encoding="WKB"), frame.active_geometry_name
