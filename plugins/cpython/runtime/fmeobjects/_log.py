"""FMELogFile. Every instance is the same log, the job's."""

import traceback
from collections.abc import Callable, Iterable

from . import _host
from ._constants import FME_INFORM, FME_STATUSREPORT
from ._errors import expect, numbered_message, text
from ._feature import FMEFeature
from ._lacking import NamesWhatItLacks


class _Log:
    is_silent: bool = False
    callback: Callable[[int, str], object] | None = None
    features_logged: int = 0


_log = _Log()


class FMELogFile(NamesWhatItLacks):
    def logMessageString(self, message: str, severity: int = FME_INFORM) -> None:
        message = text(message, "a message")
        if not FME_INFORM <= expect(severity, int, "a severity") <= FME_STATUSREPORT:
            raise ValueError(f"{severity} is not a severity such as FME_INFORM or FME_WARN")
        if _log.is_silent:
            return
        _host.current.log(severity, message)
        if _log.callback is not None:
            _log.callback(severity, message)

    def getMessage(self, messageNumber: int, messageParameters: Iterable[object] = ()) -> str:
        return numbered_message(expect(messageNumber, int, "a message's number"), messageParameters)

    def logMessage(self, messageNumber: int, parameters: Iterable[object] = (), severity: int = FME_INFORM) -> None:
        self.logMessageString(self.getMessage(messageNumber, parameters), severity)

    def logException(self, exception: BaseException, severity: int = FME_INFORM) -> None:
        lines = traceback.format_exception_only(expect(exception, BaseException, "an exception"))
        self.logMessageString("".join(lines).rstrip(), severity)

    def logFeature(self, feature: FMEFeature, severity: int = FME_INFORM, maxCoords: int = 20) -> None:
        lines = [f"Feature type: {expect(feature, FMEFeature, 'a feature').getFeatureType()}"]
        lines += [
            f"  {name}: {'null' if value is None else repr(value)}" for name, value in feature._attributes.items()
        ]
        coordinates = feature.getAllCoordinates()
        shown = coordinates if maxCoords < 0 else coordinates[:maxCoords]
        more = [f"and {len(coordinates) - len(shown)} more"] if len(shown) < len(coordinates) else []
        lines.append(" ".join(["Geometry:", type(feature._view()).__name__, *map(str, shown), *more]))
        if feature.getCoordSys():
            lines.append(f"Coordinate system: {feature.getCoordSys()}")
        self.logMessageString("\n".join(lines), severity)
        _log.features_logged += 1

    def numFeaturesLogged(self) -> int:
        return _log.features_logged

    def silent(self, silent: bool) -> None:
        _log.is_silent = bool(silent)

    def getSilent(self) -> bool:
        return _log.is_silent

    def allowDuplicateMessages(self, allowDuplicateMessages: bool) -> None:
        """Messages that repeat are shown either way."""

    def getAllowDuplicateMessages(self) -> bool:
        return True

    def setCallBack(self, function: Callable[[int, str], object] | None) -> None:
        """`function` hears the messages that Python logs, and not those of the rest of the job."""
        _log.callback = function
