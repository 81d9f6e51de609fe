//! The rows and columns of one layer that a search asks for.

use std::ops::RangeInclusive;
use std::sync::Arc;

use geoferry_plugin::geometry::Envelope;
use geoferry_plugin::{Condition, Error, Layer, Operator, Result, Search, SearchKind};
use rusqlite::types::Value as Stored;

use super::cell::Reading;
use super::comparison::Comparison;
use super::partition::RowRange;
use super::rows::RowSet;
use super::schema::LayerSource;
use super::user_sql;

pub struct Selection {
    pub source: Arc<LayerSource>,
    /// The layer as it is delivered, and how each of its attributes is read.
    pub layer: Arc<Layer>,
    pub readings: Vec<Reading>,
    /// The attributes, the geometry, and then any other columns that are compared.
    pub fetched: Vec<String>,
    /// Each with the place of its column among those fetched.
    pub comparisons: Vec<(usize, Comparison)>,
    pub envelope: Option<Envelope>,
    conditions: Vec<String>,
    pub parameters: Vec<Stored>,
    /// If known, the ascending rowids of the only rows that can match.
    candidates: Option<Vec<i64>>,
    /// The rows that are looked at.
    pub range: RowRange,
}

impl Selection {
    pub fn new(source: Arc<LayerSource>, search: &Search) -> Result<Self> {
        let (whole, rows) = (&source.layer, &source.rows);
        let kept = kept_attributes(whole, search);
        let mut layer = Layer::clone(whole);
        layer.attributes = kept.iter().map(|index| whole.attributes[*index].clone()).collect();
        if search.select_columns.is_some() {
            // A key that is asked for by name is data to every format.
            layer.attributes.iter_mut().flat_map(|attribute| &mut attribute.key).for_each(|key| key.implicit = false);
        }
        if search.kind == SearchKind::AllFeatures
            && search.others.iter().any(|(name, _)| name == "geoferry_no_geometry")
        {
            layer.geometry = None;
        }
        let geometry = rows.columns.get(whole.attributes.len()).filter(|_| layer.geometry.is_some());
        let fetched = kept.iter().map(|index| &rows.columns[*index]).chain(geometry);
        let mut selection = Self {
            layer: Arc::new(layer),
            readings: kept.iter().map(|index| source.readings[*index]).collect(),
            fetched: fetched.cloned().collect(),
            comparisons: Vec::new(),
            envelope: None,
            conditions: Vec::new(),
            parameters: Vec::new(),
            candidates: None,
            range: RowRange::whole(rows),
            source,
        };
        search.where_clause.iter().try_for_each(|clause| selection.add_clause(clause))?;
        if let SearchKind::EnvelopeIntersects { envelope, .. } = search.kind {
            selection.add_envelope(envelope);
        }
        tests(search).for_each(|test| selection.add_test(test));
        Ok(selection)
    }

    pub fn within(mut self, range: RowRange) -> Self {
        self.candidates.iter_mut().for_each(|rowids| rowids.retain(|rowid| range.rowids.contains(rowid)));
        Self { range, ..self }
    }

    fn add_clause(&mut self, clause: &str) -> Result<()> {
        let LayerSource { rows, copied_verdict, .. } = &*self.source;
        let query = format!("SELECT 1 FROM {}", rows.table);
        let checked = || rows.database.with(|connection| user_sql::condition(connection, &query, clause));
        self.conditions.push(copied_verdict.clone().map_or_else(checked, Ok)?);
        Ok(())
    }

    fn add_envelope(&mut self, envelope: Envelope) {
        let LayerSource { layer, rows, index, .. } = &*self.source;
        self.envelope = Some(envelope);
        self.candidates = match layer.geometry {
            Some(_) => index.as_ref().and_then(|index| index.candidates(rows, &envelope)),
            None => Some(Vec::new()),
        };
    }

    fn add_test(&mut self, Condition { attribute, operator, value }: Condition) {
        let Some(index) = find(&self.source.layer, &attribute) else {
            // A missing attribute never passes.
            self.candidates = Some(Vec::new());
            return;
        };
        let column = &self.source.rows.columns[index];
        let comparison = Comparison { reading: self.source.readings[index], operator, value };
        if let Some((condition, parameters)) = comparison.as_sql(column) {
            self.conditions.push(condition);
            self.parameters.extend(parameters);
        }
        let place = self.fetched.iter().position(|fetched| fetched == column).unwrap_or_else(|| {
            self.fetched.push(column.clone());
            self.fetched.len() - 1
        });
        self.comparisons.push((place, comparison));
    }

    /// Whether SQLite is asked for every row.
    pub fn fetches_all(&self) -> bool {
        self.conditions.is_empty() && self.candidates.is_none()
    }

    pub fn keeps_all(&self) -> bool {
        self.fetches_all() && self.comparisons.is_empty() && self.envelope.is_none()
    }

    /// The most rows that there can be.
    pub fn most_rows(&self) -> u64 {
        self.candidates.as_ref().map_or(self.range.count, |rowids| rowids.len() as u64)
    }

    /// The rowids, from `first` on, of one table's worth of rows. `None` if there are no more.
    pub fn range_from(&self, first: i64) -> Result<Option<RangeInclusive<i64>>> {
        let LayerSource { rows, rows_a_table, .. } = &*self.source;
        let last = *self.range.rowids.end();
        match self.candidates_in(&(first..=i64::MAX)) {
            Some([]) => Ok(None),
            Some(left) => Ok(Some(left[0]..=left[left.len().min(*rows_a_table) - 1])),
            None if self.range.count == 0 || first > last => Ok(None),
            None => rows.range_from(first, *rows_a_table).map(|range| Some(first..=last.min(*range.end()))),
        }
    }

    /// Rowids that are out of order hide rows from the ranges, and SQLite does not notice.
    pub fn check_count(&self, read: u64) -> Result<()> {
        let count = self.range.count;
        if read == count {
            return Ok(());
        }
        Err(Error::data(format!("the file is damaged or was changed meanwhile: {read} of {count} rows were found")))
    }

    fn candidates_in(&self, range: &RangeInclusive<i64>) -> Option<&[i64]> {
        let all = self.candidates.as_deref()?;
        let rest = &all[all.partition_point(|rowid| rowid < range.start())..];
        Some(&rest[..rest.partition_point(|rowid| rowid <= range.end())])
    }

    /// Selects `columns` of the rows in a range that SQLite cannot rule out. It takes the [`Self::parameters`].
    pub fn query(&self, columns: &[String], range: &RangeInclusive<i64>) -> String {
        let RowSet { table, rowid, .. } = &self.source.rows;
        let within = match self.candidates_in(range) {
            Some(rowids) => format!("IN ({})", Vec::from_iter(rowids.iter().map(i64::to_string)).join(",")),
            None => format!("BETWEEN {} AND {}", range.start(), range.end()),
        };
        let columns = if columns.is_empty() { "NULL".into() } else { columns.join(",") };
        let conditions = String::from_iter(self.conditions.iter().flat_map(|condition| [" AND ", condition]));
        format!("SELECT {columns} FROM {table} WHERE {rowid} {within}{conditions} ORDER BY {rowid}")
    }
}

/// The search's own tests, and one for each key of a join.
pub fn tests(search: &Search) -> impl Iterator<Item = Condition> {
    let keys = if let SearchKind::DbJoin { keys } = &search.kind { keys.clone() } else { Vec::new() };
    let of_keys = keys.into_iter().map(|(attribute, value)| Condition { attribute, operator: Operator::Equal, value });
    of_keys.chain(search.tests.clone())
}

/// SQLite allows no two columns that differ only in the case of ASCII letters.
fn find(layer: &Layer, name: &str) -> Option<usize> {
    layer.attributes.iter().position(|attribute| attribute.name.eq_ignore_ascii_case(name))
}

fn kept_attributes(layer: &Layer, search: &Search) -> Vec<usize> {
    let mut kept = Vec::new();
    match &search.select_columns {
        Some(names) => names.iter().filter_map(|name| find(layer, name)).for_each(|index| {
            if !kept.contains(&index) {
                kept.push(index);
            }
        }),
        None => kept.extend(0..layer.attributes.len()),
    }
    kept.retain(|index| layer.attributes[*index].key.is_some() || is_needed(search, &layer.attributes[*index].name));
    kept
}

pub fn is_needed(search: &Search, name: &str) -> bool {
    search.needed_attributes.as_ref().is_none_or(|needed| needed.iter().any(|own| own.eq_ignore_ascii_case(name)))
}
