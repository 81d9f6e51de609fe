//! Writes layers to a new file, or to an existing one in transactions.
//!
//! The pool encodes rows as SQLite records. In a new file they go straight into b-tree pages, which is several times
//! faster than inserting them. Rows for an existing file, and rows whose keys do not ascend, wait in a scratch file and
//! are inserted at the end or at a commit. Tables are declared last either way, when it is known what they hold.
//! Rows that are matched by a key, or that a table may refuse, take another way: see [`change`].

mod append;
mod btree;
mod change;
mod connection;
mod core_tables;
mod declare;
mod encode;
mod extent;
mod facts;
mod insert;
mod output;
mod pages;
mod plain;
mod plan;
pub mod record;
mod remove;
mod rtree;
mod rules;
mod schema_rows;
mod settle;
mod store;
mod systems;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use geoferry_plugin::{Context, Error, Mode, Operations, OrderedTasks, Result, Table, Target, Writer, WriterSupport};
use geoferry_sorting::Spill;
use rusqlite::Connection;

use self::change::Changes;
use self::connection::{begin, commit, open_existing, open_new};
use self::encode::Encoded;
use self::output::Output;
use self::pages::PageFile;
use self::plan::Plan;
use self::settle::Settling;
use self::systems::Systems;
use crate::is_plain;
use crate::sqlite::Explained;

/// More tasks than this at once would only take memory: one thread writes what they make.
const MOST_TASKS: usize = 6;

enum Destination {
    NewFile(PageFile),
    /// Also a new file whose rows are matched by a key, since that takes SQL.
    Existing(Connection),
    Closed,
}

pub struct GeoPackageWriter {
    context: Context,
    target: Arc<Target>,
    tasks: OrderedTasks<(usize, Option<Table>, Encoded)>,
    queued: usize,
    outputs: Vec<Output>,
    /// The place of each layer among the outputs.
    places: HashMap<String, usize>,
    /// The names of their tables, in lower case.
    tables: HashSet<String>,
    systems: Systems,
    spill: Arc<Spill>,
    destination: Destination,
}

impl Writer for GeoPackageWriter {
    const SUPPORTS: &'static [WriterSupport] = &[
        WriterSupport::InPlace,
        WriterSupport::Append,
        WriterSupport::Upsert,
        WriterSupport::Curves,
        WriterSupport::UtcOffsets,
    ];

    fn open(target: &Target, context: &Context) -> Result<Self> {
        let path = target.path();
        let connection =
            if target.in_place { open_existing(path, context)? } else { open_new(path, "mode=rwc", context)? };
        let mut systems = Systems::default();
        if !is_plain(context) {
            core_tables::ensure(&connection, target.in_place)?;
            systems = Systems::load(&connection)?;
        }
        let destination = if target.in_place {
            Destination::Existing(connection)
        } else {
            commit(connection)?;
            match target.keys.is_empty() && !is_plain(context) {
                true => Destination::NewFile(PageFile::open(path)?),
                false => Destination::Existing(open_existing(path, context)?),
            }
        };
        Ok(Self {
            context: context.clone(),
            target: Arc::new(target.clone()),
            tasks: OrderedTasks::new(context),
            queued: 0,
            outputs: Vec::new(),
            places: HashMap::new(),
            tables: HashSet::new(),
            systems,
            spill: Arc::new(Spill::new(&context.scratch_folder()?)?),
            destination,
        })
    }

    fn write(&mut self, table: Table) -> Result<()> {
        let index = self.output_for(&table).map_err(|error| error.in_layer(&table.layer().name))?;
        self.outputs[index].is_unsettled = true;
        let (plan, target, context) = (self.outputs[index].plan.clone(), self.target.clone(), self.context.clone());
        self.tasks.push(move || {
            let (table, operations) = match operations_of(&table, &target, &context)? {
                Some(operations) => (operations.table, Some(operations.rows)),
                None => (table, None),
            };
            let encoded = encode::encode(&table, operations.as_deref(), &plan, &context)?;
            // Only rows that take effect one by one can still be losses.
            Ok((index, plan.is_row_by_row().then_some(table), encoded))
        });
        self.queued += 1;
        while self.tasks.is_full() || self.queued >= MOST_TASKS {
            self.store_next()?;
        }
        Ok(())
    }

    fn start_transaction(&mut self) -> Result<()> {
        if let Destination::Existing(connection) = &self.destination { begin(connection) } else { Ok(()) }
    }

    /// A new file is staged, so nothing of it can last until it is published whole.
    fn commit_transaction(&mut self) -> Result<()> {
        if !self.target.in_place {
            return Ok(());
        }
        self.settle()?;
        if let Destination::Existing(connection) = &self.destination {
            connection.execute_batch("COMMIT").explained()?;
        }
        self.spill.clear()
    }

    fn rollback_transaction(&mut self) -> Result<()> {
        self.discard()
    }

    fn finish(&mut self) -> Result<()> {
        self.settle()?;
        let Destination::Existing(connection) = &self.destination else { return Ok(()) };
        self.outputs.iter().flat_map(|output| &output.changes).try_for_each(|changes| changes.finish(connection))?;
        // A full disk or a reader's lock shows now, not when the job's other outputs are already published.
        connection.cache_flush().explained()?;
        if self.target.in_place { Ok(()) } else { self.publish() }
    }

    fn abort(&mut self) {
        // Closing a connection rolls its transaction back.
        self.destination = Destination::Closed;
    }

    fn publish(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.destination, Destination::Closed) {
            Destination::Existing(connection) => commit(connection),
            _ => Ok(()),
        }
    }

    fn discard(&mut self) -> Result<()> {
        self.abort();
        Ok(())
    }
}

impl GeoPackageWriter {
    fn output_for(&mut self, table: &Table) -> Result<usize> {
        let layer = table.layer();
        if let Some(index) = self.places.get(&layer.name) {
            return Ok(*index);
        }
        let wanted = if is_plain(&self.context) { layer.name.clone() } else { plan::table_name(&layer.name) };
        let mut names = std::iter::once(wanted.clone()).chain((2u64..).map(|number| format!("{wanted}_{number}")));
        let name = names.find(|name| self.tables.insert(name.to_lowercase())).unwrap_or_default();
        if name != layer.name {
            self.context.warn(&format!("the layer \"{}\" is written as \"{name}\"", layer.name));
        }
        let keyed = operations_of(&table.slice(0, 0), &self.target, &self.context)?;
        let (layer, keys) = keyed.map_or((layer.clone(), Vec::new()), |it| (it.table.layer().clone(), it.keys));
        let is_plain = is_plain(&self.context);
        let is_added_to = is_plain || matches!(self.target.mode, Mode::Append | Mode::Upsert);
        let existing = if let Destination::Existing(connection) = &self.destination { Some(connection) } else { None };
        let has_layer = existing.map(|connection| match is_plain {
            true => plain::ensure_table(connection, &name, &layer, self.target.mode, &self.context).map(|()| true),
            false => append::has_layer(connection, &name),
        });
        let has_layer = has_layer.transpose()?;
        if has_layer == Some(false) && !keys.is_empty() {
            self.context
                .warn(&format!("the GeoPackage had no layer \"{name}\" to update; --merge NAME chooses another"));
        }
        let mut output = Output::new(match &self.destination {
            Destination::Existing(connection) if has_layer == Some(true) && is_added_to => {
                if self.target.mode == Mode::Append && self.context.flag("EMPTY_FIRST", false) {
                    append::empty(connection, &name)?;
                }
                append::plan(connection, &name, &layer, keys, &self.context)?
            }
            _ => Plan::for_new_table(name, &layer, keys, &mut self.systems, &self.context)?,
        });
        if let (Destination::Existing(connection), true) = (&self.destination, output.plan.is_row_by_row()) {
            if output.awaits_creation() {
                remove::layer(connection, &output.plan.table)?;
                self.systems.save(connection, &self.context)?;
                declare::new_layer(connection, &mut output)?;
            }
            output.changes = Some(Changes::new(connection, &output.plan, self.outputs.len())?);
        }
        self.places.insert(layer.name.clone(), self.outputs.len());
        self.outputs.push(output);
        Ok(self.outputs.len() - 1)
    }

    fn store_next(&mut self) -> Result<()> {
        let Some((index, table, encoded)) = self.tasks.pop()? else { return Ok(()) };
        self.queued -= 1;
        let output = &mut self.outputs[index];
        match (&mut self.destination, table) {
            (Destination::Existing(connection), Some(table)) => output
                .change(connection, &table, &encoded, &self.spill, &self.context)
                .map_err(|error| error.in_layer(&output.plan.table)),
            (Destination::NewFile(pages), _) => output.add(&encoded, Some(pages), &self.spill),
            _ => output.add(&encoded, None, &self.spill),
        }
    }

    /// Puts all rows so far into their layers. That completes a new file; a failure closes either kind.
    fn settle(&mut self) -> Result<()> {
        while !self.tasks.is_empty() {
            self.store_next()?;
        }
        let outputs = self.outputs.iter_mut().filter(|output| output.is_unsettled).collect();
        let settling = Settling { outputs, systems: &mut self.systems, spill: &self.spill, context: &self.context };
        match std::mem::replace(&mut self.destination, Destination::Closed) {
            Destination::NewFile(pages) => settling.into_new(self.target.path(), pages),
            Destination::Existing(connection) => {
                begin(&connection)?;
                settling.into_existing(&connection)?;
                self.destination = Destination::Existing(connection);
                Ok(())
            }
            Destination::Closed => Err(Error::bug("the GeoPackage is already closed")),
        }
    }
}

fn operations_of(table: &Table, target: &Target, context: &Context) -> Result<Option<Operations>> {
    (!target.keys.is_empty()).then(|| Operations::of(table, target, context)).transpose()
}
