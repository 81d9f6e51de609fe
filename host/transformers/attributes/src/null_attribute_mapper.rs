use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, as_text, is_blank};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::edits;
use crate::flat_names::paths_of;

/// Puts another value for null, empty or missing attributes, or for a value that stands for none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NullAttributeMapper {
    /// Those to look at, if not all. `parts{}.name` is a member of each element.
    attributes: Option<Vec<AttributePath>>,
    /// The states to map. `missing` counts only for `attributes` that are named.
    #[serde(default)]
    when: Vec<State>,
    /// A value to map too, compared as text.
    equals: Option<String>,
    /// Values in which this regular expression is found are mapped too.
    regex: Option<String>,
    /// The new value, which may be `{ null = true }` or `{ missing = true }`.
    to: Expression,
}

#[derive(PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    Null,
    Empty,
    Missing,
}

impl Transformer for NullAttributeMapper {
    const NAME: &str = "NullAttributeMapper";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.regex.iter().try_for_each(|regex| Patterns::check("regex", &Expression::of_constant(regex.clone().into())))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let expected = self.attributes.iter().flatten().filter(|_| !self.when.contains(&State::Missing));
        expected.chain(self.to.attributes()).collect()
    }
}

impl NullAttributeMapper {
    fn is_mapped(&self, value: &Value<'_>, patterns: &mut Patterns) -> Result<bool> {
        Ok(match value {
            Value::Missing => self.attributes.is_some() && self.when.contains(&State::Missing),
            Value::Null => self.when.contains(&State::Null),
            _ if is_blank(value) && self.when.contains(&State::Empty) => true,
            _ if self.equals.as_ref().is_some_and(|equal| *equal == as_text(value)) => true,
            _ => match &self.regex {
                Some(regex) => patterns.matches(regex, &as_text(value))?.next().transpose()?.is_some(),
                None => false,
            },
        })
    }

    /// Gives whether any element has changed.
    fn map_elements<'a>(&self, items: &mut [Value<'a>], new: &Value<'a>, patterns: &mut Patterns) -> Result<bool> {
        let mut has_changed = false;
        for item in items {
            if let Value::List(inner) = item {
                has_changed |= self.map_elements(inner, new, patterns)?;
            } else if self.is_mapped(item, patterns)? {
                (*item, has_changed) = (new.clone(), true);
            }
        }
        Ok(has_changed)
    }

    fn map_list(
        &self,
        table: Table,
        path: &AttributePath,
        patterns: &mut Patterns,
        context: &Context,
    ) -> Result<Table> {
        let (old, new) = (path.get(&table)?, self.to.evaluate_for(path, &table, &context.session)?);
        let (olds, news, mut has_changed) = (old.cells()?, new.cells()?, false);
        let mut lists = Vec::from_iter((0..table.rows()).map(|row| olds.get(row)));
        for (row, list) in lists.iter_mut().enumerate() {
            if let Value::List(items) = list {
                has_changed |= self.map_elements(items, &news.get(row), patterns)?;
            }
        }
        if has_changed { path.set(&table, Values::collect(&lists)?) } else { Ok(table) }
    }
}

impl Stateless for NullAttributeMapper {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let all =
            || table.layer().attributes.iter().flat_map(paths_of).map(|path| AttributePath::parse(&path)).collect();
        let (paths, mut patterns): (Vec<_>, _) = (self.attributes.clone().unwrap_or_else(all), Patterns::new(true));
        for path in &paths {
            let old = path.get(&table)?;
            if path.as_str().contains("{}") || matches!(old.attribute.data_type, DataType::List(_)) {
                table = self.map_list(table, path, &mut patterns, context)?;
                continue;
            }
            let cells = old.cells()?;
            let rows = (0..table.rows()).map(|row| self.is_mapped(&cells.get(row), &mut patterns));
            let rows: BooleanBuffer = rows.collect::<Result<_>>()?;
            if rows.count_set_bits() > 0 {
                let new = self.to.evaluate_among(&rows, path, &table, &context.session)?;
                table = edits::set_among(&table, &rows, path, &new)?;
            }
        }
        out.send(0, table)
    }
}
