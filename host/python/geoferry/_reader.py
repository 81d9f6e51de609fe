"""A layer, for any library that takes the Arrow PyCapsule stream interface."""

import os
import signal
import threading
from collections.abc import Generator, Sequence

from . import _capsules
from ._errors import UsageError
from ._job import LOOK_EVERY_SECONDS, Job
from ._results import Notice
from ._warnings import WarnOnce


class Reader:
    """What `geoferry.read` returns. Each stream that it is asked for reads the source from its start."""

    __module__ = "geoferry"

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = arguments
        self._lock = threading.RLock()
        self._is_closed = False
        # The stream that is open and has not been asked for, and the job of the last one that has.
        self._waiting: tuple[Job, object] | None = None
        self._given: Job | None = None
        self._warn = WarnOnce()
        self._late_warnings: Generator[None, None, None] | None = None
        self._open()

    def __arrow_c_schema__(self) -> object:
        with self._lock:
            return _capsules.schema_of(self._open()[1])

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The columns keep their own types whatever is requested, as the interface allows."""
        with self._lock:
            job, stream = self._open()
            self._issue_late_warnings()
            self._waiting, self._given = None, job
            self._late_warnings = _warn_when_closed(job)
            next(self._late_warnings)
            job.cancel_on_interrupt()
            return stream

    @property
    def notices(self) -> tuple[Notice, ...]:
        """The warnings and notes of the latest stream, as far as it has been read."""
        with self._lock:
            job = self._given or (self._waiting[0] if self._waiting else None)
            return job.notices() if job else ()

    def close(self) -> None:
        """Lets go of the source, and issues the warnings that reading has led to. Streams in use go on."""
        with self._lock:
            self._is_closed, self._waiting = True, None
            self._issue_late_warnings()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> tuple[Job, object]:
        if self._is_closed:
            raise UsageError("the reader is closed")
        if self._waiting is None:
            job, stream = Job(self._warn), _capsules.empty_stream()
            job.call("geoferry_read", self._arguments, _capsules.stream_in(stream))
            self._waiting = job, stream
        return self._waiting

    def _issue_late_warnings(self) -> None:
        if self._late_warnings:
            self._late_warnings.close()


def _warn_when_closed(job: Job) -> Generator[None, None, None]:
    """No Python of ours runs when a stream ends, so its warnings wait until the reader is closed or dropped.

    A consumer that Ctrl-C has stopped drops the reader before Python has raised KeyboardInterrupt, which would then be
    raised in a finalizer and ignored. A generator, unlike `__del__`, is inside its `try` from its first step.
    """
    try:
        try:
            yield
        finally:
            job.warn()
    except KeyboardInterrupt:
        again = threading.Timer(LOOK_EVERY_SECONDS, os.kill, (os.getpid(), signal.SIGINT))
        again.daemon = True
        again.start()
