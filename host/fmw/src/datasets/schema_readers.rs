//! The readers Schema (Any Format) and Schema (From Table).

use super::feature_type::FeatureType;
use super::format::{Format, Set, Table};
use super::options::Options;
use super::readers::reading;
use super::{Job, connection};
use crate::element::Element;
use crate::gap::Outcome;
use crate::values;

const COLUMNS: [(&str, &str); 6] = [
    ("FEATURE_TYPE_COLUMN", "feature_type_column"),
    ("ATTRIBUTE_NAME_COLUMN", "name_column"),
    ("ATTRIBUTE_TYPE_COLUMN", "type_column"),
    ("GEOMETRY_TYPE_COLUMN", "geometry_column"),
    ("ATTRIBUTE_NAME_SEQUENCE_COLUMN", "sequence_column"),
    ("MULTI_VALUE_SEPARATOR", "separator"),
];

impl Job<'_> {
    pub(super) fn schema_reader(&mut self, dataset: &Element, name: &str) -> Outcome<Table> {
        let (options, mut node) = (self.options_of(dataset, "reader"), Table::new());
        node.set("format", dataset.get("FORMAT"));
        node.set("dataset", connection::files(dataset.get("DATASET"), self.macros)?);
        if dataset.get("FORMAT") == "SCHEMA_FROM_TABLE" {
            from_table(dataset, &options, &mut node)?;
        } else if !["", "GUESS_FROM_EXTENSION"].contains(&options.fixed("REAL_FORMAT")?.as_str()) {
            node.set("source_format", Format::reading(&options.fixed("REAL_FORMAT")?)?.0);
        }
        let types = self.feature_types_of(dataset);
        let takes_all =
            |own: &&Element| own.get("MERGE_FILTER") == "*" || own.get("NODE_NAME").eq_ignore_ascii_case("schema");
        if types.len() > 1 || !types.iter().all(takes_all) {
            return Err(options.gap("a feature type for only some of the schemas"));
        }
        for element in types {
            let exposed = FeatureType::of(element, &options).exposed;
            let is_lacking = |name: &&String| ["fme_basename", "fme_dataset"].contains(&name.as_str());
            let is_used = |name: &&String| self.mentions.by_a_transformer(name) || self.mentions.by_a_writer(name);
            if let Some(name) = exposed.iter().filter(is_lacking).find(is_used) {
                return Err(options.gap(format!("the attribute {name}")));
            }
            self.made.sources.insert(element.get("IDENTIFIER").to_owned(), vec![format!("{name}.Output")]);
        }
        self.report(dataset, options.unread("", "SCHEMA_READER=yes ADD_SCHEMA_HANDLING=yes"));
        Ok(node)
    }
}

fn from_table(dataset: &Element, options: &Options<'_>, node: &mut Table) -> Outcome<()> {
    let list = |text: &str| Options::of_list(options.owner().to_owned(), text, options.macros);
    let outer = list(options.raw("READER_PARAMETERS"));
    let (format, inner) = (Format::reading(outer.raw("METAFILE"))?, list(outer.raw("RUNTIME_MACROS")));
    let table = reading(format, dataset.get("DATASET"), &inner, &FeatureType::blank(&inner))?;
    format.1.unread(&inner).into_iter().next().map_or(Ok(()), Err)?;
    let layer = values::text(options.raw("SCHEMA_TABLE_NAME"));
    node.set("layer", Some(layer).filter(|layer| !layer.is_empty() && !table.node.contains_key("merge")));
    node.set("source_format", format.0);
    node.set("settings", table.settings);
    for (option, setting) in COLUMNS {
        node.set(setting, Some(values::text(options.raw(option))).filter(|column| !column.is_empty()));
    }
    Ok(())
}
