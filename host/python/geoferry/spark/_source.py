"""`format("geoferry")`. Spark pickles these objects, and calls each method in a process of its own."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    InputPartition,
    WriterCommitMessage,
)
from pyspark.sql.types import StructType

from .._errors import UsageError
from .._functions import write
from .._job import call
from .._options import WriteOptions, arguments
from .._parts import Part, divide
from . import _options
from ._output import Output
from ._reading import Columns
from ._writing import arrow_schema, primary_geometry


class GeoferryDataSource(DataSource):
    """Reads one layer of any dataset, and writes a folder with a file for each partition."""

    @classmethod
    def name(cls) -> str:
        return "geoferry"

    @cached_property
    def _reader(self) -> "_Reader":
        return _Reader(_options.paths(self.options), _options.for_reading(self.options))

    def schema(self) -> StructType:
        return self._reader.columns.schema

    def reader(self, schema: StructType) -> DataSourceReader:
        if schema.simpleString() != (own := self.schema().simpleString()):
            raise UsageError(f"the dataset has its own schema, {own}; give none, and use select and cast")
        return self._reader

    def writer(self, schema: StructType, overwrite: bool) -> DataSourceArrowWriter:
        return _Writer(_options.paths(self.options)[0], _options.for_writing(self.options), schema, overwrite)


def register(spark: SparkSession) -> None:
    """Makes `format("geoferry")` known to a session that has not found it among the installed packages."""
    try:
        spark.dataSource.register(GeoferryDataSource)
    except AnalysisException as error:
        if error.getCondition() != "DATA_SOURCE_ALREADY_EXISTS":
            raise


class _Reader(DataSourceReader):
    def __init__(self, sources: Sequence[str], options: dict[str, Any]) -> None:
        as_text, allow_loss = options.pop("nanoseconds_as_text", False), options.get("allow_loss", False)
        self._options, self._parts = options, divide(sources, **options)
        with self._parts[0].read(threads=1) as first:
            self.columns = Columns(pa.schema(first), nanoseconds_as_text=as_text, allow_loss=allow_loss)

    def partitions(self) -> Sequence[InputPartition]:
        return [InputPartition(part) for part in self._parts]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        part: Part = partition.value
        with part.read(threads=_options.threads_of_task(self._options)) as rows:
            batches = pa.RecordBatchReader.from_stream(rows)
            yield from (self.columns.convert(batch) for batch in batches if batch.num_rows)


@dataclass
class _Written(WriterCommitMessage):
    attempt: str


class _Writer(DataSourceArrowWriter):
    def __init__(self, target: str, options: Mapping[str, Any], schema: StructType, overwrite: bool) -> None:
        self._schema = arrow_schema(schema)
        of_format = {name: options.get(name) for name in ("to_format", "formats")}
        self._suffix = call("geoferry_private_suffix_of_parts", arguments([target], of_format, WriteOptions))["suffix"]
        self._output = Output(target, "replace" if overwrite else "append")
        layer = self._output.folder.name.removesuffix(self._suffix)
        self._options: dict[str, Any] = {"layer": layer, "geometry": primary_geometry(schema), **options}
        try:
            # Wrong options fail here, before Spark has computed anything.
            self._write(iter([]), 0)
        except BaseException:
            self._output.abort()
            raise

    def write(self, iterator: Iterator[pa.RecordBatch]) -> WriterCommitMessage:
        context = TaskContext.get()
        return self._write(iterator, context.partitionId() if context else 0)

    def commit(self, messages: list[WriterCommitMessage | None]) -> None:
        self._output.publish(message.attempt for message in messages if isinstance(message, _Written))
        self._output.end()

    def abort(self, messages: list[WriterCommitMessage | None]) -> None:
        self._output.abort()

    def _write(self, batches: Iterator[pa.RecordBatch], index: int) -> _Written:
        filled = (batch.cast(self._schema) for batch in batches if batch.num_rows)
        first = list(itertools.islice(filled, 1))
        with self._output.attempt() as folder:
            # The first part keeps the columns of a DataFrame that has no rows.
            if first or index == 0:
                stream = pa.RecordBatchReader.from_batches(self._schema, itertools.chain(first, filled))
                options: dict[str, Any] = {**self._options, "threads": _options.threads_of_task(self._options)}
                write(stream, folder / f"{self._output.name_of_part(index)}{self._suffix}", **options)
        return _Written(folder.name)
