"""What all scripts of a job share, and those that run before and after its features."""

import os
import sys
import time
from types import ModuleType

import fme

from . import host
from .script_source import PARAMETER_FUNCTION, Source

#: As in FME, every script runs in this one module.
main = ModuleType("__main__")
_started = time.monotonic()

#: The globals of older scripts, by the names that they have in `fme`.
_OLDER_NAMES = {
    "macroValues": "FME_MacroValues",
    "logFileName": "FME_LogFileName",
    "mappingFileId": "FME_MappingFileId",
    "status": "FME_Status",
    "failureMessage": "FME_FailureMessage",
    "featuresRead": "FME_FeaturesRead",
    "featuresWritten": "FME_FeaturesWritten",
    "totalFeaturesRead": "FME_TotalFeaturesRead",
    "totalFeaturesWritten": "FME_TotalFeaturesWritten",
    "elapsedRunTime": "FME_ElapsedTime",
    "cpuTime": "FME_CPUTime",
    "cpuUserTime": "FME_CPUUserTime",
    "cpuSysTime": "FME_CPUSysTime",
}


def prepare(folder: str, module_folders: list[str], macros: dict[str, str], log_file: str) -> None:
    """Comes again whenever more is known, and then leaves alone what scripts have changed."""
    if sys.modules["__main__"] is not main:
        sys.modules["__main__"] = main
        os.chdir(folder)
        for own in (folder, *module_folders):
            _look_for_modules_in(own)
    for name, value in macros.items():
        fme.macroValues.setdefault(name, value)
    _tell(macroValues=fme.macroValues, logFileName=log_file, mappingFileId=fme.mappingFileId)


def parameter(label: str, folder: str, parts: list[str]) -> str:
    _look_for_modules_in(folder)
    exec(Source(label, parts).as_function(), vars(main))
    value = vars(main).pop(PARAMETER_FUNCTION)()
    if value is ...:
        host.log("warning", f"the {label} is empty, because its script ended without return")
        return ""
    # str() of a subclass of str may be that subclass again, which geoferry could not read.
    return "" if value is None else "".join(str(value))


def check(label: str, _folder: str, parts: list[str]) -> None:
    Source(label, parts).as_module()


def run(label: str, folder: str, parts: list[str]) -> None:
    _look_for_modules_in(folder)
    try:
        exec(Source(label, parts).as_module(), vars(main))
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise


def tell_outcome(
    failure: str | None, read: int, written: int, read_by_type: dict[str, int], written_by_type: dict[str, int]
) -> None:
    times = os.times()
    _tell(status=failure is None, failureMessage=failure or "", elapsedRunTime=time.monotonic() - _started)
    _tell(totalFeaturesRead=read, featuresRead=read_by_type)
    _tell(totalFeaturesWritten=written, featuresWritten=written_by_type)
    _tell(cpuTime=times.user + times.system, cpuUserTime=times.user, cpuSysTime=times.system)


def _tell(**variables: object) -> None:
    for name, value in variables.items():
        setattr(fme, name, value)
        setattr(main, _OLDER_NAMES[name], value)


def _look_for_modules_in(folder: str) -> None:
    folder = os.path.normpath(folder)
    if folder not in sys.path:
        # Before Python's own, as beside any script, and after ours.
        sys.path.insert(1, folder)
