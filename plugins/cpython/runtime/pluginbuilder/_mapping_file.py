"""The job's directives. The lines are held here, and not asked of the host, because DEF lines join them as it runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

kFetchFeatureTypes_IDsOnly = "FETCH_IDS_ONLY"
kFetchFeatureTypes_DEFsOnly = "FETCH_DEFS_ONLY"
kFetchFeatureTypes_IDsAndDEFs = "FETCH_IDS_AND_DEFS"

Fetched: TypeAlias = str | list[str] | None
Envelope: TypeAlias = tuple[tuple[float, float], tuple[float, float]]


def _spellings(keyword: str, type_name: str, suffix: str) -> list[str]:
    suffix = suffix.removeprefix("_")
    return [f"{keyword.removesuffix('_')}_{suffix}", f"{type_name.removesuffix('_')}_{suffix}", suffix]


def _fetched(values: list[str] | None) -> Fetched:
    return values if values is None or len(values) > 1 else "".join(values)


def _is_yes(values: list[str] | None, default: bool) -> bool:
    return values[-1].lower() in ("yes", "true") if values else default


class FMEMappingFile:
    """geoferry makes one for each reader and writer. A plugin's unit tests can make one from lines of words."""

    def __init__(self, lines: Iterable[Sequence[str]] = (), macros: Mapping[str, str] | None = None) -> None:
        self._lines = [list(line) for line in lines if line]
        self._macros = dict(macros or {})
        self._next_line = 0
        #: Gives the value of a directive that no line has.
        self._fallback: Callable[[str], str | None] = lambda directive: None
        self._has_id_parameters = True

    def fetch(self, keyword: str) -> Fetched:
        """The values of all lines that begin with `keyword`: one as text, several as a list. A macro counts too."""
        return _fetched(self._values([keyword]))

    def fetchWithPrefix(self, readerKeywordPrefix: str, readerTypePrefix: str, keyword: str) -> Fetched:
        """Tries the first prefix, then the second, then none."""
        return _fetched(self._values(_spellings(readerKeywordPrefix, readerTypePrefix, keyword)))

    def fetchFlag(self, keyword: str) -> bool:
        return _is_yes(self._values([keyword]), False)

    def fetchFlagDefaultTrue(self, keyword: str) -> bool:
        return _is_yes(self._values([keyword]), True)

    def fetchFlagWithPrefix(self, readerKeywordPrefix: str, readerTypePrefix: str, keyword: str) -> bool:
        return _is_yes(self._values(_spellings(readerKeywordPrefix, readerTypePrefix, keyword)), False)

    def fetchFlagWithPrefixDefaultTrue(self, readerKeywordPrefix: str, readerTypePrefix: str, keyword: str) -> bool:
        return _is_yes(self._values(_spellings(readerKeywordPrefix, readerTypePrefix, keyword)), True)

    def fetchFeatureTypes(
        self, formatKeywordPrefix: str, formatTypePrefix: str, parameters: Sequence[str], fetchMode: str
    ) -> list[str] | None:
        """The feature types that the IDs, the DEF lines or both name, or None if all are wanted."""
        pairs = zip(parameters[1::2], parameters[2::2], strict=False)
        ids = [value for name, value in pairs if name in ("ID", "+ID") and self._has_id_parameters]
        ids += self._values(_spellings(formatKeywordPrefix, formatTypePrefix, "IDs")) or []
        definitions = map(self._lines_of, _spellings(formatKeywordPrefix, formatTypePrefix, "DEF"))
        defined = [line[1] for line in next(filter(None, definitions), []) if len(line) > 1]
        if fetchMode == kFetchFeatureTypes_IDsOnly:
            return ids or None
        if fetchMode == kFetchFeatureTypes_DEFsOnly:
            return defined or None
        if fetchMode != kFetchFeatureTypes_IDsAndDEFs:
            raise ValueError(f"{fetchMode!r} is not a kFetchFeatureTypes_ constant")
        if ids and defined:
            return [name for name in ids if name.lower() in map(str.lower, defined)]
        return ids or defined or None

    def fetchSearchEnvelope(self, formatKeywordPrefix: str, formatTypePrefix: str) -> Envelope | None:
        def values(suffix: str) -> list[str]:
            return self._values(_spellings(formatKeywordPrefix, formatTypePrefix, suffix)) or []

        sides = values("SEARCH_ENVELOPE") or [w for side in ("MINX", "MINY", "MAXX", "MAXY") for w in values(side)[-1:]]
        try:
            x0, y0, x1, y1 = map(float, " ".join(sides).split()[:4])
        except ValueError:
            return None
        # Four zeros are how a mapping file switches the envelope off.
        return ((min(x0, x1), min(y0, y1)), (max(x0, x1), max(y0, y1))) if any((x0, y0, x1, y1)) else None

    def getMacroNames(self) -> list[str]:
        return list(self._macros)

    def getMacroValueExpanded(self, macroName: str) -> str | None:
        return self._macros.get(macroName)

    def startIteration(self) -> None:
        self._next_line = 0

    def nextLine(self) -> list[str] | None:
        if self._next_line >= len(self._lines):
            return None
        self._next_line += 1
        return list(self._lines[self._next_line - 1])

    def nextLineWithFilter(self, filter: str) -> list[str] | None:
        return next((line for line in iter(self.nextLine, None) if line[0] == filter), None)

    def _lines_of(self, directive: str) -> list[list[str]]:
        return [line for line in self._lines if line[0].upper() == directive.upper()]

    def _values(self, directives: list[str]) -> list[str] | None:
        """Those of the first of the directives that has any."""
        for directive in directives:
            if lines := self._lines_of(directive):
                return [word for line in lines for word in line[1:]]
            if (value := self._macros.get(directive, self._fallback(directive))) is not None:
                return [value]
        return None

    def _put(self, line: list[str], key_words: int) -> None:
        """Adds a line, in the place of one that begins with the same `key_words` words."""
        place = next(
            (at for at, old in enumerate(self._lines) if old[:key_words] == line[:key_words]), len(self._lines)
        )
        self._lines[place : place + 1] = [line]
