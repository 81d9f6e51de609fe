"""The `geoferry` command of the wheel. It stands outside the package, whose import would double its start-up time."""

import os
import signal
import sys


def native_folder() -> str:
    """Where the program, libgeoferry, the headers and the formats are: in the package, or in a checkout's dist/."""
    here = os.path.dirname(os.path.realpath(__file__))
    bundled = os.path.join(here, "geoferry", "native")
    return bundled if os.path.isdir(bundled) else os.path.normpath(os.path.join(here, "..", "..", "dist"))


def main() -> None:
    """Becomes the program, so that signals, the streams and the exit status are its own."""
    if not os.environ.get("GEOFERRY_PYTHON"):
        os.environ["GEOFERRY_PYTHON"] = sys.executable
    # Python has ignored these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(native_folder(), "geoferry")
    os.execv(program, [program, *sys.argv[1:]])
