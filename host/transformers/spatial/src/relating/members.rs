//! Features in memory that give their attributes to others.

use std::ops::Range;
use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_formats::Session;
use geoferry_tables::{Accumulation, Conflict, Merge, Merging, Summary, as_one, gather, with_geometry};

/// Features that are known by their number.
pub(crate) struct Members {
    /// All of one layer, and at least one.
    attributes: Vec<Table>,
    /// For each feature, its table and its row there.
    pub places: Vec<(u32, u32)>,
}

/// For each row of a table, the numbers of some members.
#[derive(Default)]
pub(crate) struct Matches {
    pub numbers: Vec<usize>,
    ends: Vec<usize>,
}

/// What a feature gets of its matches.
pub(crate) struct Gift<'a> {
    pub merge: Option<Merge>,
    pub prefix: &'a str,
    pub conflict: Conflict,
    pub list: Option<&'a String>,
    pub list_attributes: &'a [AttributePath],
}

impl Matches {
    /// Ends the matches of a row.
    pub fn end_row(&mut self) {
        self.ends.push(self.numbers.len());
    }

    pub fn ends(&self) -> &[usize] {
        &self.ends
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        [0].into_iter().chain(self.ends.iter().copied()).zip(&self.ends).map(|(start, end)| start..*end)
    }
}

impl Members {
    pub fn new(tables: &[Table], session: &Session) -> Result<Self> {
        let mut attributes =
            as_one(session, tables.iter().map(|table| with_geometry(table, None)).collect::<Result<_>>()?)?;
        attributes.extend(tables.is_empty().then(|| Table::empty(Arc::new(Layer::new("", Vec::new(), None)))));
        let places =
            tables.iter().zip(0..).flat_map(|(table, index)| (0..table.rows() as u32).map(move |row| (index, row)));
        Ok(Self { attributes, places: places.collect() })
    }

    pub fn tables(&self) -> &[Table] {
        &self.attributes
    }

    /// Their attributes, without geometry.
    pub fn rows(&self, numbers: &[usize]) -> Result<Table> {
        let place = |number: &usize| (self.places[*number].0 as usize, self.places[*number].1 as usize);
        gather(&self.attributes, &Vec::from_iter(numbers.iter().map(place)))
    }
}

impl Gift<'_> {
    pub fn is_any(&self) -> bool {
        self.merge.is_some() || self.list.is_some()
    }

    pub fn give(&self, to: Table, from: &Members, matches: &Matches) -> Result<Table> {
        if self.is_any() { self.give_rows(to, &from.rows(&matches.numbers)?, &matches.ends) } else { Ok(to) }
    }

    /// Each attribute is that of the first match which has it.
    pub fn give_rows(&self, mut to: Table, matches: &Table, ends: &[usize]) -> Result<Table> {
        if let Some(mode) = self.merge {
            let incoming = Summary { accumulation: Accumulation::Merge, ..Summary::default() }.of(matches, ends)?;
            to = Merging { mode, prefix: self.prefix, conflict: self.conflict, ignore_nulls: false }
                .apply(&to, &incoming)?;
        }
        if self.list.is_some() {
            let list_attributes = self.list_attributes.iter().map(AttributePath::to_string).collect();
            let lists =
                Summary { list: self.list.cloned(), list_attributes, ..Summary::default() }.of(matches, ends)?;
            to = Merging { conflict: Conflict::Incoming, ..Merging::default() }.apply(&to, &lists)?;
        }
        Ok(to)
    }
}
