"""A folder of parts that many tasks write, and that changes only if all of them succeed.

Each attempt of a task has a hidden folder to itself. Spark tells the driver of one attempt for each task, and only the
files of those are published.
"""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._errors import AccessError

# Parts, what Spark's own writers leave beside theirs, and the staging folders of other jobs.
_DISPENSABLE = ("part-", ".part-", "_SUCCESS", "._SUCCESS", ".geoferry-")


class Output:
    """Made on the driver. `mode` is "create", "replace" or "append". End with `abort`, or with `publish` and `end`."""

    def __init__(self, folder: str, mode: str) -> None:
        self.folder, self._mode, self._job = Path(os.path.realpath(folder)), mode, uuid.uuid4().hex[:12]
        self._check()
        self._absent = [path for path in (self.folder, *self.folder.parents) if not path.exists()]
        # A folder that is replaced is renamed, so the work must lie outside it.
        is_within = mode == "append" and not self._absent
        home = self.folder if is_within else (self._absent or [self.folder])[-1].parent
        self._staging = home / f".geoferry-spark-{self._job}"
        self._attempts, self._new, self._old = (self._staging / name for name in ("attempts", "new", "old"))
        try:
            self._attempts.mkdir(parents=True)
            self._new.mkdir()
        except OSError as error:
            raise AccessError(f"{self.folder}: cannot write in {home}: {error.strerror}") from None

    def name_of_part(self, index: int) -> str:
        return f"part-{index:05d}-{self._job}"

    @contextmanager
    def attempt(self) -> Iterator[Path]:
        """An empty folder for a task to fill, whose name it gives to the driver."""
        folder = self._attempts / uuid.uuid4().hex
        try:
            folder.mkdir()
        except FileNotFoundError:
            reasons = "the job has ended, or this machine does not share the driver's file system"
            raise AccessError(f"{self.folder}: there is no {self._staging.name} for it; {reasons}") from None
        try:
            yield folder
        finally:
            # An attempt that has outlived its job may have made the folders again.
            if not self._new.exists():
                shutil.rmtree(folder, ignore_errors=True)
                _remove_empty([self._attempts, self._staging])

    def publish(self, attempts: Iterable[str]) -> int:
        """Makes the files of these attempts visible, and returns their number. Until `end`, `abort` undoes it."""
        entries = [entry for attempt in attempts for entry in (self._attempts / attempt).iterdir()]
        self._check()
        if self._mode == "append" and self.folder.exists():
            _move(entries, self.folder)
            return len(entries)
        gathered = self._new / "parts"
        gathered.mkdir()
        _move(entries, gathered)
        if self._mode == "replace" and self.folder.exists():
            shutil.copymode(self.folder, gathered)
            self.folder.rename(self._old)
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        gathered.rename(self.folder)
        return len(entries)

    def end(self) -> None:
        # Attempts that are still running cannot add to a folder that has another name.
        with suppress(FileNotFoundError):
            shutil.rmtree(self._staging.rename(f"{self._staging}-ended"), ignore_errors=True)

    def abort(self) -> None:
        """It goes by what is on disk, as Spark calls it in another process than `publish`."""
        if not self._new.exists():
            return
        for entry in list(self.folder.glob(f"part-*-{self._job}*")):
            entry.rename(self._new / entry.name)
        if self._old.exists():
            self._old.rename(self.folder)
        _remove_empty(self._absent)
        self.end()

    def _check(self) -> None:
        if not self.folder.exists():
            return
        if not self.folder.is_dir():
            raise AccessError(f"{self.folder}: it is a file, and Spark writes a folder of parts; remove or rename it")
        names = sorted(os.listdir(self.folder))
        if self._mode == "create" and names:
            raise AccessError(f'{self.folder}: it exists already; pass mode="replace" or mode="append"')
        stranger = next((name for name in names if not name.startswith(_DISPENSABLE)), None)
        if self._mode == "replace" and stranger:
            raise AccessError(
                f"{self.folder}: replacing it would remove {stranger}, which is no part; name another folder"
            )


def _move(entries: Iterable[Path], folder: Path) -> None:
    for entry in entries:
        entry.rename(folder / entry.name)


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
