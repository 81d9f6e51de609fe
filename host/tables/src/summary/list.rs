//! Lists with an element for each feature of a group.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, StructArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use geoferry_data::{Attribute, Column, Encoding, Error, Result, Table};

use crate::{concatenated, is_row_counter, keep_columns, retyped, with_geometry};

#[derive(Default)]
pub(super) struct Lists {
    /// The elements of the group that has not ended.
    open: Vec<Table>,
}

impl Lists {
    /// `counts` are the sizes of the groups that end here.
    pub fn push(
        &mut self,
        name: &str,
        attributes: &[String],
        members: &Table,
        ends: &[usize],
        counts: &[i64],
    ) -> Result<(Attribute, Column)> {
        let is_listed =
            |own: &Attribute| attributes.contains(&own.name) || attributes.is_empty() && !is_row_counter(own);
        let members = with_geometry(&keep_columns(members, is_listed)?, None)?;
        let end = ends.last().copied().unwrap_or(0);
        let mut ended = if ends.is_empty() { Vec::new() } else { std::mem::take(&mut self.open) };
        ended.push(members.slice(0, end));
        self.open.push(members.slice(end, members.rows() - end));

        let too_long = |reason: String| Error::data(format!("the list \"{name}\" is too long: {reason}"));
        let elements = concatenated(&ended).map_err(|error| too_long(error.to_string()))?;
        i32::try_from(elements.rows()).map_err(|error| too_long(error.to_string()))?;
        let items = records(&elements)?;
        let is_filled = BooleanBuffer::collect_bool(counts.len(), |group| counts[group] > 0);
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        let offsets = OffsetBuffer::from_lengths(counts.iter().map(|count| *count as usize));
        let lists = ListArray::try_new(field, offsets, items, Some(NullBuffer::new(is_filled.clone())))?;
        let mut column = Column::new(Arc::new(lists));
        column.missing = counts.contains(&0).then(|| !&is_filled);
        Ok((Attribute::new(name.trim_end_matches("{}"), column.values.data_type().clone()), column))
    }
}

fn records(elements: &Table) -> Result<ArrayRef> {
    if elements.columns().is_empty() {
        // No format holds a record without members.
        return Ok(arrow_array::new_null_array(&DataType::Utf8, elements.rows()));
    }
    let member = |(attribute, column): (&Attribute, &Column)| {
        // A member has no encoding, and as text these values say all that they did.
        let values = match attribute.encoding {
            Encoding::Json | Encoding::UtcOffsets => {
                retyped(attribute, column, &Attribute::new(&attribute.name, DataType::Utf8))?.values
            }
            _ => column.values.clone(),
        };
        Ok((Arc::new(Field::new(&attribute.name, values.data_type().clone(), true)), values))
    };
    let members = elements.layer().attributes.iter().zip(elements.columns()).map(member);
    Ok(Arc::new(StructArray::from(members.collect::<Result<Vec<_>>>()?)))
}
