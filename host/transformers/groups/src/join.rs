//! Matches the rows of two inputs by key. The result is the same whether the right one fits in memory or not.

mod by_hashing;
mod by_sorting;
mod keys;

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use geoferry_data::{GeometryBuilder, Result, Table};
use geoferry_formats::RowOrigin;
use geoferry_geometry::TypeSet;
use geoferry_graph::Context;
use geoferry_tables::{CommonCrs, KeyedSpool, Keys, Spool, Unified, with_geometry};

pub(crate) use self::keys::{Compare, JoinKeys, ValuePair};

pub(crate) const LEFT: usize = 0;
pub(crate) const RIGHT: usize = 1;

/// Matches are given in portions of about so many, however often a key is repeated.
const ENOUGH_MATCHES: usize = 8192;

pub(crate) struct Join {
    context: Context,
    sides: [KeyedSpool; 2],
    /// A left row gets only the first right row that has its key.
    pub takes_first_only: bool,
    pub takes_geometry: bool,
}

/// Some left rows, with the right rows that match each, in their order.
pub(crate) struct Matches {
    pub left: Table,
    pub right: Table,
    /// For each left row, the row in `right` after its last.
    pub ends: Vec<usize>,
}

/// What became of each right row.
pub(crate) struct Usage {
    pub is_matched: BooleanBufferBuilder,
    /// An earlier row has its key.
    pub is_repeated: BooleanBufferBuilder,
}

trait Matcher {
    /// Takes the keys of the next left table.
    fn begin(&mut self, keys: &Keys);

    /// The matches of the first of these rows of that table, and perhaps of more.
    fn matches(&mut self, rows: Range<usize>) -> Result<(Table, Vec<usize>)>;

    fn into_usage(self: Box<Self>) -> Usage;
}

impl Usage {
    fn of_none(rows: usize) -> Self {
        let unset = || {
            let mut bits = BooleanBufferBuilder::new(rows);
            bits.append_n(rows, false);
            bits
        };
        Self { is_matched: unset(), is_repeated: unset() }
    }
}

impl Matches {
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        [0].into_iter().chain(self.ends.iter().copied()).zip(&self.ends).map(|(start, end)| start..*end)
    }

    pub fn have_some(&self) -> BooleanBuffer {
        self.ranges().map(|rows| !rows.is_empty()).collect()
    }
}

impl Join {
    pub fn new(context: &Context) -> Self {
        let sides = [(); 2].map(|()| KeyedSpool::within(&context.memory));
        Self { context: context.clone(), sides, takes_first_only: false, takes_geometry: false }
    }

    pub fn push(&mut self, side: usize, table: Table, keys: Keys) -> Result<()> {
        self.sides[side].push(table, keys)
    }

    pub fn tables(&self, side: usize) -> &Spool {
        &self.sides[side].tables
    }

    /// Goes through the left rows in their order.
    pub fn for_each(&self, mut visit: impl FnMut(Matches) -> Result<()>) -> Result<Usage> {
        let (context, [left, right]) = (&self.context, &self.sides);
        let unified = Unified::as_one(&context.session, &right.tables)?;
        let tables =
            unified.tables().map(|table| if self.takes_geometry { table } else { with_geometry(&table?, None) });
        let mut lease = context.memory.lease();
        let fits = right.tables.bytes() == right.tables.bytes_held() && lease.covers(by_hashing::bytes_for(right));
        let mut matcher: Box<dyn Matcher> = match fits {
            true => Box::new(by_hashing::Hashed::new(tables, right, self.takes_first_only)?),
            false => Box::new(by_sorting::Merged::new(context, tables, &self.sides, self.takes_first_only)?),
        };
        for keyed in left.iter() {
            let ((table, keys), mut start) = (keyed?, 0);
            matcher.begin(&keys);
            while start < table.rows().max(1) {
                context.session.check_cancelled()?;
                let (right, ends) = matcher.matches(start..table.rows())?;
                let left = RowOrigin::slice(&table, start..start + ends.len());
                start += ends.len().max(1);
                visit(Matches { left, right, ends })?;
            }
        }
        Ok(matcher.into_usage())
    }

    /// Each right table as it came, with the number of its first row.
    pub fn right_tables(&self) -> impl Iterator<Item = Result<(Table, usize)>> {
        self.sides[RIGHT].tables.tables().scan(0, |rows_before, table| {
            Some(table.map(|table| {
                let first = std::mem::replace(rows_before, *rows_before + table.rows());
                (table, first)
            }))
        })
    }
}

/// Gives `table` the geometry of each row of `preferred`, or where that has none, of `other`.
pub(crate) fn with_geometry_of(table: &Table, preferred: &Table, other: &Table) -> Result<Table> {
    let own = |of: &Table| of.layer().geometry.clone().zip(of.geometry().cloned());
    let (Some((mut field, _)), Some((other_field, _))) = (own(preferred), own(other)) else {
        return with_geometry(table, own(preferred).or_else(|| own(other)));
    };
    if (0..table.rows()).all(|row| preferred.wkb(row).is_some() || other.wkb(row).is_none()) {
        return with_geometry(table, own(preferred));
    }
    let mut crs = CommonCrs::default();
    crs.check(preferred).and_then(|()| crs.check(other))?;
    field.crs = crs.definition().map(str::to_owned);
    let is_unknown = field.types.is_empty() || other_field.types.is_empty();
    field.types = if is_unknown { TypeSet::EMPTY } else { field.types.union(other_field.types) };
    let mut geometry = GeometryBuilder::new(table.rows(), 0);
    (0..table.rows()).for_each(|row| geometry.push(preferred.wkb(row).or(other.wkb(row))));
    with_geometry(table, Some((field, geometry.finish()?)))
}
