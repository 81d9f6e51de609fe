"""List attributes, which FME holds as single attributes with names such as `a{0}` and `a{0}.b{1}`."""

import re
from collections.abc import Mapping
from typing import Any

from ._values import Value, held_value

_ELEMENT = re.compile(r"([^{}]+)((?:\{(?:0|[1-9][0-9]*)\})+)(?:\.(.+))?", re.DOTALL)


def flatten(name: str, value: object, into: dict[str, Value]) -> None:
    """Sets `name{0}`… for a list, `name.field`… for a dict, and `name` for anything else. None is a null."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            flatten(f"{name}{{{index}}}", item, into)
    elif isinstance(value, dict):
        for field, item in value.items():
            flatten(f"{name}.{field}", item, into)
    else:
        into[name] = None if value is None else held_value(value)


def nest(attributes: Mapping[str, Value]) -> dict[str, Any]:
    """Gathers `a{0}.b` and its like into lists and dicts, with None in the gaps.

    A list that cannot be gathered without loss, as when `a` and `a{0}` are both set, keeps its flat names.
    """
    nested: dict[str, Any] = {}
    lists: dict[str, dict[str, Value]] = {}
    for name, value in attributes.items():
        element = _ELEMENT.fullmatch(name) if "{" in name else None
        if element is None or element[1] in attributes:
            nested[name] = value
        else:
            nested.setdefault(element[1])
            lists.setdefault(element[1], {})[name] = value
    for base, members in lists.items():
        gathered = _gather({name[len(base) :]: value for name, value in members.items()})
        if gathered is None:
            del nested[base]
            nested.update(members)
        else:
            nested[base] = gathered
    return nested


def _gather(members: Mapping[str, Value]) -> list[Any] | None:
    """The list whose members have names such as `{0}.b`, or None if an element is of two kinds at once."""
    elements: dict[int, dict[str, Value]] = {}
    for name, value in members.items():
        index, _, rest = name[1:].partition("}")
        elements.setdefault(int(index), {})[rest] = value
    # An index such as an identifier would otherwise make a list of almost nothing but gaps.
    if max(elements) > 1000 + 10 * len(elements):
        return None
    gathered: list[Any] = [None] * (max(elements) + 1)
    for position, parts in elements.items():
        kinds = {rest[:1] for rest in parts}
        if kinds == {""}:
            gathered[position] = parts[""]
        elif kinds == {"."}:
            gathered[position] = nest({rest[1:]: value for rest, value in parts.items()})
        elif kinds == {"{"} and (inner := _gather(parts)) is not None:
            gathered[position] = inner
        else:
            return None
    return gathered


def element_names(attributes: Mapping[str, Value], name: str) -> list[str]:
    """The names of the elements of the list `a`, `a{}` or `a{}.b`, up to the last that is set."""
    before, braces, after = name.partition("{}")
    names: list[str] = []
    while (element := f"{before}{{{len(names)}}}{after}") in attributes:
        names.append(element)
    if braces:
        # Records often lack a field here and there, and the elements after such a gap still belong to the list.
        pattern = re.compile(rf"{re.escape(before)}\{{([0-9]+)\}}{re.escape(after)}")
        length = max((int(found[1]) + 1 for key in attributes if (found := pattern.fullmatch(key))), default=0)
        names.extend(f"{before}{{{index}}}{after}" for index in range(len(names), length))
    return names
