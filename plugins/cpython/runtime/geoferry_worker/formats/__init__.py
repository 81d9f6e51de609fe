"""What the bridge in plugins/python calls. It knows each reader and writer by a number."""

import gc
import weakref
from typing import Any

import fme
from pluginbuilder import FMEMappingFile

from .. import host
from ..errors import Failure
from .loading import load
from .reading import ReaderDriver
from .writing import WriterDriver

_drivers: dict[int, ReaderDriver | WriterDriver] = {}


def create_reader(number: int, names: list[str], lines: list[list[str]], macros: dict[str, str]) -> None:
    _drivers[number] = ReaderDriver(*_create("FME_createReader", names, FMEMappingFile(lines, macros)))


def create_writer(number: int, names: list[str], lines: list[list[str]], macros: dict[str, str]) -> None:
    _drivers[number] = WriterDriver(*_create("FME_createWriter", names, FMEMappingFile(lines, macros)))


def call(number: int, method: str, *arguments: object) -> object:
    driver = _drivers[number]
    try:
        return getattr(driver, method)(*arguments)
    except IsADirectoryError as error:
        if isinstance(driver, WriterDriver):
            driver.explain(error)
        raise


def destroy(number: int) -> None:
    """What the plugin has left open, such as an archive, is finished only when its owner goes."""
    driver = _drivers.pop(number)
    plugin = weakref.ref(driver.plugin) if hasattr(driver.plugin, "__weakref__") else lambda: None
    del driver
    if plugin() is not None:
        gc.collect()


def _create(entry_point: str, names: list[str], mapping: FMEMappingFile) -> tuple[Any, FMEMappingFile, str]:
    folder, module_name, type_name, keyword = names
    if not _drivers:
        fme.macroValues.clear()
    fme.macroValues.update(mapping._macros)
    mapping._fallback = lambda directive: _setting(keyword, directive)
    module = load(folder, module_name)
    if not hasattr(module, entry_point):
        raise Failure("unsupported", f"{type_name} cannot be used: {module.__file__} does not define {entry_point}")
    plugin = getattr(module, entry_point)(type_name, keyword, mapping)
    if plugin is None:
        raise Failure("unsupported", f"{type_name} cannot be used: {entry_point} in {module.__file__} returned None")
    return plugin, mapping, keyword


def _setting(keyword: str, directive: str) -> str | None:
    """A reader that is made for its schema has no lines, and yet fetches its settings from the mapping file."""
    name = directive.removeprefix(f"{keyword}_")
    value: str | None = None if name == directive else host.ask("setting", name)
    return value
