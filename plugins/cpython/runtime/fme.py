"""FME's `fme` module: the job's macros and outcome, and the base class of transformers.

The worker fills `macroValues` in place, and sets the outcome before a shut-down script runs.
"""

import locale
import os
import re
from typing import TYPE_CHECKING

from fmeobjects import FMEFeature
from fmeobjects._lacking import lacking_in_module

macroValues: dict[str, str] = {}
systemEncoding = locale.getpreferredencoding(False)
logFileName = ""
mappingFileId = ""

status = False
failureMessage = ""
featuresRead: dict[str, int] = {}
featuresWritten: dict[str, int] = {}
totalFeaturesRead = 0
totalFeaturesWritten = 0
numFeaturesLogged = 0
elapsedRunTime = 0.0
cpuTime = 0.0
cpuUserTime = 0.0
cpuSysTime = 0.0


def resolveFMEMacros(value: str) -> str:
    """Replaces each `$(NAME)` that is a macro, and leaves the others."""
    return re.sub(r"\$\((\w+)\)", lambda macro: macroValues.get(macro[1], macro[0]), value)


def getAbsolutePath(fileName: str) -> str:
    """The path with its macros resolved. A relative one starts at the workspace's folder."""
    return os.path.abspath(os.path.join(macroValues.get("FME_MF_DIR", ""), resolveFMEMacros(fileName)))


class BaseTransformer:
    """What PythonCaller and PythonCreator call. A subclass overrides what it needs."""

    def __init__(self) -> None:
        self.factory_name = type(self).__name__

    def __enter__(self) -> "BaseTransformer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def input(self, feature: FMEFeature) -> None:
        """Takes each feature."""

    def input_from(self, feature: FMEFeature, input_tag: str) -> None:
        """Takes each feature, where the transformer has named input ports."""
        self.input(feature)

    def process_group(self) -> None:
        """Follows the last feature of each group."""

    def close(self) -> None:
        """Follows the last feature."""

    def has_support_for(self, support_type: int) -> bool:
        return False

    def pyoutput(self, feature: FMEFeature, output_tag: str | None = None) -> None:
        """Sends a feature on. The job replaces this method on the instance."""
        raise RuntimeError("pyoutput works only in a running job, once __init__ has returned")

    def total_features_passed_along(self) -> int:
        """The job replaces this method on the instance."""
        raise RuntimeError("total_features_passed_along works only in a running job, once __init__ has returned")

    def reject_feature(self, feature: FMEFeature, code: str, message: str) -> None:
        feature.setAttribute("fme_rejection_code", code)
        feature.setAttribute("fme_rejection_message", message)
        self.pyoutput(feature, output_tag="<Rejected>")


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise lacking_in_module(__name__, name)
