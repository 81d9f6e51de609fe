"""The keyword arguments, and the command's options that they stand for."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol, TypedDict

from ._errors import UsageError

Location = str | os.PathLike[str]
Names = str | Iterable[str]
Value = Location | int | float | bool
Mode = Literal["create", "replace", "append", "upsert"]


class HasWkt(Protocol):
    def to_wkt(self) -> str: ...


CrsLike = Location | int | HasWkt


class CommonOptions(TypedDict, total=False):
    allow_loss: bool
    formats: Location | Iterable[Location] | None
    threads: int | None
    memory_limit: int | str | None
    isolate: bool
    plugin_timeout: int | None
    python: Location | None


class CrsOptions(TypedDict, total=False):
    from_crs: CrsLike | None
    to_crs: CrsLike | None


class TargetOptions(TypedDict, total=False):
    to_format: str | None
    mode: Mode | None
    writer_settings: Mapping[str, Value] | None
    key: Names | None
    rejects: Location | None
    fan_out: str | None
    transaction_interval: int | None


class ReadOptions(CommonOptions, CrsOptions, total=False):
    from_format: str | None
    layer: Names | None
    select: Names | None
    where: str | None
    bbox: Iterable[float] | None
    reader_settings: Mapping[str, Value] | None
    merge: str | None
    no_merge: bool
    source_column: str | None
    sql: str | None
    search: str | None
    search_with: Mapping[str, Value | list[Value]] | None


class ConvertOptions(ReadOptions, TargetOptions, total=False):
    pass


class WriteOptions(CommonOptions, CrsOptions, TargetOptions, total=False):
    layer: str | None
    geometry: str | None


class RunOptions(CommonOptions, total=False):
    parameters: Mapping[str, Value] | None
    map_path: Mapping[str, Location] | None
    allow_scripts: bool
    mode: Mode | None
    rejects: Location | None
    log_file: Location | None
    stats: Location | None
    report: Location | None


def text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # numpy's numbers have `__index__` or derive from float.
    if isinstance(value, float) or hasattr(value, "__index__"):
        return str(value)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"expected text, a path or a number, not {type(value).__name__}")


def each(values: Any) -> list[str]:
    is_several = isinstance(values, Iterable) and not isinstance(values, str | bytes | os.PathLike)
    return [text(value) for value in (values if is_several else [values])]


def crs(value: Any) -> list[str]:
    if hasattr(value, "to_wkt"):
        return [value.to_wkt()]
    return [text(value) if isinstance(value, str | os.PathLike) else f"EPSG:{text(value)}"]


def bbox(values: Any) -> list[str]:
    return [values if isinstance(values, str) else ",".join(repr(float(value)) for value in values)]


def pairs(spell: Callable[[Any], list[str]] = lambda value: [text(value)]) -> Callable[[Any], list[str]]:
    def spell_pairs(mapping: Any) -> list[str]:
        if not isinstance(mapping, Mapping):
            raise TypeError(f"expected a dict, not {type(mapping).__name__}")
        if any("=" in text(name) for name in mapping):
            raise UsageError('the name of a setting or a parameter cannot hold "="')
        return [f"{text(name)}={word}" for name, value in mapping.items() for word in spell(value)]

    return spell_pairs


def columns(names: Any) -> list[str]:
    """The command takes them with commas between, and so may a string here."""
    if not isinstance(names, str):
        names = each(names)
        if unfit := [name for name in names if "," in name or name != name.strip()]:
            raise UsageError(f"a column such as {unfit[0]!r}, with a comma or an outer blank, cannot be named")
        names = ",".join(names)
    return [names]


def layers(names: Any) -> list[str]:
    if not (listed := each(names)):
        raise UsageError("layer: the list is empty; None reads every layer")
    return listed


SWITCHES = {"allow_loss", "allow_scripts", "isolate", "no_merge"}

# Any other is the option of its own name, with one value.
SPELLINGS: dict[str, tuple[str, Callable[[Any], list[str]]]] = {
    "bbox": ("bbox", bbox),
    "formats": ("formats", each),
    "from_crs": ("from-crs", crs),
    "from_format": ("from", each),
    "key": ("key", columns),
    "layer": ("layer", layers),
    "map_path": ("map-path", pairs()),
    "parameters": ("macro", pairs()),
    "reader_settings": ("reader-setting", pairs()),
    "search_with": ("search-with", pairs(each)),
    "select": ("select", columns),
    "to_crs": ("to-crs", crs),
    "to_format": ("to", each),
    "writer_settings": ("writer-setting", pairs()),
}


def spelled(name: str, value: object) -> list[str]:
    if name in SWITCHES:
        # "no" would be true.
        if value not in (True, False):
            raise TypeError(f"expected True or False, not {value!r}")
        return [f"--{name.replace('_', '-')}"] if value else []
    option, spell = SPELLINGS.get(name, (name.replace("_", "-"), lambda value: [text(value)]))
    return [f"--{option}={word}" for word in spell(value)]


def arguments(paths: Iterable[Location], options: Mapping[str, object], allowed: type) -> list[str]:
    """The arguments of a job. `allowed` is the TypedDict of its options. No value or path can pass for an option."""
    words = []
    for name, value in options.items():
        if name not in allowed.__annotations__:
            raise TypeError(
                f"unexpected keyword argument {name!r}; it takes {', '.join(sorted(allowed.__annotations__))}"
            )
        try:
            words += [] if value is None else spelled(name, value)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
    if options.get("python") is None and not os.environ.get("GEOFERRY_PYTHON") and sys.executable:
        words.append(f"--python={sys.executable}")
    return [*words, "--", *map(os.fsdecode, paths)]
