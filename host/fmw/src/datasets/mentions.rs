//! Which format attributes a workspace uses. One that we do not give or honour matters only if it does.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::element::Element;

/// Transformers that may name an attribute without using its value.
const INDIFFERENT: [&str; 7] = [
    "AttributeExposer",
    "AttributeRemover",
    "AttributeKeeper",
    "Inspector",
    "FeatureReader",
    "FeatureWriter",
    "Junction",
];

pub(super) struct Mentions<'a> {
    root: &'a Element,
    words: OnceCell<HashSet<&'a str>>,
}

impl<'a> Mentions<'a> {
    pub fn of(root: &'a Element) -> Self {
        Self { root, words: OnceCell::new() }
    }

    /// A list, or a member of it, counts if the list's name occurs.
    pub fn by_a_transformer(&self, attribute: &str) -> bool {
        let words = self.words.get_or_init(|| {
            let documents = self.root.listed("SUBDOCUMENTS", "SUBDOCUMENT").chain([self.root]);
            let transformers = documents.flat_map(|document| document.listed("TRANSFORMERS", "TRANSFORMER"));
            let transformers = transformers.filter(|own| own.is_enabled() && !INDIFFERENT.contains(&own.get("TYPE")));
            let values = transformers.flat_map(|own| own.children("XFORM_PARM")).map(|own| own.get("PARM_VALUE"));
            values.flat_map(used_words).collect()
        });
        words.contains(attribute.split('{').next().unwrap_or(attribute))
    }

    pub fn by_a_writer(&self, attribute: &str) -> bool {
        let types = self.root.listed("FEATURE_TYPES", "FEATURE_TYPE");
        types.filter(|own| own.is_enabled() && own.get("IS_SOURCE") == "false").any(|own| {
            let mut columns = own.children("FEAT_ATTRIBUTE").filter(|column| column.get("EXPOSABLE_ATTR") != "true");
            words_in(own.get("FEATURE_TYPE_NAME")).any(|word| word == attribute)
                || columns.any(|column| column.get("ATTR_NAME") == attribute)
        })
    }
}

/// An AttributeManager's table has a row for every attribute. Those that it keeps or removes are not used.
fn used_words(value: &str) -> Vec<&str> {
    let (mut used, mut row) = (Vec::new(), Vec::new());
    for word in words_in(value) {
        match word {
            "NO_OP" | "REMOVE" => row.clear(),
            "SET_TO" | "RENAME" | "RENAME_SET_VALUE" => used.append(&mut row),
            _ => row.push(word),
        }
    }
    used.append(&mut row);
    used
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// The names of the format attributes that a dataset's element lists, without those that all formats share.
pub(super) fn format_attributes(dataset: &Element) -> impl Iterator<Item = &str> {
    let names = dataset.get("EXPOSABLE_ATTRS").split_whitespace().step_by(2).map(|name| name.trim_matches('"'));
    names.filter(|name| name.contains('_') && !name.starts_with("fme_") && !name.starts_with("multi_"))
}

/// Whether the list, of names between spaces, has the name. `NAME*` is all that start so.
pub(super) fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|own| own.strip_suffix('*').map_or(own == name, |start| name.starts_with(start)))
}
