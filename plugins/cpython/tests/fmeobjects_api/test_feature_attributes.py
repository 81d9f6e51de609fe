import copy
import enum

import pytest

import fmeobjects
from fmeobjects import FMEException, FMEFeature, FMELine, FMEPoint
from fmeobjects._exchange import make_feature, wkb_of


def take_apart(feature):
    return feature.getFeatureType(), feature._attributes, wkb_of(feature), feature.getCoordSys()


def feature_of(**attributes):
    return make_feature("roads", attributes)


@pytest.mark.parametrize(
    ("value", "fme_type"),
    [
        ("é", fmeobjects.FME_ATTR_STRING),
        (True, fmeobjects.FME_ATTR_BOOLEAN),
        (2**62, fmeobjects.FME_ATTR_INT64),
        (0.1, fmeobjects.FME_ATTR_REAL64),
        (b"\0\xff", fmeobjects.FME_ATTR_ENCODED_STRING),
    ],
)
def test_a_value_keeps_its_class(value, fme_type):
    feature = FMEFeature()
    feature.setAttribute("a", value)
    assert (feature.getAttribute("a"), type(feature.getAttribute("a"))) == (value, type(value))
    assert feature.getAttributeNullMissingAndType("a") == (False, False, fme_type)


def test_null_missing_and_empty_differ():
    feature = FMEFeature()
    feature.setAttributeNullWithType("null", fmeobjects.FME_ATTR_INT32)
    feature.setAttributeNullWithType("untyped", fmeobjects.FME_ATTR_UNDEFINED)
    feature.setAttribute("none", None)
    described = {
        name: (feature.getAttribute(name), *feature.getAttributeNullMissingAndType(name))
        for name in ("null", "untyped", "none", "missing")
    }
    assert described == {
        "null": ("", True, False, fmeobjects.FME_ATTR_INT32),
        "untyped": ("", True, False, fmeobjects.FME_ATTR_STRING),
        "none": ("", False, False, fmeobjects.FME_ATTR_STRING),
        "missing": (None, False, True, fmeobjects.FME_ATTR_UNDEFINED),
    }


def test_a_columns_type_lasts_while_the_value_fits_it():
    small = fmeobjects.FME_ATTR_INT16
    feature = make_feature("t", {"a": 1, "b": None, "c": 1}, column_types=dict.fromkeys("abc", small))
    feature.setAttribute("c", 0.5)
    assert [feature.getAttributeType(name) for name in "abc"] == [small, small, fmeobjects.FME_ATTR_REAL64]


def test_subclasses_are_held_as_plain_values():
    class Colour(str, enum.Enum):
        RED = "red"

    feature = FMEFeature()
    feature.setAttribute(Colour.RED, [Colour.RED, enum.IntEnum("Size", "S").S, bytearray(b"x")])
    feature.setFeatureType(Colour.RED)
    feature.setAttributeNullWithType(Colour.RED, 0)
    attributes = {"red{0}": "red", "red{1}": 1, "red{2}": b"x", "red": None}
    assert repr(take_apart(feature)[:2]) == repr(("red", attributes))


@pytest.mark.parametrize(
    "call",
    [
        lambda feature: feature.setAttribute(1, "a"),
        lambda feature: feature.setAttribute("a", {"b": 1}),
        lambda feature: feature.setAttribute("a", ["b", object()]),
        lambda feature: feature.getAttribute(None),
        lambda feature: feature.removeAttribute(1),
        lambda feature: feature.setAttributeNullWithType("a", "int"),
        lambda feature: feature.setFeatureType(None),
        lambda feature: feature.setCoordSys(4326),
        lambda feature: feature.setGeometry("POINT (1 2)"),
        lambda feature: feature.setGeometry(FMEPoint("1", "2")),
        lambda feature: feature.setGeometry(FMELine(["12", "34"])),
        lambda feature: feature.mergeAttributes({}),
    ],
)
def test_an_argument_of_the_wrong_type_changes_nothing(call):
    feature = FMEFeature()
    with pytest.raises(TypeError, match="must be"):
        call(feature)
    assert take_apart(feature) == ("", {}, None, "")


@pytest.mark.parametrize(("name", "element"), [("a", "a{1}"), ("a{}", "a{1}"), ("a{}.b", "a{1}.b")])
def test_a_list_is_its_elements(name, element):
    feature = FMEFeature()
    feature.setAttribute(name, ["x", 2, "z"])
    assert feature.getAttribute(element) == 2
    feature.setAttribute(name, ["shorter"])
    assert feature.getAttribute(name) == ["shorter", 2, "z"]
    feature.removeAttribute(name)
    assert feature.getAllAttributeNames() == []
    assert feature.getAttribute(name) is None


def test_a_list_goes_on_past_gaps_and_nulls():
    feature = make_feature("t", {"a{0}.b": 1, "a{1}.c": 2, "a{2}.b": None, "a{3}.b": 4, "a{3}.d{0}": 5})
    assert feature.getAttribute("a{}.b") == [1, "", "", 4]
    assert feature.getAttribute("a{3}.d{}") == [5]


@pytest.mark.parametrize(
    ("value", "wanted", "result"),
    [("12", int, 12), ("1.5", float, 1.5), (3.0, str, "3"), (True, str, "Yes"), ("no", bool, False), (1, bytes, b"1")],
)
def test_a_value_is_converted_on_request(value, wanted, result):
    assert repr(feature_of(a=value).getAttribute("a", wanted)) == repr(result)


def test_a_conversion_that_fails_raises_or_falls_back():
    feature = feature_of(a="wide")
    with pytest.raises(FMEException, match="'a' is not int: 'wide'"):
        feature.getAttribute("a", int)
    assert feature.getAttribute("a", list, None) is None
    assert feature.getAttributeAsType("a", fmeobjects.FME_ATTR_REAL64, -1) == -1
    assert feature.getAttribute("missing", int) is None


def test_a_schema_feature_lists_its_sequenced_attributes_in_order():
    schema = FMEFeature()
    schema.setAttribute("fme_geometry", ["my_point"])
    for name in ("z", "tags{}", "gone", "a"):
        schema.setSequencedAttribute(name, "text")
    schema.removeAttribute("gone")
    assert schema.clone().getSequencedAttributeNames() == ["z", "tags{}", "a"]
    assert (schema.getAttribute("tags{}"), schema.getAttribute("fme_geometry")) == ("text", ["my_point"])


def test_only_data_features_have_fmes_own_attributes():
    feature = feature_of()
    feature.setGeometry(FMELine([(0, 0), (1, 1)]))
    names = ("fme_type", "fme_geometry", "fme_feature_type")
    assert [feature.getAttribute(name) for name in names] == ["fme_line", "fme_line", "roads"]
    assert feature.getAllAttributeNames() == []
    feature.setAttribute("fme_search_type", "fme_envelope_intersects")
    assert [feature.getAttribute(name) for name in names] == [None] * 3


@pytest.mark.parametrize("clone", [FMEFeature.clone, FMEFeature, copy.copy, copy.deepcopy])
def test_a_clone_shares_nothing(clone):
    feature = feature_of(a=1)
    feature.setCoordSys("LL84")
    feature.addCoordinate(1, 2)
    before = copy.deepcopy(take_apart(feature))
    other = clone(feature)
    assert take_apart(other) == before
    other.setAttribute("a", 2)
    other.addCoordinate(3, 4)
    assert take_apart(feature) == before
    assert not feature.cloneAttributes().hasGeometry()


def test_merging_fills_only_what_the_target_lacks():
    source, target = feature_of(a=1, b=1), make_feature("", {"a": 2})
    source.setAttributeNullWithType("c", fmeobjects.FME_ATTR_REAL32)
    source.mergeAttributes(target)
    assert take_apart(target)[:2] == ("roads", {"a": 2, "b": 1, "c": None})
    assert target.getAttributeType("c") == fmeobjects.FME_ATTR_REAL32


def test_attributes_are_removed_by_prefix():
    feature = feature_of(ab=1, ac=2, b=3)
    feature.removeAttrsWithPrefix("a")
    assert feature.getAllAttributeNames() == ["b"]
