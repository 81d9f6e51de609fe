use std::sync::Arc;

use arrow_array::StringArray;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Cells, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, as_text};
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::{is_row_counter, keep_columns, row_sizes, take_rows, with_array, with_geometry, without_keys};
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cloner::{MOST_BYTES_A_TABLE, MOST_ROWS_A_TABLE};
use crate::flat_names::flatten;

/// Makes a feature, or an element of a list, of the name and the value of each attribute.
///
/// Values become text, and each part of a list counts as an attribute. FME's own attributes, such as `fme_geometry`,
/// are not among them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeExploder {
    /// The attribute or member for the name.
    #[serde(default = "name_attribute")]
    name_attribute: String,
    /// The attribute or member for the value.
    #[serde(default = "value_attribute")]
    value_attribute: String,
    /// Makes this list on each feature, in place of new features.
    list: Option<String>,
    /// Leaves out the attributes in whose names this regular expression is found.
    ignore: Option<String>,
    /// Whether letter case counts in that.
    #[serde(default)]
    ignore_case_sensitive: bool,
    /// Whether the result keeps the original attributes.
    #[serde(default)]
    keep_attributes: bool,
    /// Whether the result keeps the geometry.
    #[serde(default)]
    keep_geometry: bool,
}

fn name_attribute() -> String {
    "_attr_name".into()
}

fn value_attribute() -> String {
    "_attr_value".into()
}

impl Transformer for AttributeExploder {
    const NAME: &str = "AttributeExploder";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.ignore
            .iter()
            .try_for_each(|regex| Patterns::check("ignore", &Expression::of_constant(regex.clone().into())))
    }
}

impl Stateful for AttributeExploder {
    fn pace(&self) -> Pace {
        if self.list.is_some() { Pace::Streaming } else { Pace::Expanding }
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, _: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Exploding(self)))
    }
}

struct Exploding(Arc<AttributeExploder>);

/// A name, and a value unless that is null.
type Pair = (String, Option<String>);

impl Exploding {
    fn pairs(&self, table: &Table, columns: &[Cells<'_>], row: usize, patterns: &mut Patterns) -> Result<Vec<Pair>> {
        let (mut flat, mut pairs) = (Vec::new(), Vec::new());
        for (attribute, cells) in table.layer().attributes.iter().zip(columns).filter(|(own, _)| !is_row_counter(own)) {
            flatten(attribute.name.trim_end_matches("{}").to_owned(), cells.get(row), &mut flat);
        }
        for (name, value) in flat {
            if let Some(regex) = &self.0.ignore
                && patterns.matches(regex, &name)?.next().transpose()?.is_some()
            {
                continue;
            }
            pairs.push((name, value.is_present().then(|| as_text(&value).into_owned())));
        }
        Ok(pairs)
    }

    fn features(&self, kept: &Table, pairs: &[(usize, Pair)]) -> Result<Table> {
        let made = take_rows(kept, pairs.iter().map(|(row, _)| *row))?;
        let names = StringArray::from_iter_values(pairs.iter().map(|(_, (name, _))| name));
        let values = StringArray::from_iter(pairs.iter().map(|(_, (_, value))| value.as_ref()));
        with_array(&with_array(&made, &self.0.name_attribute, names)?, &self.0.value_attribute, values)
    }

    fn element(&self, (name, value): Pair) -> Value<'_> {
        let members =
            [(&self.0.name_attribute, name.into()), (&self.0.value_attribute, value.map_or(Value::Null, Value::from))];
        Value::Record(members.into_iter().map(|(member, value)| (member.as_str().into(), value)).collect())
    }
}

impl State for Exploding {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let mut kept = keep_columns(&table, |_| self.0.keep_attributes)?;
        if !self.0.keep_geometry {
            kept = with_geometry(&kept, None)?;
        }
        let columns = table.cells()?;
        let mut patterns = Patterns::new(self.0.ignore_case_sensitive);
        let mut pairs_of = |row| self.pairs(&table, &columns, row, &mut patterns);
        if let Some(list) = &self.0.list {
            let elements = |pairs: Vec<Pair>| Value::List(pairs.into_iter().map(|pair| self.element(pair)).collect());
            let lists = (0..table.rows()).map(|row| pairs_of(row).map(elements)).collect::<Result<Vec<_>>>()?;
            let path = AttributePath::parse(&format!("{}{{}}", list.trim_end_matches("{}")));
            return out.send(0, path.set(&path.remove(&kept)?, Values::collect(&lists)?)?);
        }
        let (kept, mut pairs, mut bytes) = (without_keys(kept)?, Vec::new(), 0);
        for (row, size) in row_sizes(&kept).into_iter().enumerate() {
            for pair in pairs_of(row)? {
                if pairs.len() == MOST_ROWS_A_TABLE || bytes > MOST_BYTES_A_TABLE {
                    out.send(0, self.features(&kept, &std::mem::take(&mut pairs))?)?;
                    bytes = 0;
                }
                pairs.push((row, pair));
                bytes += size as usize;
            }
        }
        out.send(0, self.features(&kept, &pairs)?)
    }
}
