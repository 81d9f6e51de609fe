"""Finds and imports a format's module."""

import atexit
import functools
import importlib
import importlib.util
import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from types import ModuleType

from ..errors import Failure


@functools.cache
def load(folder: str, name: str) -> ModuleType:
    """The module beside the `.db` file in `folder`, or else in a package's wheels, or else among those installed."""
    # After geoferry's own modules, and before whatever versions are installed.
    sys.path[1:1] = [place for place in _bundled(folder) if place not in sys.path]
    # It comes last, because a folder of formats holds libraries with names such as csv.so.
    sys.path.append(folder)
    if module := _load_beside(folder, name):
        return module
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        remedy = "PLUGIN_NAME in the metafile names the module"
        message = f"there is no module {name} in {folder}, nor is it installed for {sys.executable}; {remedy}"
        raise Failure("unsupported", message) from None


def _load_beside(folder: str, name: str) -> ModuleType | None:
    spec = FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES)).find_spec(name)
    if "." in name or spec is None or spec.origin is None:
        return None
    if name in sys.stdlib_module_names:
        # A format may well be called json or wave, and import the module of that name.
        name = f"geoferry_format_{name}"
    spec = importlib.util.spec_from_file_location(name, spec.origin)
    if spec is None or spec.loader is None:
        return None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _bundled(folder: str) -> list[str]:
    """The wheels beside a format, and what the `python` folder of its package holds, built or not."""
    places = [_importable(path) for path in _entries(folder) if path.endswith(".whl")]
    package = os.path.dirname(folder)
    python = os.path.join(package, "python")
    if not os.path.isfile(os.path.join(package, "package.yml")):
        return places
    for path in _entries(python):
        if path.endswith(".whl"):
            places.append(_importable(path))
        elif any(os.path.isfile(os.path.join(path, file)) for file in ("pyproject.toml", "setup.py", "setup.cfg")):
            places.append(source if os.path.isdir(source := os.path.join(path, "src")) else path)
    return [*places, python]


def _entries(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if not name.startswith(".")]


@functools.cache
def _importable(wheel: str) -> str:
    """Python imports source from a zip, but a wheel's data files and compiled modules have to be on disk."""
    # They are slow to import, and most formats have no wheel.
    import shutil
    import tempfile
    import zipfile

    try:
        archive = zipfile.ZipFile(wheel)
    except zipfile.BadZipFile as error:
        raise Failure("data", f"{wheel} is damaged: {error}") from None
    with archive:
        if all(name.endswith((".py", "/")) or ".dist-info/" in name for name in archive.namelist()):
            return wheel
        unpacked = tempfile.mkdtemp(prefix="geoferry-wheel-")
        atexit.register(shutil.rmtree, unpacked, ignore_errors=True)
        archive.extractall(unpacked)
    return unpacked
