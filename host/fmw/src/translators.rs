//! The translators, by family.

mod attributes;
mod datasets;
mod geometry;
mod groups;
mod junction;
mod lists;
mod python;
mod services;
mod text;

use crate::translator::Translator;

pub fn all() -> impl Iterator<Item = &'static Translator> {
    [
        attributes::TRANSLATORS,
        datasets::TRANSLATORS,
        geometry::TRANSLATORS,
        groups::TRANSLATORS,
        junction::TRANSLATORS,
        lists::TRANSLATORS,
        python::TRANSLATORS,
        services::TRANSLATORS,
        text::TRANSLATORS,
    ]
    .into_iter()
    .flatten()
}
