//! Makes features of the rows of a query.

use std::sync::Arc;

use geoferry_data::{Error, GeometryBuilder, GeometryField, Layer, Result, Table, Value};
use geoferry_expr::Values;
use geoferry_tables::{CommonCrs, Merging, Spool, blank_row, gather, take_rows, with_column, with_geometry};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::{CONTENT, FEATURE_BITS, reason};

const ROWS_A_TABLE: usize = 8192;

pub(super) fn for_each(
    database: &Connection,
    name: &str,
    sql: &str,
    inputs: &[Spool],
    mut visit: impl FnMut(Table) -> Result<()>,
) -> Result<()> {
    let failed = |error| Error::data(format!("the query {name} failed: {}", reason(error)));
    let mut statement = database.prepare(sql).map_err(failed)?;
    let names = Vec::from_iter(statement.column_names().into_iter().map(str::to_owned));
    let (mut rows, mut is_first) = (statement.query([]).map_err(failed)?, true);
    loop {
        let (mut columns, mut count) = (vec![Vec::new(); names.len()], 0);
        while count < ROWS_A_TABLE
            && let Some(row) = rows.next().map_err(failed)?
        {
            for (index, column) in columns.iter_mut().enumerate() {
                column.push(value_of(row.get_ref(index).map_err(failed)?));
            }
            count += 1;
        }
        if count > 0 || is_first {
            visit(features(name, count, names.iter().zip(columns).collect(), inputs)?)?;
        }
        if count < ROWS_A_TABLE {
            return Ok(());
        }
        is_first = false;
    }
}

fn value_of(cell: ValueRef<'_>) -> Value<'static> {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Real(real) => Value::Real(real),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec().into()),
    }
}

fn features(name: &str, rows: usize, columns: Vec<(&String, Vec<Value<'_>>)>, inputs: &[Spool]) -> Result<Table> {
    let mut table = Table::new(Arc::new(Layer::new(name, Vec::new(), None)), rows, Vec::new(), None)?;
    let (mut contents, plain): (Vec<_>, Vec<_>) = columns.into_iter().partition(|(name, _)| name.ends_with(CONTENT));
    for (name, values) in plain {
        let Values { mut attribute, column } = Values::collect(&values)?;
        attribute.name.clone_from(name);
        table = with_column(&table, attribute, column)?;
    }
    contents.dedup_by(|one, other| one.1 == other.1);
    let (mut shaped, mut crs) = (Vec::new(), CommonCrs::default());
    for (_, numbers) in &contents {
        for (input, spool) in inputs.iter().enumerate() {
            let Some(whole) = features_of(numbers, input, spool)? else { continue };
            table = Merging::default().apply(&table, &whole)?;
            if (0..rows).any(|row| whole.wkb(row).is_some() && shaped.iter().all(|own: &Table| own.wkb(row).is_none()))
            {
                crs.check(&whole)?;
                shaped.push(whole);
            }
        }
    }
    let geometry = match &shaped[..] {
        [] => None,
        [only] => only.layer().geometry.clone().zip(only.geometry().cloned()),
        _ => {
            let mut geometry = GeometryBuilder::new(rows, 0);
            (0..rows).for_each(|row| geometry.push(shaped.iter().find_map(|own| own.wkb(row))));
            Some((GeometryField::new(crs.definition().map(str::to_owned)), geometry.finish()?))
        }
    };
    with_geometry(&table, geometry)
}

/// For each number its feature, or a blank row if that is not of this input. `None` if none is.
fn features_of(numbers: &[Value<'_>], input: usize, spool: &Spool) -> Result<Option<Table>> {
    let own = |(place, number): (usize, &Value<'_>)| match number {
        Value::Integer(number) if number >> FEATURE_BITS == input as i64 => {
            Some(((number & ((1 << FEATURE_BITS) - 1)) as usize, place))
        }
        _ => None,
    };
    let mut wanted = Vec::from_iter(numbers.iter().enumerate().filter_map(own));
    let Some(entry) = spool.entries().first().filter(|_| !wanted.is_empty()) else { return Ok(None) };
    wanted.sort_unstable();
    let (mut parts, mut picks) = (vec![blank_row(&entry.layer)?], vec![(0, 0); numbers.len()]);
    let (mut rest, mut first) = (&wanted[..], 0);
    for entry in spool.entries() {
        let here;
        (here, rest) = rest.split_at(rest.partition_point(|(number, _)| *number < first + entry.rows));
        if !here.is_empty() {
            here.iter().enumerate().for_each(|(row, (_, place))| picks[*place] = (parts.len(), row));
            parts.push(take_rows(&spool.load(entry)?, here.iter().map(|(number, _)| number - first))?);
        }
        first += entry.rows;
    }
    gather(&parts, &picks).map(Some)
}
