//! The rows of a table, and how they divide into ranges.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use geoferry_plugin::{Context, Error, OrderedTasks, Result};
use rusqlite::Connection;

use super::database::Database;
use super::pages::{Pages, Version};
use crate::liveness::keep_alive;
use crate::sqlite::{Explained, Queries};

/// The size to aim for in a table.
pub const TABLE_BYTES: usize = 2 << 20;

pub const OUT_OF_ORDER: &str = "the file is damaged: the rows are out of order";

/// All names are as SQL spells them.
pub struct RowSet {
    pub database: Arc<Database>,
    /// The attributes, and then the geometry if there is one.
    pub columns: Vec<String>,
    pub count: u64,
    pub rowids: RangeInclusive<i64>,
    pub table: String,
    pub rowid: String,
    /// The quick way to the rows, where there is one.
    pub pages: Option<Arc<Pages>>,
}

impl RowSet {
    pub fn of(database: Arc<Database>, table: &str, rowid: &str, columns: Vec<String>) -> Result<Self> {
        Self::with_pages(database, table, rowid, columns, None, None)
    }

    pub fn with_pages(
        database: Arc<Database>,
        table: &str,
        rowid: &str,
        columns: Vec<String>,
        pages: Option<Pages>,
        known_count: Option<u64>,
    ) -> Result<Self> {
        let pages = pages.map(Arc::new);
        let counted = match (known_count, &pages) {
            (None, Some(pages)) => count_rows(pages, database.context())?,
            _ => known_count,
        };
        let [count, first, last] = ["count(*)".into(), format!("min({rowid})"), format!("max({rowid})")]
            .map(|figure| format!("coalesce((SELECT {figure} FROM {table} NOT INDEXED), 0)"));
        let count = counted.map_or(count, |count| count.to_string());
        let (count, first, last) = database.with(|connection| {
            let figures = connection.query_row(&format!("SELECT {count}, {first}, {last}"), [], |row| row.try_into());
            figures.explained().map_err(|error| match first_unreadable_row(connection, table) {
                Some(row) => error.at_row(row),
                None => error,
            })
        })?;
        Ok(Self {
            database,
            columns,
            count,
            rowids: first..=last,
            table: table.into(),
            rowid: rowid.into(),
            pages: counted.and(pages),
        })
    }

    pub fn query_for_all(&self) -> String {
        format!("SELECT {} FROM {} ORDER BY {}", self.columns.join(","), self.table, self.rowid)
    }

    fn has_no_gaps(&self) -> bool {
        self.rowids.end().abs_diff(*self.rowids.start()) < self.count
    }

    pub fn counts_from_one(&self) -> bool {
        self.count == 0 || (*self.rowids.start() == 1 && self.has_no_gaps())
    }

    /// The rowids of the next `rows` rows.
    pub fn range_from(&self, first: i64, rows: usize) -> Result<RangeInclusive<i64>> {
        let Self { table, rowid, .. } = self;
        let further = rows as i64 - 1;
        let last = if self.has_no_gaps() {
            first.checked_add(further)
        } else {
            let sql = format!("SELECT {rowid} FROM {table} WHERE {rowid} >= ? ORDER BY {rowid} LIMIT 1 OFFSET ?");
            self.database.with(|connection| connection.first(&sql, [first, further], |row| row.get(0)))?
        };
        let last = last.unwrap_or(i64::MAX).min(*self.rowids.end());
        if last < first { Err(Error::data(OUT_OF_ORDER)) } else { Ok(first..=last) }
    }

    /// The number of the row that has this rowid or the next.
    pub fn row_number(&self, connection: &Connection, rowid: i64) -> u64 {
        let sql = format!("SELECT count(*) FROM {} WHERE {} < ?", self.table, self.rowid);
        let counted = connection.first(&sql, [rowid], |row| row.get(0)).ok().flatten();
        counted.unwrap_or_else(|| rowid.abs_diff(*self.rowids.start())).saturating_add(1)
    }
}

/// On all cores, and from the first bytes of each page alone.
fn count_rows(pages: &Arc<Pages>, context: &Context) -> Result<Option<u64>> {
    const LEAVES_A_TASK: usize = 8192;
    // The host opens a file once for its schema and again for its rows.
    static LATEST: Mutex<Option<(Version, u64)>> = Mutex::new(None);
    let (version, latest) = (pages.version(), || LATEST.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, count)) = latest().take_if(|(known, _)| Some(&*known) == version.as_ref()) {
        return Ok(Some(count));
    }
    let (mut tasks, all) = (OrderedTasks::new(context), pages.leaf_count());
    for first in (0..all).step_by(LEAVES_A_TASK) {
        let pages = pages.clone();
        tasks.push(move || Ok(pages.count_rows(first..all.min(first + LEAVES_A_TASK))));
    }
    let counts = std::iter::from_fn(|| keep_alive(context).and_then(|()| tasks.pop()).transpose());
    let count = counts.sum::<Result<Option<u64>>>()?;
    *latest() = version.zip(count).filter(|_| all > LEAVES_A_TASK);
    Ok(count)
}

/// Where the damage lies in a table that could not be counted.
#[cold]
fn first_unreadable_row(connection: &Connection, table: &str) -> Option<u64> {
    let mut query = connection.prepare(&format!("SELECT 1 FROM {table} NOT INDEXED")).ok()?;
    let readable = query.query_map([], |_| Ok(())).ok()?.position(|row| row.is_err())?;
    Some(readable as u64 + 1)
}
