"""The five things that geoferry does. Their keyword arguments are the command's options."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from . import _capsules
from ._frames import refuse_foreign_types, stream_of
from ._job import Job, call
from ._options import ConvertOptions, Location, ReadOptions, RunOptions, WriteOptions, arguments
from ._reader import Reader
from ._results import Layer, Result, layer_of, result_of
from ._schema import table_in
from ._unmarked import missed_geometry
from ._warnings import warn_with_count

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
    stream, active = stream_of(data)
    options["geometry"] = options.get("geometry") or active
    words = arguments([target], options, WriteOptions)
    missed = None
    if table := table_in(stream):
        refuse_foreign_types(table)
        if missed := missed_geometry(table, target, options):
            warn_with_count(missed)
    # The stream may run the caller's own code, which may work only on the caller's thread.
    result = result_of(Job().call_here("geoferry_write", words, _capsules.stream_in(stream)))
    return replace(result, notices=(missed, *result.notices)) if missed else result


def _listed(source: Location | Iterable[Location]) -> list[Location]:
    return [source] if isinstance(source, str | bytes | os.PathLike) else list(source)
