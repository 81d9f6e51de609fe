//! Where the rows of a table came from.

mod portable;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use geoferry_data::{Error, Origin, Table};

pub(crate) use self::portable::PortableOrigin;

/// Traces a table's rows back to their file, layer and row, through filters and regrouping.
#[derive(Clone, Debug)]
pub struct RowOrigin {
    rows: Rows,
}

#[derive(Clone, Debug)]
enum Rows {
    Read {
        file: PathBuf,
        /// Only where the file's name does not say it.
        layer: Option<String>,
        rows_before: u64,
        /// The reader left rows out, so that the numbers are not those of the file.
        is_searched: bool,
    },
    /// For each row, one of the origins and a row of that. None of those is itself `Picked`, so chains stay short.
    Picked { from: Arc<[Option<Arc<RowOrigin>>]>, rows: Vec<(u32, u32)> },
    /// The rows of another origin as they are, at a point that rows can be traced back to.
    Marked(Option<Arc<RowOrigin>>),
    /// The rows themselves, with their own origin. It is only lent to whoever may report a loss, and no table has it.
    Held(Table),
}

impl RowOrigin {
    pub fn new(file: PathBuf, layer: &str, rows_before: u64, is_searched: bool) -> Self {
        let layer = (file.file_stem() != Some(layer.as_ref())).then(|| layer.to_owned());
        Self { rows: Rows::Read { file, layer, rows_before, is_searched } }
    }

    pub fn of(table: &Table) -> Option<Arc<Self>> {
        table.origin()?.clone().downcast().ok()
    }

    pub(crate) fn holding(table: &Table) -> Arc<Self> {
        Arc::new(Self { rows: Rows::Held(table.clone()) })
    }

    pub(crate) fn held_table(&self) -> Option<&Table> {
        if let Rows::Held(table) = &self.rows { Some(table) } else { None }
    }

    /// The origin of a table made of rows of several. Each is given as an index in `tables` and a row of that.
    pub fn gathered(tables: &[Table], rows: &[(usize, usize)]) -> Origin {
        let origins = Vec::from_iter(tables.iter().map(Self::of));
        let (mut from, mut indexes, mut last) = (Vec::new(), HashMap::new(), None);
        let resolve = |&(table, row): &(usize, usize)| {
            let (source, row) = match origins[table].as_deref().map(|origin| &origin.rows) {
                Some(Rows::Picked { from, rows }) => (&from[rows[row].0 as usize], rows[row].1),
                _ => (&origins[table], row as u32),
            };
            let identity = source.as_ref().map(Arc::as_ptr);
            let index = match last {
                Some((known, index)) if known == identity => index,
                _ => *indexes.entry(identity).or_insert_with(|| {
                    from.push(source.clone());
                    from.len() as u32 - 1
                }),
            };
            last = Some((identity, index));
            (index, row)
        };
        let rows = rows.iter().map(resolve).collect();
        Arc::new(Self { rows: Rows::Picked { from: from.into(), rows } })
    }

    /// The table, such that [`RowOrigin::rows_in`] can tell which of its rows the rows of another were made of.
    pub fn marked(table: &Table) -> Table {
        table.clone().with_origin(Some(Arc::new(Self { rows: Rows::Marked(Self::of(table)) })))
    }

    /// For each row of `derived`, the row of `marked` that it was made of.
    pub fn rows_in(marked: &Table, derived: &Table) -> Vec<Option<u32>> {
        let (mark, origin) = (Self::of(marked), Self::of(derived));
        let row_in_mark = |row: usize| origin.as_ref()?.row_in(mark.as_ref()?, row as u32);
        (0..derived.rows()).map(row_in_mark).collect()
    }

    fn row_in(&self, mark: &Self, row: u32) -> Option<u32> {
        match &self.rows {
            _ if std::ptr::eq(self, mark) => Some(row),
            Rows::Marked(earlier) => earlier.as_ref()?.row_in(mark, row),
            Rows::Picked { from, rows } => {
                let (index, row) = *rows.get(row as usize)?;
                from[index as usize].as_ref()?.row_in(mark, row)
            }
            Rows::Read { .. } | Rows::Held(_) => None,
        }
    }

    /// The memory that it takes beyond a constant.
    pub fn bytes(&self) -> usize {
        if let Rows::Picked { from, rows } = &self.rows { size_of_val(&**from) + size_of_val(&**rows) } else { 0 }
    }

    /// The origin of a table that holds only these rows of `table`.
    pub fn keeping(table: &Table, kept: impl Iterator<Item = usize>) -> Option<Origin> {
        let origin = Self::of(table)?;
        let rows = match &origin.rows {
            Rows::Picked { from, rows } => {
                Rows::Picked { from: from.clone(), rows: kept.map(|row| rows[row]).collect() }
            }
            Rows::Read { .. } | Rows::Marked(_) | Rows::Held(_) => {
                Rows::Picked { from: [Some(origin)].into(), rows: kept.map(|row| (0, row as u32)).collect() }
            }
        };
        Some(Arc::new(Self { rows }))
    }

    /// Some of the rows, without a copy and still traceable.
    pub fn slice(table: &Table, rows: Range<usize>) -> Table {
        if rows.len() == table.rows() {
            return table.clone();
        }
        table.slice(rows.start, rows.len()).with_origin(Self::keeping(table, rows))
    }

    /// Adds file and layer to the error, and the row if one is given.
    pub fn place(&self, mut error: Error, row: Option<usize>) -> Error {
        match &self.rows {
            Rows::Held(table) => Self::place_in(table, error, row),
            Rows::Marked(earlier) => earlier.iter().fold(error, |error, earlier| earlier.place(error, row)),
            Rows::Picked { from, rows } => {
                let picked = row.and_then(|row| rows.get(row));
                match from.get(picked.or(rows.first()).map_or(0, |(origin, _)| *origin as usize)) {
                    Some(Some(origin)) => origin.place(error, picked.map(|(_, row)| *row as usize)),
                    _ => error,
                }
            }
            Rows::Read { file, layer, rows_before, is_searched } => {
                if let Some(row) = row {
                    error = error.at_row(rows_before + row as u64 + 1);
                }
                if *is_searched && row.is_some() {
                    error =
                        error.reworded(|message| format!("{message} (the row is counted among those that were found)"));
                }
                layer.iter().fold(error.in_file(file), |error, layer| error.in_layer(layer))
            }
        }
    }

    /// As [`RowOrigin::place`], with the table's origin if it has one.
    pub fn place_in(table: &Table, error: Error, row: Option<usize>) -> Error {
        match Self::of(table) {
            Some(origin) => origin.place(error, row),
            None => error.in_layer(&table.layer().name),
        }
    }
}
