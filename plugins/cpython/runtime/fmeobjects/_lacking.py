"""Errors that name the parts of FME's API that geoferry does not have."""

import opcode
import sys
from typing import TYPE_CHECKING, NoReturn


def _message(name: str) -> str:
    return f"{name} is not provided by geoferry"


def lacking(name: str) -> NotImplementedError:
    """For a call that exists, but not in this form. It is no FMEException, which scripts catch and carry on from."""
    return NotImplementedError(_message(name))


def lacking_in_module(module: str, name: str) -> AttributeError | ImportError:
    """What a module's `__getattr__` raises. Call it from there directly, because it looks at that function's caller.

    `from module import name` replaces an AttributeError's text with its own, and `hasattr` lets an ImportError through.
    No class can be both, so the instruction that asks decides.
    """
    asker = sys._getframe(1).f_back
    if asker is not None and asker.f_code.co_code[asker.f_lasti] == opcode.opmap["IMPORT_FROM"]:
        return ImportError(_message(f"{module}.{name}"), name=module)
    return AttributeError(_message(f"{module}.{name}"))


class NamesWhatItLacks:
    __slots__ = ()

    # A type checker would take this to mean that every attribute exists.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            owner = type(self)
            if name.startswith("_") or owner.__module__.partition(".")[0] not in ("fmeobjects", "fmewebservices"):
                raise AttributeError(f"'{owner.__name__}' object has no attribute '{name}'")
            raise AttributeError(_message(f"{_public_name(owner)}.{name}"))


class Absent:
    """A class that scripts import, or name in `isinstance`, whether or not they come to use it."""

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise lacking(_public_name(next(each for each in type(self).__mro__ if Absent in each.__bases__)))


def _public_name(owner: type) -> str:
    return f"{owner.__module__.partition('.')[0]}.{owner.__name__}"
