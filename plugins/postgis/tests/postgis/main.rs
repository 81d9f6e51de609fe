//! The built plugin, through `dist/geoferry`, against clusters that these tests start and stop themselves.

mod appending;
mod connecting;
mod fixtures;
mod fme_workspaces;
mod geometries;
mod names;
mod operations;
mod reading;
mod replacing;
mod searches;
mod tls;
mod transactions;
mod values;
