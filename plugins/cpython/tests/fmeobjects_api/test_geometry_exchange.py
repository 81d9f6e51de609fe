"""WKB, WKT and GeoJSON, with GEOS as the second opinion."""

import json

import pytest
import shapely

import fmeobjects
from fmeobjects import FMEException, FMEFeature
from fmeobjects._exchange import make_feature, wkb_of

SIMPLE = {
    "POINT (0.1 -2e-07)": "FMEPoint",
    "POINT Z (1 2 3)": "FMEPoint",
    "POINT M (1 2 4)": "FMEPoint",
    "POINT EMPTY": "FMEPoint",
    "POINT Z EMPTY": "FMEPoint",
    "LINESTRING ZM (0 0 1 2,0.30000000000000004 1 3 4)": "FMELine",
    "LINESTRING EMPTY": "FMELine",
    "POLYGON ((0 0,4 0,4 4,0 0))": "FMEPolygon",
    "POLYGON Z EMPTY": "FMEPolygon",
    "POLYGON ((0 0,9 0,9 9,0 0),(5 1,8 4,8 1,5 1))": "FMEDonut",
    "MULTIPOINT M ((1 2 3),(4 5 6))": "FMEMultiPoint",
    "MULTILINESTRING ((0 0,1 1),EMPTY)": "FMEMultiCurve",
    "MULTIPOLYGON Z (((0 0 1,4 0 2,4 4 3,0 0 1)))": "FMEMultiArea",
    "GEOMETRYCOLLECTION (POINT (1 2),GEOMETRYCOLLECTION (LINESTRING (0 0,1 1)))": "FMEAggregate",
    "GEOMETRYCOLLECTION EMPTY": "FMEAggregate",
}
BEYOND_GEOS = {
    "CIRCULARSTRING (0 0,1 1,2 0)": "FMEArc",
    "CIRCULARSTRING Z (0 0 1,1 1 2,2 0 3,3 -1 4,4 0 5)": "FMEPath",
    "CIRCULARSTRING EMPTY": "FMEPath",
    "COMPOUNDCURVE ((0 0,1 0),CIRCULARSTRING (1 0,2 1,3 0))": "FMEPath",
    "COMPOUNDCURVE (CIRCULARSTRING (0 0,1 1,2 0,3 -1,4 0),(4 0,5 0))": "FMEPath",
    "COMPOUNDCURVE ((0 0,1 0),(1 0,2 2))": "FMEPath",
    "CURVEPOLYGON (CIRCULARSTRING (0 0,9 0,0 0),(3 0,4 1,4 0,3 0))": "FMEDonut",
    "CURVEPOLYGON ((0 0,4 0,4 4,0 0))": "FMEPolygon",
    "MULTICURVE ((0 0,1 1),CIRCULARSTRING (0 0,1 1,2 0))": "FMEMultiCurve",
    "MULTISURFACE (((0 0,4 0,4 4,0 0)))": "FMEMultiArea",
    "POLYHEDRALSURFACE Z (((0 0 0,0 1 0,1 1 1,0 0 0)))": "FMEMultiArea",
    "TIN Z (((0 0 0,0 1 0,1 1 1,0 0 0)))": "FMEMultiArea",
}


def from_wkt(text):
    feature = FMEFeature()
    feature.importGeometryFromOGCWKT(text)
    return feature


def geos_wkb(text, **options):
    return shapely.to_wkb(shapely.from_wkt(text), **{"flavor": "iso", "byte_order": 1, **options})


@pytest.mark.parametrize("text", SIMPLE)
def test_wkb_and_wkt_agree_with_geos(text):
    assert wkb_of(from_wkt(text)) == geos_wkb(text)
    assert make_feature("t", {}, geos_wkb(text)).exportGeometryToOGCWKT() == text


@pytest.mark.parametrize(("text", "name"), [*SIMPLE.items(), *BEYOND_GEOS.items()])
def test_a_geometry_that_is_taken_and_put_back_is_the_same(text, name):
    wkb = wkb_of(from_wkt(text))
    feature = make_feature("t", {}, wkb)
    geometry = feature.getGeometry()
    assert type(geometry) is getattr(fmeobjects, name)
    assert wkb_of(feature) is wkb
    feature.setGeometry(geometry)
    assert (wkb_of(feature), feature.exportGeometryToOGCWKT()) == (wkb, text)


@pytest.mark.parametrize("text", SIMPLE)
def test_big_endian_wkb_with_postgis_flags_is_read(text):
    geometry = shapely.set_srid(shapely.from_wkt(text), 4326)
    feature = FMEFeature()
    feature.importGeometryFromOGCWKB(bytearray(shapely.to_wkb(geometry, byte_order=0, include_srid=True)))
    assert feature.exportGeometryToOGCWKB() == geos_wkb(text)


@pytest.mark.parametrize(
    ("loose", "strict"),
    [
        ("point(1 2 3)", "POINT Z (1 2 3)"),
        ("POINTM(1 2 3)", "POINT M (1 2 3)"),
        (" MULTIPOINT(1 2, 3 4)\n", "MULTIPOINT ((1 2),(3 4))"),
        ("GEOMETRYCOLLECTION(POINT(1 2),POINT Z(1 2 3))", "GEOMETRYCOLLECTION Z (POINT Z (1 2 0),POINT Z (1 2 3))"),
        ("", ""),
    ],
)
def test_wkt_is_read_as_other_programs_write_it(loose, strict):
    assert from_wkt(loose).exportGeometryToOGCWKT() == strict


def test_version_1_1_has_two_dimensions():
    assert from_wkt("POINT ZM (1 2 3 4)").exportGeometryToOGCWKT(fmeobjects.ogcvOneDotOne) == "POINT (1 2)"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("POINT (1)", "character 9: expected a number"),
        ("POINT (1 2", "character 11: expected ',' or '.', found the end"),
        ("POINT (1 2) x", "character 13: expected the end"),
        ("POINT (1 2,3 4)", "one vertex"),
        ("BLOB (1 2)", "character 1: expected a type"),
        ("LINESTRING (0 0,1 1 1)", "same dimensions"),
        ("MULTIPOLYGON (POINT (1 2))", "character 15"),
        ("CIRCULARSTRING (0 0,1 1)", "cannot have 2 vertices"),
    ],
)
def test_bad_wkt_is_refused(text, problem):
    with pytest.raises(FMEException, match=problem):
        from_wkt(text)


def test_wkb_that_is_cut_short_or_too_long_is_refused():
    wkb = geos_wkb("MULTIPOLYGON (((0 0,4 0,4 4,0 0)))")
    for bad in [*(wkb[:length] for length in range(len(wkb))), wkb + b"\0", b"\1\2\0\0\0\xff\xff\xff\xff"]:
        with pytest.raises(FMEException, match="invalid WKB at byte"):
            FMEFeature().importGeometryFromOGCWKB(bad)


@pytest.mark.parametrize("text", [text for text in SIMPLE if "M (" not in text and "EMPTY" not in text])
def test_geojson_agrees_with_geos(text):
    feature = from_wkt(text)
    feature.performFunction("@JSONGeometry(TO_ATTRIBUTE,GEOJSON,json)")
    assert json.loads(feature.getAttribute("json")) == json.loads(shapely.to_geojson(shapely.from_wkt(text)))
    feature.setGeometry(None)
    feature.performFunction("@JSONGeometry(FROM_ATTRIBUTE,GEOJSON,json)")
    assert feature.exportGeometryToOGCWKT() == text


@pytest.mark.parametrize("text", ["{", "[]", '{"type":"Point","coordinates":["1",2]}', '{"type":"Blob"}'])
def test_bad_geojson_is_refused(text):
    with pytest.raises(FMEException, match="invalid GeoJSON"):
        make_feature("t", {"a": text}).performFunction("@JSONGeometry(FROM_ATTRIBUTE,GEOJSON,a)")
