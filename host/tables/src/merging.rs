//! Gives features the attributes of others.

use std::sync::Arc;

use arrow_array::Array;
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Attribute, Cells, Column, ColumnBuilder, Layer, Mixed, Result, Table, TypeGuess};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gather::gather_column;
use crate::is_row_counter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Merge {
    /// The feature keeps its attributes and gets the incoming ones.
    #[default]
    Merge,
    /// The incoming attributes get a prefix.
    Prefix,
    /// The feature has only the incoming attributes.
    Replace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conflict {
    /// The feature's own value stays.
    #[default]
    Original,
    /// The incoming value is taken.
    Incoming,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Merging<'a> {
    pub mode: Merge,
    pub prefix: &'a str,
    /// Which value wins where both features have the attribute. A missing one never does.
    pub conflict: Conflict,
    /// Nor does a null win over a value.
    pub ignore_nulls: bool,
}

type Side<'a> = (&'a Attribute, &'a Column);

impl Merging<'_> {
    /// Each row of `original` gets the attributes of the same row of `incoming`. Its feature type and geometry stay.
    pub fn apply(&self, original: &Table, incoming: &Table) -> Result<Table> {
        let (mut layer, mut columns) = (Layer::clone(original.layer()), original.columns().to_vec());
        if self.mode == Merge::Replace {
            layer.attributes.clear();
            columns.clear();
        }
        for (attribute, column) in incoming.layer().attributes.iter().zip(incoming.columns()) {
            if is_row_counter(attribute) {
                continue;
            }
            // It identified the rows of another layer.
            let mut attribute = attribute.clone().with_key(None);
            if self.mode == Merge::Prefix {
                attribute.name.insert_str(0, self.prefix);
            }
            let Some(index) = layer.index_of(&attribute.name) else {
                layer.attributes.push(attribute);
                columns.push(column.clone());
                continue;
            };
            let (own, other) = ((&layer.attributes[index], &columns[index]), (&attribute, column));
            let sides = if self.conflict == Conflict::Original { [own, other] } else { [other, own] };
            (layer.attributes[index], columns[index]) = self.resolved(sides)?;
        }
        original.reshaped(Arc::new(layer), columns, original.geometry().cloned())
    }

    fn resolved(&self, sides: [Side<'_>; 2]) -> Result<(Attribute, Column)> {
        let [(attribute, preferred), (other_attribute, other)] = sides;
        let mut yields = &missing_rows(preferred) & &!&missing_rows(other);
        if self.ignore_nulls {
            yields = &yields | &(&null_rows(preferred) & &!&null_rows(other));
        }
        if yields.count_set_bits() == 0 {
            return Ok((attribute.clone(), preferred.clone()));
        }
        let picks = Vec::from_iter(yields.iter().enumerate().map(|(row, yields)| (usize::from(yields), row)));
        if attribute.data_type == other_attribute.data_type && attribute.encoding == other_attribute.encoding {
            let most = |size: fn(&Attribute) -> Option<u32>| Some(size(attribute)?.max(size(other_attribute)?));
            let sized = attribute.clone().with_size(most(|form| form.width), most(|form| form.precision));
            return Ok((sized, gather_column(&[preferred, other], &picks)?));
        }
        let cells = [Cells::new(attribute, preferred)?, Cells::new(other_attribute, other)?];
        let values = || picks.iter().map(|(side, row)| cells[*side].get(*row));
        let mut guess = TypeGuess::default();
        values().for_each(|value| guess.observe(&value));
        let attribute = guess.attribute(&attribute.name, Mixed::Text);
        let mut builder = ColumnBuilder::new(&attribute, picks.len())?;
        values().try_for_each(|value| builder.push(&value))?;
        Ok((attribute, builder.finish()?))
    }
}

/// The rows in which the value is null or missing.
pub fn null_rows(column: &Column) -> BooleanBuffer {
    column.values.nulls().map_or_else(|| BooleanBuffer::new_unset(column.values.len()), |nulls| !nulls.inner())
}

pub(crate) fn missing_rows(column: &Column) -> BooleanBuffer {
    let none = || BooleanBuffer::new_unset(column.values.len());
    column.missing.as_ref().map_or_else(none, |missing| missing & &null_rows(column))
}
