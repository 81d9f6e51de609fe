"""FME's store of web connections. geoferry keeps none, but plugins import this whether or not they use one."""

from typing import TYPE_CHECKING

from fmeobjects import FME_WARN, FMELogFile
from fmeobjects._lacking import Absent, NamesWhatItLacks, lacking_in_module

FME_HTTP_AUTH_METHOD_NONE = 0
FME_HTTP_AUTH_METHOD_BASIC = 1
FME_HTTP_AUTH_METHOD_DIGEST = 2
FME_HTTP_AUTH_METHOD_NTLM = 3


class FMENamedConnection(Absent): ...


class FMEBasicConnection(Absent): ...


class FMETokenConnection(Absent): ...


class FMEOAuthV2Connection(Absent): ...


class FMENamedConnectionManager(NamesWhatItLacks):
    def getNamedConnection(self, name: str) -> None:
        """None, as FME gives for an unknown name. Some plugins then read the name as a URL."""
        # The name stays out of the log, because such a URL may hold a key.
        FMELogFile().logMessageString("fmewebservices: named connections are not provided by geoferry", FME_WARN)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise lacking_in_module(__name__, name)
