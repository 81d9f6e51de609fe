//! The formats' tables.

mod csv;
mod excel;
mod generic;
mod geodatabase;
mod geojson;
mod geopackage;
mod mapinfo;
mod markup;
mod plain;
mod postgis;
mod shapefile;
mod sqlite;
mod tables;

use super::format::Format;

pub(super) fn all() -> impl Iterator<Item = &'static Format> {
    [
        csv::FORMATS,
        excel::FORMATS,
        generic::FORMATS,
        geodatabase::FORMATS,
        geojson::FORMATS,
        geopackage::FORMATS,
        mapinfo::FORMATS,
        markup::FORMATS,
        plain::FORMATS,
        postgis::FORMATS,
        shapefile::FORMATS,
        sqlite::FORMATS,
    ]
    .into_iter()
    .flatten()
}
