//! Sets attributes as FME does, where a feature keeps whatever it is given no value for.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use geoferry_data::{Encoding, Layer, Result, Table};

use super::{AttributePath, values_at};
use crate::values::{Values, common_type};

impl AttributePath {
    /// As [`AttributePath::set`], but a feature whose new value is missing keeps its old one, and a list of this name
    /// stays beside the attribute. The schema that results depends on the values.
    pub fn overlay(&self, table: &Table, mut values: Values) -> Result<Table> {
        let table = &self.with_list_moved_aside(table)?;
        if values.column.missing.is_some() && self.exists_in(table.layer()) {
            let old = self.get(table)?;
            values = values.filled_from(&old, common_type(&values.attribute, &old.attribute), table)?;
        }
        self.set(table, values)
    }

    /// Overlays each column of `others`, which has the same rows. The name of a list ends in `{}` there.
    pub fn overlay_all(table: &Table, others: &Table) -> Result<Table> {
        others.layer().attributes.iter().enumerate().try_fold(table.clone(), |table, (index, attribute)| {
            Self::parse(&attribute.name).overlay(&table, values_at(others, index))
        })
    }

    fn with_list_moved_aside(&self, table: &Table) -> Result<Table> {
        let layer = table.layer();
        let holds_lists = |index: &usize| match &layer.attributes[*index] {
            attribute if attribute.encoding == Encoding::Json => {
                table.columns()[*index].values.as_string::<i32>().iter().flatten().any(|json| json.starts_with('['))
            }
            attribute => matches!(attribute.data_type, DataType::List(_)),
        };
        match layer.index_of(&self.text).filter(holds_lists) {
            Some(index) if self.steps.is_empty() && layer.index_of(&self.name_beside()).is_none() => {
                let mut layer = Layer::clone(layer);
                layer.attributes[index].name = self.name_beside();
                table.described_as(Arc::new(layer))
            }
            _ => Ok(table.clone()),
        }
    }
}
