"""One call of libgeoferry, with its errors, its warnings and Ctrl-C."""

import json
import signal
import threading
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_void_p
from typing import Any

from ._errors import UsageError, exception_of
from ._library import library
from ._results import Notice, notices_of
from ._warnings import warn_with_count
from ._wording import reworded

# Not every signal wakes the main thread from a wait.
LOOK_EVERY_SECONDS = 0.05


class Job:
    """A GeoferryJob, which runs once."""

    def __init__(self, warn: Callable[[Notice], None] = warn_with_count) -> None:
        self._handle = c_void_p(library.geoferry_job_new())
        self._warn = warn
        self._function = ""

    # At exit, the module's names may be gone before the job is.
    def __del__(self, free: Callable[[c_void_p], None] = library.geoferry_job_free) -> None:
        free(self._handle)

    def call(self, function: str, arguments: Sequence[str], *more: c_void_p) -> dict[str, Any]:
        """Runs the job, and returns its report. On the main thread, any exception from a signal handler cancels it."""
        if threading.current_thread() is not threading.main_thread():
            return self.call_here(function, arguments, *more)
        self._function = function
        strings, ended = c_strings(arguments), threading.Event()

        def work() -> None:
            try:
                library[function](self._handle, strings, *more)
            finally:
                ended.set()

        # Signal handlers run only on the main thread, and only between Python's own steps.
        worker = threading.Thread(target=work, name="geoferry", daemon=True)
        try:
            worker.start()
            while not ended.wait(LOOK_EVERY_SECONDS):
                pass
        except BaseException:
            library.geoferry_job_cancel(self._handle)
            raise
        finally:
            # The job clears up before the exception goes on. A second Ctrl-C ends this wait.
            if worker.is_alive():
                worker.join()
        return self._outcome()

    def call_here(self, function: str, arguments: Sequence[str], *more: c_void_p) -> dict[str, Any]:
        """As `call`, on this thread, where only Ctrl-C cancels the job."""
        self._function = function
        self.cancel_on_interrupt()
        library[function](self._handle, c_strings(arguments), *more)
        return self._outcome()

    def cancel_on_interrupt(self) -> None:
        # A program with a handler of its own may want its work to be finished.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            library.geoferry_job_cancel_on_interrupt(self._handle)

    def notices(self) -> tuple[Notice, ...]:
        return notices_of(self._report())

    def warn(self) -> None:
        for notice in self.notices():
            if notice.level == "warning":
                self._warn(notice)

    def _report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(library.geoferry_job_report(self._handle))
        for notice in report["notices"]:
            notice["text"] = reworded(notice["text"], self._function)
        return report

    def _outcome(self) -> dict[str, Any]:
        report = self._report()
        try:
            self.warn()
        finally:
            # A warning that a filter has made an exception must not hide the failure.
            if "error" in report:
                raise self._exception(report["error"])
        return report

    def _exception(self, details: dict[str, Any]) -> BaseException:
        text, message = library.geoferry_job_error(self._handle).decode(), reworded(details["message"], self._function)
        return exception_of(text.replace(details["message"], message), {**details, "message": message})


def call(function: str, arguments: Sequence[str]) -> dict[str, Any]:
    return Job().call(function, arguments)


def c_strings(arguments: Sequence[str]) -> object:
    if any("\0" in argument for argument in arguments):
        raise UsageError("an argument cannot hold a null character")
    # libgeoferry refuses, in words, a file's name that is not UTF-8.
    return (c_char_p * (len(arguments) + 1))(*(argument.encode(errors="surrogateescape") for argument in arguments))
