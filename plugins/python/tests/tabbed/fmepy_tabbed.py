"""A format on fmetools, written as one for FME would be. Every value in a file, and from the reader, is text.

A line is `L`, a layer, and its columns' names and types; or `F`, a layer, the CRS, WKT, and a cell for each column.
"""

from urllib.parse import quote, unquote

from fmetools.features import build_feature, build_schema_feature, get_attribute
from fmetools.parsers import ConstraintsProperties, Directives, get_feature_operation
from fmetools.plugins import FMESimplifiedReader, FMESimplifiedWriter

from fmeobjects import FME_SUPPORT_FEATURE_TABLE_SHIM, FMEException

NULL, MISSING = "%null", "%missing"


class Reader(FMESimplifiedReader):
    DIRECTIVES = Directives({"ENCODING"})
    box = None

    def hasSupportFor(self, support_type):
        return support_type == FME_SUPPORT_FEATURE_TABLE_SHIM

    @property
    def supported_constraints(self):
        return ConstraintsProperties(
            fme_all_features=["fme_feature_type"], fme_envelope_intersects=["fme_feature_type"]
        )

    def set_constraints(self, feature, search_type, constraint_primitives):
        self._feature_types = constraint_primitives["fme_feature_type"]
        self.box = feature.boundingBox() if search_type == "fme_envelope_intersects" else None
        self.log.info("searching within %s", self.box)

    def enhanced_open(self, open_parameters):
        with open(open_parameters.dataset, encoding=self._directives["ENCODING"]) as file:
            self.records = [line.rstrip("\n").split("\t") for line in file]
        layers = (map(unquote, record[1:]) for record in self.records if record[0] == "L")
        self.layers = {next(words): dict(zip(words, words, strict=False)) for words in layers}

    def feature_types_generator(self):
        return (build_feature(layer) for layer in self.layers)

    def schema_features_generator(self):
        for layer in self._feature_types or self.layers:
            yield build_schema_feature(layer, self.layers[layer], ["tabbed_shape"])

    def read_features_generator(self):
        self._feature_types = self._feature_types or list(self.layers)
        yield from super().read_features_generator()

    def data_features_for_feature_type_generator(self, feature_type_info, def_line_only, **kwargs):
        layer = feature_type_info.name
        for record in self.records:
            if record[:2] == ["F", quote(layer)]:
                feature = self.feature_of(layer, *record[2:])
                if self.box is None or (feature.hasGeometry() and touch(feature.boundingBox(), self.box)):
                    yield feature

    def feature_of(self, layer, crs, wkt, *cells):
        if len(cells) != len(self.layers[layer]):
            raise FMEException(f"a feature of {layer} has {len(cells)} cells")
        present = ((name, cell) for name, cell in zip(self.layers[layer], cells, strict=True) if cell != MISSING)
        feature = build_feature(layer, {name: None if cell == NULL else unquote(cell) for name, cell in present})
        feature.importGeometryFromOGCWKT(wkt)
        feature.setCoordSys(unquote(crs))
        feature.setAttribute("tabbed_type", "tabbed_shape" if wkt else "tabbed_none")
        return feature


def touch(one, other):
    return all(one[0][axis] <= other[1][axis] and other[0][axis] <= one[1][axis] for axis in (0, 1))


class Writer(FMESimplifiedWriter):
    DIRECTIVES = Directives({"ENCODING"})
    FEATURE_TYPE_PARAMETERS = {"fme_feature_operation"}
    file = None

    def enhanced_open(self, open_parameters):
        self.file = open(open_parameters.dataset, "w", encoding=self._directives["ENCODING"])
        for layer, info in self._feature_type_info.items():
            pairs = (word for name, column in info.user_attributes.items() for word in (name, column.attr_type))
            print("L", *map(quote, (layer, *pairs)), sep="\t", file=self.file)

    def write_feature(self, feature, feature_type_info, **kwargs):
        if get_feature_operation(feature, feature_type_info, self.log) != "INSERT":
            return
        wkt = feature.exportGeometryToOGCWKT() if feature.getAttribute("tabbed_type") == "tabbed_shape" else ""
        cells = (cell_of(feature, name) for name in feature_type_info.user_attributes)
        print("F", quote(feature_type_info.name), quote(feature.getCoordSys()), wkt, *cells, sep="\t", file=self.file)

    def close(self):
        if self.file:
            self.file.close()


def cell_of(feature, name):
    if feature.isAttributeMissing(name):
        return MISSING
    value = get_attribute(feature, name)
    return NULL if value is None else quote(str(value), safe=" é")


FME_createReader = Reader
FME_createWriter = Writer
