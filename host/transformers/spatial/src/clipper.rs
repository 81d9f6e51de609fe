use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::StringArray;
use geoferry_data::{GeometryBuilder, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::{GeometryType, TypeSet};
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_tables::{Conflict, Merge, take_rows, with_array, with_geometry};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Prepared, Shape, Split, in_planes_of, split, straightened};
use crate::relating::{self, Gift, Indexed, Matches, Relation, Tables, unless_area};

/// Cuts candidates into what lies inside the clippers, which are areas, and what lies outside.
///
/// `Inside` gives a feature for each clipper that a candidate meets, and where clippers overlap the earlier one takes
/// the piece. Points and lines on an outline are inside. A geometry that is not cut stays exactly as it was. The
/// clippers are indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clipper {
    /// An attribute that says whether the geometry was cut: `yes` or `no`.
    clipped_attribute: Option<String>,
    /// Only the first clipper of a group counts, and the others are rejected.
    #[serde(default)]
    single_clipper: bool,
    /// New vertices of an area with heights lie in its plane. Otherwise they take their heights from its nearest edge.
    #[serde(default)]
    planar_heights: bool,
    /// Whether and how a piece gets the attributes of its clipper.
    merge: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the candidate's `original`, or the clipper's.
    #[serde(default)]
    conflict: Conflict,
    /// Only features that agree in these attributes meet.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

/// The pieces for one port.
struct Pieces {
    rows: Vec<usize>,
    geometry: GeometryBuilder,
    are_cut: Vec<bool>,
}

impl Pieces {
    fn push(&mut self, row: usize, wkb: &[u8], is_cut: bool) {
        self.rows.push(row);
        self.geometry.push(Some(wkb));
        self.are_cut.push(is_cut);
    }

    fn into_table(self, candidates: &Table, clipped_attribute: Option<&String>) -> Result<Table> {
        // Cutting may turn one part into several.
        let with_multis = |types: TypeSet| {
            types
                .iter()
                .flat_map(|own| [own, own.with_kind(own.kind.linear()), own.with_kind(own.kind.linear().multi())])
        };
        let mut field = candidates.layer().geometry.clone();
        if self.are_cut.contains(&true) {
            let stays_known = |types: TypeSet| {
                types.iter().all(|own| own.kind.dimension().is_some() && own.kind == own.kind.without_surfaces())
            };
            field
                .iter_mut()
                .for_each(|own| own.types = with_multis(own.types).filter(|_| stays_known(own.types)).collect());
        }
        let pieces = with_geometry(&take_rows(candidates, self.rows)?, field.zip(Some(self.geometry.finish()?)))?;
        let answers =
            || StringArray::from_iter_values(self.are_cut.iter().map(|is_cut| if *is_cut { "yes" } else { "no" }));
        clipped_attribute.iter().try_fold(pieces, |pieces, name| with_array(&pieces, name, answers()))
    }
}

struct Clipped {
    candidates: Table,
    /// The inside and the outside, each with the rows of its candidates.
    parts: Vec<(Table, Vec<usize>)>,
    /// The number of geometries whose arcs were straightened.
    curves_cut: u64,
}

impl Clipper {
    fn clip(&self, clippers: &Indexed, candidates: Table) -> Result<Clipped> {
        let [mut inside, mut outside] =
            [(); 2].map(|()| Pieces { rows: Vec::new(), geometry: GeometryBuilder::new(0, 0), are_cut: Vec::new() });
        let (mut matches, mut near, mut curves_cut) = (Matches::default(), Vec::new(), 0);
        for (row, whole) in (0..candidates.rows()).filter_map(|row| Some((row, candidates.wkb(row)?))) {
            let (straight, mut is_cut) = (straightened(whole)?, false);
            let mut rest = Some(Cow::Borrowed(&*straight));
            near.clear();
            clippers.find(&Shape::with_envelope(&straight, Shape::envelope_of(&straight), None), &mut near, |_| true);
            for &number in &near {
                let Some(wkb) = &rest else { break };
                let cut = split(&Shape::new(wkb, &Prepared::default()), &clippers.shape(number));
                match cut {
                    Split::Outside => continue,
                    Split::Inside => {
                        inside.push(row, if is_cut { wkb } else { whole }, is_cut);
                        rest = None;
                    }
                    Split::Both { inside: piece, outside } => {
                        let lifted = |wkb| if self.planar_heights { in_planes_of(&straight, wkb) } else { Ok(wkb) };
                        inside.push(row, &lifted(piece)?, true);
                        (rest, is_cut) = (Some(lifted(outside)?.into()), true);
                    }
                }
                matches.numbers.push(number);
                matches.end_row();
            }
            rest.iter().for_each(|wkb| outside.push(row, if is_cut { wkb } else { whole }, is_cut));
            curves_cut += u64::from(is_cut && matches!(straight, Cow::Owned(_)));
        }
        let rows = [inside.rows.clone(), outside.rows.clone()];
        let [inside, outside] =
            [inside, outside].map(|own| own.into_table(&candidates, self.clipped_attribute.as_ref()));
        let gift =
            Gift { merge: self.merge, prefix: &self.prefix, conflict: self.conflict, list: None, list_attributes: &[] };
        let parts = [gift.give(inside?, &clippers.members, &matches)?, outside?].into_iter().zip(rows).collect();
        Ok(Clipped { candidates, parts, curves_cut })
    }
}

impl Transformer for Clipper {
    const NAME: &str = "Clipper";
    const INPUTS: &[&str] = &["Clipper", "Candidate"];
    const OUTPUTS: &[&str] = &["Inside", "Outside", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }
}

impl Stateful for Clipper {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for Clipper {
    const INDEXED: usize = 0;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn surplus(&self) -> Option<Flaw> {
        self.single_clipper.then_some(Flaw { code: "EXTRA_CLIPPER_FEATURE", message: "only one clipper is taken" })
    }

    fn flaw(&self, input: usize, found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        if input == Self::INDEXED { unless_area(found, usual) } else { usual }
    }

    fn relate(
        self: &Arc<Self>,
        clippers: &Arc<Indexed>,
        candidates: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        self.for_each_table(clippers, candidates, context, Self::clip).try_for_each(|clipped| {
            let Clipped { candidates, parts, curves_cut } = clipped?;
            if curves_cut > 0 {
                context.warn("arcs became straight segments where their geometry was cut", curves_cut);
            }
            relating::send_in_order(candidates, parts, out)
        })
    }
}
