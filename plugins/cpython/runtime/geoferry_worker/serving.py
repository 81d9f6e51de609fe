"""The loop that carries out geoferry's calls, and the life of the process around it."""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import io
import os
import select
import signal
import sys
import threading
import time

from . import host
from .channel import RAISE, RETURN, Channel, frame
from .errors import describe

#: Batches keep thousands of features alive, which the collector would otherwise go through again and again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
_SECONDS_TO_END = 2

_is_finished = False


def serve() -> None:
    channel = Channel()
    _prepare_process(channel)
    host.connect(channel)
    # If geoferry has gone between two calls, this is the end of an ordinary program.
    with contextlib.suppress(ConnectionError):
        _converse(channel)
    # Nothing is left to ask, and what is logged from here on goes to standard error.
    channel.disown()


def finish() -> None:
    """Does what the end of a program does, while geoferry still hears what is logged."""
    global _is_finished
    _is_finished = True
    # Python has no public way to do either early. The first also winds down the pools of concurrent.futures.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def _converse(channel: Channel) -> None:
    with channel:
        _, request = channel.receive()
    while True:
        reply = _perform(channel, *request)
        if not channel.is_ours:
            os._exit(0)
        # Between calls geoferry does not listen, so the user's threads are kept waiting.
        with channel:
            channel.send(reply)
            if _is_finished:
                return
            _, request = channel.receive()


def _perform(channel: Channel, function: str, *arguments: object) -> memoryview:
    module, name = function.split(".")
    try:
        try:
            channel.is_in_call = True
            return frame(RETURN, getattr(importlib.import_module(f"{__package__}.{module}"), name)(*arguments))
        finally:
            channel.is_in_call = False
    except BaseException as error:
        kind, description = describe(error)
        return frame(RAISE, (kind, host.printable(description)))


def _prepare_process(channel: Channel) -> None:
    signal.signal(signal.SIGINT, channel.on_interrupt)
    # These would stop a process that uses the terminal from outside the foreground group.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    # A crash in an extension module then shows where Python was.
    faulthandler.enable()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    threading.Thread(target=_die_with_geoferry, args=(channel,), name="geoferry", daemon=True).start()


def _die_with_geoferry(channel: Channel) -> None:
    hang_up = select.poll()
    hang_up.register(channel.socket, select.POLLHUP)
    hang_up.poll()
    if not channel.is_in_call:
        time.sleep(_SECONDS_TO_END)
    # It takes along the processes that the user's code has started, and runs no more of that.
    os.killpg(0, signal.SIGKILL)
