"""What Python can ask of the job while one of geoferry's calls runs."""

import sys
from typing import Any, Literal

import fmeobjects
from fmeobjects import _host

from .channel import CALL, LOG, RAISE, Channel, frame

Severity = Literal["debug", "information", "warning", "error"]
_SEVERITIES: dict[int, Severity] = {
    fmeobjects.FME_WARN: "warning",
    fmeobjects.FME_ERROR: "error",
    fmeobjects.FME_FATAL: "error",
}

_channel: Channel


def connect(channel: Channel) -> None:
    global _channel
    _channel = channel
    _host.install(_Services())


def log(severity: Severity, message: str) -> None:
    """A thread that logs between calls waits for the next one."""
    if not _channel.is_ours:
        print(message, file=sys.stderr)
        return
    framed = frame(LOG, (severity, printable(message)))
    with _channel:
        _channel.send(framed)


def ask(question: str, *arguments: object) -> Any:
    """What `Host::answer` says in Rust. Its error is raised as FMEException."""
    if not _channel.is_ours:
        raise fmeobjects.FMEException("a forked process cannot use the job's services")
    framed = frame(CALL, (question, arguments))
    with _channel:
        _channel.send(framed)
        kind, answer = _channel.receive()
    if kind == RAISE:
        raise fmeobjects.FMEException(answer)
    return answer


def printable(message: str) -> str:
    """A file name that is not UTF-8 has surrogates in Python, which must not cost the message that names it."""
    return message.encode(errors="backslashreplace").decode()


class _Services(_host.Host):
    def log(self, severity: int, message: str) -> None:
        log(_SEVERITIES.get(severity, "information"), message)

    def crs_text(self, crs: str, form: str) -> str:
        return str(ask("crs_text", crs, form) or "")

    def reproject(self, wkb: bytes, source: str, target: str) -> bytes:
        return bytes(ask("reproject", wkb, source, target))
