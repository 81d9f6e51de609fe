"""The base classes. They hold no state, because subclasses often do not call `__init__`."""

from fmeobjects import FMEFeature


def _unwritten(plugin: object, method: str) -> NotImplementedError:
    return NotImplementedError(f"{type(plugin).__name__} must define {method}")


class FMEReader:
    """`FME_createReader(readerTypeName, readerKeyword, mappingFile)` returns an instance of a subclass.

    An instance is opened, is asked either for features or for schemas until it returns None, and is closed.
    """

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def open(self, datasetName: str, parameters: list[str]) -> None:
        """For schemas, `parameters` holds the dataset and then names and values. For features it is empty."""
        raise _unwritten(self, "open")

    def read(self) -> FMEFeature | None:
        raise _unwritten(self, "read")

    def readSchema(self) -> FMEFeature | None:
        """A feature for the next feature type, with each attribute's type as its value, and the list `fme_geometry`."""
        return None

    def abort(self) -> None:
        """Comes before `close` if reading fails or stops early, also after an `open` that failed."""

    def close(self) -> None:
        """It may be called more than once."""

    def hasSupportFor(self, supportType: int) -> bool:
        """With FME_SUPPORT_FEATURE_TABLE_SHIM, features may be gathered by feature type."""
        return False

    def getProperties(self, propertyCategory: str) -> list[str] | None:
        """The category and a value in turn, such as the search types for `fme_search_type`. `*` asks for all."""
        return None

    def spatialEnabled(self) -> bool:
        return False

    def setConstraints(self, feature: FMEFeature) -> None:
        """Starts reading again, with a search of a type that `getProperties` offers."""


class FMEWriter:
    """`FME_createWriter(writerType, destKeyword, mappingFile)` returns an instance of a subclass."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def multiFileWriter(self) -> bool:
        """True asks for an instance for each feature type, which is opened on a folder."""
        return False

    def open(self, datasetName: str, parameters: list[str]) -> None:
        """For a multi-file writer, `parameters` holds the feature type and then each attribute's name and type."""
        raise _unwritten(self, "open")

    def addMappingFileDefLine(self, defLine: list[str]) -> None:
        """Comes before the first feature of each feature type."""

    def write(self, feature: FMEFeature) -> None:
        raise _unwritten(self, "write")

    def startTransaction(self) -> None:
        pass

    def commitTransaction(self) -> None:
        pass

    def rollbackTransaction(self) -> None:
        pass

    def abort(self) -> None:
        """Comes before `close` if the job fails, also after an `open` that failed."""

    def close(self) -> None:
        """Finishes the output. It may be called more than once."""
