//! The rows that an expression is worked out for, and the warnings that they cause.

use std::cell::RefCell;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Table};
use geoferry_formats::{RowOrigin, Session};

use crate::path::AttributePath;

/// Kernels work out every row, which is quicker than picking some. Only rows that count may warn or fail.
#[derive(Clone)]
pub struct Scope<'a> {
    pub table: &'a Table,
    /// What `@CurrentAttribute()` names.
    pub current: Option<&'a AttributePath>,
    /// There SQL can also name parts of lists, and `fme_feature_type` and its like.
    pub is_in_workspace: bool,
    warnings: &'a Warnings,
    /// `None` is all of them.
    counting: Option<BooleanBuffer>,
}

impl<'a> Scope<'a> {
    pub fn new(table: &'a Table, current: Option<&'a AttributePath>, warnings: &'a Warnings) -> Self {
        Self { table, current, is_in_workspace: true, warnings, counting: None }
    }

    pub fn for_filter(table: &'a Table, warnings: &'a Warnings) -> Self {
        Self { is_in_workspace: false, ..Self::new(table, None, warnings) }
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The scope in which no others count than these.
    pub fn within(&self, rows: &BooleanBuffer) -> Self {
        let counting = self.counting.as_ref().map_or_else(|| rows.clone(), |counting| counting & rows);
        Self { counting: Some(counting), ..self.clone() }
    }

    pub fn counts(&self, row: usize) -> bool {
        self.counting.as_ref().is_none_or(|counting| counting.value(row))
    }

    /// The warning is `words` joined. It comes in parts, so that no text is built for each row.
    #[cold]
    pub fn warn(&self, row: usize, words: &[&str]) {
        if !self.counts(row) {
            return;
        }
        let Tally { has_warned, counts } = &mut *self.warnings.0.borrow_mut();
        has_warned.resize(self.rows(), false);
        // What follows from a row's first fault is no news.
        if std::mem::replace(&mut has_warned[row], true) {
            return;
        }
        let is_same = |text: &str| words.iter().try_fold(text, |rest, word| rest.strip_prefix(word)) == Some("");
        match counts.iter_mut().find(|(text, _)| is_same(text)) {
            Some((_, count)) => *count += 1,
            None => counts.push((words.concat(), 1)),
        }
    }

    /// Fails, unless the row does not count.
    #[cold]
    pub fn fail(&self, row: usize, error: impl FnOnce() -> Error) -> Result<()> {
        if self.counts(row) { Err(RowOrigin::place_in(self.table, error(), Some(row))) } else { Ok(()) }
    }
}

/// The warnings of one expression for one table.
#[derive(Default)]
pub struct Warnings(RefCell<Tally>);

#[derive(Default)]
struct Tally {
    has_warned: Vec<bool>,
    counts: Vec<(String, u64)>,
}

impl Warnings {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().counts.is_empty()
    }

    pub fn tell(self, session: &Session) {
        self.0.into_inner().counts.iter().for_each(|(text, count)| session.warn(text, *count));
    }
}
