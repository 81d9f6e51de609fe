"""The data source's options, which Spark gives as text, as the keyword arguments of geoferry's functions."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from pyspark import TaskContext

from .._errors import UsageError

Kinds = Mapping[str, Callable[[str], object]]


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("it takes true or false")
    return text.lower() == "true"


def _crs(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


_COMMON: Kinds = {
    "allow_loss": _truth,
    "formats": os.path.abspath,
    "from_crs": _crs,
    "isolate": _truth,
    "layer": str,
    "memory_limit": str,
    "plugin_timeout": int,
    "python": str,
    "threads": int,
    "to_crs": _crs,
}
_READING: Kinds = {
    **_COMMON,
    **dict.fromkeys(["bbox", "from_format", "merge", "select", "source_column", "sql", "where"], str),
    "nanoseconds_as_text": _truth,
    "parts": int,
}
_WRITING: Kinds = {**_COMMON, "geometry": str, "to_format": str}


def for_reading(options: Mapping[str, str]) -> dict[str, Any]:
    return _parsed(options, _READING, "reader_settings")


def for_writing(options: Mapping[str, str]) -> dict[str, Any]:
    return _parsed(options, _WRITING, "writer_settings")


def _parsed(options: Mapping[str, str], kinds: Kinds, settings: str) -> dict[str, Any]:
    parsed: dict[str, Any] = {settings: {}}
    for name, text in options.items():
        group, _, key = name.partition(".")
        if group == settings and key:
            # Spark has put the name in lower case.
            parsed[settings][key.upper()] = text
        elif name in kinds:
            try:
                parsed[name] = kinds[name](text)
            except ValueError as error:
                raise UsageError(f"the option {name} cannot be {text!r}: {error}") from None
        elif name == "__partition_columns":
            raise UsageError("geoferry does not support partitionBy")
        elif name not in ("path", "paths"):
            raise UsageError(f"there is no option {name}; the options are: {', '.join(sorted(kinds))}, {settings}.NAME")
    return parsed


def paths(options: Mapping[str, str]) -> list[str]:
    """Absolute, because executors work in other folders than the driver."""
    given = [*json.loads(options.get("paths", "[]")), *filter(None, [options.get("path")])]
    if not given:
        raise UsageError("name the dataset, as in load(PATH) or save(PATH)")
    local = (path.removeprefix("file://" if path.startswith("file:///") else "file:") for path in given)
    return [path if "://" in path else os.path.abspath(path) for path in local]


def threads_of_task(options: Mapping[str, Any]) -> int | None:
    """Other tasks have the machine's other cores."""
    context = TaskContext.get()
    return options.get("threads") or (context.cpus() if context else None)
