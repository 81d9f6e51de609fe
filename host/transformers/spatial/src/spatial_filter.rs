use std::sync::Arc;

use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::GeometryType;
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Conflict, Merge, keep_rows, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Flaw, Predicate, Prepared, Shape, flaw_of, straightened};
use crate::relating::{self, Gift, Indexed, Matches, Relation, Tables};

/// Parts the candidates that have a spatial relation to a filter feature from those that do not.
///
/// A candidate without geometry fails. The filters are indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SpatialFilter {
    /// The relations of the filter to the candidate, of which one must hold. With `contains`, the filter contains it.
    #[serde(default = "intersects")]
    predicates: Vec<Predicate>,
    /// Whether that must be so for one filter or for all.
    #[serde(default)]
    pass: Pass,
    /// Only the first filter of a group counts, and the others are rejected.
    #[serde(default)]
    single_filter: bool,
    /// An attribute for the relation that held.
    predicate_attribute: Option<String>,
    /// Whether and how a candidate that passes gets the attributes of its first filter.
    merge: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the candidate's `original`, or the filter's.
    #[serde(default)]
    conflict: Conflict,
    /// Only features that agree in these attributes are compared.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Pass {
    #[default]
    One,
    All,
}

fn intersects() -> Vec<Predicate> {
    vec![Predicate::Intersects]
}

impl SpatialFilter {
    fn relation(&self, filter: &Shape<'_>, candidate: &Shape<'_>) -> Option<Predicate> {
        self.predicates.iter().copied().find(|predicate| predicate.holds_for(filter, candidate))
    }

    /// The first filter that lets the candidate pass. `near` is for use as scratch space.
    fn passing(&self, filters: &Indexed, candidate: &Shape<'_>, near: &mut Vec<usize>) -> Option<(usize, Predicate)> {
        let with_number = |number: usize| Some((number, self.relation(&filters.shape(number), candidate)?));
        near.clear();
        filters.find(candidate, near, |_| true);
        let may_be_apart = self.predicates.contains(&Predicate::Disjoint);
        let holds_for_all =
            || (may_be_apart || near.len() == filters.len()) && near.iter().all(|own| with_number(*own).is_some());
        if self.pass == Pass::All && !holds_for_all() {
            return None;
        }
        if may_be_apart { (0..filters.len()).find_map(with_number) } else { near.iter().copied().find_map(with_number) }
    }

    /// Those that pass, and which they were.
    fn sift(&self, filters: &Indexed, candidates: Table) -> Result<(Table, Table, BooleanBuffer)> {
        let (mut matches, mut names, mut passes, mut near) = (Matches::default(), Vec::new(), Vec::new(), Vec::new());
        for row in 0..candidates.rows() {
            let wkb = candidates.wkb(row).map(straightened).transpose()?.filter(|wkb| flaw_of(wkb).is_none());
            let found = wkb.and_then(|wkb| self.passing(filters, &Shape::new(&wkb, &Prepared::default()), &mut near));
            passes.push(found.is_some());
            if let Some((filter, predicate)) = found {
                matches.numbers.push(filter);
                matches.end_row();
                names.push(predicate.name());
            }
        }
        let passes = BooleanBuffer::from(passes);
        let gift =
            Gift { merge: self.merge, prefix: &self.prefix, conflict: self.conflict, list: None, list_attributes: &[] };
        let mut passed = gift.give(keep_rows(candidates.clone(), passes.clone())?, &filters.members, &matches)?;
        if let Some(name) = &self.predicate_attribute {
            passed = with_array(&passed, name, StringArray::from(names))?;
        }
        Ok((candidates, passed, passes))
    }
}

impl Transformer for SpatialFilter {
    const NAME: &str = "SpatialFilter";
    const INPUTS: &[&str] = &["Filter", "Candidate"];
    const OUTPUTS: &[&str] = &["Passed", "Failed", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.predicates.is_empty() { Err(mistake_in("predicates", "name at least one")) } else { Ok(()) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }
}

impl Stateful for SpatialFilter {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for SpatialFilter {
    const INDEXED: usize = 0;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn surplus(&self) -> Option<Flaw> {
        self.single_filter.then_some(Flaw { code: "EXTRA_FILTER_FEATURE", message: "only one filter is taken" })
    }

    fn flaw(&self, input: usize, _: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        usual.filter(|flaw| input == Self::INDEXED || *flaw != Flaw::NO_GEOMETRY)
    }

    fn relate(
        self: &Arc<Self>,
        filters: &Arc<Indexed>,
        candidates: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        self.for_each_table(filters, candidates, context, Self::sift).try_for_each(|sifted| {
            let (candidates, passed, passes) = sifted?;
            if out.is_wanted(1) {
                let (fails, rows) = (!&passes, |chosen: &BooleanBuffer| Vec::from_iter(chosen.set_indices()));
                let failed = (keep_rows(candidates.clone(), fails.clone())?, rows(&fails));
                return relating::send_in_order(candidates, vec![(passed, rows(&passes)), failed], out);
            }
            out.send(0, passed)?;
            out.count(1, passes.len() - passes.count_set_bits());
            Ok(())
        })
    }
}
