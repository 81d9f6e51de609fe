use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, Pairs, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Accumulation, CommonCrs, Conflict, Merge, Merging, Parts, Summary, keep_rows};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::join::{Compare, Join, JoinKeys, Matches, RIGHT, ValuePair, with_geometry_of};
use crate::summarising::names;

const MERGED: usize = 0;
const UNMERGED: usize = 1;
const USED: usize = 2;
const UNUSED: usize = 3;
const DUPLICATE: usize = 5;

/// Gives each requestor the attributes or the geometry of the supplier that has its key.
///
/// Requestors leave once each, in their order. A supplier that repeats an earlier one's key is rejected, unless
/// `process_duplicates` is set.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureMerger {
    /// For each attribute of the requestors, the one of the suppliers that must be equal: `{ owner_id = "id" }`.
    #[serde(default)]
    on: Pairs<AttributePath, AttributePath>,
    /// Further pairs that must be equal, as expressions: `[{ left = "@LowerCase(@Value(a))", right = "@Value(b)" }]`.
    #[serde(default)]
    on_values: Vec<ValuePair>,
    /// With `automatic`, text that reads as a number is that number, so `007` matches `7`. With `numbers`, other text
    /// is an error.
    #[serde(default)]
    compare: Compare,
    /// Rejects features whose key is missing or null. Otherwise those match each other.
    #[serde(default)]
    reject_null_keys: bool,
    /// What a requestor gets.
    #[serde(default)]
    take: Take,
    /// How the supplier's attributes come together with the requestor's.
    #[serde(default)]
    merge: Merge,
    /// What they get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the requestor's `original`, or the supplier's.
    #[serde(default)]
    conflict: Conflict,
    /// Lets a value win over a null.
    #[serde(default)]
    ignore_nulls: bool,
    /// Takes all suppliers of a key: each attribute from the first that has it, and the geometries as an aggregate.
    #[serde(default)]
    process_duplicates: bool,
    /// Sends the suppliers that repeat a key to a port `DuplicateSupplier` instead of rejecting them.
    #[serde(default)]
    duplicate_port: bool,
    /// An attribute for the number of suppliers.
    count_attribute: Option<String>,
    /// A list with an element for each supplier.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
    /// Only features that agree in these attributes are merged.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Take {
    #[default]
    Attributes,
    Geometry,
    Both,
}

impl Transformer for FeatureMerger {
    const NAME: &str = "FeatureMerger";
    const INPUTS: &[&str] = &["Requestor", "Supplier"];
    const OUTPUTS: &[&str] = &["Merged", "UnmergedRequestor", "UsedSupplier", "UnusedSupplier", REJECTED];

    fn outputs(&self) -> Vec<String> {
        Self::OUTPUTS
            .iter()
            .copied()
            .chain(self.duplicate_port.then_some("DuplicateSupplier"))
            .map(str::to_owned)
            .collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        if !self.prefix.is_empty() && self.merge != Merge::Prefix {
            return Err(mistake_in("prefix", "it goes with merge = \"prefix\""));
        }
        JoinKeys::check(&self.on, &self.on_values)
    }
}

impl Stateful for FeatureMerger {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let (keys, mut join) =
            (JoinKeys::new(context, (&self.on, self.compare), &self.on_values, &self.group_by), Join::new(context));
        (join.takes_first_only, join.takes_geometry) = (!self.process_duplicates, self.take != Take::Attributes);
        Ok(Box::new(Requesting { settings: self, context: context.clone(), keys, join, crs: CommonCrs::default() }))
    }
}

impl FeatureMerger {
    fn merged(&self, matches: &Matches) -> Result<Table> {
        let requestors = keep_rows(matches.left.clone(), matches.have_some())?;
        let ends = Vec::from_iter(matches.ranges().filter(|rows| !rows.is_empty()).map(|rows| rows.end));
        let as_one = Summary {
            accumulation: Accumulation::Merge,
            prefers_last: self.conflict == Conflict::Incoming,
            ignore_nulls: self.ignore_nulls,
            geometry: Some(Parts::Homogeneous),
            ..Summary::default()
        };
        let suppliers = if self.process_duplicates { as_one.of(&matches.right, &ends)? } else { matches.right.clone() };
        let merging = Merging {
            mode: self.merge,
            prefix: &self.prefix,
            conflict: self.conflict,
            ignore_nulls: self.ignore_nulls,
        };
        let mut merged =
            if self.take == Take::Geometry { requestors.clone() } else { merging.apply(&requestors, &suppliers)? };
        if self.take != Take::Attributes {
            merged = with_geometry_of(&merged, &suppliers, &requestors)?;
        }
        if self.count_attribute.is_none() && self.list.is_none() {
            return Ok(merged);
        }
        let (count, list) = (self.count_attribute.clone(), self.list.clone());
        let about = Summary { count, list, list_attributes: names(&self.list_attributes), ..Summary::default() };
        Merging { conflict: Conflict::Incoming, ..Merging::default() }.apply(&merged, &about.of(&matches.right, &ends)?)
    }
}

struct Requesting {
    settings: Arc<FeatureMerger>,
    context: Context,
    keys: JoinKeys,
    join: Join,
    crs: CommonCrs,
}

impl State for Requesting {
    fn accept(&mut self, side: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        if side == RIGHT && self.join.takes_geometry {
            self.crs.check(&table)?;
        }
        let (keys, lack_values) = self.keys.of(side, &table)?;
        if !(self.settings.reject_null_keys && lack_values.contains(&true)) {
            return self.join.push(side, table, keys);
        }
        let lack_values = BooleanBuffer::from(lack_values);
        out.reject(
            keep_rows(table.clone(), lack_values.clone())?,
            "NULL_OR_MISSING_KEY",
            "its key is missing or null",
        )?;
        self.accept(side, keep_rows(table, !&lack_values)?, out)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, keys, join, .. } = *self;
        keys.warn_of_absent_attributes(&context, FeatureMerger::INPUTS);
        let usage = join.for_each(|matches| {
            out.in_order_of(matches.left.clone(), |left, out| {
                let matches = Matches { left, ..matches };
                out.send(MERGED, settings.merged(&matches)?)?;
                out.send(UNMERGED, keep_rows(matches.left.clone(), !&matches.have_some())?)
            })
        })?;
        let is_used = usage.is_matched.finish_cloned();
        let is_extra = if settings.process_duplicates {
            BooleanBuffer::new_unset(is_used.len())
        } else {
            usage.is_repeated.finish_cloned()
        };
        for next in join.right_tables() {
            let (table, first) = next?;
            let [is_used, is_extra] = [&is_used, &is_extra].map(|bits| bits.slice(first, table.rows()));
            if settings.duplicate_port {
                out.send(DUPLICATE, keep_rows(table.clone(), is_extra.clone())?)?;
            } else if is_extra.count_set_bits() > 0 {
                let message = "an earlier supplier has its key, and process_duplicates is not set";
                out.reject(keep_rows(table.clone(), is_extra.clone())?, "EXTRA_REFERENCEE_FEATURE", message)?;
            }
            let is_kept = !&is_extra;
            out.split(
                keep_rows(table, is_kept.clone())?,
                &is_kept.set_indices().map(|row| is_used.value(row)).collect(),
                [USED, UNUSED],
            )?;
        }
        Ok(())
    }
}
