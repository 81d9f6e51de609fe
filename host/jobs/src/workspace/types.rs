//! The types of node that come with geoferry.

use geoferry_dataset_transformers::{READER, SCHEMA_READERS, WRITER};
use geoferry_graph::Spec;

/// Each family with its title in the reference.
pub(crate) const FAMILIES: [(&str, &[Spec]); 5] = [
    ("Datasets", geoferry_dataset_transformers::TRANSFORMERS),
    ("Attributes and tests", geoferry_attribute_transformers::TRANSFORMERS),
    ("Sorting, joining and summarising", geoferry_group_transformers::TRANSFORMERS),
    ("Geometry", geoferry_spatial_transformers::TRANSFORMERS),
    ("Schemas", geoferry_schema_transformers::TRANSFORMERS),
];

pub(crate) fn transformers() -> impl Iterator<Item = &'static Spec> {
    FAMILIES.into_iter().flat_map(|(_, family)| family)
}

pub(crate) fn readers_and_writers() -> impl Iterator<Item = &'static Spec> {
    [&READER, &WRITER].into_iter().chain(SCHEMA_READERS)
}
