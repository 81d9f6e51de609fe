//! A look at a table's rows before reading them, to find the types that its values really have.

use geoferry_plugin::geometry::{GeometryType, TypeSet};
use geoferry_plugin::{Context, OrderedTasks, Result};

use rusqlite::types::ValueRef;

use super::cell::{self, Reading};
use super::part::geometry_of;
use super::rows::RowSet;
use crate::column_type::ColumnType;
use crate::liveness::keep_alive;
use crate::sqlite::Explained;

pub struct Survey {
    /// For each attribute, the first of its candidates that holds every value seen.
    pub readings: Vec<Reading>,
    pub geometry_types: TypeSet,
    pub bytes_a_row: usize,
}

/// The usual outcome, found from the pages on all cores: every column is what it is declared to be.
fn confirm(rows: &RowSet, readings: Vec<Reading>, limit: u64, context: &Context) -> Option<Survey> {
    const ROWS_A_TASK: u64 = 2048;
    let pages = rows.pages.as_ref()?;
    let (places, mut tasks, mut next) =
        (pages.places_of(&rows.columns)?, OrderedTasks::new(context), Some(*rows.rowids.start()));
    for before in (0..limit).step_by(ROWS_A_TASK as usize) {
        let range = rows.range_from(next?, (limit - before).min(ROWS_A_TASK) as usize).ok()?;
        next = range.end().checked_add(1);
        let (pages, places, readings) = (pages.clone(), places.clone(), readings.clone());
        tasks.push(move || {
            let (mut types, mut bytes) = (TypeSet::EMPTY, 0);
            let ended = pages.for_each_row(&range, |values| {
                for (reading, place) in readings.iter().zip(&places) {
                    bytes += cell::size(values[*place]);
                    holds(*reading, values[*place]).then_some(())?;
                }
                if let Some(Ok(Some(wkb))) = places.get(readings.len()).map(|place| geometry_of(values[*place])) {
                    bytes += wkb.len();
                    types.insert(GeometryType::of(&wkb).ok()?);
                }
                Some(true)
            });
            Ok(ended.map(|_| (types, bytes)))
        });
    }
    let (mut geometry_types, mut bytes) = (TypeSet::EMPTY, 0);
    while let Some(part) = keep_alive(context).and_then(|()| tasks.pop()).ok()? {
        let part = part?;
        (geometry_types, bytes) = (geometry_types.union(part.0), bytes + part.1);
    }
    Some(Survey { readings, geometry_types, bytes_a_row: bytes / limit.max(1) as usize })
}

#[inline(always)]
fn holds(reading: Reading, stored: ValueRef<'_>) -> bool {
    match (reading, stored) {
        (_, ValueRef::Null) | (Reading::As(ColumnType::Text), ValueRef::Text(_)) => true,
        (Reading::As(ColumnType::Int64), ValueRef::Integer(_))
        | (Reading::As(ColumnType::Real64), ValueRef::Real(_)) => true,
        _ => reading.value(stored).is_some(),
    }
}

/// Looks at the first `limit` rows. Values that cannot be read at all are left for the reading to report.
pub fn survey(rows: &RowSet, mut candidates: Vec<Vec<Reading>>, limit: u64, context: &Context) -> Result<Survey> {
    let readings = Vec::from_iter(candidates.iter().map(|own| own[0]));
    if let Some(survey) = confirm(rows, readings, limit, context) {
        return Ok(survey);
    }
    let (mut geometry_types, mut bytes, mut seen) = (TypeSet::EMPTY, 0, 0);
    rows.database.with(|connection| {
        let mut query = connection.prepare(&rows.query_for_all()).explained()?;
        let geometry_column = Some(candidates.len()).filter(|index| *index < query.column_count());
        let mut found = query.raw_query();
        while seen < limit {
            let Some(row) = found.next().explained().map_err(|error| error.at_row(seen + 1))? else { break };
            for (index, candidates) in candidates.iter_mut().enumerate() {
                let stored = row.get_ref_unwrap(index);
                bytes += cell::size(stored) as u64;
                if candidates.iter().any(|reading| reading.value(stored).is_none())
                    && Reading::Anything.value(stored).is_some()
                {
                    candidates.retain(|reading| reading.value(stored).is_some());
                }
            }
            if let Some(Ok(Some(wkb))) = geometry_column.map(|index| geometry_of(row.get_ref_unwrap(index))) {
                bytes += wkb.len() as u64;
                geometry_types.insert(GeometryType::of(&wkb)?);
            }
            seen += 1;
            if seen % 4096 == 0 {
                keep_alive(context)?;
            }
        }
        Ok(())
    })?;
    let readings = candidates.iter().map(|left| left.first().copied().unwrap_or(Reading::Anything)).collect();
    Ok(Survey { readings, geometry_types, bytes_a_row: (bytes / seen.max(1)) as usize })
}
