"""What the running job lends to `fmeobjects`. The worker subclasses `Host` and calls `install`."""

import sys

from ._constants import FME_WARN
from ._errors import FMEException


class Host:
    """The services of a job. This base serves code that runs outside one, such as a plugin's unit tests."""

    _warnings: frozenset[str] = frozenset()

    def log(self, severity: int, message: str) -> None:
        """`severity` is FME_INFORM, FME_WARN, FME_ERROR, FME_FATAL, FME_STATISTIC or FME_STATUSREPORT."""
        print(message, file=sys.stderr)

    def warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings |= {message}
            self.log(FME_WARN, message)

    def crs_text(self, crs: str, form: str) -> str:
        """`crs` as "authority_code", "name", "wkt1" or "esri_wkt". Raises FMEException if it is unknown."""
        raise FMEException("geoferry looks up coordinate systems only in a running job")

    def reproject(self, wkb: bytes, source: str, target: str) -> bytes:
        """The geometry in another coordinate system. Raises FMEException if that fails."""
        raise FMEException("geoferry does not reproject from Python here; use a Reprojector")


current = Host()


def install(host: Host) -> None:
    global current
    current = host
