"""The @FORMAT@ format: a JSON object on each line.

    {"layer": NAME, "columns": {NAME: TYPE, ...}}
    {"feature": LAYER, "attributes": {NAME: VALUE, ...}, "crs": CRS, "wkb": HEXADECIMAL}

Bytes are written as {"bytes": HEXADECIMAL}. A line that begins with # is a remark.
"""

import json
from collections.abc import Iterator
from typing import Any, TextIO

import fmeobjects
from fmeobjects import FMEException, FMEFeature
from pluginbuilder import FMEMappingFile, FMEReader, FMEWriter


class Reader(FMEReader):
    """All state is in the instance and none in globals, because several readers may be open at once."""

    def __init__(self) -> None:
        self.file: TextIO | None = None

    def open(self, datasetName: str, parameters: list[str]) -> None:
        self.file = open(datasetName, encoding="utf-8")
        self.records = records_in(self.file)

    def hasSupportFor(self, supportType: int) -> bool:
        # The order of features matters only within a layer, so geoferry may gather them into tables by layer.
        return supportType == fmeobjects.FME_SUPPORT_FEATURE_TABLE_SHIM

    def readSchema(self) -> FMEFeature | None:
        record = next((record for record in self.records if "layer" in record), None)
        if record is None:
            return None
        schema = FMEFeature()
        schema.setFeatureType(record["layer"])
        for name, column_type in record["columns"].items():
            schema.setSequencedAttribute(name, column_type)
        return schema

    def read(self) -> FMEFeature | None:
        record = next((record for record in self.records if "feature" in record), None)
        if record is None:
            return None
        feature = FMEFeature()
        feature.setFeatureType(record["feature"])
        for name, value in record["attributes"].items():
            if value is None:
                feature.setAttributeNullWithType(name, fmeobjects.FME_ATTR_STRING)
            else:
                feature.setAttribute(name, bytes.fromhex(value["bytes"]) if isinstance(value, dict) else value)
        if "wkb" in record:
            feature.importGeometryFromOGCWKB(bytes.fromhex(record["wkb"]))
            feature.setCoordSys(record["crs"])
        return feature

    def close(self) -> None:
        # It may be called twice, and also after an open that failed.
        if self.file is not None:
            self.file.close()


def records_in(file: TextIO) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(file, 1):
        if line.strip() and not line.startswith("#"):
            try:
                yield json.loads(line)
            except ValueError as error:
                raise FMEException(f"line {number} is not JSON") from error


class Writer(FMEWriter):
    def __init__(self, comment: object) -> None:
        self.comment = comment
        self.file: TextIO | None = None

    def open(self, datasetName: str, parameters: list[str]) -> None:
        # This is a staging path. geoferry moves the file into place once the whole job has succeeded.
        self.file = open(datasetName, "w", encoding="utf-8")
        if self.comment:
            print("#", *str(self.comment).split(), file=self.file)

    def addMappingFileDefLine(self, defLine: list[str]) -> None:
        _, layer, *pairs = defLine
        self.put({"layer": layer, "columns": dict(zip(pairs[::2], pairs[1::2], strict=True))})

    def write(self, feature: FMEFeature) -> None:
        names = (name for name in feature.getAllAttributeNames() if name not in FMES_OWN)
        attributes = {name: value_of(feature, name) for name in names}
        record: dict[str, Any] = {"feature": feature.getFeatureType(), "attributes": attributes}
        if wkb := feature.exportGeometryToOGCWKB():
            record |= {"crs": feature.getCoordSys(), "wkb": wkb.hex()}
        self.put(record)

    def put(self, record: dict[str, Any]) -> None:
        print(json.dumps(record, ensure_ascii=False), file=self.file)

    def close(self) -> None:
        if self.file is not None:
            self.file.close()


FMES_OWN = {"fme_geometry", "fme_template_feature_type", "fme_type"}


def value_of(feature: FMEFeature, name: str) -> object:
    # getAttribute gives empty text for a null.
    value = None if feature.isAttributeNull(name) else feature.getAttribute(name)
    return {"bytes": value.hex()} if isinstance(value, bytes | bytearray) else value


def FME_createReader(type_name: str, keyword: str, mapping_file: FMEMappingFile) -> Reader:
    return Reader()


def FME_createWriter(type_name: str, keyword: str, mapping_file: FMEMappingFile) -> Writer:
    return Writer(mapping_file.fetchWithPrefix(keyword, type_name, "_COMMENT"))
