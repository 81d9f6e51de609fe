"""The exceptions, and the category of warnings."""

from collections.abc import Mapping
from typing import Any


class GeoferryWarning(UserWarning):
    """Data was adapted to its target, or was lost with permission."""


class Error(Exception):
    """A job has failed. Its targets are as they were, unless the text says otherwise.

    `message` is the text without the position. Parts of the position that are not known are None, and rows, lines and
    characters count from 1. This class itself is raised for a fault in geoferry or in a plugin.
    """

    __module__ = "geoferry"

    file: str | None = None
    layer: str | None = None
    line: int | None = None
    character: int | None = None
    row: int | None = None
    byte: int | None = None
    column: str | None = None

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.message = text


class UsageError(Error, ValueError):
    """The arguments are wrong whatever the data."""

    __module__ = "geoferry"


class DataError(Error):
    """The data is malformed, or lacks what was asked for."""

    __module__ = "geoferry"


class LossError(Error):
    """A value would change or a row would go. `allow_loss` or `rejects` goes on instead."""

    __module__ = "geoferry"


class UnsupportedError(Error):
    """The input is well formed, but needs something that geoferry or the format lacks."""

    __module__ = "geoferry"


class AccessError(Error, OSError):
    """A file or a server cannot be read or written, is absent, or is in the way."""

    __module__ = "geoferry"


KINDS: dict[str, type[Error]] = {
    "usage": UsageError,
    "data": DataError,
    "loss": LossError,
    "unsupported": UnsupportedError,
    "io": AccessError,
}


def exception_of(text: str, details: Mapping[str, Any]) -> BaseException:
    """`details` is the "error" of a job's report."""
    if details["kind"] == "cancelled":
        return KeyboardInterrupt()
    error = KINDS.get(details["kind"], Error)(text)
    vars(error).update((name, value) for name, value in details.items() if name != "kind")
    return error
