mod results;

use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_dataset_transformers::Sql;
use geoferry_expr::{AttributePath, Values, as_text};
use geoferry_graph::{Context, Outlet, Pace, Pairs, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Spool, Unified};
use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The end of the name of a column that stands for a whole feature.
const CONTENT: &str = "fme_feature_content";

/// Such a column holds the number of the feature in these low bits, and above them that of its input.
const FEATURE_BITS: u32 = 40;

/// Puts features into the tables of a temporary SQLite database, and gives the results of queries to it.
///
/// Each table is an input, and each query an output. A table also has the column `fme_feature_content`, which `*`
/// includes. A row with that column gets the feature's other attributes, and the first geometry among such features.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct InlineQuerier {
    /// For each table, the attributes that are its columns, with their types:
    /// `roads = { id = "integer", name = "text" }`.
    tables: Pairs<String, Pairs<AttributePath, Affinity>>,
    /// For each output, one statement that only reads.
    #[schemars(with = "Pairs<String, String>")]
    queries: Pairs<String, Sql<String>>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Affinity {
    Integer,
    Real,
    Numeric,
    Text,
    Blob,
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl InlineQuerier {
    /// With empty tables. Its pages go to a temporary file once they outgrow SQLite's cache.
    fn database(&self) -> Result<Connection> {
        let database = Connection::open("").map_err(Error::io)?;
        for (name, columns) in &self.tables.0 {
            let own = columns.0.iter().map(|(path, affinity)| format!("{} {affinity:?}", quoted(path.as_str())));
            // FME has had both names for it.
            let contents = [quoted(&format!("{name}.{CONTENT}")), CONTENT.to_owned()];
            let definition =
                format!("CREATE TABLE {} ({})", quoted(name), Vec::from_iter(own.chain(contents)).join(", "));
            database
                .execute(&definition, [])
                .map_err(|error| mistake_in("tables", format!("{name}: {}", reason(error))))?;
        }
        Ok(database)
    }
}

/// SQLite's own words, without the statement.
fn reason(error: rusqlite::Error) -> String {
    if let rusqlite::Error::SqlInputError { msg, .. } = error { msg } else { error.to_string() }
}

impl Transformer for InlineQuerier {
    const NAME: &str = "InlineQuerier";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &[];

    fn inputs(&self) -> Vec<String> {
        self.tables.0.iter().map(|(name, _)| name.clone()).collect()
    }

    fn outputs(&self) -> Vec<String> {
        self.queries.0.iter().map(|(name, _)| name.clone()).collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        let database = self.database()?;
        for (name, Sql(sql)) in &self.queries.0 {
            let statement =
                database.prepare(sql).map_err(|error| mistake_in("queries", format!("{name}: {}", reason(error))))?;
            if !statement.readonly() || statement.column_count() == 0 {
                return Err(mistake_in("queries", format!("{name}: the statement may only read")));
            }
        }
        Ok(())
    }
}

impl Stateful for InlineQuerier {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let inputs = self.tables.0.iter().map(|_| Spool::within(&context.memory)).collect();
        Ok(Box::new(Querying { settings: self, context: context.clone(), inputs }))
    }
}

struct Querying {
    settings: Arc<InlineQuerier>,
    context: Context,
    inputs: Vec<Spool>,
}

fn cell(value: Value<'_>) -> Cell {
    match value {
        Value::Missing | Value::Null => Cell::Null,
        Value::Boolean(truth) => Cell::Integer(truth.into()),
        Value::Integer(integer) => Cell::Integer(integer),
        Value::Real(real) => Cell::Real(real),
        Value::Bytes(bytes) => Cell::Blob(bytes.into_owned()),
        other => Cell::Text(as_text(&other).into_owned()),
    }
}

impl Querying {
    /// Fills an input's table, and gives its features in tables of one layer.
    fn load(&self, database: &Connection, input: usize, features: Spool) -> Result<Spool> {
        let (name, Pairs(columns)) = &self.settings.tables.0[input];
        let insertion = format!("INSERT INTO {} VALUES (?, ?{})", quoted(name), ", ?".repeat(columns.len()));
        let mut insertion = database.prepare(&insertion).map_err(Error::io)?;
        let (mut alike, mut content) = (Spool::within(&self.context.memory), (input as i64) << FEATURE_BITS);
        for table in features.tables() {
            let table = table?;
            let values = columns.iter().map(|(path, _)| path.get(&table)).collect::<Result<Vec<_>>>()?;
            let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
            for row in 0..table.rows() {
                let own = cells.iter().map(|cells| cell(cells.get(row))).chain([content; 2].map(Cell::Integer));
                insertion.execute(rusqlite::params_from_iter(own)).map_err(Error::io)?;
                content += 1;
            }
        }
        Unified::as_one(&self.context.session, &features)?.tables().try_for_each(|table| alike.push(table?))?;
        Ok(alike)
    }
}

impl State for Querying {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.inputs[input].push(table)
    }

    fn finish(mut self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        const STEPS_BETWEEN_CHECKS: i32 = 100_000;
        let (database, session) = (self.settings.database()?, self.context.session.clone());
        database.execute_batch("BEGIN").map_err(Error::io)?;
        let inputs = std::mem::take(&mut self.inputs).into_iter().enumerate();
        let inputs =
            inputs.map(|(input, features)| self.load(&database, input, features)).collect::<Result<Vec<_>>>()?;
        database.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || session.check_cancelled().is_err()));
        for (output, (name, Sql(sql))) in self.settings.queries.0.iter().enumerate() {
            let outcome = results::for_each(&database, name, sql, &inputs, |table| out.send(output, table));
            self.context.session.check_cancelled().and(outcome)?;
        }
        Ok(())
    }
}
