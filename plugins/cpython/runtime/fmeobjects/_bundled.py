"""FME comes with `six`, so plugins, and fmetools itself, import it without declaring that they need it."""

import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from os.path import dirname, join


class _LastResort:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, SourceFileLoader(name, join(dirname(__file__), "_six.py"))) if name == "six" else None


def stand_in() -> None:
    """Python asks this finder last, so the real `six` wins wherever it is installed."""
    sys.meta_path.append(_LastResort())
