"""What geoferry runs. Any Python gets as far as telling its version, so that an old one is refused in words."""

import os
import sys

if __name__ == "__main__":
    os.write(0, bytes(bytearray(sys.version_info[:2])))
    if os.read(0, 1):
        # PYTHONSAFEPATH keeps a script's folder off the path.
        sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
        from geoferry_worker.serving import serve

        serve()
