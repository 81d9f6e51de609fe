"""Exceptions, as geoferry reports them."""

import os
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from traceback import TracebackException

Kind = Literal["data", "io", "usage", "unsupported", "cancelled"]
_RUNTIME = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Failure(Exception):
    """A fault that the worker has found itself. It is reported in these words, without a traceback."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def describe(error: BaseException) -> tuple[Kind, str]:
    """Whose fault it is, and the exception's own line followed by the user's part of the traceback."""
    # It is slow to import, and most runs never need it.
    from traceback import TracebackException

    if isinstance(error, Failure):
        return error.kind, str(error)
    if isinstance(error, KeyboardInterrupt):
        return "cancelled", "cancelled"
    trace = TracebackException.from_exception(error)
    _drop_our_frames(trace)
    summary = f"{type(error).__name__}: {error}".removesuffix(": ")
    details = "".join(trace.format()).rstrip() if trace.stack or isinstance(error, SyntaxError) else ""
    return _kind_of(error), f"{summary}\n{details}".rstrip()


def _kind_of(error: BaseException) -> Kind:
    if isinstance(error, NotImplementedError | ImportError):
        return "unsupported"
    return "io" if isinstance(error, OSError) else "data"


def _drop_our_frames(trace: "TracebackException") -> None:
    ours = (_RUNTIME, "<frozen importlib", os.path.join(os.path.dirname(os.__file__), "importlib", "__init__.py"))
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(ours)]
    for earlier in (trace.__cause__, trace.__context__, *(getattr(trace, "exceptions", None) or ())):
        if earlier is not None:
            _drop_our_frames(earlier)
