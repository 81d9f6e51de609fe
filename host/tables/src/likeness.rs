//! Finds the rows of a table that hold the very same values, so that work on keys is done once for each kind of row.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use foldhash::HashMap;
use geoferry_data::{Column, Result, Table};
use geoferry_expr::AttributePath;

/// With more, looking for them costs more than it saves.
const MOST_KINDS: usize = 1 << 12;

const NULL: u128 = u128::MAX;
const MISSING: u128 = u128::MAX - 1;
const LONG_TEXT: u128 = 16 << 120;

/// Rows of one kind are alike in some attributes. Rows of different kinds may be too.
pub struct Likeness {
    /// For each row. Kinds are numbered as they first appear.
    pub kinds: Vec<u32>,
    /// For each kind.
    pub first_rows: Vec<usize>,
}

impl Likeness {
    pub fn of(table: &Table, attributes: &[AttributePath]) -> Result<Self> {
        let rows = table.rows();
        let mut likeness = Self { kinds: vec![0; rows], first_rows: Vec::from_iter(0..rows.min(1)) };
        for attribute in attributes {
            if likeness.split_by(&attribute.get(table)?.column).is_none() {
                return Ok(Self { kinds: Vec::from_iter(0..rows as u32), first_rows: Vec::from_iter(0..rows) });
            }
        }
        Ok(likeness)
    }

    /// `None` if the column is too varied, or of a type that is not worth the trouble.
    fn split_by(&mut self, column: &Column) -> Option<()> {
        if let Some(texts) = column.values.as_string_opt::<i32>() {
            let (bytes, offsets, mut long) = (texts.value_data(), texts.value_offsets(), HashMap::default());
            return self.split(column, |row| {
                let (start, length) = (offsets[row] as usize, (offsets[row + 1] - offsets[row]) as usize);
                let packed = |block| u128::from_le_bytes(block) & ((1 << (8 * length)) - 1) | (length as u128) << 120;
                bytes[start..].first_chunk().copied().filter(|_| length < 16).map(packed).unwrap_or_else(|| {
                    let next = LONG_TEXT | long.len() as u128;
                    *long.entry(texts.value(row)).or_insert(next)
                })
            });
        }
        let data = column.values.to_data();
        let width = data.data_type().primitive_width().filter(|_| column.utc_offsets.is_none())?;
        let bytes = &data.buffers()[0][data.offset() * width..];
        match width {
            2 => self.split(column, |row| u16::from_le_bytes(bytes.as_chunks().0[row]).into()),
            4 => self.split(column, |row| u32::from_le_bytes(bytes.as_chunks().0[row]).into()),
            8 => self.split(column, |row| u64::from_le_bytes(bytes.as_chunks().0[row]).into()),
            _ => None,
        }
    }

    fn split(&mut self, column: &Column, mut bits_of: impl FnMut(usize) -> u128) -> Option<()> {
        let (nulls, mut known) = (column.values.nulls(), HashMap::<(u128, u32), u32>::default());
        self.first_rows.clear();
        for (row, kind) in self.kinds.iter_mut().enumerate() {
            let bits = match nulls.is_some_and(|nulls| nulls.is_null(row)) {
                true if column.missing.as_ref().is_some_and(|missing| missing.value(row)) => MISSING,
                true => NULL,
                false => bits_of(row),
            };
            *kind = match known.get(&(bits, *kind)) {
                Some(same) => *same,
                None if known.len() == MOST_KINDS => return None,
                None => {
                    known.insert((bits, *kind), known.len() as u32);
                    self.first_rows.push(row);
                    known.len() as u32 - 1
                }
            };
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_schema::DataType;
    use geoferry_data::{Attribute, ColumnBuilder, Layer, Value};

    use super::*;
    use crate::Keys;

    fn table(rows: &[[Value<'_>; 2]]) -> Table {
        let attributes = vec![Attribute::new("text", DataType::Utf8), Attribute::new("number", DataType::Int32)];
        let mut builders = ColumnBuilder::for_all(&attributes, rows.len()).unwrap();
        rows.iter().for_each(|row| builders.iter_mut().zip(row).for_each(|(own, value)| own.push(value).unwrap()));
        let layer = Arc::new(Layer::new("rows", attributes, None));
        Table::new(layer, rows.len(), ColumnBuilder::finish_all(builders).unwrap(), None).unwrap()
    }

    fn kinds_checked(table: &Table) -> usize {
        let paths = ["text", "number"].map(AttributePath::parse);
        let (likeness, keys) = (Likeness::of(table, &paths).unwrap(), Keys::of_groups(table, &paths).unwrap());
        assert!(likeness.first_rows.is_sorted());
        for (row, kind) in likeness.kinds.iter().enumerate() {
            let first = likeness.first_rows[*kind as usize];
            assert!(first <= row && keys.get(first) == keys.get(row), "row {row}");
        }
        likeness.first_rows.len()
    }

    #[test]
    fn only_rows_with_equal_keys_are_of_one_kind() {
        let texts = ["", "a", "a\0", "fifteen letters", "fifteen letters!", "fifteen letters?"].map(Value::from);
        let texts = Vec::from_iter([Value::Null, Value::Missing].into_iter().chain(texts));
        let numbers = [Value::Null, Value::Missing, 0.into(), (-1).into()];
        let rows = Vec::from_iter((0..3 * 32).map(|row| [texts[row % 8].clone(), numbers[row / 8 % 4].clone()]));
        assert_eq!(kinds_checked(&table(&rows)), 32);
    }

    #[test]
    fn in_varied_data_each_row_is_its_own_kind() {
        let rows = Vec::from_iter((0..2 * MOST_KINDS as i64).map(|row| ["a".into(), (row % 5000).into()]));
        assert_eq!(kinds_checked(&table(&rows)), rows.len());
    }
}
