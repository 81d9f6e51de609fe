mod ranked;
mod results;
mod running;

use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Needs, Outlet, Pace, Regularity, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Conflict, KeyIndex, Keys, Merging, Statistic, Summary, Tally, keep_columns, with_columns_for};
use schemars::JsonSchema;
use serde::Deserialize;

use self::results::Analysis;
use self::running::Running;
use crate::join::{Join, LEFT, RIGHT};
use crate::summarising::Summarising;

const SUMMARY: usize = 0;
const COMPLETE: usize = 1;
const CUMULATIVE: usize = 2;

/// Works out statistics of attributes. Each result is named like `people.mean`.
///
/// `Summary` gives a feature for each group. `Complete` gives the features with the results of their group, and
/// `Cumulative` with those up to and including each, for which it holds running totals of all groups in memory. Values that
/// are no numbers count only for `mode`, `histogram`, `total_count` and `value_count`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StatisticsCalculator {
    /// The attributes to analyse.
    attributes: Vec<AttributePath>,
    /// What to work out for each. `stdev` is that of a sample, and `stdev_p` that of a population.
    statistics: Vec<Statistic>,
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

impl Transformer for StatisticsCalculator {
    const NAME: &str = "StatisticsCalculator";
    const OUTPUTS: &[&str] = &["Summary", "Complete", "Cumulative"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let empty = [("attributes", self.attributes.len()), ("statistics", self.statistics.len())];
        empty.iter().find(|(_, count)| *count == 0).map_or(Ok(()), |(key, _)| Err(mistake_in(key, "name at least one")))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(&self.attributes).collect()
    }

    fn needs(&self, is_linked: &[bool]) -> Option<Needs> {
        Needs::of(self.attributes(), false).filter(|_| !is_linked[COMPLETE] && !is_linked[CUMULATIVE])
    }
}

impl Stateful for StatisticsCalculator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        if let Some(statistic) =
            self.statistics.iter().find(|own| own.needs_all_values() && context.is_linked(CUMULATIVE))
        {
            return Err(Error::unsupported(format!("the port Cumulative cannot give the {}", statistic.name())));
        }
        let features = (context.is_linked(COMPLETE) || context.is_linked(CUMULATIVE)).then(|| Join::new(context));
        let groups = Summarising::new(context, &self.group_by, Summary::default());
        // With one schema, a key is the same before and after the tables are unified.
        let can_run = context.regularity(0) == Some(Regularity::OneTypeAndSchema)
            && !self.statistics.iter().any(|own| own.needs_all_values());
        let running = can_run.then(|| Running::new(self.attributes.len(), context.memory.lease()));
        Ok(Box::new(Calculating { settings: self, groups, running, features }))
    }
}

struct Calculating {
    settings: Arc<StatisticsCalculator>,
    /// Holds only the columns that the statistics need.
    groups: Summarising,
    running: Option<Running>,
    /// Holds the whole features, to be joined with the results.
    features: Option<Join>,
}

impl State for Calculating {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let paths = Vec::from_iter(self.settings.attributes().into_iter().cloned());
        let is_named = |name: &str| paths.iter().any(|path| path.as_str() == name);
        let needed = keep_columns(&with_columns_for(&table, &paths)?, |attribute| is_named(&attribute.name))?;
        self.groups.push(&match &mut self.running {
            Some(running) => running.absorb(
                &needed,
                &Keys::of_groups(&needed, &self.settings.group_by)?,
                &self.settings.attributes,
            )?,
            None => needed,
        })?;
        let Some(features) = &mut self.features else { return Ok(()) };
        let keys = self.settings.keys(&table)?;
        features.push(LEFT, table, keys)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, groups, running, mut features } = *self;
        let (context, unified) = (&groups.context, groups.unified()?);
        let analysis = |(index, path)| {
            let absorbed = running.as_ref().map(|running: &Running| &running.attributes[index]);
            Analysis::new(path, &settings.statistics, &settings.group_by, &unified, absorbed, context)
        };
        let mut analyses = settings.attributes.iter().enumerate().map(analysis).collect::<Result<Vec<_>>>()?;
        groups.for_each(|members, summaries| {
            let keys = Keys::of_groups(&summaries, &settings.group_by)?;
            let tallied = Vec::from_iter(keys.iter().map(|key| running.as_ref()?.group_of(key)));
            let summaries = analyses
                .iter_mut()
                .try_fold(summaries, |with, analysis| analysis.summarise(&members, &tallied, with))?;
            if let Some(features) = features.as_mut().filter(|_| context.is_linked(COMPLETE)) {
                features.push(RIGHT, summaries.clone(), settings.keys(&summaries)?)?;
            }
            out.send(SUMMARY, summaries)
        })?;
        let Some(features) = features else { return Ok(()) };
        if context.is_linked(COMPLETE) {
            let (merging, group_by) =
                (Merging { conflict: Conflict::Incoming, ..Merging::default() }, &settings.group_by);
            features.for_each(|matches| {
                let results =
                    keep_columns(&matches.right, |own| group_by.iter().all(|path| path.as_str() != own.name))?;
                out.send(COMPLETE, merging.apply(&matches.left, &results)?)
            })?;
        }
        let (mut numbers, mut tallies) = (KeyIndex::default(), vec![Vec::<Tally>::new(); analyses.len()]);
        for table in features.tables(LEFT).tables().take_while(|_| context.is_linked(CUMULATIVE)) {
            let table = table?;
            let group_of_row = Vec::from_iter(settings.keys(&table)?.iter().map(|key| numbers.insert(key).0));
            let mut running = analyses.iter().zip(&mut tallies);
            let with_results = running.try_fold(table, |with, (analysis, tallies)| {
                tallies.resize_with(numbers.len(), Tally::default);
                analysis.accumulate(with, &group_of_row, tallies)
            });
            out.send(CUMULATIVE, with_results?)?;
        }
        Ok(())
    }
}

impl StatisticsCalculator {
    /// No key is empty, as a join tells keys apart by their bytes.
    fn keys(&self, table: &Table) -> Result<Keys> {
        Ok(Keys::of_groups(table, &self.group_by)?.followed_by(|_| [1]))
    }
}
