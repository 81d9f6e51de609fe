"""A DataFrame's columns as geoferry's, with what their metadata says of them."""

import json

import pyarrow as pa
from pyspark.sql.types import ArrayType, DataType, DecimalType, StructField, StructType

from .._errors import UnsupportedError
from ._reading import LASTING_NOTES

_TYPES = {
    "binary": pa.binary(),
    "boolean": pa.bool_(),
    "byte": pa.int8(),
    "char": pa.string(),
    "date": pa.date32(),
    "double": pa.float64(),
    "float": pa.float32(),
    "integer": pa.int32(),
    "long": pa.int64(),
    "short": pa.int16(),
    "string": pa.string(),
    "time": pa.time64("ns"),
    "timestamp": pa.timestamp("us", "UTC"),
    "timestamp_ntz": pa.timestamp("us"),
    "varchar": pa.string(),
    "void": pa.null(),
}


def arrow_schema(schema: StructType) -> pa.Schema:
    return pa.schema(pa.field(own.name, _type(own.dataType, own.name), metadata=_notes(own)) for own in schema.fields)


def primary_geometry(schema: StructType) -> str | None:
    return next((own.name for own in schema.fields if _is(own, "WKB", "binary") and own.metadata.get("primary")), None)


def _type(own: DataType, column: str) -> pa.DataType:
    if isinstance(own, ArrayType):
        return pa.list_(_type(own.elementType, column))
    if isinstance(own, StructType):
        return pa.struct((field.name, _type(field.dataType, column)) for field in own.fields)
    if isinstance(own, DecimalType):
        return pa.decimal128(own.precision, own.scale)
    if own.typeName() not in _TYPES:
        remedy = "make it WKB with ST_AsBinary" if "geo" in own.typeName() else "make it text, as with to_json or cast"
        raise UnsupportedError(f'column "{column}": geoferry has no type for {own.simpleString()}; {remedy}')
    return _TYPES[own.typeName()]


def _is(field: StructField, encoding: str, type_name: str) -> bool:
    return field.metadata.get("encoding") == encoding and field.dataType.typeName() == type_name


def _notes(field: StructField) -> dict[str, str]:
    notes = {key: str(field.metadata[key]) for key in LASTING_NOTES if key in field.metadata}
    if _is(field, "JSON", "string"):
        notes["ARROW:extension:name"] = "arrow.json"
    if _is(field, "WKB", "binary"):
        notes["ARROW:extension:name"] = "geoarrow.wkb"
        notes["ARROW:extension:metadata"] = json.dumps({"crs": field.metadata.get("crs")})
    return notes
