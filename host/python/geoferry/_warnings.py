"""A job's warnings as Python's, from the line that called geoferry."""

import inspect
import os
import warnings

from ._errors import GeoferryWarning
from ._results import Notice

PACKAGE = os.path.dirname(__file__) + os.sep


class WarnOnce:
    """For a stream, which may be read several times and whose counts grow as it is."""

    def __init__(self) -> None:
        self._issued: set[str] = set()

    def __call__(self, notice: Notice) -> None:
        if notice.text not in self._issued:
            self._issued.add(notice.text)
            _issue(notice.text)


def warn_with_count(notice: Notice) -> None:
    _issue(str(notice))


def _issue(text: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, GeoferryWarning, stacklevel=level)
