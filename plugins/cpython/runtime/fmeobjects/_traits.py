"""A geometry's name and traits, which are its own attributes."""

import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ._constants import FME_ATTR_UNDEFINED
from ._errors import expect
from ._lacking import NamesWhatItLacks
from ._values import TYPES_OF_CLASS, Value, held_value

if TYPE_CHECKING:
    from ._feature import FMEFeature


def _matching(values: Mapping[str, Value], pattern: str | None, prefix: str | None) -> Iterator[tuple[str, Value]]:
    return (((prefix or "") + name, value) for name, value in values.items() if re.search(pattern or "", name))


class Traits(NamesWhatItLacks):
    _name: str | None = None
    # It is replaced and never changed, so that copies of a geometry can share it.
    _traits: Mapping[str, Value] = MappingProxyType({})

    def getName(self) -> str | None:
        return self._name

    def hasName(self) -> bool:
        return self._name is not None

    def setName(self, name: str) -> None:
        self._name = expect(name, str, "a geometry's name") or None

    def deleteName(self) -> bool:
        had_name, self._name = self.hasName(), None
        return had_name

    def copyNameFromGeometry(self, sourceGeometry: "Traits") -> None:
        self._name = sourceGeometry.getName()

    def getTrait(self, traitName: str) -> Any:
        return self._traits.get(expect(traitName, str, "a trait's name"))

    def getTraitNames(self) -> tuple[str, ...]:
        return tuple(self._traits)

    def getTraitType(self, traitName: str) -> int:
        return TYPES_OF_CLASS.get(type(self.getTrait(traitName)), (FME_ATTR_UNDEFINED,))[0]

    def setTrait(self, traitName: str, traitValue: Value | bytearray) -> None:
        self._traits = {**self._traits, expect(traitName, str, "a trait's name"): held_value(traitValue)}

    def removeTraits(self, regexp: str | None = None) -> None:
        removed = dict(_matching(self._traits, regexp, None))
        self._traits = {name: value for name, value in self._traits.items() if name not in removed}

    def _take_traits(self, traits: Iterator[tuple[str, Value]], overwrite: bool) -> None:
        taken = {name: held_value(value) for name, value in traits if overwrite or name not in self._traits}
        self._traits = {**self._traits, **taken}

    def copyTraitsFromGeometry(
        self, sourceGeometry: "Traits", overwriteExisting: bool, regexp: str | None = None, prefix: str | None = None
    ) -> None:
        self._take_traits(_matching(sourceGeometry._traits, regexp, prefix), overwriteExisting)

    def copyAttributesFromFeature(
        self, sourceFeature: "FMEFeature", overwriteExisting: bool, regexp: str | None = None, prefix: str | None = None
    ) -> None:
        self._take_traits(_matching(sourceFeature._attributes, regexp, prefix), overwriteExisting)

    def copyTraitsToFeature(
        self, destFeature: "FMEFeature", overwriteExisting: bool, regexp: str | None = None, prefix: str | None = None
    ) -> None:
        for name, value in _matching(self._traits, regexp, prefix):
            if overwriteExisting or name not in destFeature._attributes:
                destFeature.setAttribute(name, value)
