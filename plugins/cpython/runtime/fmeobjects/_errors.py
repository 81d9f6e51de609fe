"""FMEException, and the checks of arguments."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def numbered_message(number: int, parameters: Iterable[object]) -> str:
    """The text of a message lies in FME's own message files, so this gives all that there is besides."""
    details = ", ".join(map(str, parameters))
    return f"message {number}: {details}" if details else f"message {number}"


class FMEException(Exception):
    """An error, given as text or as a message's number and parameters."""

    # Tracebacks show this.
    __module__ = "fmeobjects"
    # Subclasses often skip __init__.
    message = ""
    msgNum = 1

    def __init__(self, message: int | str = "", parms: Iterable[object] | None = None) -> None:
        self.parms = list(parms or ())
        if isinstance(message, int):
            self.msgNum = message
            message = numbered_message(message, self.parms)
        self.message = str(message)
        super().__init__(self.message)


def wrong_type(what: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{what} must be {wanted}, not {type(value).__name__}")


def expect(value: T, wanted: type, what: str) -> T:
    if not isinstance(value, wanted):
        raise wrong_type(what, wanted.__name__, value)
    return value


def text(value: object, what: str) -> str:
    """Plain `str`, also from a subclass. `str(value)` would give an enumeration member's name."""
    if not isinstance(value, str):
        raise wrong_type(what, "str", value)
    return str.__str__(value)


def real(value: object) -> float:
    """Any kind of number, but not the text that `float` would also take."""
    if not hasattr(value, "__float__"):
        raise wrong_type("a coordinate, distance or angle", "a number", value)
    return float(value)
