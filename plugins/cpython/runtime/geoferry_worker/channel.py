"""The socket to geoferry. A frame is a byte for its kind, the length of its body in eight bytes, and a pickle."""

import io
import os
import pickle
import socket
import struct
import threading
from types import FrameType
from typing import Any

CALL, RETURN, RAISE, LOG = b"C", b"R", b"E", b"L"
_HEAD = struct.Struct("<cQ")
_PROTOCOL = 5


def frame(kind: bytes, body: object) -> memoryview:
    buffer = io.BytesIO()
    buffer.seek(_HEAD.size)
    pickler = pickle.Pickler(buffer, _PROTOCOL)
    # Without a memo, pickling takes half the time, and geoferry has no references to follow.
    pickler.fast = True
    pickler.dump(body)
    view = buffer.getbuffer()
    _HEAD.pack_into(view, 0, kind, len(view) - _HEAD.size)
    return view


class Channel:
    """Whoever sends or receives is in a `with` block, which keeps out other threads and holds back an interrupt."""

    def __init__(self) -> None:
        self.socket = socket.socket(fileno=os.dup(0))
        # geoferry has put the socket in the place of standard input, where a script or its children would read it.
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self._input = self.socket.makefile("rb")
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._is_held_by_main = False
        self._is_interrupted = False
        self.is_in_call = False

    @property
    def is_ours(self) -> bool:
        """A process that the user's code has forked shares the socket, and must leave it alone."""
        return os.getpid() == self._process

    def disown(self) -> None:
        self._process = 0

    def __enter__(self) -> None:
        if threading.current_thread() is threading.main_thread():
            self._is_held_by_main = True
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        if threading.current_thread() is threading.main_thread():
            self._is_held_by_main = False
            is_interrupted, self._is_interrupted = self._is_interrupted, False
            if is_interrupted and self.is_in_call:
                raise KeyboardInterrupt

    def on_interrupt(self, _signal: int, _frame: FrameType | None) -> None:
        if self._is_held_by_main:
            self._is_interrupted = True
        elif self.is_in_call:
            raise KeyboardInterrupt

    def send(self, framed: memoryview) -> None:
        self.socket.sendall(framed)

    def receive(self) -> tuple[bytes, Any]:
        kind, length = _HEAD.unpack(self._read(_HEAD.size))
        return kind, pickle.loads(self._read(length))

    def _read(self, length: int) -> bytes:
        data = self._input.read(length)
        if len(data) < length:
            raise ConnectionError("geoferry has gone")
        return data
