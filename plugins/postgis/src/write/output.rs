//! One table while it is written.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::SinkExt;
use geoferry_plugin::{Error, Loss, Mode, Operation, Result, Table};

use super::declare;
use super::design;
use super::encode::{Encoded, code};
use super::fitting::Fitting;
use super::plan::{Circumstances, Plan};
use super::staging::Staging;
use crate::column_type::ColumnType;
use crate::failure::{copied_row, explained};
use crate::session::{Session, field};
use crate::sql::{list, literal, quoted};

const MESSAGE_BYTES: usize = 256 << 10;

pub struct Output {
    pub plan: Arc<Plan>,
    pub layer_name: String,
    staging: Option<Staging>,
    /// The statements that build its key and indexes.
    completion: Vec<String>,
    /// An index for finding rows by their key, which the table did not have and is not to keep.
    passing_index: Option<String>,
    /// For each of the plan's columns.
    fittings: Vec<Fitting>,
    rows_given: u64,
    is_settled: bool,
}

impl Output {
    /// Makes the table ready for the layer that `first` belongs to. `number` is unique within the session.
    pub fn open(
        session: &Session,
        table: String,
        first: &Table,
        keys: &[usize],
        mode: Mode,
        number: usize,
    ) -> Result<Self> {
        let mut wanted = design::columns(first, &session.context);
        let query =
            "SELECT relkind IN ('r', 'p'), NOT row_security_active(oid) FROM pg_class WHERE oid = to_regclass($1)";
        let existing =
            session.rows(query, &[&table])?.pop().map(|row| Ok::<_, Error>((field(&row, 0)?, field(&row, 1)?)));
        let existing: Option<(bool, bool)> = existing.transpose()?;
        let mut completion = match (existing, mode) {
            (None, _) => declare::create(session, &table, &wanted)?,
            (_, Mode::Create) => {
                return Err(Error::data(format!("{table} already exists; choose --mode replace, append or upsert")));
            }
            (Some((true, _)), Mode::Replace) => declare::replace(session, &table, &mut wanted)?,
            (_, Mode::Replace) => return Err(Error::data(format!("{table} is not a table, so it is not replaced"))),
            (_, Mode::Append) if session.context.flag("EMPTY_FIRST", false) => {
                session.run(&format!("TRUNCATE {table}")).map(|_| Vec::new())?
            }
            _ => Vec::new(),
        };
        let is_fresh = existing.is_none() || mode == Mode::Replace;
        let takes_copy = existing.is_none_or(|(is_table, is_unguarded)| is_table && is_unguarded);
        let plan = Plan::new(session, table, &wanted, Circumstances { is_fresh, takes_copy, keys })?;
        for own in plan.columns.iter().filter(|own| matches!(own.column.column_type, ColumnType::Text(_))) {
            let attribute = own.attribute.map(|index| &first.layer().attributes[index]);
            attribute.map_or(Ok(()), |attribute| session.context.check_text_target(attribute, own.is_key))?;
        }
        let staging = plan.is_staged.then(|| Staging::new(&plan, number));
        staging.iter().try_for_each(|staging| session.run(&staging.creation))?;
        let is_table = existing.is_none_or(|(is_table, _)| is_table);
        let passing_index = if is_table { index_keys(session, &plan, is_fresh, &mut completion)? } else { None };
        Ok(Self {
            layer_name: first.layer().name.clone(),
            staging,
            completion,
            passing_index,
            fittings: plan.columns.iter().map(|_| Fitting::default()).collect(),
            rows_given: 0,
            is_settled: false,
            plan: Arc::new(plan),
        })
    }

    pub fn store(&mut self, session: &Session, encoded: Encoded) -> Result<()> {
        let Encoded { table, bytes, rows, types, too_narrow } = encoded;
        let rows_before = self.rows_given;
        (self.rows_given, self.is_settled) = (rows_before + table.rows() as u64, false);
        if rows.is_empty() {
            return Ok(());
        }
        for (index, own) in self.plan.columns.iter().enumerate() {
            self.fittings[index].admit(session, &self.plan.table, own, types[index], too_narrow[index])?;
        }
        let columns = || list(self.plan.columns.iter().map(|own| quoted(&own.column.name)));
        let place = self
            .staging
            .as_ref()
            .map_or_else(|| format!("{} ({})", self.plan.table, columns()), |own| own.table.clone());
        session.wait(copy(session, &place, bytes.into()))?.map_err(|error| {
            match copied_row(&error).and_then(|line| rows.get(usize::try_from(line).ok()?.checked_sub(1)?)) {
                Some(row) => explained(error).at_row(rows_before + u64::from(*row) + 1),
                None => explained(error),
            }
        })?;
        self.staging.as_ref().map_or(Ok(()), |staging| apply(session, staging, &table))
    }

    /// Leaves the table fit to be committed. Only at the end is it known what its geometry columns hold.
    pub fn settle(&mut self, session: &Session, is_last: bool) -> Result<()> {
        if is_last {
            for (fitting, own) in self.fittings.iter().zip(&self.plan.columns) {
                fitting.finish(session, &self.plan.table, own)?;
            }
            self.passing_index.take().map_or(Ok(()), |index| session.run(&format!("DROP INDEX {index}")))?;
        }
        if std::mem::replace(&mut self.is_settled, true) {
            return Ok(());
        }
        self.completion.drain(..).try_for_each(|statement| session.run(&statement))?;
        // A sequence does not notice the numbers that are given to its column.
        for column in self.plan.columns.iter().map(|own| &own.column) {
            let Some(sequence) = column.sequence.as_deref().map(literal) else { continue };
            let greatest = format!("max({})", quoted(&column.name));
            let advance = format!(
                "SELECT setval({sequence}, {greatest}) FROM {} HAVING {greatest} > coalesce(pg_sequence_last_value({sequence}), 0)",
                self.plan.table
            );
            if let Err(refusal) = session.attempt(&advance)? {
                session.context.warn(&format!(
                    "the sequence of \"{}\" may lag behind: {}",
                    column.name,
                    refusal.message()
                ));
            }
        }
        Ok(())
    }
}

/// Without an index, each row would cost a pass over the table. Returns the one that is to be dropped again.
fn index_keys(session: &Session, plan: &Plan, is_fresh: bool, completion: &mut Vec<String>) -> Result<Option<String>> {
    let keys = Vec::from_iter(plan.columns.iter().filter(|own| own.is_key).map(|own| &own.column.name));
    if keys.is_empty() {
        return Ok(None);
    }
    let (table, columns) = (&plan.table, list(keys.iter().map(|key| quoted(key))));
    if let Some(index) = completion.iter().position(|own| own.ends_with(&format!("PRIMARY KEY ({columns})"))) {
        session.run(&completion.remove(index))?;
    }
    for key in keys {
        if declare::is_indexed(session, table, key)? {
            return Ok(None);
        }
    }
    if is_fresh {
        return session.run(&format!("CREATE INDEX ON {table} ({columns})")).map(|()| None);
    }
    let query =
        "SELECT relnamespace::regnamespace::text, 'geoferry_keys_' || oid FROM pg_class WHERE oid = $1::text::regclass";
    let row = session.row(query, &[table])?;
    let (schema, name): (String, String) = (field(&row, 0)?, field(&row, 1)?);
    let created = session.attempt(&format!("CREATE INDEX {name} ON {table} ({columns})"))?;
    if created.is_err() {
        session.context.warn(&format!("{table} has no index on {columns}, so matching rows is slow"));
    }
    Ok(created.ok().map(|()| format!("{schema}.{name}")))
}

async fn copy(session: &Session, place: &str, bytes: Bytes) -> Result<u64, tokio_postgres::Error> {
    let mut sink = pin!(session.client().copy_in(&format!("COPY {place} FROM STDIN (FORMAT binary)")).await?);
    for part in bytes.chunks(MESSAGE_BYTES) {
        sink.feed(bytes.slice_ref(part)).await?;
    }
    sink.finish().await
}

fn apply(session: &Session, staging: &Staging, table: &Table) -> Result<()> {
    for unmatched in session.rows(&staging.application, &[])? {
        if field::<i16>(&unmatched, 1)? == code(Operation::Delete) {
            session.context.adapted("deletes matched no row", 1);
        } else {
            // Nothing of the row was written, which is the only verdict that a whole row can get.
            let row = field::<i32>(&unmatched, 0)? as usize;
            let _ = session.context.report_loss(table, row, Loss::of_row("the update matches no row"))?;
        }
    }
    session.run(&format!("TRUNCATE {}", staging.table))
}
