use std::sync::Arc;

use arrow_array::Int64Array;
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Conflict, KeySort, Merging, Spool, Summary, keep_rows, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::join::{Join, LEFT, RIGHT};
use crate::likeness::{GeometryMatch, Likeness, Sets, numbered};
use crate::summarising::names;

const MATCHED: usize = 0;
const SINGLE_MATCHED: usize = 1;
const NOT_MATCHED: usize = 2;

/// Finds the sets of features that are alike.
///
/// `Matched` gives each feature that is like another, and `SingleMatched` the first of each set. Features keep their
/// order. It holds a number for each feature in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Matcher {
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
    /// An attribute for the number of the set. Sets are numbered in the order of their first features.
    id_attribute: Option<String>,
    /// The number of the first set.
    #[serde(default)]
    first_id: u32,
    /// An attribute at `SingleMatched` for the size of the set.
    count_attribute: Option<String>,
    /// A list at `SingleMatched` with an element for each feature of the set.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
}

impl Transformer for Matcher {
    const NAME: &str = "Matcher";
    const OUTPUTS: &[&str] = &["Matched", "SingleMatched", "NotMatched"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.attributes.is_some() && !self.except.is_empty() {
            return Err(mistake_in("except", "it cannot go with attributes"));
        }
        Ok(())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().flatten().chain(&self.list_attributes).collect()
    }
}

impl Stateful for Matcher {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let spool = Spool::within(&context.memory).holding_at_most(context.memory.total() / 2);
        let sets = Sets(KeySort::new(&context.session, &context.memory));
        Ok(Box::new(Matching { settings: self, context: context.clone(), spool, sets, rows: 0 }))
    }
}

struct Matching {
    settings: Arc<Matcher>,
    context: Context,
    spool: Spool,
    sets: Sets,
    rows: usize,
}

impl State for Matching {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let Matcher { attributes, except, geometry, blanks_differ, .. } = &*self.settings;
        let likeness =
            Likeness { attributes: attributes.as_deref(), except, geometry: *geometry, blanks_differ: *blanks_differ };
        self.sets.push((self.rows..).zip(likeness.keys(&table)?.iter().map(|key| [key, &[]])))?;
        self.rows += table.rows();
        self.spool.push(table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, spool, sets, rows } = *self;
        // For each feature that is like another, the number of the first of them.
        let (mut leaders, mut all_leaders) = (vec![None; rows], Vec::new());
        sets.for_each(|numbers| {
            if let [leader, _, ..] = numbers {
                numbers.iter().for_each(|number| leaders[*number] = Some(*leader));
                all_leaders.push(*leader);
            }
        })?;
        all_leaders.sort_unstable();
        let id = |leader: &usize| all_leaders.partition_point(|own| own < leader) as i64 + i64::from(settings.first_id);
        let (mut singles, mut first) = (Join::new(&context), 0);
        let describes_sets = settings.count_attribute.is_some() || settings.list.is_some();
        for table in spool.tables() {
            let table = table?;
            let own = &leaders[first..first + table.rows()];
            let is_matched = BooleanBuffer::from_iter(own.iter().map(Option::is_some));
            out.send(NOT_MATCHED, keep_rows(table.clone(), !&is_matched)?)?;
            let mut matched = keep_rows(table, is_matched)?;
            if let Some(name) = &settings.id_attribute {
                matched = with_array(&matched, name, Int64Array::from_iter_values(own.iter().flatten().map(id)))?;
            }
            let leads = || (first..).zip(own).filter_map(|(number, leader)| Some((number, (*leader)? == number)));
            let firsts = keep_rows(matched.clone(), leads().map(|(_, is_first)| is_first).collect())?;
            if describes_sets {
                singles.push(LEFT, firsts, numbered(leads().filter(|own| own.1).map(|(number, _)| number)))?;
                singles.push(RIGHT, matched.clone(), numbered(own.iter().flatten().copied()))?;
            } else {
                out.send(SINGLE_MATCHED, firsts)?;
            }
            out.send(MATCHED, matched)?;
            first += own.len();
        }
        if !describes_sets {
            return Ok(());
        }
        let (count, list) = (settings.count_attribute.clone(), settings.list.clone());
        let about = Summary { count, list, list_attributes: names(&settings.list_attributes), ..Summary::default() };
        let merging = Merging { conflict: Conflict::Incoming, ..Merging::default() };
        singles
            .for_each(|sets| out.send(SINGLE_MATCHED, merging.apply(&sets.left, &about.of(&sets.right, &sets.ends)?)?))
            .map(drop)
    }
}
