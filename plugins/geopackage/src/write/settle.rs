//! Makes layers of the rows that have been encoded, at the end or at a commit.

use std::path::Path;
use std::sync::Arc;

use geoferry_plugin::{Context, Error, Result};
use geoferry_sorting::Spill;
use rusqlite::Connection;

use super::connection::{commit, open_new};
use super::output::Output;
use super::pages::{self, PageFile};
use super::schema_rows::{SetAside, batch_size};
use super::systems::Systems;
use super::{declare, insert, remove};
use crate::liveness::keep_alive;
use crate::sqlite::Queries;

pub struct Settling<'a> {
    pub outputs: Vec<&'a mut Output>,
    pub systems: &'a mut Systems,
    pub spill: &'a Arc<Spill>,
    pub context: &'a Context,
}

impl Settling<'_> {
    /// Leaves the transaction open.
    pub fn into_existing(self, connection: &Connection) -> Result<()> {
        for output in self.outputs.iter().filter(|output| output.awaits_creation()) {
            remove::layer(connection, &output.plan.table)?;
        }
        self.systems.save(connection, self.context)?;
        let (size, mut set_aside) = (batch_size(connection)?, SetAside::default());
        let (mut created, mut others): (Vec<_>, Vec<_>) = self.outputs.into_iter().partition(|it| it.awaits_creation());
        declare_all(connection, &mut others, false)?;
        complete_all(connection, &mut others, self.spill, self.context)?;
        let is_many = created.len() > size;
        for batch in created.chunks_mut(size) {
            declare_all(connection, batch, is_many)?;
            complete_all(connection, batch, self.spill, self.context)?;
            if is_many {
                set_aside.take(connection, batch)?;
            }
        }
        set_aside.restore(connection)
    }

    /// Has SQLite create the tables empty, and then puts the roots of the finished b-trees in the place of theirs.
    pub fn into_new(mut self, path: &Path, mut pages: PageFile) -> Result<()> {
        let roots = self.outputs.iter_mut().map(|output| output.finish_trees(&mut pages, self.spill, self.context));
        let roots = roots.collect::<Result<Vec<_>>>()?;
        pages.close()?;
        let mut connection = open_new(path, "mode=rw", self.context)?;
        self.systems.save(&connection, self.context)?;
        let (size, mut set_aside) = (batch_size(&connection)?, SetAside::default());
        let is_many = self.outputs.len() > size;
        for (batch, roots) in self.outputs.chunks_mut(size).zip(roots.chunks(size)) {
            declare_all(&connection, batch, is_many)?;
            let numbered = roots.iter().flatten().map(|(table, root)| {
                let mut page = Vec::new();
                self.spill.read(root, &mut page)?;
                Ok((root_page(&connection, table)?, page))
            });
            let numbered = numbered.collect::<Result<Vec<_>>>()?;
            commit(connection)?;
            pages::overwrite(path, &numbered)?;
            connection = open_new(path, "mode=rw", self.context)?;
            complete_all(&connection, batch, self.spill, self.context)?;
            if is_many {
                set_aside.take(&connection, batch)?;
            }
        }
        set_aside.restore(&connection)?;
        commit(connection)
    }
}

fn root_page(connection: &Connection, table: &str) -> Result<u32> {
    let sql = "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?";
    let number = connection.first(sql, [table], |row| row.get(0))?;
    number.ok_or_else(|| Error::bug(format!("the table {table} was not created")))
}

fn declare_all(connection: &Connection, outputs: &mut [&mut Output], are_set_aside: bool) -> Result<()> {
    outputs.iter_mut().filter(|output| output.plan.is_new).try_for_each(|output| {
        // Adding entries to those in pages takes SQLite's own R-tree.
        let is_packed_once = output.rows_stored == 0 || output.waiting.is_empty();
        output.has_bare_index = are_set_aside && output.plan.wants_index && is_packed_once;
        declare::new_layer(connection, output).map_err(|error| error.in_layer(&output.plan.table))
    })
}

fn complete_all(
    connection: &Connection,
    outputs: &mut [&mut Output],
    spill: &Arc<Spill>,
    context: &Context,
) -> Result<()> {
    outputs.iter_mut().try_for_each(|output| {
        keep_alive(context)?;
        insert::waiting_rows(connection, output, spill, context)
            .and_then(|()| output.changes.iter_mut().try_for_each(|changes| changes.settle(connection, spill, context)))
            .and_then(|()| if crate::is_plain(context) { Ok(()) } else { declare::update(connection, output) })
            .map_err(|error| error.in_layer(&output.plan.table))?;
        output.settled(context);
        Ok(())
    })
}
