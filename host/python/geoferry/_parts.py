"""A layer in parts, for any scheduler to share out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._functions import _listed
from ._job import call
from ._options import Location, ReadOptions, arguments, spelled
from ._reader import Reader

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False, eq=False)
class Part:
    """Some of a layer's rows. It can be pickled, and read wherever the same paths lead to the same files."""

    __module__ = "geoferry"

    _sources: list[Location]
    _options: Mapping[str, object]
    _text: str

    def read(self, *, threads: int | None = None) -> Reader:
        """As `geoferry.read`. It fails if one of the part's files has changed since it was divided."""
        options = {**self._options, "threads": threads or self._options.get("threads")}
        return Reader([f"--part={self._text}", *arguments(self._sources, options, ReadOptions)])


def divide(
    source: Location | Iterable[Location], *, parts: int | None = None, **options: Unpack[ReadOptions]
) -> list[Part]:
    """Divides one layer into about `parts` parts, or else into parts of some 128 MiB. The files of a folder are merged.

    All parts have the same schema, and one after another they have the layer's rows.
    """
    sources = _listed(source)
    kept = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
    report = call("geoferry_divide", [*count_of_parts(parts), *arguments(sources, kept, ReadOptions)])
    return [Part(sources, kept, text) for text in report["parts"]]


def count_of_parts(parts: int | None) -> list[str]:
    return [] if parts is None else spelled("parts", parts)
