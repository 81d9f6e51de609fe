//! The list of what has changed in an updated feature.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{Array, ArrayRef, ListArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use geoferry_data::{Result, Table, Value};
use geoferry_expr::as_text;
use geoferry_tables::with_array;

use crate::likeness::Likeness;

const MEMBERS: [&str; 4] = ["action", "attributeName", "originalValue", "revisedValue"];

/// `revised` with a list of how each row differs from the same row of `original`.
pub(super) fn listed(likeness: &Likeness<'_>, list: &str, original: &Table, revised: &Table) -> Result<Table> {
    let values = [likeness.values(original)?, likeness.values(revised)?];
    let mut columns = BTreeMap::<&str, [Option<_>; 2]>::new();
    for (side, own) in values.iter().enumerate() {
        for (name, values) in own {
            columns.entry(name).or_default()[side] = Some((likeness.keys_of_values(values)?, values.cells()?));
        }
    }
    let (mut members, mut lengths) = (MEMBERS.map(|_| StringBuilder::new()), Vec::new());
    for row in 0..revised.rows() {
        let mut length = 0;
        let mut push = |texts: [Option<&str>; 4]| {
            members.iter_mut().zip(texts).for_each(|(member, text)| member.append_option(text));
            length += 1;
        };
        for (name, sides) in &columns {
            let action = match sides.each_ref().map(|side| side.as_ref().map_or(&[][..], |(keys, _)| keys.get(row))) {
                [before, after] if before == after => continue,
                [[], _] => "inserted",
                [_, []] => "deleted",
                _ => "modified",
            };
            let values = sides.each_ref().map(|side| side.as_ref().map(|(_, cells)| cells.get(row)));
            let [before, after] =
                values.map(|value| value.filter(Value::is_present).map(|own| as_text(&own).into_owned()));
            push([Some(action), Some(name), before.as_deref(), after.as_deref()]);
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        likeness.push_geometry(original, row, &mut before)?;
        likeness.push_geometry(revised, row, &mut after)?;
        if before != after {
            push([Some("geometry modified"), None, None, None]);
        }
        lengths.push(length);
    }
    let member = |(name, mut texts): (&str, StringBuilder)| {
        (Arc::new(Field::new(name, DataType::Utf8, true)), Arc::new(texts.finish()) as ArrayRef)
    };
    let items = StructArray::from(Vec::from_iter(MEMBERS.into_iter().zip(members).map(member)));
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    let lists = ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), Arc::new(items), None)?;
    with_array(revised, list.trim_end_matches("{}"), lists)
}
