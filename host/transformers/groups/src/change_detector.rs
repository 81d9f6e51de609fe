mod changes;

use std::sync::Arc;

use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{KeySort, Keys, Spool, keep_rows, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::join::{Join, LEFT, RIGHT};
use crate::likeness::{GeometryMatch, Likeness, Sets, numbered};

const ORIGINAL: usize = 0;
const REVISED: usize = 1;
const UPDATED: usize = 0;
const INSERTED: usize = 1;
const DELETED: usize = 2;
const UNCHANGED: usize = 3;

/// Tells how the revised features differ from the original ones.
///
/// Each feature is paired with at most one of the other input that is like it. Of those that are left, a revised one
/// with the `keys` of an original is updated. The others are inserted or deleted. It holds a number for each feature in
/// memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChangeDetector {
    /// The attributes that identify a feature. Without any, none is updated.
    #[serde(default)]
    keys: Vec<AttributePath>,
    /// The attributes to compare, if not all. With `[]`, none is.
    attributes: Option<Vec<AttributePath>>,
    /// Attributes that do not count among all.
    #[serde(default)]
    except: Vec<AttributePath>,
    /// Which ordinates must be equal, vertex by vertex.
    #[serde(default)]
    geometry: GeometryMatch,
    /// Takes missing, null and empty for three values instead of one.
    #[serde(default)]
    blanks_differ: bool,
    /// Which feature of an unchanged pair leaves.
    #[serde(default)]
    unchanged: Unchanged,
    /// Sets `fme_db_operation` to `INSERT`, `UPDATE` or `DELETE`, or with `upsert` to `UPSERT` for the first two.
    operations: Option<Operations>,
    /// A list for each updated feature's changes, with `action`, `attributeName`, `originalValue` and `revisedValue`.
    list: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Unchanged {
    #[default]
    Original,
    Revised,
    Both,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operations {
    Plain,
    Upsert,
}

impl Transformer for ChangeDetector {
    const NAME: &str = "ChangeDetector";
    const INPUTS: &[&str] = &["Original", "Revised"];
    const OUTPUTS: &[&str] = &["Updated", "Inserted", "Deleted", "Unchanged"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.attributes.is_some() && !self.except.is_empty() {
            return Err(mistake_in("except", "it cannot go with attributes"));
        }
        Ok(())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.keys.iter().chain(self.attributes.iter().flatten()).collect()
    }
}

impl Stateful for ChangeDetector {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let sides = [(); 2].map(|()| Spool::within(&context.memory).holding_at_most(context.memory.total() / 4));
        Ok(Box::new(Detecting { settings: self, context: context.clone(), sides }))
    }
}

impl ChangeDetector {
    fn likeness(&self) -> Likeness<'_> {
        let Self { attributes, except, geometry, blanks_differ, .. } = self;
        Likeness { attributes: attributes.as_deref(), except, geometry: *geometry, blanks_differ: *blanks_differ }
    }

    fn send(&self, port: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let operation = match (self.operations, port) {
            (None, _) | (_, UNCHANGED) => return out.send(port, table),
            (_, DELETED) => "DELETE",
            (Some(Operations::Upsert), _) => "UPSERT",
            (_, INSERTED) => "INSERT",
            _ => "UPDATE",
        };
        let operations = StringArray::from_iter_values(std::iter::repeat_n(operation, table.rows()));
        out.send(port, with_array(&table, "fme_db_operation", operations)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Alone,
    Unchanged,
    /// With the number of the pair's original.
    Updated(usize),
}

struct Detecting {
    settings: Arc<ChangeDetector>,
    context: Context,
    sides: [Spool; 2],
}

impl Detecting {
    /// Each table with its input and the number of its first row. The originals are numbered first.
    fn tables(&self) -> impl Iterator<Item = Result<(usize, usize, Table)>> {
        let entries =
            self.sides.iter().enumerate().flat_map(|(side, all)| all.entries().iter().map(move |own| (side, own)));
        entries.scan(0, |rows_before, (side, entry)| {
            let first = std::mem::replace(rows_before, *rows_before + entry.rows);
            Some(self.sides[side].load(entry).map(|table| (side, first, table)))
        })
    }

    fn rows(&self, side: usize) -> usize {
        self.sides[side].entries().iter().map(|entry| entry.rows).sum()
    }

    /// Pairs those that are still alone: the ones that are alike, or else the ones that only have the same keys.
    fn pair(&self, fates: &mut [Fate], must_be_alike: bool) -> Result<()> {
        let mut sets = Sets(KeySort::new(&self.context.session, &self.context.memory));
        for next in self.tables() {
            let (_, first, table) = next?;
            let identities = Keys::of_groups(&table, &self.settings.keys)?;
            let contents =
                if must_be_alike { self.settings.likeness().keys(&table)? } else { Keys::of(&[], table.rows()) };
            let rows = (0..table.rows()).filter(|row| fates[first + row] == Fate::Alone);
            sets.push(rows.map(|row| (first + row, [identities.get(row), contents.get(row)])))?;
        }
        let first_revised = self.rows(ORIGINAL);
        sets.for_each(|numbers| {
            let (originals, revised) = numbers.split_at(numbers.partition_point(|number| *number < first_revised));
            for (original, revised) in originals.iter().zip(revised) {
                let fate = if must_be_alike { Fate::Unchanged } else { Fate::Updated(*original) };
                (fates[*original], fates[*revised]) = (fate, fate);
            }
        })
    }
}

impl State for Detecting {
    fn accept(&mut self, side: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.sides[side].push(table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let (settings, mut updates) = (&self.settings, Join::new(&self.context));
        let mut fates = vec![Fate::Alone; self.rows(ORIGINAL) + self.rows(REVISED)];
        self.pair(&mut fates, true)?;
        if !settings.keys.is_empty() {
            self.pair(&mut fates, false)?;
        }
        for next in self.tables() {
            let (side, first, table) = next?;
            let fates = &fates[first..first + table.rows()];
            let those = |is_one: fn(&Fate) -> bool| {
                keep_rows(table.clone(), BooleanBuffer::from_iter(fates.iter().map(is_one)))
            };
            if settings.unchanged != [Unchanged::Revised, Unchanged::Original][side] {
                out.send(UNCHANGED, those(|fate| *fate == Fate::Unchanged)?)?;
            }
            settings.send([DELETED, INSERTED][side], those(|fate| *fate == Fate::Alone)?, out)?;
            let updated = those(|fate| matches!(fate, Fate::Updated(_)))?;
            if settings.list.is_some() {
                let pairs =
                    fates.iter().filter_map(|fate| if let Fate::Updated(pair) = fate { Some(*pair) } else { None });
                updates.push([RIGHT, LEFT][side], updated, numbered(pairs))?;
            } else if side == REVISED {
                settings.send(UPDATED, updated, out)?;
            }
        }
        let Some(list) = &settings.list else { return Ok(()) };
        updates.takes_geometry = settings.geometry != GeometryMatch::None;
        let listed = |revised: &Table, original: &Table| changes::listed(&settings.likeness(), list, original, revised);
        updates.for_each(|pairs| settings.send(UPDATED, listed(&pairs.left, &pairs.right)?, out)).map(drop)
    }
}
