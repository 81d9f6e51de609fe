use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::Spool;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tally::{Tally, Turn};

/// Picks some of the features: the first, the last or every Nth.
///
/// Give one of `first`, `last` and `every`; 0 picks none. Features leave in the order in which they came. With `last` or
/// `random` it is blocking. The key of each group is held in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sampler {
    /// Picks so many from the start.
    first: Option<u64>,
    /// Picks so many from the end.
    last: Option<u64>,
    /// Picks the first feature, and then each that is so many further on.
    every: Option<u64>,
    /// Picks the same number of features, but at random.
    #[serde(default)]
    random: bool,
    /// Another seed gives another random sample. Unlike in FME, a run can be repeated.
    #[serde(default)]
    seed: u64,
    /// Features that agree in these attributes are sampled apart from others.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// A group ends where those values change, and the same values later make another.
    #[serde(default)]
    consecutive_groups: bool,
}

impl Transformer for Sampler {
    const NAME: &str = "Sampler";
    const OUTPUTS: &[&str] = &["Sampled", "NotSampled"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let given = [self.first, self.last, self.every].into_iter().flatten().count();
        if given == 1 { Ok(()) } else { Err(Error::usage("give exactly one of first, last and every")) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Sampler {
    fn pace(&self) -> Pace {
        if self.random || self.last.is_some() { Pace::Blocking } else { Pace::Streaming }
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let held = (self.pace() == Pace::Blocking).then(|| Spool::within(&context.memory));
        Ok(Box::new(Sampling { tally: Tally::new(self.consecutive_groups), settings: self, held }))
    }
}

impl Sampler {
    fn sample_size(&self, group_size: u64) -> u64 {
        match self.every {
            Some(every @ 1..) => group_size.div_ceil(every),
            _ => self.first.or(self.last).unwrap_or(0).min(group_size),
        }
    }

    /// For `first` and `every`, which need not know the size of the group.
    fn picks(&self, turn: &Turn) -> bool {
        self.every.map_or(Some(turn.before) < self.first, |every| turn.before.checked_rem(every) == Some(0))
    }
}

struct Sampling {
    settings: Arc<Sampler>,
    tally: Tally,
    held: Option<Spool>,
}

impl State for Sampling {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let turns = self.tally.add(&table, &self.settings.group_by)?;
        match &mut self.held {
            Some(held) => held.push(table),
            None => out.split(table, &turns.iter().map(|turn| self.settings.picks(turn)).collect(), [0, 1]),
        }
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, mut tally, held } = *self;
        let (sizes, mut chance) = (tally.rewind(), Chance(settings.seed));
        let mut wanted = Vec::from_iter(sizes.iter().map(|size| settings.sample_size(*size)));
        for table in held.iter().flat_map(Spool::tables) {
            let table = table?;
            let is_picked = |Turn { group, before }| {
                // Picking with a chance of those wanted in those left makes all samples equally likely.
                let left = sizes[group] - before;
                let is_picked = if settings.random { chance.below(left) } else { left - 1 } < wanted[group];
                wanted[group] -= u64::from(is_picked);
                is_picked
            };
            let picked: BooleanBuffer = tally.add(&table, &settings.group_by)?.into_iter().map(is_picked).collect();
            out.split(table, &picked, [0, 1])?;
        }
        Ok(())
    }
}

/// SplitMix64. A library's generator may change between releases, and with it the sample of a seed.
struct Chance(u64);

impl Chance {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(mixed ^ (mixed >> 31)) * u128::from(limit)) >> 64) as u64
    }
}
