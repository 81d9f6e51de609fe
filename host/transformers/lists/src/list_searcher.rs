use std::cmp::Ordering;

use arrow_array::Int64Array;
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, as_number, as_text};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_rows;
use geoferry_text_transformers::{Patterns, Texts, at_row, values_of, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Finds the first element of a list that has some value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListSearcher {
    /// The values, such as `parts{}` or `parts{}.name`.
    list: ListPath,
    /// What to search for.
    value: Expression,
    /// How an element is to compare with that. The first three compare text. The others compare two numbers as such.
    #[serde(default)]
    search: Search,
    /// Whether letter case counts.
    #[serde(default = "yes")]
    case_sensitive: bool,
    /// An attribute for the element's number, from 0.
    index_attribute: Option<AttributePath>,
    /// Whether the element is copied to the feature, as by the ListIndexer.
    #[serde(default)]
    copy_element: bool,
    /// What the copies get before their names.
    #[serde(default)]
    prefix: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Search {
    #[default]
    Equal,
    NotEqual,
    Regex,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Transformer for ListSearcher {
    const NAME: &str = "ListSearcher";
    const OUTPUTS: &[&str] = &["Found", "NotFound"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.search == Search::Regex {
            Patterns::check("value", &self.value)?;
        }
        self.list.check_is_not_nested("list")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        [self.value.attributes(), vec![&self.list.outer]].concat()
    }
}

impl Stateless for ListSearcher {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (elements, sought) = (Elements::of(&self.list, &table)?, Texts::of(&self.value, &table, context)?);
        let keys = elements.leaves()?.values;
        let (keys, mut patterns) = (keys.cells()?, Patterns::new(self.case_sensitive));
        let mut chosen = vec![None; table.rows()];
        for (row, range) in elements.ranges.iter().enumerate() {
            for (item, key) in range.clone().map(|item| (item, keys.get(item))) {
                let mut fits = || self.fits(&as_text(&key), sought.get(row), &mut patterns);
                if key != Value::Missing && fits().map_err(at_row(&table, row))? {
                    chosen[row] = Some(item);
                    break;
                }
            }
        }
        let mut found = match self.copy_element {
            true => elements.demoted(&table, &chosen, &self.prefix, "")?,
            false => table.clone(),
        };
        if let Some(attribute) = &self.index_attribute {
            let indexes = chosen.iter().zip(&elements.ranges).map(|(item, own)| Some(((*item)? - own.start) as i64));
            found = attribute.overlay(&found, values_of(Int64Array::from_iter(indexes)))?;
        }
        let is_found = BooleanBuffer::from_iter(chosen.iter().map(Option::is_some));
        out.send(0, keep_rows(found, is_found.clone())?)?;
        out.send(1, keep_rows(table, !&is_found)?)
    }
}

impl ListSearcher {
    fn fits(&self, key: &str, sought: &str, patterns: &mut Patterns) -> Result<bool> {
        let [own, other] = [key, sought].map(|text| match self.case_sensitive {
            true => Value::from(text),
            false => Value::from(text.to_lowercase()),
        });
        Ok(match self.search {
            Search::Equal => own == other,
            Search::NotEqual => own != other,
            Search::Regex => patterns.matches(sought, key)?.next().transpose()?.is_some(),
            Search::Less => order_of(&own, &other).is_lt(),
            Search::LessOrEqual => order_of(&own, &other).is_le(),
            Search::Greater => order_of(&own, &other).is_gt(),
            Search::GreaterOrEqual => order_of(&own, &other).is_ge(),
        })
    }
}

/// As numbers if both are such, and otherwise as text.
pub fn order_of(left: &Value<'_>, right: &Value<'_>) -> Ordering {
    let as_numbers = || as_number(left)?.partial_cmp(&as_number(right)?);
    as_numbers().unwrap_or_else(|| as_text(left).cmp(&as_text(right)))
}
