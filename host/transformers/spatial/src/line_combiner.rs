use std::collections::HashMap;
use std::sync::Arc;

use geoferry_data::{GeometryBuilder, Result};
use geoferry_expr::AttributePath;
use geoferry_geometry::{Dimensions, GeometryType, Kind, TypeSet};
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_tables::{Accumulation, Keys, Summary, with_geometry};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Parts, Path, vertices_of, with_zeros};
use crate::relating::{self, Indexed, Matches, Relation, Tables};

/// Joins lines where exactly two of them end in one place. Each result runs as its earliest line does.
///
/// Multi-lines are taken apart first, arcs that are joined become short lines, and other geometries are rejected. Each
/// group is indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LineCombiner {
    /// Only lines that agree in these attributes are seen together.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Only lines that agree in these attributes are joined, but the end of any other in that place keeps them apart.
    #[serde(default)]
    combine_on: Vec<AttributePath>,
    /// No line is turned round, so only an end and a start are joined.
    #[serde(default)]
    keep_direction: bool,
    /// Ends must be at the same height too.
    #[serde(default)]
    match_heights: bool,
    /// Which other attributes the result has: none, those of the `first` feature, or each from the first that has it.
    #[serde(default)]
    accumulation: Accumulation,
    /// A list with an element for each feature.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
}

const CHAINS_A_TABLE: usize = 8192;

/// A line's number, and whether it is passed from its end to its start.
type Step = (usize, bool);

impl Transformer for LineCombiner {
    const NAME: &str = "LineCombiner";
    const OUTPUTS: &[&str] = &["Line", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.group_by, &self.combine_on, &self.list_attributes].into_iter().flatten().collect()
    }
}

impl LineCombiner {
    /// For the start of each line and then its end, the one that it is joined to. They are numbered in that order.
    fn partners(&self, paths: &[Path], lines: &Indexed) -> Result<Vec<Option<usize>>> {
        let mut keys = Keys::default();
        for table in lines.members.tables() {
            Keys::of_groups(table, &self.combine_on)?.iter().for_each(|key| keys.push(key));
        }
        let mut ends_at = HashMap::<_, Vec<usize>>::new();
        for (end, at) in paths.iter().flat_map(|path| [path[0], path[path.len() - 1]]).enumerate() {
            let z = if self.match_heights && !at.z.is_nan() { at.z } else { 0.0 };
            // Adding 0 makes one of the two zeros.
            ends_at.entry([at.x, at.y, z].map(|value| (value + 0.0).to_bits())).or_default().push(end);
        }
        let mut partners = vec![None; 2 * paths.len()];
        for ends in ends_at.values() {
            if let [one, other] = ends[..]
                && keys.get(one / 2) == keys.get(other / 2)
                && !(self.keep_direction && one % 2 == other % 2)
            {
                (partners[one], partners[other]) = (Some(other), Some(one));
            }
        }
        Ok(partners)
    }
}

fn chains(partners: &[Option<usize>]) -> Vec<Vec<Step>> {
    let (mut chains, mut is_used) = (Vec::new(), vec![false; partners.len() / 2]);
    for line in 0..is_used.len() {
        if std::mem::replace(&mut is_used[line], true) {
            continue;
        }
        let mut onward_from = |mut end: usize| {
            let mut steps = Vec::new();
            while let Some(next) = partners[end].filter(|next| !is_used[next / 2]) {
                is_used[next / 2] = true;
                steps.push((next / 2, next % 2 == 1));
                end = next ^ 1;
            }
            steps
        };
        let (after, before) = (onward_from(2 * line + 1), onward_from(2 * line));
        let before = before.into_iter().rev().map(|(line, is_turned)| (line, !is_turned));
        chains.push(before.chain([(line, false)]).chain(after).collect());
    }
    chains
}

/// At a joint the earlier vertex stays. Where only some lines have Z or M, the others get 0.
fn write_chain(chain: &[Step], paths: &[Path], lines: &Indexed, out: &mut Vec<u8>) -> Result<()> {
    if let [(only, _)] = chain {
        out.extend_from_slice(lines.wkb(*only));
        return Ok(());
    }
    let (mut joined, mut dimensions) = (Vec::new(), Dimensions::XY);
    for &(line, is_turned) in chain {
        let mut path = paths[line].clone();
        if is_turned {
            path.reverse();
        }
        let shared = usize::from(!joined.is_empty());
        joined.extend(&path[shared..]);
        dimensions = dimensions.union(GeometryType::of(lines.wkb(line))?.dimensions);
    }
    Parts::of_path(with_zeros(joined), dimensions, false).write(false, out);
    Ok(())
}

impl Stateful for LineCombiner {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for LineCombiner {
    const INDEXED: usize = 0;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn deaggregates(&self) -> bool {
        true
    }

    fn flaw(&self, _: usize, found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        usual.or(found.filter(|found| found.kind != Kind::LineString).map(|_| Flaw::of_type("it is not a line")))
    }

    fn relate(self: &Arc<Self>, lines: &Arc<Indexed>, _: Tables<'_>, _: &Context, out: &mut Outlet<'_>) -> Result<()> {
        let Some(field) = lines.field() else { return Ok(()) };
        let paths = (0..lines.len()).map(|line| vertices_of(lines.shape(line).wkb)).collect::<Result<Vec<_>, _>>()?;
        let summary = Summary {
            accumulation: self.accumulation,
            list: self.list.clone(),
            list_attributes: self.list_attributes.iter().map(AttributePath::to_string).collect(),
            keep: self.group_by.iter().chain(&self.combine_on).map(AttributePath::to_string).collect(),
            ..Summary::default()
        };
        let chains = chains(&self.partners(&paths, lines)?);
        for portion in chains.chunks(CHAINS_A_TABLE).chain(chains.is_empty().then_some(&[][..])) {
            let (mut geometry, mut sources) = (GeometryBuilder::new(portion.len(), 0), Matches::default());
            for chain in portion {
                geometry.push_with(|wkb| write_chain(chain, &paths, lines, wkb))?;
                let start = sources.numbers.len();
                sources.numbers.extend(chain.iter().map(|(line, _)| line));
                sources.numbers[start..].sort_unstable();
                sources.end_row();
            }
            let combined = summary.of(&lines.members.rows(&sources.numbers)?, sources.ends())?;
            out.send(
                0,
                with_geometry(&combined, Some((field.clone().with_types(TypeSet::EMPTY), geometry.finish()?)))?,
            )?;
        }
        Ok(())
    }
}
