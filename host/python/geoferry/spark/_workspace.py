"""One workspace, run once for each part of its data. Only numbers, names and warnings pass through Spark."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

from .._errors import UsageError
from .._job import Job, call
from .._options import CommonOptions, Location, Value, arguments
from .._parts import count_of_parts
from .._results import Notice, Result, notices_of
from .._warnings import warn_with_count
from ._options import threads_of_task
from ._output import Output

if TYPE_CHECKING:
    from typing_extensions import Unpack

_COUNTS = ("read", "written", "filtered", "rejected")


class WorkspaceOptions(CommonOptions, total=False):
    parameters: Mapping[str, Value] | None
    map_path: Mapping[str, Location] | None
    mode: Literal["create", "replace", "append"] | None


def run(spark: SparkSession, job: Location, *, parts: int | None = None, **options: Unpack[WorkspaceOptions]) -> Result:
    """Runs a workspace or an FME workspace as a Spark job, with a task for each part of what its readers read.

    Each writer's dataset becomes a folder of parts, and all change or none. A workspace with a node that needs all the
    features at once is refused with `UnsupportedError`.
    """
    with DividedRun(job, parts, options) as divided:
        run_part = udf(divided.run_part, "string", useArrow=False).asNondeterministic()
        reports = spark.range(divided.count, numPartitions=divided.count).select(run_part("id")).collect()
        return divided.commit([report for (report,) in reports])


class DividedRun:
    """Made on the driver, and pickled for the tasks. Leaving its `with` before `commit` aborts it."""

    def __init__(self, job: Location, parts: int | None, options: Mapping[str, Any]) -> None:
        self._job, self._options, self._here = os.path.abspath(job), options, os.getcwd()
        words = [*count_of_parts(parts), *arguments([self._job], options, WorkspaceOptions)]
        division = call("geoferry_private_divide_run", words)
        self._parts: list[str] = division["parts"]
        self.count = len(self._parts)
        self._folders: dict[str, str] = {writer["name"]: writer["folder"] for writer in division["writers"]}
        self._outputs: dict[str, Output] = {}
        try:
            for folder, mode in _modes(division["writers"]).items():
                self._outputs[folder] = Output(folder, mode)
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> DividedRun:
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for output in self._outputs.values():
                stack.callback(output.abort)

    def run_part(self, index: int) -> str:
        """Returns what `commit` needs to know of this attempt."""
        options = {**self._options, "threads": threads_of_task(self._options)}
        with ExitStack() as stack, _working_in(self._here):
            attempts = {folder: stack.enter_context(output.attempt()) for folder, output in self._outputs.items()}
            targets = {
                writer: str(attempts[folder] / self._outputs[folder].name_of_part(index))
                for writer, folder in self._folders.items()
            }
            words = [f"--part={self._parts[index]}", f"--part-targets={json.dumps(targets)}"]
            words += arguments([self._job], options, WorkspaceOptions)
            # The driver issues the warnings, summed over the parts.
            report = Job(warn=lambda _: None).call("geoferry_private_run_part", words)
        return json.dumps({**report, "outputs": {folder: attempt.name for folder, attempt in attempts.items()}})

    def commit(self, texts: Sequence[str]) -> Result:
        """Takes what `run_part` has returned, once for each part."""
        reports = [json.loads(text) for text in texts]
        counts: Counter[tuple[Literal["warning", "note"], str]] = Counter()
        for notice in (notice for report in reports for notice in notices_of(report)):
            counts[notice.level, notice.text] += notice.count
        for folder, output in self._outputs.items():
            if not output.publish(report["outputs"][folder] for report in reports):
                counts["warning", f"no feature came, so {folder} has got no parts"] = 0
        outputs, self._outputs = self._outputs, {}
        for output in outputs.values():
            output.end()
        notices = tuple(Notice(level, text, count) for (level, text), count in counts.items())
        for notice in notices:
            if notice.level == "warning":
                warn_with_count(notice)
        totals = {name: sum(report[name] for report in reports) for name in _COUNTS}
        return Result(**totals, outputs=tuple(outputs), notices=notices)


def _modes(writers: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """By folder. Writers may share one, as they may on one machine."""
    for one, other in permutations(writers, 2):
        is_shared = (one["folder"], one["mode"]) == (other["folder"], other["mode"])
        if Path(one["folder"]).is_relative_to(other["folder"]) and not is_shared:
            names = f"{one['name']} writes where {other['name']} does"
            raise UsageError(f"{one['folder']}: {names}; give each a folder of its own")
    return {writer["folder"]: writer["mode"].lower() for writer in writers}


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """A relative path among the options starts at the driver's folder, which only then needs to be shared."""
    before = os.getcwd()
    with suppress(OSError):
        os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)
