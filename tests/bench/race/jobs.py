"""What is raced."""

from dataclasses import dataclass, replace
from pathlib import Path

WORKSPACES = Path(__file__).parent / "workspaces"


@dataclass(frozen=True)
class Route:
    source: str
    suffix: str
    to_crs: str = ""
    where: str = ""

    @property
    def sources(self) -> list[str]:
        return [self.source]

    @property
    def peers(self) -> list[str]:
        # SedonaDB reads and writes only Parquet itself, and is far behind on a route without it.
        return ["ogr2ogr", "duckdb"] + ["sedonadb"] * (".parquet" in (self.suffix, Path(self.source).suffix))

    def sql(self, peer: str) -> str:
        systems = f"'EPSG:4326', '{self.to_crs}'" if peer == "duckdb" else f"'{self.to_crs}'"
        columns = f"* EXCLUDE (geometry), ST_Transform(geometry, {systems}) AS geometry" if self.to_crs else "*"
        return f"SELECT {columns} FROM {Path(self.source).stem} WHERE {self.where or 'true'}"

    def geoferry(self, sources: list[Path], target: Path) -> list[str | Path]:
        options = {
            "--from-crs": "EPSG:4326" * self.source.endswith(".csv"),
            "--to-crs": self.to_crs,
            "--where": self.where,
        }
        return ["convert", *sources, target, *(word for option in options.items() if option[1] for word in option)]

    def ogr2ogr(self, sources: list[Path], target: Path) -> list[str | Path]:
        words: list[str | Path] = [target, *sources]
        if self.source.endswith(".csv"):
            words += (
                "-oo AUTODETECT_TYPE=YES -oo X_POSSIBLE_NAMES=lon -oo Y_POSSIBLE_NAMES=lat -a_srs EPSG:4326".split()
            )
        options = {"-lco": "ENCODING=UTF-8" * (self.suffix == ".shp"), "-t_srs": self.to_crs, "-where": self.where}
        return words + [word for option in options.items() if option[1] for word in option]


@dataclass(frozen=True)
class Workspace:
    file: str
    names: tuple[str, ...]
    query: str
    source_suffix: str = ".parquet"
    suffix = ".parquet"
    peers = ("duckdb", "sedonadb")

    @property
    def sources(self) -> list[str]:
        return [name + self.source_suffix for name in self.names]

    def sql(self, _: str) -> str:
        return self.query

    def geoferry(self, sources: list[Path], target: Path) -> list[str | Path]:
        return [
            "run",
            WORKSPACES / self.file,
            "--DATA",
            sources[0].parent,
            "--SUFFIX",
            self.source_suffix,
            "--TARGET",
            target,
        ]


Job = Route | Workspace

ROUTES = {
    "Shapefile to GeoPackage": Route("buildings.shp", ".gpkg"),
    "GeoJSON to GeoPackage": Route("buildings.geojson", ".gpkg"),
    "CSV to GeoPackage": Route("points.csv", ".gpkg"),
    "GeoPackage to GeoJSON": Route("buildings.gpkg", ".geojson"),
    "GeoPackage to Shapefile": Route("buildings.gpkg", ".shp"),
    "GeoPackage to Parquet": Route("buildings.gpkg", ".parquet"),
    "CSV to Parquet": Route("points.csv", ".parquet"),
    "Parquet to FlatGeobuf": Route("buildings.parquet", ".fgb"),
    "FlatGeobuf to Parquet, reprojected": Route("roads.fgb", ".parquet", to_crs="EPSG:25832"),
    "Shapefile to FlatGeobuf, filtered": Route("buildings.shp", ".fgb", where="height > 10 AND kind = 'school'"),
}

SHAPES = {
    "210 columns, GeoPackage to Parquet": Route("wide.gpkg", ".parquet"),
    "Long text, GeoPackage to Parquet": Route("long_text.gpkg", ".parquet"),
    "Huge polygons, GeoPackage to Parquet": Route("huge_polygons.gpkg", ".parquet"),
    "Unsorted polygons, Parquet to GeoPackage": Route("unsorted.parquet", ".gpkg"),
    "200 polygons, Shapefile to GeoPackage": Route("few.shp", ".gpkg"),
}

FROM_PARQUET = {
    "Filter and compute": Workspace(
        "filter.toml",
        ("buildings",),
        "SELECT *, height / levels AS storey, upper(kind) AS label FROM buildings WHERE height > 5 AND kind <> 'shed'",
    ),
    "Join a million to a million": Workspace(
        "join.toml", ("buildings", "owners"), "SELECT * FROM buildings JOIN owners ON ref = building"
    ),
    "Grouped statistics": Workspace(
        "statistics.toml",
        ("buildings",),
        'SELECT kind, levels, min(height) AS "height.min", max(height) AS "height.max", avg(height) AS "height.mean", '
        'sum(height) AS "height.sum" FROM buildings GROUP BY kind, levels',
    ),
    "2 million points in a million polygons": Workspace(
        "points_in_polygons.toml",
        ("buildings", "visits"),
        "SELECT visits.*, ref FROM visits JOIN buildings ON ST_Intersects(buildings.geometry, visits.geometry)",
    ),
}

JOBS = {
    f"{title}, from {name}": replace(job, source_suffix=suffix)
    for name, suffix in [("GeoPackage", ".gpkg"), ("Parquet", ".parquet")]
    for title, job in FROM_PARQUET.items()
}
