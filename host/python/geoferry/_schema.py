"""The columns of a caller's Arrow stream, found without an Arrow library and without consuming it."""

import sys
from ctypes import POINTER, Structure, c_char_p, c_int64, c_void_p, cast, string_at
from dataclasses import dataclass

from . import _capsules
from ._errors import Error


class _ArrowSchema(Structure):
    """Its first members."""

    _fields_ = (
        ("format", c_char_p),
        ("name", c_char_p),
        ("metadata", c_void_p),
        ("flags", c_int64),
        ("n_children", c_int64),
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
    )


@dataclass(frozen=True)
class Field:
    """`format` is the type as Arrow's C data interface spells it. That of a dictionary is its values'."""

    name: str
    format: str
    metadata: dict[bytes, bytes]
    children: list["Field"]


def table_in(stream: object) -> Field | None:
    """None if the stream has failed or holds no table, which the job then says in full."""
    try:
        schema = _capsules.schema_of(stream)
    except Error:
        return None
    row = _field_at(_capsules.schema_in(schema))
    return row if row.format == "+s" else None


def _field_at(address: int) -> Field:
    own = cast(address, POINTER(_ArrowSchema))[0]
    values = cast(own.dictionary or address, POINTER(_ArrowSchema))[0]
    children = [_field_at(own.children[index]) for index in range(own.n_children)]
    metadata = _metadata_at(own.metadata) if own.metadata else {}
    return Field((own.name or b"").decode(errors="replace"), values.format.decode(errors="replace"), metadata, children)


def _metadata_at(address: int) -> dict[bytes, bytes]:
    """It is a count of pairs, and then each key and value after its length."""
    texts, place = [], address + 4
    for _ in range(2 * _number_at(address)):
        texts.append(string_at(place + 4, _number_at(place)))
        place += 4 + len(texts[-1])
    return dict(zip(texts[::2], texts[1::2], strict=True))


def _number_at(address: int) -> int:
    return int.from_bytes(string_at(address, 4), sys.byteorder)
