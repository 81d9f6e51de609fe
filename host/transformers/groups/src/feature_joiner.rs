use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, Pairs, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{
    CommonCrs, Conflict, Merge, Merging, blank_row, gather, keep_rows, take_rows, with_feature_type,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::join::{Compare, Join, JoinKeys, LEFT, Matches, RIGHT, ValuePair, with_geometry_of};

const JOINED: usize = 0;
const UNJOINED_LEFT: usize = 1;
const UNJOINED_RIGHT: usize = 2;

/// Joins as SQL does, with a feature for each pair of a left and a right one that have the same key.
///
/// Features leave in the order of the left ones, and with their feature type. A missing or null key matches nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureJoiner {
    /// For each attribute of the left features, the one of the right that must be equal: `{ owner_id = "id" }`.
    #[serde(default)]
    on: Pairs<AttributePath, AttributePath>,
    /// Further pairs that must be equal, as expressions: `[{ left = "@LowerCase(@Value(a))", right = "@Value(b)" }]`.
    #[serde(default)]
    on_values: Vec<ValuePair>,
    /// With `left`, the left features without a match leave by `Joined` too. With `full`, the right ones follow.
    #[serde(default)]
    mode: Mode,
    /// With `automatic`, text that reads as a number is that number, so `007` matches `7`. With `numbers`, other text
    /// is an error.
    #[serde(default)]
    compare: Compare,
    /// Whose value wins where both have an attribute.
    #[serde(default)]
    prefer: Side,
    /// What the right attributes get before their names, which keeps the values of both.
    #[serde(default)]
    prefix: String,
    /// Whose geometry wins where both have one.
    #[serde(default)]
    geometry: Side,
    /// Only features that agree in these attributes are joined.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Inner,
    Left,
    Full,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Side {
    #[default]
    Left,
    Right,
}

impl Transformer for FeatureJoiner {
    const NAME: &str = "FeatureJoiner";
    const INPUTS: &[&str] = &["Left", "Right"];
    const OUTPUTS: &[&str] = &["Joined", "UnjoinedLeft", "UnjoinedRight"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.prefer == Side::Right && !self.prefix.is_empty() {
            return Err(mistake_in("prefer", "with a prefix the values of both sides are kept"));
        }
        JoinKeys::check(&self.on, &self.on_values)
    }
}

impl Stateful for FeatureJoiner {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let (keys, join) =
            (JoinKeys::new(context, (&self.on, self.compare), &self.on_values, &self.group_by), Join::new(context));
        Ok(Box::new(Joining { settings: self, context: context.clone(), keys, join }))
    }
}

struct Joining {
    settings: Arc<FeatureJoiner>,
    context: Context,
    keys: JoinKeys,
    join: Join,
}

impl FeatureJoiner {
    fn joined(&self, left: &Table, right: &Table) -> Result<Table> {
        let conflict = if self.prefer == Side::Left { Conflict::Original } else { Conflict::Incoming };
        let joined =
            Merging { mode: Merge::Prefix, prefix: &self.prefix, conflict, ignore_nulls: false }.apply(left, right)?;
        if self.geometry == Side::Left {
            with_geometry_of(&joined, left, right)
        } else {
            with_geometry_of(&joined, right, left)
        }
    }

    fn send(&self, matches: &Matches, out: &mut Outlet<'_>) -> Result<()> {
        let (mut left_rows, mut right_rows) = (Vec::new(), Vec::new());
        for (row, rows) in matches.ranges().enumerate() {
            right_rows.extend((rows.is_empty() && self.mode != Mode::Inner).then_some((1, 0)));
            right_rows.extend(rows.map(|row| (0, row)));
            left_rows.resize(right_rows.len(), row);
        }
        let is_one_to_one = left_rows.iter().copied().eq(0..matches.left.rows());
        let left = if is_one_to_one { matches.left.clone() } else { take_rows(&matches.left, left_rows)? };
        let right = match right_rows.len() == matches.right.rows() {
            true => matches.right.clone(),
            false => gather(&[matches.right.clone(), blank_row(matches.right.layer())?], &right_rows)?,
        };
        out.send(JOINED, self.joined(&left, &right)?)?;
        let unjoined = if self.mode == Mode::Inner {
            !&matches.have_some()
        } else {
            BooleanBuffer::new_unset(matches.left.rows())
        };
        out.send(UNJOINED_LEFT, keep_rows(matches.left.clone(), unjoined)?)
    }
}

impl State for Joining {
    fn accept(&mut self, side: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let lacks_geometry = (0..table.rows()).any(|row| table.wkb(row).is_none());
        self.join.takes_geometry |= self.settings.geometry == Side::Right || side == LEFT && lacks_geometry;
        let keys = self.keys.without_nulls(side, &table)?;
        self.join.push(side, table, keys)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, keys, join } = *self;
        keys.warn_of_absent_attributes(&context, FeatureJoiner::INPUTS);
        let mut crs = CommonCrs::default();
        join.tables(RIGHT).tables().take_while(|_| join.takes_geometry).try_for_each(|table| crs.check(&table?))?;
        let usage = join.for_each(|matches| settings.send(&matches, out))?;
        let is_unjoined = !&usage.is_matched.finish_cloned();
        if settings.mode != Mode::Full && !out.is_wanted(UNJOINED_RIGHT) {
            out.count(UNJOINED_RIGHT, is_unjoined.count_set_bits());
            return Ok(());
        }
        for next in join.right_tables() {
            let (table, first) = next?;
            let unjoined = keep_rows(table.clone(), is_unjoined.slice(first, table.rows()))?;
            match join.tables(LEFT).entries().first().filter(|_| settings.mode == Mode::Full) {
                Some(left) => {
                    let blanks = take_rows(&blank_row(&left.layer)?, std::iter::repeat_n(0, unjoined.rows()))?;
                    let joined = settings.joined(&blanks, &unjoined)?.with_origin(unjoined.origin().cloned());
                    out.send(JOINED, with_feature_type(&joined, &left.layer.name)?)?;
                }
                None => out.send(if settings.mode == Mode::Full { JOINED } else { UNJOINED_RIGHT }, unjoined)?,
            }
        }
        Ok(())
    }
}
