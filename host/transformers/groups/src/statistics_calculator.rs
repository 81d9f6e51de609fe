mod ranked;
mod results;
mod running;
mod text_bounds;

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
    #[serde(default)]
    attributes: Vec<AttributePath>,
    /// What to work out for each. `stdev` is that of a sample, and `stdev_p` that of a population.
    #[serde(default)]
    statistics: Vec<Statistic>,
    /// Single results, beside those or instead: `[{ attribute = "area", statistic = "sum", name = "total" }]`.
    #[serde(default)]
    results: Vec<Wanted>,
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wanted {
    /// The attribute to analyse.
    attribute: AttributePath,
    /// What to work out.
    statistic: Statistic,
    /// The result's name, if not the usual one.
    name: Option<String>,
    /// For `min` and `max`: compares the values letter by letter.
    #[serde(default)]
    as_text: bool,
}

impl Transformer for StatisticsCalculator {
    const NAME: &str = "StatisticsCalculator";
    const OUTPUTS: &[&str] = &["Summary", "Complete", "Cumulative"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.results.iter().any(|own| own.as_text && !matches!(own.statistic, Statistic::Min | Statistic::Max)) {
            return Err(mistake_in("results", "as_text goes with min and max"));
        }
        let empty = [("attributes", self.attributes.len()), ("statistics", self.statistics.len())];
        let has_only_results = !self.results.is_empty() && empty.iter().all(|(_, count)| *count == 0);
        empty
            .iter()
            .find(|(_, count)| *count == 0 && !has_only_results)
            .map_or(Ok(()), |(key, _)| Err(mistake_in(key, "name at least one")))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(&self.attributes).chain(self.results.iter().map(|own| &own.attribute)).collect()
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
        let (analysed, wanted) = self.wanted();
        let ranked = wanted.iter().find(|own| own.as_text || own.statistic.needs_all_values()).map(|own| own.statistic);
        if let Some(statistic) = ranked.filter(|_| context.is_linked(CUMULATIVE)) {
            return Err(Error::unsupported(format!("the port Cumulative cannot give the {}", statistic.name())));
        }
        let features = (context.is_linked(COMPLETE) || context.is_linked(CUMULATIVE)).then(|| Join::new(context));
        let groups = Summarising::new(context, &self.group_by, Summary::default());
        // With one schema, a key is the same before and after the tables are unified.
        let can_run = context.regularity(0) == Some(Regularity::OneTypeAndSchema) && ranked.is_none();
        let running = can_run.then(|| Running::new(analysed.len(), context.memory.lease()));
        Ok(Box::new(Calculating { settings: self, analysed, wanted, groups, running, features }))
    }
}

struct Calculating {
    settings: Arc<StatisticsCalculator>,
    /// Each attribute once.
    analysed: Vec<AttributePath>,
    wanted: Vec<Wanted>,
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
            Some(running) => running.absorb(&needed, &self.settings.group_by, &self.analysed)?,
            None => needed,
        })?;
        let Some(features) = &mut self.features else { return Ok(()) };
        let keys = self.settings.keys(&table)?;
        features.push(LEFT, table, keys)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, analysed, wanted, groups, running, mut features } = *self;
        let (context, unified) = (&groups.context, groups.unified()?);
        let analysis = |(index, path)| {
            let absorbed = running.as_ref().map(|running: &Running| &running.attributes[index]);
            Analysis::new(path, &wanted, &settings.group_by, &unified, absorbed, context)
        };
        let mut analyses = analysed.iter().enumerate().map(analysis).collect::<Result<Vec<_>>>()?;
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
    /// The attributes to analyse, once each, and all the results.
    fn wanted(&self) -> (Vec<AttributePath>, Vec<Wanted>) {
        let mut wanted = Vec::new();
        for attribute in &self.attributes {
            let usual = |&statistic| Wanted { attribute: attribute.clone(), statistic, name: None, as_text: false };
            wanted.extend(self.statistics.iter().map(usual));
        }
        wanted.extend(self.results.iter().cloned());
        let mut analysed = Vec::new();
        for Wanted { attribute, .. } in &wanted {
            if !analysed.contains(attribute) {
                analysed.push(attribute.clone());
            }
        }
        (analysed, wanted)
    }

    /// No key is empty, as a join tells keys apart by their bytes.
    fn keys(&self, table: &Table) -> Result<Keys> {
        Ok(Keys::of_groups(table, &self.group_by)?.followed_by(|_| [1]))
    }
}
