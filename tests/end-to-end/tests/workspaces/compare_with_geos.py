"""Runs a spatial transformer on real polygons, in the current folder, and compares its result with GEOS's.

    compare_with_geos.py GEOFERRY TRANSFORMER [POLYGONS]

The default polygons are Natural Earth's countries, which come with pyogrio.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio import raw

GEOFERRY, TRANSFORMER, *OTHER = sys.argv[1:]
COUNTRIES = Path(pyogrio.__file__).parent / "tests/fixtures/naturalearth_lowres/naturalearth_lowres.shp"

areas = shapely.from_wkb(raw.read(OTHER[0] if OTHER else COUNTRIES)[2])
areas = areas[shapely.is_valid(areas)]
west, south, east, north = shapely.total_bounds(areas)
span = east - west
shifted = shapely.transform(areas, lambda xy: xy + np.array([0.0113, 0.0071]) * span)
lines = shapely.boundary(shifted)
scattered = np.random.default_rng(1).uniform([west, south], [east, north], (3000, 2))
points = shapely.points(np.concatenate([scattered, shapely.get_coordinates(areas)[::37]]))


def run(settings, outputs, **inputs):
    """Gives each output's geometries and columns. Each input's features are numbered in a column of its name."""
    job = "format = 1\n"
    for port, geometries in inputs.items():
        rows = (f'{index},"{wkt}"\n' for index, wkt in enumerate(exact_wkt(geometries)))
        Path(f"{port}.csv").write_text(f"{port},WKT\n" + "".join(rows))
        job += f'[readers.{port}]\ndataset = "{port}.csv"\n'
    links = ", ".join(f'{port} = "{port}"' for port in inputs)
    job += f'[transformers.it]\ntype = "{TRANSFORMER}"\ninputs = {{ {links} }}\n{settings}\n'
    job += '[writers.out]\ndataset = "out.gpkg"\n'
    job += "".join(f'layers.{port} = {{ input = "it.{port}" }}\n' for port in outputs)
    Path("job.toml").write_text(job)
    Path("out.gpkg").unlink(missing_ok=True)
    subprocess.run([GEOFERRY, "run", "job.toml"], check=True)
    return [layer(port) for port in outputs]


def exact_wkt(geometries):
    for geometry in geometries:
        nested = str(geometry.__geo_interface__["coordinates"]).replace("[", "(").replace("]", ")").replace(",)", ")")
        pairs = re.sub(r"\(([^(),]+), ([^(),]+)\)", r"\1 \2", nested)
        yield f"POINT ({pairs})" if geometry.geom_type == "Point" else f"{geometry.geom_type} {pairs}"


def layer(name):
    meta, _, wkb, columns = raw.read("out.gpkg", layer=name)
    return shapely.from_wkb(wkb), dict(zip(meta["fields"], columns, strict=True))


def assert_same_areas(ours, theirs, share):
    assert shapely.is_valid(ours).all(), set(shapely.is_valid_reason(ours))
    apart = shapely.area(shapely.symmetric_difference(ours, theirs))
    assert np.all(apart <= share * shapely.area(theirs) + 1e-14 * span**2), np.max(apart)


def gathered(result, port, count):
    geometries, columns = result
    return np.array([shapely.union_all(geometries[columns[port] == index]) for index in range(count)])


def area_calculator():
    [(_, columns)] = run('attribute = "size"', ["Output"], Input=areas)
    np.testing.assert_allclose(columns["size"], shapely.area(areas), rtol=1e-9)


def length_calculator():
    for geometries in (areas, lines):
        [(_, columns)] = run('attribute = "size"', ["Output"], Input=geometries)
        np.testing.assert_allclose(columns["size"], shapely.length(geometries), rtol=1e-12)


def bufferer():
    for geometries, distance in [(areas, span / 300), (lines, span / 900), (points, span / 99), (areas, -span / 900)]:
        [(ours, _)] = run(f"distance = {distance}\nsegments = 16", ["Buffered"], Input=geometries)
        theirs = shapely.buffer(geometries, distance, quad_segs=16)
        ours = np.where(shapely.is_missing(ours), shapely.Polygon(), ours)
        assert shapely.is_valid(ours).all(), set(shapely.is_valid_reason(ours))
        # GEOS simplifies its input by a hundredth of the distance, and each places an arc's vertices in its own way.
        apart = shapely.area(shapely.symmetric_difference(ours, theirs))
        assert np.all(apart <= 0.01 * abs(distance) * (shapely.length(theirs) + abs(distance)))


def dissolver():
    for geometries in (areas, np.concatenate([areas, shifted])):
        [(ours, _)] = run("", ["Area"], Input=geometries)
        theirs = shapely.union_all(geometries)
        assert_same_areas(np.array([shapely.MultiPolygon(list(ours))]), theirs, 1e-10)
        assert len(ours) == shapely.get_num_geometries(theirs)


def clipper():
    clippers, near = areas[::2], shapely.union_all(areas[::2])
    inside, outside = run("", ["Inside", "Outside"], Clipper=clippers, Candidate=shifted)
    assert_same_areas(gathered(inside, "Candidate", len(shifted)), shapely.intersection(shifted, near), 1e-9)
    assert_same_areas(gathered(outside, "Candidate", len(shifted)), shapely.difference(shifted, near), 1e-9)
    results = run("", ["Inside", "Outside"], Clipper=clippers, Candidate=lines)
    for (ours, columns), overlay in zip(results, (shapely.intersection, shapely.difference), strict=True):
        lengths = np.bincount(columns["Candidate"], shapely.length(ours), len(lines))
        np.testing.assert_allclose(lengths, shapely.length(overlay(lines, near)), rtol=1e-9, atol=1e-9 * span)
    [(_, columns)] = run("", ["Inside"], Clipper=clippers, Candidate=points)
    assert set(columns["Candidate"]) == set(shapely.STRtree(points).query(clippers, "intersects")[1])


def spatial_filter():
    filters, candidates = areas[::3], np.concatenate([areas, shifted, lines, points])
    for name in ["intersects", "contains", "within", "touches", "overlaps", "crosses", "covers", "covered_by"]:
        [(_, columns)] = run(f'predicates = "{name}"', ["Passed"], Filter=filters, Candidate=candidates)
        assert list(columns["Candidate"]) == sorted(set(shapely.STRtree(candidates).query(filters, name)[1])), name


def point_on_area_overlayer():
    both = np.concatenate([areas, shifted])
    (_, of_points), (_, of_areas) = run('count_attribute = "n"', ["Point", "Area"], Point=points, Area=both)
    area_of_pair, point_of_pair = shapely.STRtree(points).query(both, "intersects")
    assert list(of_points["n"]) == list(np.bincount(point_of_pair, minlength=len(points)))
    assert list(of_areas["n"]) == list(np.bincount(area_of_pair, minlength=len(both)))


def neighbor_finder():
    for bases, candidates in [(points, areas), (points, lines), (areas, points[:300]), (areas[::2], shifted[1::2])]:
        [(_, columns)] = run("", ["Matched"], Base=bases, Candidate=candidates)
        _, distances = shapely.STRtree(candidates).query_nearest(bases, return_distance=True, all_matches=False)
        np.testing.assert_allclose(columns["_distance"], distances, rtol=1e-9, atol=1e-12 * span)


def spatial_relator():
    requestors = np.concatenate([areas, lines, points])
    for name in ["intersects", "within", "touches", "crosses"]:
        [(_, columns)] = run(f'predicates = "{name}"', ["Output"], Requestor=requestors, Supplier=areas)
        counts = np.bincount(shapely.STRtree(areas).query(requestors, name)[0], minlength=len(requestors))
        assert list(columns["_related_suppliers"]) == list(counts), name


def center_point_replacer():
    for geometries in (areas, lines):
        [(ours, _)] = run('mode = "gravity"', ["Point"], Input=geometries)
        assert shapely.distance(ours, shapely.centroid(geometries)).max() < 1e-11 * span
    [(ours, _)] = run('mode = "inside"', ["Point"], Input=areas)
    assert shapely.contains(areas, ours).all()


def generalizer():
    open_lines = np.array([shapely.LineString(ring.coords[:-2]) for ring in shapely.get_parts(lines)])
    [(ours, _)] = run(f"tolerance = {span / 700}", ["Output"], Input=open_lines)
    assert shapely.equals_exact(ours, shapely.simplify(open_lines, span / 700, preserve_topology=False)).all()


def line_combiner():
    borders = shapely.get_parts(shapely.union_all(shapely.boundary(areas)))
    [(ours, _)] = run("", ["Line"], Input=borders)
    theirs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(borders)))
    np.testing.assert_allclose(np.sort(shapely.length(ours)), np.sort(shapely.length(theirs)), rtol=1e-9)


def geometry_validator():
    """Few vertices on a coarse grid meet in every awkward way."""
    random = np.random.default_rng(2)

    def corners(count):
        return random.integers(0, 5, (count, 2)).astype(float)

    frame = [(0, 0), (4, 0), (4, 4), (0, 4)]
    makers = [
        lambda: shapely.Polygon(corners(5)),
        lambda: shapely.Polygon(frame, [corners(3), corners(3)]),
        lambda: shapely.MultiPolygon([shapely.Polygon(corners(3)), shapely.Polygon(corners(3))]),
        lambda: shapely.LineString(corners(5)),
        lambda: shapely.MultiLineString([corners(3), corners(2)]),
    ]
    geometries = np.concatenate([areas, [make() for make in makers for _ in range(1500)]])
    for check, judge in [("valid", shapely.is_valid), ("simple", shapely.is_simple)]:
        [(_, columns)] = run(f'checks = "{check}"', ["Passed"], Input=geometries)
        differing = set(columns["Input"]) ^ set(np.flatnonzero(judge(geometries)))
        assert not differing, (check, len(differing), [geometries[index].wkt for index in list(differing)[:5]])


globals()[re.sub("(?<=.)(?=[A-Z])", "_", TRANSFORMER).lower()]()
