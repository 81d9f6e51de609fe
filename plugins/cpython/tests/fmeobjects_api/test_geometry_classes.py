"""Building, measuring and moving geometry, by its classes and by a feature's coordinates."""

import math

import pytest
import shapely
from shapely import affinity

import fmeobjects
from fmeobjects import (
    FMEAggregate,
    FMEArc,
    FMEDonut,
    FMEEllipse,
    FMEException,
    FMEFeature,
    FMEGeometryTools,
    FMELine,
    FMEMultiArea,
    FMEMultiPoint,
    FMENull,
    FMEPath,
    FMEPoint,
    FMEPolygon,
)
from fmeobjects._exchange import wkb_of

SQUARE = [(0, 0), (9, 0), (9, 9), (0, 9)]
DONUT = "POLYGON ((0 0,9 0,9 9,0 9,0 0),(1 1,2 1,2 2,1 1))"
MEASURED = [
    DONUT,
    "POLYGON ((500000.1 6000000.1,500000.2 6000000.1,500000.2 6000000.3,500000.1 6000000.1))",
    "MULTIPOLYGON Z (((0 0 1,0 4 2,4 4 3,0 0 1)),((7 7 0,8 7 0,8 9 0,7 7 0)))",
    "GEOMETRYCOLLECTION (POINT (-5 20),LINESTRING (0 0,3 4),POLYGON ((0 0,4 0,4 4,0 0)))",
]


def from_wkt(text):
    feature = FMEFeature()
    feature.importGeometryFromOGCWKT(text)
    return feature


def wkt(geometry):
    feature = FMEFeature()
    feature.setGeometry(geometry)
    return feature.exportGeometryToOGCWKT()


@pytest.mark.parametrize("text", MEASURED)
def test_measurements_agree_with_geos(text):
    feature, theirs = from_wkt(text), shapely.from_wkt(text)
    assert feature.getGeometry().getArea() == pytest.approx(theirs.area, rel=1e-12)
    assert float(feature.performFunction("@Length(2)")) == pytest.approx(theirs.length, rel=1e-12)
    assert feature.boundingBox() == (theirs.bounds[:2], theirs.bounds[2:])
    coordinates = [tuple(row) for row in shapely.get_coordinates(theirs, include_z=theirs.has_z)]
    assert feature.getAllCoordinates() == coordinates
    assert [feature.getCoordinate(index) for index in range(feature.numVertices())] == coordinates


@pytest.mark.parametrize("text", MEASURED)
def test_moving_agrees_with_geos(text):
    feature = from_wkt(text)
    feature.offset(1, 2, 3)
    feature.scale(2, -3)
    feature.rotate2D((5, 6), 30)
    moved = affinity.scale(affinity.translate(shapely.from_wkt(text), 1, 2, 3), 2, -3, origin=(0, 0, 0))
    assert shapely.from_wkb(wkb_of(feature)).equals_exact(affinity.rotate(moved, 30, (5, 6)), 1e-6)


def test_geometries_go_in_and_out_as_copies():
    line, feature = FMELine([(0, 0), (1, 1)]), FMEFeature()
    feature.setGeometry(line)
    line.appendPoint((2, 2))
    feature.getGeometry().reverse()
    line.getPointAt(0).setX(7)
    assert (feature.exportGeometryToOGCWKT(), wkt(line)) == ("LINESTRING (0 0,1 1)", "LINESTRING (0 0,1 1,2 2)")


def test_a_point_gains_dimensions():
    point = FMEPoint(1, 2)
    assert (point.getXYZ(), point.is3D(), point.hasMeasures()) == ((1, 2, 0), False, False)
    point.setMeasure(4)
    assert wkt(point) == "POINT M (1 2 4)"
    point.setZ(3)
    assert (wkt(FMEPoint(point)), point.getMeasureValue()) == ("POINT ZM (1 2 3 4)", 4)
    point.clearMeasures()
    assert wkt(point) == "POINT Z (1 2 3)"
    point.force2D()
    assert wkt(point) == "POINT (1 2)"


def test_a_line_is_edited():
    line = FMELine([(0, 0), [0, 0], FMEPoint(3, 4, 12)])
    line.removeDuplicates(False)
    assert (line.getLength(False), line.getLength(True)) == (5, 13)
    line.insertPointAtIndex(FMEPoint(1, 1), 1)
    line.setStartPoint(FMEPoint(9, 9))
    assert line.removePointAt(2).getXYZ() == (3, 4, 12)
    line.setMeasure([5, 6])
    assert wkt(line) == "LINESTRING ZM (9 9 0 5,1 1 0 6)"
    with pytest.raises(FMEException, match="no point 2"):
        line.getPointAt(2)


def test_areas_close_their_rings_and_can_be_oriented():
    donut = FMEDonut(FMEPolygon(FMELine(SQUARE)))
    donut.addInnerBoundaryCurve(FMELine([(1, 1), (2, 1), (2, 2)]))
    assert (wkt(donut), [hole.getArea() for hole in donut]) == (DONUT, [0.5])
    assert not donut.isOriented(fmeobjects.FME_LEFT_HAND_RULE)
    for rule, sign in ((fmeobjects.FME_LEFT_HAND_RULE, 1), (fmeobjects.FME_RIGHT_HAND_RULE, -1)):
        donut.orient(rule)
        assert wkt(donut) == shapely.geometry.polygon.orient(shapely.from_wkt(DONUT), sign).wkt.replace(", ", ",")


def test_collections_hold_what_suits_them():
    points = FMEMultiPoint()
    for part in (FMEPoint(1, 2), None, FMEPoint(3, 4, 5)):
        points.appendPart(part)
    assert (wkt(points), points.getPartAt(2)) == ("MULTIPOINT Z ((1 2 0),(3 4 5))", None)
    with pytest.raises(TypeError, match="must be FMEArea, not FMEPoint"):
        FMEMultiArea().appendPart(FMEPoint(1, 2))
    aggregate = FMEAggregate()
    for part in (FMENull(), FMEPoint(1, 2)):
        aggregate.appendPart(part)
    assert (wkt(aggregate), aggregate.is3D()) == ("GEOMETRYCOLLECTION (GEOMETRYCOLLECTION EMPTY,POINT (1 2))", False)


@pytest.mark.parametrize(
    "arguments",
    [
        [(FMEPoint(3, 1), FMEPoint(1, 3), FMEPoint(-1, 1))],
        [(FMEPoint(3, 1), FMEPoint(-1, 1)), 1.0],
        [(FMEPoint(3, 1), FMEPoint(-1, 1)), 2, True],
        [FMEPoint(1, 1), 30, 2, 2, -30, 180],
    ],
)
def test_an_arc_is_the_same_however_it_is_given(arguments):
    arc = FMEArc(*arguments)
    assert [*arc.getCenterPoint().getXYZ(), arc.getPrimaryRadius()] == pytest.approx([1, 1, 0, 2])
    assert (arc.getSweepAngle(), arc.getLength(False)) == pytest.approx((180, 2 * math.pi))
    assert FMEPolygon(arc).getArea() == pytest.approx(2 * math.pi)


@pytest.mark.parametrize("start", [0, 45, 200])
@pytest.mark.parametrize("sweep", [20, -100, 270, -350, 360])
def test_an_arc_measures_nearly_as_its_straight_steps_do(start, sweep):
    arc = FMEArc(FMEPoint(10, 20), 0, 5, 5, start, sweep)
    steps = shapely.from_wkt(wkt(arc.getAsLine()))
    assert arc.getLength() == pytest.approx(steps.length, rel=1e-3)
    assert sum(arc.boundingBox(), ()) == pytest.approx(steps.bounds, abs=0.01)
    assert FMEPolygon(arc).getArea() == pytest.approx(shapely.Polygon(steps.coords).area, rel=0.04)


def test_a_path_bridges_gaps_and_is_a_curve_only_if_it_must_be():
    path = FMEPath()
    path.extendToPointsXY([(0, 0), (1, 0)])
    path.appendPart(FMELine([(2, 0), (3, 0)]))
    assert wkt(path) == "LINESTRING (0 0,1 0,2 0,3 0)"
    path.appendPart(FMEArc([(3, 0), (4, 1), (5, 0)]))
    path.reverse()
    assert wkt(path) == "COMPOUNDCURVE (CIRCULARSTRING (5 0,4 1,3 0),(3 0,2 0),(2 0,1 0),(1 0,0 0))"


@pytest.mark.parametrize("secondary", [3, 1])
def test_an_ellipse_has_its_area_and_orientation(secondary):
    ellipse = FMEEllipse(FMEPoint(5, 5), 3, secondary, 90, fmeobjects.FME_RIGHT_HAND_RULE)
    assert ellipse.getArea() == pytest.approx(math.pi * 3 * secondary, rel=1e-3)
    assert sum(ellipse.boundingBox(), ()) == pytest.approx((5 - secondary, 2, 5 + secondary, 8), abs=0.01)
    assert not shapely.is_ccw(shapely.from_wkt(wkt(ellipse.getAsLine())))


@pytest.mark.parametrize("type_comes_first", [True, False])
@pytest.mark.parametrize(
    ("geometry_type", "count", "text"),
    [
        (fmeobjects.FME_GEOM_UNDEFINED, 0, ""),
        (fmeobjects.FME_GEOM_POINT, 1, "POINT (0 0)"),
        (fmeobjects.FME_GEOM_LINE, 2, "LINESTRING (0 0,9 0)"),
        (fmeobjects.FME_GEOM_POLYGON, 3, "POLYGON ((0 0,9 0,9 9,0 0))"),
    ],
)
def test_a_feature_is_built_from_coordinates(type_comes_first, geometry_type, count, text):
    feature = FMEFeature()
    steps = [lambda: feature.setGeometryType(geometry_type), lambda: feature.addCoordinates(SQUARE[:count])]
    for step in steps if type_comes_first else reversed(steps):
        step()
    assert (feature.exportGeometryToOGCWKT(), feature.getGeometryType()) == (text, geometry_type)
    assert feature.hasGeometry() == (wkb_of(feature) is not None) == bool(text)


def test_a_features_dimension_decides_whether_it_takes_heights():
    feature = FMEFeature()
    feature.addCoordinate(1, 2, 3)
    feature.setDimension(fmeobjects.FME_THREE_D)
    feature.addCoordinate(4, 5, 6)
    assert feature.getAllCoordinates() == [(1, 2, 0), (4, 5, 6)]
    feature.resetCoords()
    assert (feature.numCoords(), feature.getDimension()) == (0, 3)


def test_features_are_split_and_joined():
    feature = from_wkt(f"GEOMETRYCOLLECTION (MULTIPOINT (1 2,3 4),{DONUT})")
    feature.setAttribute("a", 1)
    assert [feature.numParts(False, False), feature.numParts(True, False), feature.numParts(True, True)] == [2, 3, 4]
    first, second, donut = feature.splitAggregate(True)
    assert [part.getGeometry().getArea() for part in donut.getDonutParts()] == [81, 0.5]
    first.buildAggregateFeat([first, second])
    assert (first.exportGeometryToOGCWKT(), first.getAttribute("a")) == ("MULTIPOINT ((1 2),(3 4))", 1)
    feature.outerShell()
    assert feature.getGeometry().getArea() == 81


def test_traits_travel_with_a_geometry():
    feature, point = FMEFeature(), FMEPoint(1.0, 2.0)
    point.setName("well")
    point.setTrait("depth", 3)
    feature.setGeometry(point)
    point.removeTraits()
    feature.getGeometry().copyTraitsToFeature(feature, True, "^d", "t_")
    assert (feature.getGeometry().getName(), feature.getAttribute("t_depth"), point.getTraitNames()) == ("well", 3, ())


def test_the_tools_leave_their_arguments_alone():
    tools, line = FMEGeometryTools(), FMELine(SQUARE[:3])
    assert wkt(tools.closeCurve(line)) == "LINESTRING (0 0,9 0,9 9,0 0)"
    assert wkt(tools.join(tools.rotate2D(line, FMEPoint(), 90), line)).startswith("MULTILINESTRING ((0 0,0 9,-9 9),")
    assert wkt(tools.appendCurve(line, FMELine([(1, 1), (2, 2)]))) == "LINESTRING (0 0,9 0,9 9,1 1,2 2)"
    assert line.numPoints() == 3
