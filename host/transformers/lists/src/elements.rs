//! The elements of all lists of a table as one column, whether the lists are Arrow's, JSON arrays or columns like `a{0}.b`.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ListArray, UInt64Array};
use arrow_buffer::OffsetBuffer;
use arrow_select::take::take;
use geoferry_data::{Attribute, Column, ColumnBuilder, Encoding, Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::{AttributePath, Values, expanded};
use geoferry_tables::keep_columns;

use crate::list_path::ListPath;

pub struct Elements<'a> {
    path: &'a ListPath,
    /// With the list in one column.
    table: Table,
    lists: Values,
    /// Where each row's elements are in `items`.
    pub ranges: Vec<Range<usize>>,
    items: Values,
}

/// What a path names in each element, at any depth.
pub struct Leaves {
    pub values: Values,
    /// For each row, where its own are in `values`.
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Elements<'a> {
    pub fn of(path: &'a ListPath, table: &Table) -> Result<Self> {
        let table = with_columns_gathered(table, &path.outer)?;
        let lists = path.outer.get(&table)?;
        let (ranges, items) = unnested(&lists)?;
        Ok(Self { path, table, lists, ranges, items })
    }

    /// Unless the path is nested, there is one for each element.
    pub fn leaves(&self) -> Result<Leaves> {
        let (mut ranges, mut values) = (self.ranges.clone(), member_of(&self.items, &self.path.members[0])?);
        for member in &self.path.members[1..] {
            let (inner, items) = unnested(&values)?;
            for range in &mut ranges {
                let own = &inner[range.clone()];
                *range = own.first().zip(own.last()).map_or(0..0, |(first, last)| first.start..last.end);
            }
            values = member_of(&items, member)?;
        }
        Ok(Leaves { values, ranges })
    }

    /// The table with the elements that `arrange` leaves in each row's list, in that order.
    pub fn rearranged(self, mut arrange: impl FnMut(usize, &mut Vec<usize>) -> Result<()>) -> Result<Table> {
        let outer = &self.path.outer;
        if self.ranges.iter().all(Range::is_empty) {
            return Ok(self.table);
        }
        let (mut order, mut lengths, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for (row, range) in self.ranges.iter().enumerate() {
            own.extend(range.clone());
            arrange(row, &mut own)?;
            lengths.push(own.len());
            order.extend(own.drain(..).map(|item| item as u64));
        }
        let mut lists = self.lists.clone();
        if let Some(old) = self.lists.column.values.as_list_opt::<i32>() {
            let (field, _, items, nulls) = old.clone().into_parts();
            let items = take(&items, &UInt64Array::from(order), None)?;
            lists.column.values =
                Arc::new(ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), items, nulls)?);
        } else {
            let (old, items, mut order) = (self.lists.cells()?, self.items.cells()?, order.into_iter());
            lists = json_column(lengths.iter().enumerate().map(|(row, length)| match length {
                0 => old.get(row),
                _ => Value::List(order.by_ref().take(*length).map(|item| items.get(item as usize)).collect()),
            }))?;
        }
        // Setting a list within another never shortens it.
        let table = if outer.root() == self.path.name() { self.table } else { outer.remove(&self.table)? };
        outer.set(&table, lists)
    }

    /// `table` with the members of one element of each row as attributes. An element without members takes the list's name.
    pub fn demoted(&self, table: &Table, chosen: &[Option<usize>], prefix: &str, suffix: &str) -> Result<Table> {
        let (items, mut feature) = (self.items.cells()?, Feature::new(""));
        let mut packer = Packer::new(Layer::new("", Vec::new(), None));
        for item in chosen {
            feature.clear();
            let mut set = |name: &str, value: Value<'_>| {
                let braces = if matches!(value, Value::List(_)) { "{}" } else { "" };
                let name = format!("{prefix}{name}{braces}{suffix}");
                if !name.starts_with("fme_") {
                    feature.set(&name, value);
                }
            };
            match item.map_or(Value::Missing, |item| expanded(items.get(item))) {
                Value::Record(members) => members.into_iter().for_each(|(name, value)| set(&name, value)),
                value => set(self.path.name(), value),
            }
            packer.push(&feature);
        }
        AttributePath::overlay_all(table, &packer.take_table()?)
    }
}

/// The table with columns such as `a{0}.b` and `a{1}.b` as one list.
pub fn with_columns_gathered(table: &Table, list: &AttributePath) -> Result<Table> {
    let is_part = |attribute: &Attribute| attribute.name != list.as_str() && list.covers(&attribute.name);
    let parts = table.layer().attributes.iter().filter(|attribute| is_part(attribute));
    let mut parts = parts.map(|attribute| AttributePath::parse(&attribute.name));
    parts
        .try_fold(keep_columns(table, |attribute| !is_part(attribute))?, |with, part| part.set(&with, part.get(table)?))
}

fn unnested(lists: &Values) -> Result<(Vec<Range<usize>>, Values)> {
    let rows = 0..lists.column.values.len();
    if let Some(lists) = lists.column.values.as_list_opt::<i32>() {
        let offset = |row: usize| lists.value_offsets()[row] as usize;
        let ranges = rows.map(|row| offset(row)..offset(row + usize::from(lists.is_valid(row)))).collect();
        let attribute = Attribute::new("", lists.value_type());
        return Ok((ranges, Values { attribute, column: Column::new(lists.values().clone()) }));
    }
    let (cells, attribute) = (lists.cells()?, Attribute::json(""));
    let (mut ranges, mut items) = (Vec::new(), ColumnBuilder::new(&attribute, 0)?);
    for row in rows {
        let start = items.rows();
        if let Value::List(own) = expanded(cells.get(row)) {
            own.iter().try_for_each(|item| items.push(item))?;
        }
        ranges.push(start..items.rows());
    }
    Ok((ranges, Values { attribute, column: items.finish()? }))
}

fn member_of(items: &Values, name: &str) -> Result<Values> {
    let count = items.column.values.len();
    if let Some(records) = items.column.values.as_struct_opt() {
        let (fields, members) = records.flatten();
        let Some((index, field)) = fields.find(name) else { return Values::constant(&Value::Missing, count) };
        let mut column = Column::new(members[index].clone());
        column.missing = records.nulls().map(|nulls| !nulls.inner());
        return Ok(Values { attribute: Attribute::new("", field.data_type().clone()), column });
    }
    if items.attribute.encoding != Encoding::Json {
        return if name.is_empty() { Ok(items.clone()) } else { Values::constant(&Value::Missing, count) };
    }
    let cells = items.cells()?;
    json_column((0..count).map(|item| match expanded(cells.get(item)) {
        Value::Record(members) => {
            members.into_iter().find(|(own, _)| own == name).map_or(Value::Missing, |(_, member)| member)
        }
        value if name.is_empty() => value,
        _ => Value::Missing,
    }))
}

pub fn json_column<'a>(mut values: impl Iterator<Item = Value<'a>>) -> Result<Values> {
    let attribute = Attribute::json("");
    let mut builder = ColumnBuilder::new(&attribute, values.size_hint().0)?;
    values.try_for_each(|value| builder.push(&value))?;
    Ok(Values { attribute, column: builder.finish()? })
}
