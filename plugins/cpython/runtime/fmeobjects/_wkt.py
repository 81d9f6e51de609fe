"""Well-known text, with every digit that a coordinate needs."""

import re
from collections.abc import Callable
from typing import TypeVar

from ._errors import FMEException
from ._shape import PART_KINDS, Kind, Shape, to_rows, to_vertices
from ._values import as_text

T = TypeVar("T")

_TOKEN = re.compile(r"[(),]|[^\s(),]+")
_TAGS = ("Z", "M", "ZM")
# Some programs join the tag to the name, as in POINTZ.
_NAMES = {kind.name + tag: (kind, tag) for kind in Kind for tag in ("", *_TAGS)}


def read(text: str) -> Shape:
    reader = _Reader(text)
    shape = reader.geometry(Kind.GEOMETRYCOLLECTION, "")
    if reader.token:
        raise reader.error("the end")
    return shape


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.finditer(text)
        self.length = len(text)
        self.advance()

    def advance(self) -> None:
        found = next(self.tokens, None)
        self.token: str = found[0].upper() if found else ""
        self.position = found.start() if found else self.length

    def error(self, expected: str) -> FMEException:
        found = repr(self.token[:40]) if self.token else "the end"
        return FMEException(f"invalid WKT at character {self.position + 1}: expected {expected}, found {found}")

    def skip(self, token: str) -> bool:
        is_there = self.token == token
        if is_there:
            self.advance()
        return is_there

    def items(self, item: Callable[[], T]) -> list[T]:
        if self.skip("EMPTY"):
            return []
        if not self.skip("("):
            raise self.error("'(' or EMPTY")
        items = [item()]
        while self.skip(","):
            items.append(item())
        if not self.skip(")"):
            raise self.error("',' or ')'")
        return items

    def row(self, tag: str) -> list[float]:
        row: list[float] = []
        least, most = (2 + len(tag),) * 2 if tag else (2, 4)
        while len(row) < least or (len(row) < most and self.token not in (",", ")", "")):
            try:
                row.append(float(self.token))
            except ValueError:
                raise self.error("a number") from None
            self.advance()
        return row

    def geometry(self, parent: Kind, tag: str) -> Shape:
        kind = PART_KINDS[parent][0]
        if self.token in _NAMES and _NAMES[self.token][0] in PART_KINDS[parent]:
            kind, joined_tag = _NAMES[self.token]
            tag = joined_tag or tag
            self.advance()
            if self.token in _TAGS:
                tag = self.token
                self.advance()
        elif parent is Kind.GEOMETRYCOLLECTION:
            raise self.error("a type of geometry")
        elif parent is Kind.MULTIPOINT and self.token not in ("(", "EMPTY"):
            return self.sequence(kind, [self.row(tag)], tag)
        if kind in PART_KINDS:
            return Shape(kind, "Z" in tag, "M" in tag, [], self.items(lambda: self.geometry(kind, tag)))
        return self.sequence(kind, self.items(lambda: self.row(tag)), tag)

    def sequence(self, kind: Kind, rows: list[list[float]], tag: str) -> Shape:
        if kind is Kind.POINT and len(rows) > 1:
            raise self.error("a point of one vertex before this")
        if len(set(map(len, rows))) > 1:
            raise self.error("vertices of the same dimensions before this")
        if rows and not tag:
            tag = "ZM"[: len(rows[0]) - 2]
        has_z, has_m = "Z" in tag, "M" in tag
        return Shape(kind, has_z, has_m, to_vertices(rows, has_z, has_m), [])


def write(shape: Shape) -> str:
    tag = "Z" * shape.has_z + "M" * shape.has_m

    def geometry(part: Shape, parent: Kind) -> str:
        items = [" ".join(map(as_text, row)) for row in to_rows(part.vertices, shape.has_z, shape.has_m)]
        items += [geometry(member, part.kind) for member in part.parts]
        body = f"({','.join(items)})" if items else "EMPTY"
        if parent is not Kind.GEOMETRYCOLLECTION and part.kind is PART_KINDS[parent][0]:
            return body
        return " ".join(filter(None, (part.kind.name, tag, body)))

    return geometry(shape, Kind.GEOMETRYCOLLECTION)
