//! The GeoPackage plugin through `dist/geoferry`, with GDAL and the `sqlite3` program as second opinions.

mod appending;
mod column_notes;
mod coordinate_systems;
mod damage;
mod direct_reading;
mod fan_out;
mod filters;
mod fixtures;
mod geometries;
mod keys_and_names;
mod long_work;
mod operations;
mod pages;
mod reading;
mod rejects;
mod replacing;
mod searches;
mod transactions;
mod upserting;
mod values;
