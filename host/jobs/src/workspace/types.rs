//! The types of node that come with geoferry.

use geoferry_dataset_transformers::{READER, SCHEMA_READERS, WRITER};
use geoferry_graph::Spec;

/// Each family with its title in the reference.
pub(crate) const FAMILIES: [(&str, &[Spec]); 10] = [
    ("Datasets", geoferry_dataset_transformers::TRANSFORMERS),
    ("Attributes and tests", geoferry_attribute_transformers::TRANSFORMERS),
    ("Text, dates and JSON", geoferry_text_transformers::TRANSFORMERS),
    ("Lists", geoferry_list_transformers::TRANSFORMERS),
    ("Sorting, joining and summarising", geoferry_group_transformers::TRANSFORMERS),
    ("Geometry", geoferry_spatial_transformers::TRANSFORMERS),
    ("Schemas", geoferry_schema_transformers::TRANSFORMERS),
    ("Databases, servers and programs", geoferry_service_transformers::TRANSFORMERS),
    ("Python", geoferry_python_transformers::TRANSFORMERS),
    ("Links", &[Spec::JUNCTION]),
];

pub(crate) fn transformers() -> impl Iterator<Item = &'static Spec> {
    FAMILIES.into_iter().flat_map(|(_, family)| family)
}

pub(crate) fn named(name: &str) -> Option<&'static Spec> {
    transformers().find(|spec| spec.name.eq_ignore_ascii_case(name))
}

pub(crate) fn readers_and_writers() -> impl Iterator<Item = &'static Spec> {
    [&READER, &WRITER].into_iter().chain(SCHEMA_READERS)
}
