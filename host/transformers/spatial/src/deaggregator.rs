use arrow_array::Int64Array;
use geoferry_data::{GeometryBuilder, Result, Table};
use geoferry_geometry::{GeometryType, Kind, TypeSet};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::{take_rows, with_array, with_geometry, without_keys};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{is_aggregate, members_of};
use crate::rewriting::types_of;

/// Makes a feature of each part of a multi-geometry or a collection. Any other feature passes as its own only part.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Deaggregator {
    /// An attribute for the part's number, from 0.
    part_attribute: Option<String>,
    /// Parts that have parts are taken apart too.
    #[serde(default)]
    recursive: bool,
    /// Polyhedral surfaces and TINs give their patches.
    #[serde(default)]
    split_surfaces: bool,
}

/// The table with a row for each part at any depth.
pub(crate) fn deaggregated(table: &Table) -> Result<Table> {
    Deaggregator { recursive: true, ..Deaggregator::default() }.parts(table)
}

impl Deaggregator {
    fn opens(&self, kind: Kind) -> bool {
        is_aggregate(kind) || self.split_surfaces && matches!(kind, Kind::Tin | Kind::PolyhedralSurface)
    }

    fn types_of_parts(&self, types: TypeSet) -> TypeSet {
        let of_part = |own: GeometryType| match own.kind {
            Kind::MultiPoint | Kind::MultiLineString | Kind::MultiPolygon => Some(own.with_kind(own.kind.single())),
            kind => (!self.opens(kind)).then_some(own),
        };
        types.iter().map(of_part).collect::<Option<_>>().unwrap_or(TypeSet::EMPTY)
    }

    fn parts(&self, table: &Table) -> Result<Table> {
        let (mut geometry, mut rows, mut numbers, mut parts) =
            (GeometryBuilder::new(table.rows(), 0), Vec::new(), Vec::new(), Vec::new());
        let levels = if self.recursive { usize::MAX } else { 1 };
        for row in 0..table.rows() {
            parts.clear();
            table.wkb(row).map(|wkb| members_of(wkb, levels, &|kind| self.opens(kind), &mut parts)).transpose()?;
            for number in 0..parts.len().max(1) {
                geometry.push(parts.get(number).copied());
                rows.push(row);
                numbers.push(number as i64);
            }
        }
        let bare = without_keys(with_geometry(table, None)?)?;
        let copies = if rows.len() == table.rows() { bare } else { take_rows(&bare, rows)? };
        let field = table.layer().geometry.clone().map(|field| field.with_types(self.types_of_parts(types_of(table))));
        let made = with_geometry(&copies, field.zip(Some(geometry.finish()?)))?;
        match &self.part_attribute {
            Some(name) => with_array(&made, name, Int64Array::from(numbers)),
            None => Ok(made),
        }
    }
}

impl Transformer for Deaggregator {
    const NAME: &str = "Deaggregator";
    const OUTPUTS: &[&str] = &["Deaggregated"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Deaggregator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, self.parts(&table)?)
    }
}
