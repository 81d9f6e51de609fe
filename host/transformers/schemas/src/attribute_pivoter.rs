mod sheet;

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Error, Layer, Mixed, Result, Table, TypeGuess, Value};
use geoferry_expr::{AttributePath, as_text};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{
    Grouping, Keys, NumbersSeen, Statistic, Tally, has_value, keep_columns, with_columns_for, with_geometry,
};
use schemars::JsonSchema;
use serde::Deserialize;

use self::sheet::Sheet;

const DATA: usize = 0;
const SUMMARY: usize = 1;

/// More is a sign that the wrong attribute makes the columns.
const MOST_COLUMN_VALUES: usize = 10_000;

/// Makes a pivot table, with a row for each group and a column for each value of an attribute.
///
/// `Data` gives the rows in the order of their values. `Summary` gives a total for each enclosing group, and then the grand
/// total. With one statistic a column is named by its value, and with several like `2024.sum`; the last ones, `Total`, are of
/// the whole row. The first feature on each port also carries the schema, for a dynamic writer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributePivoter {
    /// The attributes whose values make the rows, the outermost first.
    rows: Vec<AttributePath>,
    /// The attribute whose values make the columns. Without it they are named like `people.sum`.
    column: Option<AttributePath>,
    /// The attribute to analyse.
    attribute: AttributePath,
    /// What to work out: any of the StatisticsCalculator's but `median`, `mode` and `histogram`.
    statistics: Vec<Statistic>,
    /// The word that marks totals.
    #[serde(default = "total")]
    total_label: String,
}

fn total() -> String {
    "Total".into()
}

impl Transformer for AttributePivoter {
    const NAME: &str = "AttributePivoter";
    const OUTPUTS: &[&str] = &["Data", "Summary"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if let Some(statistic) = self.statistics.iter().find(|own| own.needs_all_values()) {
            return Err(
                Error::unsupported(format!("a pivot cannot give the {}", statistic.name())).in_column("statistics")
            );
        }
        let counts = [("rows", self.rows.len()), ("statistics", self.statistics.len())];
        counts
            .iter()
            .find(|(_, count)| *count == 0)
            .map_or(Ok(()), |(key, _)| Err(mistake_in(key, "name at least one")))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.rows.iter().chain(&self.column).chain([&self.attribute]).collect()
    }
}

impl Stateful for AttributePivoter {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Pivoting {
            grouping: Grouping::new(&context.session, &context.memory, &self.rows, 1),
            row_types: self.rows.iter().map(|_| TypeGuess::default()).collect(),
            settings: self,
            context: context.clone(),
            columns: BTreeMap::new(),
            seen: NumbersSeen::default(),
            feature_type: None,
        }))
    }
}

struct Pivoting {
    settings: Arc<AttributePivoter>,
    context: Context,
    grouping: Grouping,
    row_types: Vec<TypeGuess>,
    /// The heading of each column, by its key.
    columns: BTreeMap<Vec<u8>, String>,
    seen: NumbersSeen,
    feature_type: Option<String>,
}

impl State for Pivoting {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let paths = Vec::from_iter(self.settings.attributes().into_iter().cloned());
        let is_named = |attribute: &Attribute| paths.iter().any(|path| path.as_str() == attribute.name);
        let table = with_geometry(&keep_columns(&with_columns_for(&table, &paths)?, is_named)?, None)?;
        let values = paths.iter().map(|path| path.get(&table)).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(|values| values.cells()).collect::<Result<Vec<_>>>()?;
        let keys = Keys::of_groups(&table, self.settings.column.as_slice())?;
        for row in 0..table.rows() {
            self.row_types.iter_mut().zip(&cells).for_each(|(guess, cells)| guess.observe(&cells.get(row)));
            self.seen.observe(&cells[paths.len() - 1].get(row));
            if self.settings.column.is_some() && !self.columns.contains_key(keys.get(row)) {
                let value = cells[paths.len() - 2].get(row);
                let heading = if has_value(&value) { as_text(&value).into_owned() } else { "(blank)".into() };
                self.columns.insert(keys.get(row).to_vec(), heading);
            }
        }
        if self.columns.len() > MOST_COLUMN_VALUES {
            return Err(Error::data(format!(
                "the attribute for the columns has over {MOST_COLUMN_VALUES} different values"
            )));
        }
        self.feature_type.get_or_insert_with(|| table.layer().name.clone());
        self.grouping.push(0, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Some([mut data, mut summary]) = self.sheets() else { return Ok(()) };
        let Self { settings, context, grouping, columns, seen, .. } = *self;
        if seen.others() > 0 && settings.statistics.iter().any(|statistic| statistic.needs_numbers()) {
            context.warn(
                &format!("values of \"{}\" are no numbers, and were left out", settings.attribute),
                seen.others(),
            );
        }
        let (keys, depth) = (Vec::from_iter(columns.into_keys()), settings.rows.len());
        // For the grand total, for each enclosing group, and for the row: a tally for each column and for all.
        let mut levels = vec![vec![Tally::default(); keys.len() + 1]; depth + 1];
        let mut open = Vec::<Value<'static>>::new();
        let mut close_from = |level: usize,
                              open: &[Value<'static>],
                              levels: &mut [Vec<Tally>],
                              out: &mut Outlet<'_>| {
            (level..depth).rev().filter(|_| !open.is_empty()).try_for_each(|level| {
                let label = |index: usize| match index.cmp(&level) {
                    std::cmp::Ordering::Less => as_text(&open[index]).into_owned().into(),
                    std::cmp::Ordering::Equal => format!("{} {}", settings.rows[index], settings.total_label).into(),
                    std::cmp::Ordering::Greater => Value::Null,
                };
                summary.push(&Vec::from_iter((0..depth).map(label)), &mut levels[level], out)
            })
        };
        grouping.for_each(|group| {
            let values = Vec::from_iter(group.key().iter().map(|(_, value)| value.clone()));
            let in_common = values.iter().zip(&open).take_while(|(new, old)| as_text(new) == as_text(old)).count();
            close_from(in_common + 1, &open, &mut levels, out)?;
            for table in group.tables(0) {
                let table = table?;
                let (analysed, own_keys) =
                    (settings.attribute.get(&table)?, Keys::of_groups(&table, settings.column.as_slice())?);
                let analysed = analysed.cells()?;
                for (row, key) in own_keys.iter().enumerate() {
                    let columns = keys.binary_search_by(|known| known[..].cmp(key)).into_iter().chain([keys.len()]);
                    columns.for_each(|column| {
                        levels.iter_mut().for_each(|tallies| tallies[column].add(&analysed.get(row)))
                    });
                }
            }
            open = values;
            data.push(&open, &mut levels[depth], out)
        })?;
        close_from(0, &open, &mut levels, out)?;
        data.flush(out).and_then(|()| summary.flush(out))
    }
}

impl Pivoting {
    fn sheets(&self) -> Option<[Sheet; 2]> {
        let AttributePivoter { rows, column, attribute, statistics, total_label } = &*self.settings;
        let for_all = if column.is_some() { total_label.as_str() } else { attribute.as_str() };
        let headings = self.columns.values().map(String::as_str).chain([for_all]);
        let results = Vec::from_iter(headings.flat_map(|heading| {
            statistics.iter().map(move |statistic| {
                let is_bare = column.is_some() && statistics.len() == 1;
                let name = if is_bare { heading.to_owned() } else { format!("{heading}.{}", statistic.name()) };
                Attribute::new(name, self.seen.type_of(*statistic))
            })
        }));
        let feature_type = self.feature_type.as_ref()?;
        Some([DATA, SUMMARY].map(|port| {
            let label = |(path, guess): (&AttributePath, &TypeGuess)| match port {
                DATA => guess.attribute(path.as_str(), Mixed::Text),
                _ => Attribute::new(path.as_str(), DataType::Utf8),
            };
            let mut attributes =
                Vec::from_iter(rows.iter().zip(&self.row_types).map(label).chain(results.iter().cloned()));
            let names = Vec::from_iter(attributes.iter().map(|attribute| attribute.name.clone()));
            let distinct = geoferry_data::distinct_names(&names, Default::default());
            attributes.iter_mut().zip(distinct).for_each(|(attribute, name)| attribute.name = name);
            let name = if port == DATA { feature_type.clone() } else { format!("{feature_type}_summary") };
            Sheet::new(port, Layer::new(name, attributes, None), statistics)
        }))
    }
}
