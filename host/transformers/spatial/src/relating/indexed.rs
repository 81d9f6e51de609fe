//! Features in memory, with an R-tree of their geometries.

use std::borrow::Cow;
use std::collections::HashMap;

use geoferry_data::{GeometryField, Result, Table};
use geoferry_geometry::Envelope;
use geoferry_graph::Context;
use geoferry_tables::{on_pool, row_sizes};

use super::Members;
use crate::geometry::{Prepared, Shape, Tree, straightened};

/// For a feature's envelope, its place and its share of the tree.
const BYTES_A_FEATURE: usize = 100;

pub(crate) struct Indexed {
    /// As they came. Every row has a geometry without a flaw.
    pub tables: Vec<Table>,
    pub members: Members,
    pub tree: Tree,
    envelopes: Vec<Envelope>,
    prepared: Vec<Option<Box<Prepared>>>,
    /// What stands in for the geometries that have curves.
    straight: HashMap<usize, Vec<u8>>,
}

/// A geometry's envelope, whether it is worth an index of its own, and what stands in for it if it has curves.
type Surveyed = (Envelope, bool, Option<Vec<u8>>);

fn survey(table: &Table) -> Result<Vec<Surveyed>> {
    let one = |wkb| {
        let wkb = straightened(wkb)?;
        let (envelope, is_large) = (Shape::envelope_of(&wkb), Prepared::is_of_use_for(&wkb));
        Ok((envelope, is_large, if let Cow::Owned(stand_in) = wkb { Some(stand_in) } else { None }))
    };
    (0..table.rows()).filter_map(|row| table.wkb(row)).map(one).collect()
}

impl Indexed {
    pub fn new(tables: Vec<Table>, context: &Context) -> Result<Self> {
        let (mut envelopes, mut prepared, mut straight) = (Vec::new(), Vec::new(), HashMap::new());
        let task = |table: &Table| {
            let table = table.clone();
            Ok(move || survey(&table))
        };
        for surveyed in on_pool(&context.session, tables.iter().map(task)) {
            for (envelope, is_large, stand_in) in surveyed? {
                straight.extend(stand_in.map(|wkb| (envelopes.len(), wkb)));
                envelopes.push(envelope);
                prepared.push(is_large.then(Box::default));
            }
        }
        let (members, tree) = (Members::new(&tables, &context.session)?, Tree::new(envelopes.iter().copied()));
        Ok(Self { tables, members, tree, envelopes, prepared, straight })
    }

    pub fn len(&self) -> usize {
        self.envelopes.len()
    }

    /// That of the largest table, as one without rows may not know its CRS.
    pub fn field(&self) -> Option<GeometryField> {
        self.tables.iter().max_by_key(|table| table.rows()).and_then(|own| own.layer().geometry.clone())
    }

    pub fn bytes(&self) -> usize {
        self.tables.iter().flat_map(row_sizes).map(|size| size as usize + BYTES_A_FEATURE).sum()
    }

    /// With any curves that it has.
    #[inline]
    pub fn wkb(&self, number: usize) -> &[u8] {
        let (table, row) = self.members.places[number];
        self.tables[table as usize].wkb(row as usize).unwrap_or_default()
    }

    #[inline]
    pub fn shape(&self, number: usize) -> Shape<'_> {
        let straight = if self.straight.is_empty() { None } else { self.straight.get(&number) };
        let wkb = straight.map_or_else(|| self.wkb(number), Vec::as_slice);
        Shape::with_envelope(wkb, self.envelopes[number], self.prepared[number].as_deref())
    }

    /// Appends the numbers of those whose envelopes meet the shape's and that pass the test, in their order.
    #[inline]
    pub fn find(&self, near: &Shape<'_>, found: &mut Vec<usize>, test: impl Fn(&Shape<'_>) -> bool) {
        let start = found.len();
        self.tree.for_each(&near.envelope, |number| found.extend(test(&self.shape(number)).then_some(number)));
        found[start..].sort_unstable();
    }

    /// Each table with the number of its first row.
    pub fn numbered_tables(&self) -> impl Iterator<Item = (&Table, usize)> {
        self.tables.iter().scan(0, |before, table| Some((table, std::mem::replace(before, *before + table.rows()))))
    }
}
