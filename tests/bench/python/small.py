"""Makes up small features, and counts those that it is given."""

import fmeobjects
from fmeobjects import FMEFeature, FMEPoint
from pluginbuilder import FMEMappingFile, FMEReader, FMEWriter

TOWNS = ("Bern", "Basel", "Lugano", "Lausanne")


class Reader(FMEReader):
    def __init__(self, type_name: str, keyword: str, mapping_file: FMEMappingFile) -> None:
        self.rows = iter(range(int(str(mapping_file.fetchWithPrefix(keyword, type_name, "_COUNT")))))

    def hasSupportFor(self, supportType: int) -> bool:
        return supportType == fmeobjects.FME_SUPPORT_FEATURE_TABLE_SHIM

    def open(self, datasetName: str, parameters: list[str]) -> None:
        pass

    def read(self) -> FMEFeature | None:
        row = next(self.rows, None)
        if row is None:
            return None
        feature = FMEFeature()
        feature.setFeatureType("small")
        feature.setCoordSys("EPSG:4326")
        feature.setGeometry(FMEPoint(row % 360 - 180.0, row % 170 - 85.0))
        feature.setAttribute("id", row)
        feature.setAttribute("height", row / 8)
        feature.setAttribute("town", TOWNS[row % 4])
        return feature


class Writer(FMEWriter):
    count = 0

    def open(self, datasetName: str, parameters: list[str]) -> None:
        self.dataset = datasetName

    def write(self, feature: FMEFeature) -> None:
        self.count += feature.getAttribute("id") is not None

    def close(self) -> None:
        with open(self.dataset, "w") as file:
            print(self.count, file=file)


FME_createReader = Reader
FME_createWriter = Writer
