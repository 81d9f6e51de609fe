//! Cuts a table where settings that shape the schema change their values.

use geoferry_data::{Result, Table};
use geoferry_expr::{Expression, Values, as_text};
use geoferry_formats::RowOrigin;
use geoferry_graph::Context;

/// Each stretch of rows for which the expressions give the same texts, with those.
pub fn runs(table: &Table, expressions: &[&Expression], context: &Context) -> Result<Vec<(Table, Vec<String>)>> {
    let constants = expressions.iter().map(|expression| Some(as_text(expression.constant()?).into_owned()));
    if let Some(texts) = constants.collect() {
        return Ok(vec![(table.clone(), texts)]);
    }
    let values = expressions.iter().map(|expression| expression.evaluate(table, &context.session));
    let values = values.collect::<Result<Vec<_>>>()?;
    let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
    let texts_of = |row| Vec::from_iter(cells.iter().map(|cells| as_text(&cells.get(row)).into_owned()));
    let (texts, mut end) = (Vec::from_iter((0..table.rows()).map(texts_of)), 0);
    let run = |rows: &[Vec<String>]| {
        end += rows.len();
        (RowOrigin::slice(table, end - rows.len()..end), rows[0].clone())
    };
    Ok(texts.chunk_by(PartialEq::eq).map(run).collect())
}
