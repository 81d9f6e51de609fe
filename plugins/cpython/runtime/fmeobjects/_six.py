"""What FME's plugins use of `six`, for a Python that does not have it. See `_bundled`."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

PY2 = False
PY3 = True
string_types = (str,)
integer_types = (int,)
text_type = str
binary_type = bytes


def iteritems(mapping: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    return iter(mapping.items())


def raise_from(error: BaseException, cause: BaseException | None) -> NoReturn:
    raise error from cause


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise AttributeError(f"six.{name} is not provided by geoferry: pip install six")
