use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::{Int64Array, StringArray};
use geo::Relate;
use geo::coordinate_position::CoordPos;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::GeometryType;
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Accumulation, Conflict, Merge, Merging, Summary, keep_columns, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Predicate, Prepared, Shape, flaw_of, straightened};
use crate::relating::{self, Gift, Indexed, Matches, Relation, Tables};

/// Tells each requestor which suppliers it has a spatial relation to. Every requestor leaves, also one without
/// geometry.
///
/// The suppliers are indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SpatialRelator {
    /// The relations of the requestor to a supplier, of which one must hold. With `contains`, the requestor contains
    /// it.
    predicates: Vec<Predicate>,
    /// The attribute for the number of related suppliers.
    #[serde(default = "related_suppliers")]
    count_attribute: String,
    /// Whether and how a requestor gets the attributes of its suppliers, each from the first that has it.
    merge: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the requestor's `original`, or the supplier's.
    #[serde(default)]
    conflict: Conflict,
    /// A null never wins over a value.
    #[serde(default)]
    ignore_nulls: bool,
    /// A list with an element for each related supplier, which also has the matrix `de9im` and the list `pass` of the
    /// relations that hold.
    list: Option<String>,
    /// The supplier's attributes in each element, if not all.
    list_attributes: Option<Vec<AttributePath>>,
    /// Only features that agree in these attributes are compared.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

const MATRIX: &str = "de9im";
const PASSED: &str = "pass";

fn related_suppliers() -> String {
    "_related_suppliers".into()
}

fn matrix_of(requestor: &Shape<'_>, supplier: &Shape<'_>) -> String {
    let matrix = requestor.graph().relate(&supplier.graph());
    let places = [CoordPos::Inside, CoordPos::OnBoundary, CoordPos::Outside];
    let letter = |dimensions| match dimensions {
        geo::dimensions::Dimensions::Empty => 'F',
        geo::dimensions::Dimensions::ZeroDimensional => '0',
        geo::dimensions::Dimensions::OneDimensional => '1',
        geo::dimensions::Dimensions::TwoDimensional => '2',
    };
    places.into_iter().flat_map(|own| places.map(|other| letter(matrix.get(own, other)))).collect()
}

impl SpatialRelator {
    fn tag(&self, suppliers: &Indexed, requestors: Table) -> Result<Table> {
        let (mut matches, mut near, mut matrices) = (Matches::default(), Vec::new(), Vec::new());
        let mut passed = ListBuilder::new(StringBuilder::new());
        for row in 0..requestors.rows() {
            if let Some(wkb) = requestors.wkb(row).map(straightened).transpose()?.filter(|wkb| flaw_of(wkb).is_none()) {
                let prepared = Prepared::default();
                let requestor = Shape::new(&wkb, &prepared);
                near.clear();
                if self.predicates.contains(&Predicate::Disjoint) {
                    near.extend(0..suppliers.len());
                } else {
                    suppliers.find(&requestor, &mut near, |_| true);
                }
                for &number in &near {
                    let supplier = suppliers.shape(number);
                    let mut holding =
                        self.predicates.iter().filter(|own| own.holds_for(&requestor, &supplier)).peekable();
                    if holding.peek().is_some() {
                        matches.numbers.push(number);
                        if self.list.is_some() {
                            passed.append_value(holding.map(|own| Some(own.name())));
                            matrices.push(matrix_of(&requestor, &supplier));
                        }
                    }
                }
            }
            matches.end_row();
        }
        let (mut tagged, related) = (requestors, suppliers.members.rows(&matches.numbers)?);
        if let Some(mode) = self.merge {
            tagged = self.merged(mode, &tagged, &related, &matches)?;
        }
        if self.list.is_some() {
            let is_listed = |own: &Attribute| {
                self.list_attributes.as_ref().is_none_or(|paths| paths.iter().any(|path| path.root() == own.name))
            };
            let elements = with_array(&keep_columns(&related, is_listed)?, MATRIX, StringArray::from(matrices))?;
            let listing = Gift {
                merge: None,
                prefix: "",
                conflict: self.conflict,
                list: self.list.as_ref(),
                list_attributes: &[],
            };
            tagged = listing.give_rows(tagged, &with_array(&elements, PASSED, passed.finish())?, matches.ends())?;
        }
        with_array(
            &tagged,
            &self.count_attribute,
            Int64Array::from_iter_values(matches.ranges().map(|own| own.len() as i64)),
        )
    }

    fn merged(&self, mode: Merge, requestors: &Table, related: &Table, matches: &Matches) -> Result<Table> {
        let Self { prefix, conflict, ignore_nulls, .. } = self;
        let summary = Summary { accumulation: Accumulation::Merge, ignore_nulls: *ignore_nulls, ..Summary::default() };
        Merging { mode, prefix, conflict: *conflict, ignore_nulls: *ignore_nulls }
            .apply(requestors, &summary.of(related, matches.ends())?)
    }
}

impl Transformer for SpatialRelator {
    const NAME: &str = "SpatialRelator";
    const OUTPUTS: &[&str] = &["Output", REJECTED];
    const INPUTS: &[&str] = &["Requestor", "Supplier"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.predicates.is_empty() { Err(mistake_in("predicates", "name at least one")) } else { Ok(()) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(self.list_attributes.iter().flatten()).collect()
    }
}

impl Stateful for SpatialRelator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for SpatialRelator {
    const INDEXED: usize = 1;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn flaw(&self, input: usize, _: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        usual.filter(|flaw| input == Self::INDEXED || *flaw != Flaw::NO_GEOMETRY)
    }

    fn relate(
        self: &Arc<Self>,
        suppliers: &Arc<Indexed>,
        requestors: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        self.for_each_table(suppliers, requestors, context, Self::tag).try_for_each(|tagged| out.send(0, tagged?))
    }
}
