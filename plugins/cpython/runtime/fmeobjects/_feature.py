"""FMEFeature."""

from ._errors import expect, text
from ._feature_attributes import FeatureAttributes
from ._feature_coordinates import FeatureCoordinates
from ._feature_geometry import FeatureGeometry
from ._functions import perform
from ._state import NO_TYPES


class FMEFeature(FeatureAttributes, FeatureGeometry, FeatureCoordinates):
    """A feature type, attributes, a geometry and its coordinate system."""

    __slots__ = ()

    def __init__(self, feature: "FMEFeature | None" = None) -> None:
        if feature is not None:
            self._take_state(expect(feature, FMEFeature, "what FMEFeature copies"), with_geometry=True)
            return
        self._feature_type = self._coord_sys = ""
        self._attributes = {}
        self._geometry = self._null_types = self._sequenced = None
        self._column_types = NO_TYPES

    def __repr__(self) -> str:
        return f"<FMEFeature {self._feature_type!r} {self._view()._fme_type} {self._attributes!r}>"

    def getFeatureType(self) -> str:
        return self._feature_type

    def setFeatureType(self, featureType: str) -> None:
        self._feature_type = featureType if type(featureType) is str else text(featureType, "a feature type")

    def clone(self) -> "FMEFeature":
        return self._clone(with_geometry=True)

    __copy__ = clone

    def __deepcopy__(self, memo: object) -> "FMEFeature":
        return self.clone()

    def cloneAttributes(self) -> "FMEFeature":
        return self._clone(with_geometry=False)

    def resetFeature(self) -> None:
        FMEFeature.__init__(self)

    def performFunction(self, functionSpecification: str) -> str:
        return perform(self, expect(functionSpecification, str, "a function"))
