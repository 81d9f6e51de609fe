"""PythonCaller and PythonCreator: gives features to the user's function or object, and gathers what that sends."""

import inspect
import itertools
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from fmeobjects import FMEException, FMEFeature

from . import host, scripts
from .errors import Failure
from .features import Batch, Row, from_batch, to_row

#: The port, the row that was being worked on, the number of the layer that the feature came with, the attributes
#: that the script has set, and the feature. `Outputs::push` reads it in Rust.
Sent: TypeAlias = tuple[int, int, int | None, list[str], Row]

_MOST_WAITING = 1024
_MOST_WAITING_BYTES = 4 << 20
_ABSENT = object()


class _Arrival(Mapping[str, int]):
    """What a feature was when it came. It takes the place of the types of its columns, so that copies have it too."""

    __slots__ = ("_types", "attributes", "layer")

    def __init__(self, feature: FMEFeature, layer: int) -> None:
        self._types = feature._column_types
        self.attributes = feature._attributes.copy()
        self.layer = layer

    @property
    def notes(self) -> str:
        return getattr(self._types, "notes", "")

    def __getitem__(self, name: str) -> int:
        return self._types[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)


class _Node:
    def __init__(self, name: str, found: Any, ports: list[str]) -> None:
        self._name = name
        self._was_fed = False
        self._ports: dict[str | None, int] = {port: index for index, port in enumerate(ports)}
        self._ports |= {None: 0, "PYOUTPUT": 0}
        self._waiting: list[Sent] = []
        self._waiting_bytes = 0
        self._sent = 0
        self._failure: Failure | None = None
        self._row = 0
        self.row_at_fault: int | None = None
        self._object = self._object_of(name, found)

    def _object_of(self, name: str, found: Any) -> object:
        own = found() if isinstance(found, type) else found
        methods = [getattr(own, method) for method in ("input", "close", "process_group") if hasattr(own, method)]
        if any(map(inspect.isgeneratorfunction, methods or [own])):
            raise Failure("data", "a function with yield in it would never run; a class sends with self.pyoutput")
        if not methods:
            if isinstance(found, type) or not callable(own):
                raise Failure("data", "its symbol is no function, and has neither of the methods input and close")
            return _Function(own, self.pyoutput)
        own.factory_name = name
        own.pyoutput = self.pyoutput
        own.total_features_passed_along = lambda: self._sent
        return own

    def feed(self, layer: int, group_starts: set[int], batch: Batch) -> list[Sent]:
        take = getattr(self._object, "input", lambda feature: None)
        for self._row, feature in enumerate(from_batch(batch)):
            if self._row in group_starts:
                self._call("process_group")
            self._was_fed = True
            feature._column_types = _Arrival(feature, layer)
            try:
                take(feature)
            except BaseException:
                self.row_at_fault = self._row
                raise
        self._row = 0
        return self._take_waiting()

    def close(self, ends_group: bool) -> list[Sent]:
        if ends_group:
            self._call("process_group")
        self._call("close")
        self._warn_if_silent()
        return self._take_waiting()

    def _warn_if_silent(self) -> None:
        if self._was_fed and not self._sent and self._name not in _judged:
            host.log("warning", f"{self._name}: no feature left it, because its script never called self.pyoutput")
        if self._was_fed or self._sent:
            _judged.add(self._name)

    def _call(self, method: str) -> None:
        getattr(self._object, method, lambda: None)()

    def pyoutput(self, feature: FMEFeature, output_tag: str | None = None) -> None:
        if not isinstance(feature, FMEFeature):
            raise TypeError(f"pyoutput takes an FMEFeature, not {type(feature).__name__}")
        port = self._ports.get(output_tag)
        if port is None:
            tags = ", ".join(tag for tag in self._ports if tag is not None)
            raise FMEException(f"there is no output tag {output_tag!r}; the tags are: {tags}")
        row, arrival = to_row(feature), feature._column_types
        if type(arrival) is _Arrival:
            before = arrival.attributes.get
            changed = [name for name, value in row[1].items() if before(name, _ABSENT) is not value]
            self._waiting.append((port, self._row, arrival.layer, changed, row))
        else:
            self._waiting.append((port, self._row, None, [], row))
        self._sent += 1
        self._waiting_bytes += len(row[2] or b"")
        if len(self._waiting) >= _MOST_WAITING or self._waiting_bytes >= _MOST_WAITING_BYTES:
            self._hand_over()

    def _hand_over(self) -> None:
        try:
            host.ask("output", *self._take_waiting())
        except FMEException as error:
            # The features are lost, so the job must fail even if the script catches this.
            self._failure = Failure("data", str(error))
            raise self._failure from None

    def _take_waiting(self) -> list[Sent]:
        if self._failure is not None:
            raise self._failure
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        return waiting


class _Function:
    """The function interface: the feature goes on when the function has returned."""

    def __init__(self, function: Callable[[FMEFeature], object], output: Callable[[FMEFeature], None]) -> None:
        self._function = function
        self._output = output

    def input(self, feature: FMEFeature) -> None:
        self._function(feature)
        self._output(feature)


def _find(symbol: str) -> Any:
    first, *members = symbol.strip().split(".")
    if first in vars(scripts.main):
        found = scripts.main
        for name in (first, *members):
            found = getattr(found, name)
        return found
    if members:
        return pkgutil.resolve_name(symbol.strip())
    own = [name for name, value in vars(scripts.main).items() if getattr(value, "__module__", None) == "__main__"]
    raise Failure("data", f"there is no function or class {symbol}; the scripts define: {', '.join(own) or 'none'}")


_nodes: dict[int, _Node] = {}
_handles = itertools.count()
#: What each node's symbol stood for once its script had run. A later script may use the name again.
_symbols: dict[str, Any] = {}
#: The nodes that have sent a feature or been warned of. The last round of a loop often sends none.
_judged: set[str] = set()


def start(symbol: str, ports: list[str], name: str, folder: str, parts: list[str]) -> int:
    """A node in a loop starts again and again, and its script runs only the first time."""
    if name not in _symbols:
        scripts.run(name, folder, parts)
        _symbols[name] = _find(symbol)
    handle = next(_handles)
    _nodes[handle] = _Node(name, _symbols[name], ports)
    return handle


def feed(handle: int, layer: int, group_starts: list[int], batch: Batch) -> list[Sent]:
    return _nodes[handle].feed(layer, set(group_starts), batch)


def close(handle: int, ends_group: bool) -> list[Sent]:
    return _nodes.pop(handle).close(ends_group)


def row_at_fault(handle: int) -> int | None:
    return _nodes[handle].row_at_fault
