//! The types of columns and geometries, from each format's names to FME's.

use super::feature_type::Column;

/// Our type, and the formats' names for it. A format in which a name means something else says so itself.
const TYPES: [(&str, &str); 17] = [
    (
        "text",
        "string text buffer varchar char character memo xml json jsonb object uuid guid globalid nvarchar nchar bpchar",
    ),
    ("int8", "int8 tinyint byte"),
    ("int16", "int16 smallint short int2"),
    ("int32", "int32 int integer mediumint long int4 serial objectid"),
    ("int64", "int64 integer64 bigint largeint biginteger bigserial oid"),
    ("uint8", "uint8 ubyte"),
    ("uint16", "uint16"),
    ("uint32", "uint32"),
    ("uint64", "uint64"),
    ("real32", "real32 float4 single"),
    ("real64", "real64 double float float8 real number numeric decimal x_coordinate y_coordinate z_coordinate"),
    ("boolean", "boolean bool logical"),
    ("date", "date date_only"),
    ("time", "time time_only"),
    ("datetime", "datetime timestamp timestamptz"),
    ("binarybuffer", "blob bytea binary binarybuffer varbinary"),
    ("any", "auto"),
];

impl Column {
    /// Its type without sizes, index and the format's prefix.
    pub fn base(&self) -> String {
        let base = self.kind.split(['(', ',']).next().unwrap_or_default().to_lowercase();
        ["fme_", "kml_", "xml_"].iter().find_map(|prefix| base.strip_prefix(prefix)).unwrap_or(&base).to_owned()
    }

    /// The numbers in its parentheses.
    pub fn sizes(&self) -> Vec<u32> {
        let inside = self.kind.split(['(', ')']).nth(1).unwrap_or_default();
        inside.split(',').map_while(|size| size.trim().parse().ok()).collect()
    }

    /// As in `PrimaryKey`, or empty.
    pub fn index(&self) -> &str {
        self.kind.rsplit(')').next().and_then(|end| end.split_once(',')).map_or("", |(_, index)| index)
    }

    /// Its type as a workspace names it, or `None` if we have none for it.
    pub fn our_type(&self) -> Option<String> {
        let base = self.base();
        let (ours, _) = TYPES.iter().find(|(_, names)| names.split(' ').any(|name| name == base))?;
        Some(match (*ours, base.as_str(), &self.sizes()[..]) {
            ("text", _, [width @ (1..)]) => format!("varchar({width})"),
            (_, "number" | "numeric" | "decimal", [width, decimals]) => format!("decimal({width},{decimals})"),
            _ => (*ours).to_owned(),
        })
    }
}

/// FME's name for a format's kind of geometry: `any` if that is open, and `None` if we have no such kind.
pub fn geometry_kind(name: &str) -> Option<&'static str> {
    const KINDS: [(&str, &str); 5] = [
        (
            "any",
            "all <all> any geometry from_first_feature first_feature from_schema_definition schema_definition \
             collection geometrycollection aggregate <unused>",
        ),
        ("no_geom", "none text_line_none no_geom null table <no_geometry>"),
        ("point", "point multipoint multi_point"),
        (
            "line",
            "line polyline linestring multilinestring multi_line curve multicurve compoundcurve circularstring arc",
        ),
        ("area", "area polygon multipolygon multi_polygon region curvepolygon multisurface"),
    ];
    let name = name.to_lowercase();
    let bare = name.split_once('_').map_or("", |(_, bare)| bare);
    let bare = ["_xyzm", "_xyz", "_xym"].iter().find_map(|end| bare.strip_suffix(end)).unwrap_or(bare);
    let spellings = [&name, bare, bare.trim_end_matches(['z', 'm'])];
    let found = KINDS.iter().find(|(_, names)| names.split_whitespace().any(|own| spellings.contains(&own)));
    found.map(|(kind, _)| *kind)
}
