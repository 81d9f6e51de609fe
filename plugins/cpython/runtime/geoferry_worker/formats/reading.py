"""Drives a reader."""

from collections.abc import Callable
from time import monotonic

from fmeobjects import FME_SUPPORT_FEATURE_TABLE_SHIM, FMEFeature
from pluginbuilder import FMEReader

from ..errors import Failure
from ..features import Batch, Row, from_batch, to_row
from .driving import Driver

_MOST_FEATURES = 2048
#: This bounds a batch of large features, and lets the job hear of a slow reader.
_MOST_SECONDS = 0.05


class ReaderDriver(Driver):
    def has_schema(self) -> bool:
        return self._overrides(FMEReader, "readSchema")

    def supports_shim(self) -> bool:
        return bool(self._optional("hasSupportFor", FME_SUPPORT_FEATURE_TABLE_SHIM))

    def is_spatial(self) -> bool:
        """Every reader on fmetools says that it is, so the search must also be on offer."""
        return bool(self._optional("spatialEnabled")) and "fme_envelope_intersects" in self.properties(
            "fme_search_type"
        )

    def properties(self, category: str) -> list[str]:
        return [str.__str__(word) for word in self._optional("getProperties", category) or ()]

    def set_constraints(self, batches: list[Batch]) -> None:
        self.plugin.setConstraints(next(from_batch(batches[0])))

    def open(self, dataset: str, parameters: list[str]) -> None:
        given = parameters[:1]
        for name, value in zip(parameters[1::2], parameters[2::2], strict=True):
            if name == "ID":
                # FME's reference says ID, but fmetools and readers that run in FME look for this.
                given += ["+ID", value]
            else:
                given += [name, value]
                # FME puts the pairs of the SOURCE_READER line in the mapping file too.
                self._mapping._put([f"{self._keyword}_{name}", value], key_words=1)
        self.plugin.open(dataset, given)

    def read(self) -> tuple[list[Row], bool]:
        return _gather("read", self.plugin.read, to_row)

    def read_schema(self) -> tuple[list[Row], bool]:
        return _gather("readSchema", self.plugin.readSchema, _schema_row)

    def abort(self) -> None:
        self._optional("abort")

    def close(self) -> None:
        self._optional("close")


def _gather(method: str, read: Callable[[], object], row_of: Callable[[FMEFeature], Row]) -> tuple[list[Row], bool]:
    """A batch, and whether it is the last."""
    rows: list[Row] = []
    deadline = monotonic() + _MOST_SECONDS
    for _ in range(_MOST_FEATURES):
        feature = read()
        if not isinstance(feature, FMEFeature):
            if feature is None:
                return rows, True
            raise Failure("data", f"{method} must return an FMEFeature or None, not {type(feature).__name__}")
        rows.append(row_of(feature))
        if monotonic() > deadline:
            break
    return rows, False


def _schema_row(schema: FMEFeature) -> Row:
    """Only the columns and the geometry types. FME's types cannot describe a list, so its values decide."""
    feature_type, attributes, _, crs, _ = to_row(schema)
    names = schema._sequenced or [name for name in attributes if not name.startswith("fme_")]
    columns = {name: attributes[name] for name in names if "{" not in name}
    geometries = {name: value for name, value in attributes.items() if name.partition("{")[0] == "fme_geometry"}
    return feature_type, columns | geometries, None, crs, ""
