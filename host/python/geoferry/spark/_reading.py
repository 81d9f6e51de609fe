"""A layer's columns as Spark's, which has fewer types and knows nothing of GeoArrow."""

import json
import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StructField, StructType

from .._errors import GeoferryWarning, LossError

# Those of a column's notes that still hold after a join or a union. That it is a key may not.
LASTING_NOTES = ("geoferry:width", "geoferry:precision", "geoferry:subtype", "geoferry:unnamed")

_SIGNED = {pa.uint8(): pa.int16(), pa.uint16(): pa.int32(), pa.uint32(): pa.int64(), pa.uint64(): pa.decimal128(20, 0)}
_A_DAY = {"us": 86_400 * 10**6, "ns": 86_400 * 10**9}


class Columns:
    """How the batches of one layer are given to Spark."""

    def __init__(self, schema: pa.Schema, *, nanoseconds_as_text: bool, allow_loss: bool) -> None:
        self._nanoseconds_as_text, self._allow_loss = nanoseconds_as_text, allow_loss
        self._arrow = pa.schema((field.name, self._type_for(field.type)) for field in schema)
        primary = schema.metadata[b"geoferry:geometry"].decode()
        self.schema = StructType()
        for index, (own, plain) in enumerate(zip(schema, self._arrow, strict=True)):
            spark_type = from_arrow_type(plain.type, prefer_timestamp_ntz=True)
            self.schema.add(StructField(own.name, spark_type, metadata=_metadata(own, str(index) == primary)))

    def convert(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = zip(batch.columns, self._arrow, strict=True)
        return pa.record_batch([self._as(own, field.type, field.name) for own, field in columns], schema=self._arrow)

    def _type_for(self, own: pa.DataType) -> pa.DataType:
        if isinstance(own, pa.BaseExtensionType):
            return self._type_for(own.storage_type)
        if pa.types.is_list(own):
            return pa.list_(pa.field("element", self._type_for(own.value_type)))
        if pa.types.is_struct(own):
            return pa.struct((field.name, self._type_for(field.type)) for field in own)
        if pa.types.is_timestamp(own) and own.unit == "ns":
            return pa.string() if self._nanoseconds_as_text else pa.timestamp("us", own.tz)
        if pa.types.is_time(own) or (pa.types.is_decimal(own) and not 0 <= own.scale <= own.precision):
            return pa.string()
        return _SIGNED.get(own, own)

    def _as(self, array: pa.Array, wanted: pa.DataType, column: str) -> pa.Array:
        if isinstance(array.type, pa.BaseExtensionType):
            return self._as(array.storage, wanted, column)
        if pa.types.is_list(wanted):
            items = self._as(array.values, wanted.value_type, column)
            return pa.Array.from_buffers(wanted, len(array), array.buffers()[:2], offset=array.offset, children=[items])
        if pa.types.is_struct(wanted):
            members = [self._as(own, field.type, column) for own, field in zip(array.flatten(), wanted, strict=True)]
            return pa.StructArray.from_arrays(members, fields=list(wanted), mask=array.is_null())
        if array.type == wanted:
            return array
        if pa.types.is_time(array.type):
            # Arrow cannot spell the end of the day.
            return pc.if_else(pc.equal(array.cast(pa.int64()), _A_DAY[array.type.unit]), "24:00:00", array.cast(wanted))
        if pa.types.is_timestamp(wanted):
            return self._as_microseconds(array, column).cast(wanted)
        return _iso_text(array) if pa.types.is_timestamp(array.type) else array.cast(wanted)

    def _as_microseconds(self, times: pa.Array, column: str) -> pa.Array:
        cut = pc.floor_temporal(times.cast(pa.timestamp("ns")), unit="microsecond").cast(times.type)
        changed = times.filter(pc.not_equal(cut, times))
        what = "Spark's timestamps hold only microseconds"
        if len(changed) and not self._allow_loss:
            remedies = "set the option nanoseconds_as_text to keep them, or allow_loss to cut them off"
            message = f"{_iso_text(changed)[0]} has nanoseconds, and {what}; {remedies}"
            error = LossError(f'column "{column}": {message}')
            error.message, error.column = message, column
            raise error
        if len(changed):
            warnings.warn(f'loss allowed in column "{column}": {what}', GeoferryWarning, stacklevel=1)
        return cut


def _iso_text(times: pa.Array) -> pa.Array:
    text = pc.replace_substring(times.cast(pa.timestamp("ns")).cast(pa.string()), " ", "T")
    return pc.binary_join_element_wise(text, "Z", "") if times.type.tz else text


def _metadata(field: pa.Field, is_primary: bool) -> dict[str, Any]:
    notes = {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}
    metadata: dict[str, Any] = {key: notes[key] for key in LASTING_NOTES if key in notes}
    # An extension that is registered with pyarrow is a type, and any other stays a note.
    extension = getattr(field.type, "extension_name", notes.get("ARROW:extension:name"))
    if extension == "arrow.json":
        metadata["encoding"] = "JSON"
    if extension == "geoarrow.wkb":
        metadata |= {"encoding": "WKB", "primary": is_primary}
        crs = json.loads(notes.get("ARROW:extension:metadata") or field.type.__arrow_ext_serialize__()).get("crs")
        if crs:
            metadata["crs"] = crs if isinstance(crs, str) else json.dumps(crs)
    return metadata
