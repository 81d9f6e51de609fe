"""libgeoferry, as geoferry.h declares it. ctypes releases the GIL for each call."""

import os
import sys
from ctypes import CDLL, c_char_p, c_void_p

from _geoferry_command import native_folder

library = CDLL(os.path.join(native_folder(), "libgeoferry.dylib" if sys.platform == "darwin" else "libgeoferry.so"))

library.geoferry_version.restype = c_char_p
library.geoferry_job_new.restype = c_void_p
library.geoferry_job_error.restype = c_char_p
library.geoferry_job_report.restype = c_char_p
library.geoferry_job_cancel.restype = None
library.geoferry_job_cancel_on_interrupt.restype = None
library.geoferry_job_free.restype = None

VERSION: str = library.geoferry_version().decode()


def get_include() -> str:
    """The folder of geoferry.h and geoferry_plugin.h. libgeoferry is in the folder above it."""
    return os.path.join(native_folder(), "include")
