mod lookup;

use std::sync::Arc;

use arrow_array::Int64Array;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_dataset_transformers::Source;
use geoferry_expr::AttributePath;
use geoferry_graph::{
    Context, Located, OnParts, Outlet, Pace, Pairs, REJECTED, State, Stateful, Transformer, mistake_in,
};
use geoferry_tables::{Conflict, Merge, Merging, Summary, take_rows, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::lookup::Lookup;

const JOINED: usize = 0;
const UNJOINED: usize = 1;

/// Gives each feature the columns of the rows of a table that have its key, and their number in `_matched_records`.
///
/// It reads the table when the first feature comes, and holds its keys and `columns` in memory. A missing or null key
/// matches nothing. A key is compared as a number if its column holds numbers, and otherwise as text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DatabaseJoiner {
    /// A file or a URL, in any format.
    dataset: Located,
    /// The format, where the name does not tell it.
    format: Option<String>,
    /// The format's reader settings, as with `-r`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The table, if the dataset has several.
    layer: Option<String>,
    /// For each attribute of the features, the column that must be equal: `{ owner_id = "id" }`.
    on: Pairs<AttributePath, String>,
    /// The columns to add, if not all.
    columns: Option<Vec<String>>,
    /// `all` makes a feature for each row. `exactly_one` and `at_most_one` reject a feature that has another number.
    #[serde(default)]
    matches: Cardinality,
    /// Puts the rows into a list of this name instead, so that each feature leaves once.
    list: Option<String>,
    /// How the columns come together with the feature's attributes.
    #[serde(default)]
    merge: Merge,
    /// What they get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the feature's `original`, or the row's.
    #[serde(default)]
    conflict: Conflict,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cardinality {
    #[default]
    First,
    All,
    ExactlyOne,
    AtMostOne,
}

impl DatabaseJoiner {
    fn source(&self) -> Source<'_> {
        Source { datasets: vec![&self.dataset.0], format: ("format", self.format.as_deref()), settings: &self.settings }
    }
}

impl Transformer for DatabaseJoiner {
    const NAME: &str = "DatabaseJoiner";
    const OUTPUTS: &[&str] = &["Joined", "Unjoined", REJECTED];

    fn check(&self, formats: &Catalogue) -> Result<()> {
        if self.on.0.is_empty() {
            return Err(mistake_in("on", "name at least one attribute with its column"));
        }
        self.source().check(formats)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.on.0.iter().map(|(attribute, _)| attribute).collect()
    }
}

impl Stateful for DatabaseJoiner {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        context.datasets().may_read_any = true;
        Ok(Box::new(Joining { settings: self, context: context.clone(), lookup: None }))
    }
}

struct Joining {
    settings: Arc<DatabaseJoiner>,
    context: Context,
    lookup: Option<Lookup>,
}

impl State for Joining {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, lookup } = self;
        let lookup = match lookup {
            Some(lookup) => lookup,
            None => lookup.insert(Lookup::read(settings, context)?),
        };
        let most = if settings.matches == Cardinality::First { 1 } else { usize::MAX };
        let found =
            Vec::from_iter(lookup.rows_for(settings, &table)?.into_iter().map(|rows| &rows[..rows.len().min(most)]));
        let counts = Int64Array::from_iter_values(found.iter().map(|rows| rows.len() as i64));
        let counted = with_array(&table, "_matched_records", counts)?;
        let [mut joined, mut unjoined, mut rejected, mut rows, mut ends] = [(); 5].map(|()| Vec::new());
        for (feature, own) in found.into_iter().enumerate() {
            match (own.len(), settings.matches) {
                (0 | 2.., Cardinality::ExactlyOne) | (2.., Cardinality::AtMostOne) => rejected.push(feature),
                (0, _) => unjoined.push(feature),
                (count, _) => {
                    rows.extend_from_slice(own);
                    ends.push(rows.len());
                    joined.extend(std::iter::repeat_n(feature, if settings.list.is_some() { 1 } else { count }));
                }
            }
        }
        let mut added = take_rows(&lookup.columns, rows)?;
        if settings.list.is_some() {
            added = Summary { list: settings.list.clone(), ..Summary::default() }.of(&added, &ends)?;
        }
        let merging = Merging {
            mode: settings.merge,
            prefix: &settings.prefix,
            conflict: settings.conflict,
            ignore_nulls: false,
        };
        out.send(JOINED, merging.apply(&take_rows(&counted, joined)?, &added)?)?;
        out.send(UNJOINED, take_rows(&counted, unjoined)?)?;
        if rejected.is_empty() {
            return Ok(());
        }
        out.reject(
            take_rows(&counted, rejected)?,
            "CARDINALITY_MISMATCH",
            "not exactly one row of the table has its key",
        )
    }
}
