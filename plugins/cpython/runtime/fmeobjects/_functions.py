"""The mapping-file functions that scripts call through FMEFeature.performFunction."""

import re
from typing import TYPE_CHECKING

from . import _geojson
from ._feature_attributes import FME_GEOMETRY
from ._from_shape import from_shape
from ._lacking import lacking
from ._session import decode
from ._values import Value, as_text

if TYPE_CHECKING:
    from ._feature import FMEFeature

# One call, whose arguments are plain words.
_CALL = re.compile(r"@(\w+)\(([^@()]*)\)")


def perform(feature: "FMEFeature", specification: str) -> str:
    call = _CALL.fullmatch(specification.strip())
    arguments = [decode(word.strip().strip('"')) for word in call[2].split(",")] if call and call[2] else []
    result: Value
    match [call[1] if call else None, *arguments]:
        case ["Value", str(name)]:
            result = feature.getAttribute(name, str)
        case ["FeatureType"]:
            result = feature.getFeatureType()
        case ["CoordSys"]:
            result = feature.getCoordSys()
        case ["GeometryType"]:
            result = FME_GEOMETRY[feature._view()._classic_type]
        case ["Dimension"]:
            result = feature.getDimension()
        case ["NumCoords"]:
            result = feature.numVertices()
        case ["Area"]:
            result = feature._view().getArea()
        case ["Length"] | ["Length", "2" | "3"]:
            result = feature._view()._length(in_3d=arguments == ["3"])
        case ["JSONGeometry" | "OGCGeometry", str(direction), str(form), str(name)]:
            result = None
            if not _exchange_geometry(feature, direction.upper(), form.upper(), name):
                raise _lacks(specification)
        case _:
            raise _lacks(specification)
    return as_text(result)


def _lacks(specification: str) -> NotImplementedError:
    return lacking(f"fmeobjects.FMEFeature.performFunction({specification!r})")


def _exchange_geometry(feature: "FMEFeature", direction: str, form: str, name: str) -> bool:
    """Whether there is such a direction and form."""
    match direction, form:
        case "TO_ATTRIBUTE", "GEOJSON":
            feature.setAttribute(name, _geojson.write(feature._view()._shape() if feature.hasGeometry() else None))
        case "TO_ATTRIBUTE", "WKT":
            feature.setAttribute(name, feature.exportGeometryToOGCWKT())
        case "TO_ATTRIBUTE", "WKB":
            feature.setAttribute(name, feature.exportGeometryToOGCWKB())
        case "FROM_ATTRIBUTE", "GEOJSON":
            shape = _geojson.read(feature.getAttribute(name, str))
            feature.setGeometry(None if shape is None else from_shape(shape))
        case "FROM_ATTRIBUTE", "WKT":
            feature.importGeometryFromOGCWKT(feature.getAttribute(name, str))
        case "FROM_ATTRIBUTE", "WKB":
            feature.importGeometryFromOGCWKB(feature.getAttribute(name, bytes))
        case _:
            return False
    return True
