"""The values of attributes and traits, their FME types, and conversions between them."""

from collections.abc import Callable
from typing import Any, TypeAlias

from . import _constants as c
from ._errors import text, wrong_type

Value: TypeAlias = bool | int | float | str | bytes | None

# The FME types that each class of value can have. The first is that of a value which Python sets.
TYPES_OF_CLASS: dict[type, tuple[int, ...]] = {
    str: (c.FME_ATTR_STRING,),
    bytes: (c.FME_ATTR_ENCODED_STRING,),
    bool: (c.FME_ATTR_BOOLEAN,),
    float: (c.FME_ATTR_REAL64, c.FME_ATTR_REAL32, c.FME_ATTR_REAL80),
    int: (
        c.FME_ATTR_INT64,
        c.FME_ATTR_INT8,
        c.FME_ATTR_INT16,
        c.FME_ATTR_INT32,
        c.FME_ATTR_UINT8,
        c.FME_ATTR_UINT16,
        c.FME_ATTR_UINT32,
        c.FME_ATTR_UINT64,
    ),
}
CLASS_OF_TYPE: dict[int, type] = {
    **{fme_type: held for held, fme_types in TYPES_OF_CLASS.items() for fme_type in fme_types},
    c.FME_ATTR_ENCODED_STRING: str,
    c.FME_ATTR_UNDEFINED: list,
}


def held_value(value: object) -> Value:
    """The value as exactly one of the classes that a feature holds. None becomes empty text, as in FME."""
    match value:
        case None:
            return ""
        case bool():
            return value
        case str():
            return text(value, "text")
        case int():
            return int(value)
        case float():
            return float(value)
        case bytes() | bytearray():
            return bytes(value)
    raise wrong_type("an attribute's value", "bool, int, float, str, bytes, bytearray or a list of them", value)


def null_type(attribute_type: int) -> int:
    if not isinstance(attribute_type, int):
        raise wrong_type("an attribute's type", "an FME_ATTR_ constant", attribute_type)
    if attribute_type not in CLASS_OF_TYPE:
        raise ValueError(f"{attribute_type} is not an FME_ATTR_ constant")
    return attribute_type or c.FME_ATTR_STRING


def as_text(value: Value) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "Yes" if value else "No"
        case float():
            return repr(value).removesuffix(".0")
        case bytes():
            return value.decode()
    return str(value)


def _as_int(value: Any) -> int:
    try:
        return int(value)
    except ValueError:
        return int(float(value))


def _as_bool(value: Value) -> bool:
    if isinstance(value, int | float):
        return bool(value)
    word = as_text(value).lower()
    if word not in ("yes", "true", "y", "t", "1", "no", "false", "n", "f", "0"):
        raise ValueError(word)
    return word[0] in "yt1"


def _as_bytes(value: Value) -> bytes:
    return value if isinstance(value, bytes) else as_text(value).encode()


_CONVERSIONS: dict[type, Callable[[Any], Any]] = {
    str: as_text,
    int: _as_int,
    float: float,
    bool: _as_bool,
    bytes: _as_bytes,
    bytearray: lambda value: bytearray(_as_bytes(value)),
    list: list,
}


def convert(value: Value | list[Value], wanted: type) -> Any:
    """Raises ValueError or OverflowError if the value has no such form."""
    if wanted not in _CONVERSIONS:
        raise TypeError(f"the desired type must be bool, int, float, str, bytes, bytearray or list, not {wanted!r}")
    if isinstance(value, list) != (wanted is list):
        raise ValueError("a list and a single value do not convert to each other")
    return _CONVERSIONS[wanted](value)
