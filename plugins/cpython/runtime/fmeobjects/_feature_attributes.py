"""The attributes of FMEFeature. A list is held as its elements, with names such as `a{0}` and `a{0}.b{1}`."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

from . import _constants as c
from ._errors import FMEException, expect, text, wrong_type
from ._json_lists import elements_of, is_json
from ._state import FeatureState
from ._values import CLASS_OF_TYPE, TYPES_OF_CLASS, Value, convert, held_value, null_type

_NAME = "an attribute's name"
_NOT_GIVEN: Any = object()
_HELD_CLASSES = frozenset(TYPES_OF_CLASS)

FME_GEOMETRY = {
    c.FME_GEOM_UNDEFINED: "fme_undefined",
    c.FME_GEOM_POINT: "fme_point",
    c.FME_GEOM_LINE: "fme_line",
    c.FME_GEOM_POLYGON: "fme_polygon",
    c.FME_GEOM_DONUT: "fme_donut",
    c.FME_GEOM_AGGREGATE: "fme_aggregate",
}


class FeatureAttributes(FeatureState):
    __slots__ = ()

    def setAttribute(self, attrName: str, attrValue: Any) -> None:
        if type(attrValue) in _HELD_CLASSES and type(attrName) is str:
            self._attributes[attrName] = attrValue
        else:
            self._attributes.update(_flat(attrName, attrValue))

    def setSequencedAttribute(self, attrName: str, attrValue: str | Sequence[str]) -> None:
        attributes = _flat(attrName, attrValue)
        self._attributes.update(attributes)
        if self._sequenced is None:
            self._sequenced = {}
        self._sequenced.update(dict.fromkeys(attributes))

    def setAttributeNullWithType(self, attrName: str, attrType: int) -> None:
        if self._null_types is None:
            self._null_types = {}
        name = text(attrName, _NAME)
        self._null_types[name] = null_type(attrType)
        self._attributes[name] = None

    def getAttribute(self, attrName: str, desiredType: type | None = None, fallback: Any = _NOT_GIVEN) -> Any:
        """None if the attribute is missing, and empty text if it is null."""
        value: Value | list[Value] = self._attributes.get(attrName)
        if value is None:
            value = "" if attrName in self._attributes else self._list_or_implied(attrName)
        if desiredType is None or value is None:
            return value
        try:
            return convert(value, desiredType)
        except (ValueError, OverflowError) as error:
            if fallback is _NOT_GIVEN:
                raise FMEException(f"attribute {attrName!r} is not {desiredType.__name__}: {value!r:.80}") from error
            return fallback

    def getAttributeAsType(self, attrName: str, attrType: int, fallback: Any = _NOT_GIVEN) -> Any:
        null_type(attrType)
        return self.getAttribute(attrName, CLASS_OF_TYPE[attrType], fallback)

    def _holder_of(self, name: str) -> Mapping[str, Value]:
        """The attributes, unless the name reaches into a column of JSON."""
        root, brace, _ = expect(name, str, _NAME).partition("{")
        if brace and isinstance(held := self._attributes.get(root), str) and is_json(root, self._column_types):
            return ChainMap(self._attributes, elements_of(root, held))
        return self._attributes

    def _list_or_implied(self, name: str) -> list[Value] | Value:
        holder = self._holder_of(name)
        if name in holder:
            return "" if holder[name] is None else holder[name]
        if names := _element_names(holder, name):
            return ["" if (value := holder.get(element)) is None else value for element in names]
        # FME's data features always have these. On a schema or a search they mean something else.
        if not name.startswith("fme_") or self._sequenced or c.kFMERead_SearchType in self._attributes:
            return None
        if name == "fme_type":
            return self._view()._fme_type
        if name == "fme_geometry":
            return FME_GEOMETRY[self._view()._classic_type]
        return self._feature_type or None if name == "fme_feature_type" else None

    def isAttributeNull(self, attributeName: str) -> bool:
        return self._holder_of(attributeName).get(attributeName, "") is None

    def isAttributeMissing(self, attributeName: str) -> bool:
        return self.getAttribute(attributeName) is None

    def getAttributeType(self, attrName: str) -> int:
        declared = self._column_types.get(attrName, c.FME_ATTR_STRING)
        if self.isAttributeNull(attrName):
            return (self._null_types or {}).get(attrName, declared)
        possible = TYPES_OF_CLASS.get(type(self.getAttribute(attrName)), (c.FME_ATTR_UNDEFINED,))
        return declared if declared in possible else possible[0]

    def getAttributeNullMissingAndType(self, attributeName: str) -> tuple[bool, bool, int]:
        name = attributeName
        return self.isAttributeNull(name), self.isAttributeMissing(name), self.getAttributeType(name)

    def getAllAttributeNames(self) -> list[str]:
        return list(self._attributes)

    def getSequencedAttributeNames(self) -> list[str]:
        return list(self._sequenced or ())

    def removeAttribute(self, attrName: str) -> None:
        if attrName in self._attributes:
            self._remove([attrName])
        else:
            self._remove(_element_names(self._attributes, expect(attrName, str, _NAME)))

    def removeAttrsWithPrefix(self, attrPrefix: str) -> None:
        expect(attrPrefix, str, "a prefix")
        self._remove([name for name in self._attributes if name.startswith(attrPrefix)])

    def _remove(self, names: list[str]) -> None:
        for name in names:
            self._attributes.pop(name, None)
            if self._sequenced:
                self._sequenced.pop(name, None)

    def mergeAttributes(self, destFeature: "FeatureAttributes") -> None:
        """Gives `destFeature` the attributes, and the feature type, that it does not have yet."""
        target = destFeature
        if not isinstance(target, FeatureAttributes):
            raise wrong_type("what attributes are merged into", "an FMEFeature", target)
        target._feature_type = target._feature_type or self._feature_type
        for name, value in self._attributes.items():
            if name in target._attributes:
                continue
            if value is None:
                target.setAttributeNullWithType(name, self.getAttributeType(name))
            else:
                target._attributes[name] = value


def _flat(name: str, value: object) -> dict[str, Value]:
    """The attributes that stand for a value, which may be a list for `a`, `a{}` or `a{}.b`."""
    name = text(name, _NAME)
    if not isinstance(value, list):
        return {name: held_value(value)}
    before, _, after = name.partition("{}")
    return {f"{before}{{{index}}}{after}": held_value(item) for index, item in enumerate(value)}


def _element_names(attributes: Mapping[str, Value], name: str) -> list[str]:
    """The names of the elements of the list `a`, `a{}` or `a{}.b`, up to the last that is set."""
    before, braces, after = name.partition("{}")
    names: list[str] = []
    while (element := f"{before}{{{len(names)}}}{after}") in attributes:
        names.append(element)
    if braces:
        # Records often lack a field here and there, and the elements after such a gap still belong to the list.
        pattern = re.compile(rf"{re.escape(before)}\{{([0-9]+)\}}{re.escape(after)}")
        length = max((int(found[1]) + 1 for key in attributes if (found := pattern.fullmatch(key))), default=0)
        names.extend(f"{before}{{{index}}}{after}" for index in range(len(names), length))
    return names
