"""Drives a writer.

FME knows every DEF line before it opens a writer, and writers look for them in the mapping file in `open`. geoferry
learns a feature type's only with its first feature. So `open` and the calls after it wait: for the first DEF line if
the writer can be told of later ones, and otherwise for the first commit.
"""

import contextlib
import gc
import io
import os
import pickle
from collections import Counter
from collections.abc import Iterator
from time import monotonic
from typing import IO, Any

from pluginbuilder import FMEMappingFile, FMEWriter

from .. import host
from ..errors import describe
from ..features import Batch, from_batch
from .driving import Driver

_MOST_BYTES_IN_MEMORY = 32 << 20
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.25
_BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def _flush_files_in(folder: str) -> None:
    """A file that a writer has left open is about to be published. Collecting it as garbage can lose its buffer."""
    for file in [each for each in gc.get_objects() if type(each) in _BUFFERED]:
        # It may be closed, or detached from its file.
        with contextlib.suppress(ValueError):
            if folder and str(getattr(file, "name", "")).startswith(folder):
                file.flush()


class _Backlog:
    """Calls of a driver's methods that are to be made later."""

    def __init__(self) -> None:
        # It is slow to import, and readers never need it.
        from tempfile import SpooledTemporaryFile

        self._file: IO[bytes] = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)
        self._count = 0

    def add(self, *call: object) -> None:
        self._file.write(pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
        self._count += 1

    def drain(self) -> Iterator[tuple[Any, ...]]:
        with self._file:
            self._file.seek(0)
            for _ in range(self._count):
                yield pickle.load(self._file)


class WriterDriver(Driver):
    def __init__(self, plugin: Any, mapping: FMEMappingFile, keyword: str) -> None:
        super().__init__(plugin, mapping, keyword)
        # A multi-file writer's parameters are attributes, and one may be called ID.
        mapping._has_id_parameters = False
        self._is_multi_file = bool(self._optional("multiFileWriter"))
        self._opening: tuple[str, list[str]] = ("", [])
        self._backlog: _Backlog | None = None
        self._is_in_transaction = False
        self._written: Counter[str] = Counter()
        self._at_fault: tuple[str, int] | None = None
        self._next_sign_of_life = 0.0

    def is_multi_file(self) -> bool:
        return self._is_multi_file

    def feature_at_fault(self) -> tuple[str, int] | None:
        """The feature type and the number of the feature for which `write` has just raised an exception."""
        at_fault, self._at_fault = self._at_fault, None
        return at_fault

    def explain(self, error: IsADirectoryError) -> None:
        """Gives the cause in place of the staging folder, which may have no name in the user's terms."""
        path = error.filename
        if isinstance(path, str | os.PathLike) and os.path.normpath(path) == os.path.normpath(self._opening[0]):
            why = "its multiFileWriter is true" if self._is_multi_file else "its .db file says so"
            error.strerror = (
                f"the writer opened its dataset as a file, but that is a folder because {why}; "
                "open os.path.join(dataset, name)"
            )
            del error.filename

    def open(self, dataset: str, parameters: list[str]) -> None:
        self._opening, self._backlog = (dataset, parameters), _Backlog()

    def define(self, line: list[str]) -> None:
        self._mapping._put(list(line), key_words=2)
        if self._is_multi_file or self._overrides(FMEWriter, "addMappingFileDefLine"):
            self._catch_up()
            self._optional("addMappingFileDefLine", line)

    def start_transaction(self) -> None:
        if self._backlog is not None:
            self._backlog.add("start_transaction")
        else:
            self._optional("startTransaction")
            self._is_in_transaction = True

    def write(self, batches: list[Batch]) -> None:
        if self._backlog is not None:
            self._backlog.add("write", batches)
        else:
            for batch in batches:
                self._write(batch)

    def commit_transaction(self) -> None:
        self._catch_up()
        self._optional("commitTransaction")
        self._is_in_transaction = False

    def rollback_transaction(self) -> None:
        if self._is_in_transaction:
            self._is_in_transaction = False
            self._optional("rollbackTransaction")

    def abort(self) -> None:
        if self._backlog is not None:
            # Nothing more is written, but `abort` and `close` may count on what `open` has set up.
            self._backlog = None
            try:
                self.plugin.open(*self._opening)
                self.start_transaction()
            except Exception as error:
                host.log("debug", f"while opening a writer to abort it: {describe(error)[1]}")
        self._optional("abort")

    def close(self) -> None:
        self._catch_up()
        self._optional("close")
        _flush_files_in(os.path.dirname(self._opening[0]))

    def _catch_up(self) -> None:
        backlog, self._backlog = self._backlog, None
        if backlog is not None:
            self.plugin.open(*self._opening)
            for method, *arguments in backlog.drain():
                getattr(self, method)(*arguments)

    def _write(self, batch: Batch) -> None:
        feature_type, write = batch[0], self.plugin.write
        number = self._written[feature_type]
        try:
            for feature in from_batch(batch):
                number += 1
                write(feature)
                if monotonic() > self._next_sign_of_life:
                    host.ask("progress")
                    self._next_sign_of_life = monotonic() + _SECONDS_BETWEEN_SIGNS_OF_LIFE
        except Exception:
            self._at_fault = feature_type, number
            raise
        self._written[feature_type] = number
