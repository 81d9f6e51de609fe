"""What jobs return."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Notice:
    """Something that a job says once. `count` is how many things it concerns, or 0 if they are not counted."""

    level: Literal["warning", "note"]
    text: str
    count: int

    def __str__(self) -> str:
        return f"{self.text} ({self.count})" if self.count else self.text


@dataclass(frozen=True)
class Result:
    """What became of the rows, and the files or databases that were written."""

    read: int
    written: int
    filtered: int
    rejected: int
    outputs: tuple[str, ...]
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Crs:
    """`code` is such as "EPSG:27700". `definition` is WKT 2, or else what the dataset says."""

    name: str
    code: str | None
    definition: str


@dataclass(frozen=True)
class Geometry:
    """`types` are those that occur, `nulls` counts the rows without any, and `extent` is (x0, y0, x1, y1)."""

    name: str | None
    types: tuple[str, ...]
    nulls: int
    extent: tuple[float, float, float, float] | None
    crs: Crs | None


@dataclass(frozen=True)
class Column:
    """`width` and `precision` are what the dataset declares. A `key` identifies rows in its format."""

    name: str
    type: str
    fme_type: str
    width: int | None
    precision: int | None
    key: bool


@dataclass(frozen=True)
class Layer:
    """`metadata` is what the format says about the layer, such as "description"."""

    name: str
    rows: int
    geometry: Geometry | None
    columns: tuple[Column, ...]
    metadata: Mapping[str, str]


def notices_of(report: Mapping[str, Any]) -> tuple[Notice, ...]:
    return tuple(Notice(**notice) for notice in report["notices"])


def result_of(report: Mapping[str, Any]) -> Result:
    counts = {name: report[name] for name in ("read", "written", "filtered", "rejected")}
    return Result(**counts, outputs=tuple(report["outputs"]), notices=notices_of(report))


def layer_of(layer: Mapping[str, Any]) -> Layer:
    geometry = layer["geometry"] and _geometry_of(layer["geometry"])
    columns = tuple(Column(**column) for column in layer["columns"])
    return Layer(layer["name"], layer["rows"], geometry, columns, layer["metadata"])


def _geometry_of(geometry: Mapping[str, Any]) -> Geometry:
    extent, crs = geometry["extent"] and tuple(geometry["extent"]), geometry["crs"] and Crs(**geometry["crs"])
    return Geometry(geometry["name"], tuple(geometry["types"]), geometry["nulls"], extent, crs)
