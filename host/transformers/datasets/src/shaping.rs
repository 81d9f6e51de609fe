//! What a node that reads adds to features, and how it spells their values.

mod flatten;

use std::iter::repeat_n;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, Int64Array, StringArray};
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Encoding, Layer, Result, Table};
use geoferry_geometry::GeometryType;
use geoferry_graph::Pairs;
use geoferry_tables::{keep_rows, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shaping {
    /// Gives the member `b` of a JSON object in `a` as `a.b`.
    #[serde(default)]
    pub flatten: bool,
    /// Leaves out the rows that have no value at all, once they have been numbered.
    #[serde(default)]
    skip_blank_rows: bool,
    /// New names for columns.
    #[serde(default)]
    rename: Pairs<String, String>,
    /// Columns to leave out.
    #[serde(default)]
    without: Vec<String>,
    /// Attributes to add, each with what it tells: the `basename` of the file, the `dataset`, the `feature_type`, or
    /// the `row_number` within the file's layer.
    #[serde(default)]
    add: Pairs<String, Fact>,
    /// What is added to the row numbers, which start at 1.
    #[serde(default)]
    row_offset: i64,
    /// Attributes to add that name the kind of geometry, as `multipoint` or `none`, each with what stands before that.
    #[serde(default)]
    geometry_kinds: Pairs<String, String>,
    /// Attributes to add, each with its text.
    #[serde(default)]
    constants: Pairs<String, String>,
    /// What a null becomes. `empty` concerns only text.
    #[serde(default)]
    nulls: Nulls,
    /// Gives booleans as the text `Yes` and `No`.
    #[serde(default)]
    yes_no: bool,
    /// Takes the braces off text that is a GUID.
    #[serde(default)]
    bare_guids: bool,
    /// Whether a layer's key keeps that role, is a `plain` attribute even if it only counts the rows, or is `dropped`.
    #[serde(default)]
    key: KeyRole,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Fact {
    Basename,
    Dataset,
    FeatureType,
    RowNumber,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Nulls {
    #[default]
    Null,
    Missing,
    Empty,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum KeyRole {
    #[default]
    Kept,
    Plain,
    Dropped,
}

/// The text without its braces, if it is a GUID within them.
fn bare(text: &str) -> &str {
    let is_guid = |inner: &&str| inner.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).filter(is_guid).unwrap_or(text)
}

impl Shaping {
    pub fn numbers_rows(&self) -> bool {
        self.add.0.iter().any(|(_, fact)| matches!(fact, Fact::RowNumber))
    }

    /// The attribute as a schema describes it, or `None` if it is left out.
    pub fn described(&self, attribute: &Attribute) -> Option<Attribute> {
        let is_dropped =
            self.without.contains(&attribute.name) || self.key == KeyRole::Dropped && attribute.key.is_some();
        let mut attribute = (!is_dropped).then(|| attribute.clone())?;
        attribute.key.take_if(|_| self.key == KeyRole::Plain);
        if let Some((_, name)) = self.rename.0.iter().find(|(old, _)| *old == attribute.name) {
            attribute.name.clone_from(name);
        }
        Some(attribute)
    }

    /// Changes the columns that the table has.
    pub fn respelled(&self, table: &Table) -> Result<Table> {
        let table = &if self.flatten { flatten::flattened(table)? } else { table.clone() };
        let mut layer = Layer::clone(table.layer());
        let columns;
        let own = table.layer().attributes.iter().zip(table.columns());
        let own = own.filter_map(|(attribute, column)| Some(self.spelled(self.described(attribute)?, column.clone())));
        (layer.attributes, columns) = own.unzip();
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
    }

    fn spelled(&self, mut attribute: Attribute, mut column: Column) -> (Attribute, Column) {
        if let Some(truths) = column.values.as_boolean_opt().filter(|_| self.yes_no) {
            let words = truths.iter().map(|truth| truth.map(|truth| if truth { "Yes" } else { "No" }));
            column.values = Arc::new(StringArray::from_iter(words));
            attribute = Attribute::new(&attribute.name, DataType::Utf8);
        }
        let has_guids = |texts: &&StringArray| self.bare_guids && texts.iter().flatten().any(|text| bare(text) != text);
        if let Some(texts) = column.values.as_string_opt::<i32>().filter(has_guids) {
            column.values = Arc::new(StringArray::from_iter(texts.iter().map(|text| text.map(bare))));
        }
        let Some(nulls) = column.values.nulls().filter(|nulls| nulls.null_count() > 0).cloned() else {
            return (attribute, column);
        };
        match (self.nulls, column.values.as_string_opt::<i32>()) {
            (Nulls::Missing, _) => column.missing = Some(!nulls.inner()),
            (Nulls::Empty, Some(texts)) if attribute.encoding == Encoding::Plain => {
                let filled = StringArray::from_iter_values(texts.iter().map(Option::unwrap_or_default));
                column = Column::new(Arc::new(filled));
            }
            _ => {}
        }
        (attribute, column)
    }

    /// `rows_before` are those that the layer has given from this file so far.
    pub fn with_additions(&self, mut table: Table, file: &Path, rows_before: u64) -> Result<Table> {
        let rows = table.rows();
        let has_a_value = |row| table.columns().iter().any(|column| column.values.is_valid(row));
        let filled = self.skip_blank_rows.then(|| BooleanBuffer::collect_bool(rows, has_a_value));
        let repeated = |text: &str| StringArray::from_iter_values(repeat_n(text, rows));
        for (name, fact) in &self.add.0 {
            table = match fact {
                Fact::Basename => {
                    with_array(&table, name, repeated(&file.file_stem().unwrap_or_default().to_string_lossy()))
                }
                Fact::Dataset => with_array(&table, name, repeated(&file.to_string_lossy())),
                Fact::FeatureType => with_array(&table, name, repeated(&table.layer().name)),
                Fact::RowNumber => {
                    let first = self.row_offset.saturating_add_unsigned(rows_before + 1);
                    with_array(&table, name, Int64Array::from_iter_values(first..first.saturating_add(rows as i64)))
                }
            }?;
        }
        for (name, prefix) in &self.geometry_kinds.0 {
            let kind = |row| table.wkb(row).map_or(Ok("none"), |wkb| GeometryType::of(wkb).map(|own| own.kind.name()));
            let kinds = (0..rows).map(|row| Ok(format!("{prefix}{}", kind(row)?.to_lowercase())));
            table = with_array(&table, name, StringArray::from(kinds.collect::<Result<Vec<_>>>()?))?;
        }
        table =
            self.constants.0.iter().try_fold(table, |table, (name, text)| with_array(&table, name, repeated(text)))?;
        filled.into_iter().try_fold(table, keep_rows)
    }
}
