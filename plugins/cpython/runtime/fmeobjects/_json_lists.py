"""The elements of an array in a column of JSON, which a feature holds as text so that it passes through unchanged."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from ._values import Value


def is_json(name: str, column_types: Mapping[str, int]) -> bool:
    """The types of a feature from the host carry its notes, each a letter, a name and a NUL."""
    return f"j{name}" in getattr(column_types, "notes", "").split("\0")


# A script that walks a list by index would otherwise parse it again for each element.
@lru_cache(maxsize=8)
def elements_of(name: str, text: str) -> dict[str, Value]:
    """Gives them flat names, such as `a{0}.b`. Text that is no array has none."""
    try:
        array = json.loads(text)
    except ValueError:
        return {}
    return dict(_flat(name, array)) if isinstance(array, list) else {}


def _flat(name: str, value: Any) -> Iterator[tuple[str, Value]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _flat(f"{name}{{{index}}}", item)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _flat(f"{name}.{key}", member)
    else:
        yield name, value
