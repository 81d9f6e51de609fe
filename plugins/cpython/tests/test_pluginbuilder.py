import pytest

import pluginbuilder
from pluginbuilder import FMEMappingFile, FMEReader, FMEWriter

LINES = [
    "TOY_1_GRID 7",
    "TOY_GRID 8",
    "TOY_FAST Yes",
    "LOUD no",
    "TOY_1_IDs roads Rivers",
    "TOY_1_DEF rivers name text",
    "TOY_1_DEF lakes",
    "TOY_1_MINX 3",
    "TOY_1_MINY 2",
    "TOY_1_MAXX 1",
    "TOY_1_MAXY 4",
    "OFF_SEARCH_ENVELOPE 0 0 0 0",
]
PREFIXES = ("TOY_1", "TOY")


@pytest.fixture
def mapping():
    return FMEMappingFile(map(str.split, LINES), {"HOME": "/data"})


def test_the_keyword_comes_before_the_type_and_no_prefix(mapping):
    assert [mapping.fetchWithPrefix(*PREFIXES, name) for name in ("_GRID", "FAST", "_LOUD", "X")] == [
        "7",
        "Yes",
        "no",
        None,
    ]
    assert [mapping.fetch(name) for name in ("TOY_1_IDs", "HOME", "GRID")] == [["roads", "Rivers"], "/data", None]


def test_flags(mapping):
    assert [mapping.fetchFlag(name) for name in ("TOY_FAST", "LOUD", "X")] == [True, False, False]
    assert [mapping.fetchFlagDefaultTrue(name) for name in ("LOUD", "X")] == [False, True]
    assert [mapping.fetchFlagWithPrefix(*PREFIXES, name) for name in ("_FAST", "_X")] == [True, False]
    assert [mapping.fetchFlagWithPrefixDefaultTrue(*PREFIXES, name) for name in ("_LOUD", "_X")] == [False, True]


def test_feature_types(mapping):
    def types(mode, *parameters):
        return mapping.fetchFeatureTypes(*PREFIXES, parameters, getattr(pluginbuilder, f"kFetchFeatureTypes_{mode}"))

    assert types("IDsOnly", "in.toy", "+ID", "paths") == ["paths", "roads", "Rivers"]
    assert (types("DEFsOnly"), types("IDsAndDEFs")) == (["rivers", "lakes"], ["Rivers"])
    assert mapping.fetchFeatureTypes("A", "B", [], pluginbuilder.kFetchFeatureTypes_IDsAndDEFs) is None


def test_envelopes(mapping):
    assert mapping.fetchSearchEnvelope(*PREFIXES) == ((1, 2), (3, 4))
    assert mapping.fetchSearchEnvelope("OFF", "OFF") is mapping.fetchSearchEnvelope("A", "B") is None


def test_lines_and_macros(mapping):
    assert mapping.nextLineWithFilter("TOY_1_DEF") == ["TOY_1_DEF", "rivers", "name", "text"]
    assert (mapping.nextLine(), mapping.nextLineWithFilter("TOY_1_DEF")) == (["TOY_1_DEF", "lakes"], None)
    mapping.startIteration()
    assert len(list(iter(mapping.nextLine, None))) == len(LINES)
    assert (mapping.getMacroNames(), mapping.getMacroValueExpanded("HOME")) == (["HOME"], "/data")


def test_a_method_that_every_format_needs_says_so():
    with pytest.raises(NotImplementedError, match="FMEReader must define read"):
        FMEReader().read()
    with pytest.raises(NotImplementedError, match="FMEWriter must define open"):
        FMEWriter("TOY", "TOY_1", None).open("out", [])
