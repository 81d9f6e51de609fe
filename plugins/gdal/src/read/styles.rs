//! Tells when features have styles, which are not read.

use geoferry_plugin::Context;

use crate::ffi::Feature;

/// What GDAL gives a MapInfo or DXF feature that has no style of its own, and so what the writer's files have.
const PLAIN: [&[u8]; 5] = [
    br#"SYMBOL(a:0,c:#000000,s:12pt,id:"mapinfo-sym-35,ogr-sym-9")"#,
    br#"PEN(w:1px,c:#000000,id:"mapinfo-pen-2,ogr-pen-0",cap:r,j:r)"#,
    br#"BRUSH(fc:#000000,bc:#ffffff,id:"mapinfo-brush-1,ogr-brush-1")"#,
    b"PEN(c:#000000)",
    b"BRUSH(fc:#000000)",
];

/// Counts the styled features of one table.
#[derive(Default)]
pub struct Styles {
    styled: u64,
    labels: u64,
}

impl Styles {
    pub fn note(&mut self, feature: &Feature<'_>, driver: &str) {
        let style = feature.style();
        // The words of other formats' labels are in a column as well.
        if driver == "MapInfo File" && style.starts_with(b"LABEL(") {
            self.labels += 1;
        } else if !style.is_empty() && !style.split(|byte| *byte == b';').all(|part| PLAIN.contains(&part)) {
            self.styled += 1;
        }
    }

    pub fn warn(self, context: &Context) {
        context.adapted("features whose style (pen, brush, symbol or font) was not read", self.styled);
        context.adapted("MapInfo text objects that were read as points, without their words", self.labels);
    }
}
