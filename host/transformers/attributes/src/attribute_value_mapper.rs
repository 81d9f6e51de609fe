use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, common_type};
use geoferry_graph::{Context, Outlet, Pairs, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{edits, value_ports};

/// Looks the value of an attribute up in a table.
///
/// The result has the type that all the values in the settings have in common.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeValueMapper {
    /// The attribute to look up. It is compared as text, and letter case counts.
    attribute: AttributePath,
    /// The attribute for the result, if that is another.
    result: Option<AttributePath>,
    /// The result for each value.
    map: Pairs<String, Expression>,
    /// The result for null, if that is not the default.
    if_null: Option<Expression>,
    /// The result for all other values. Without it, the result's attribute stays as it is.
    default: Option<Expression>,
}

impl AttributeValueMapper {
    fn results(&self) -> impl Iterator<Item = &Expression> {
        self.map.0.iter().map(|(_, result)| result).chain(&self.if_null).chain(&self.default)
    }
}

impl Transformer for AttributeValueMapper {
    const NAME: &str = "AttributeValueMapper";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.results().flat_map(Expression::attributes).chain([&self.attribute]).collect()
    }

    fn is_steady(&self) -> bool {
        self.results().all(Expression::is_steady)
    }
}

impl Stateless for AttributeValueMapper {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let target = self.result.as_ref().unwrap_or(&self.attribute);
        let unchanged = self.default.is_none().then(|| Expression::parse("@CurrentAttribute()")).transpose()?;
        let results = Vec::from_iter(self.results().chain(&unchanged));
        let unlisted = |value: &Value<'_>| if *value == Value::Null { self.map.0.len() } else { results.len() - 1 };
        let chosen = value_ports::indexes(&table, &self.attribute, self.map.0.iter().map(|(key, _)| key), unlisted)?;
        let work_out = |(index, result): (usize, &&Expression)| match result.constant() {
            Some(constant) => Values::constant(constant, 1),
            None => {
                let rows = BooleanBuffer::collect_bool(table.rows(), |row| chosen[row] == index);
                result.evaluate_among(&rows, target, &table, &context.session)
            }
        };
        let values = results.iter().enumerate().map(work_out).collect::<Result<Vec<_>>>()?;
        let has_type = |result: &Expression| match result.constant() {
            Some(constant) => constant.is_present(),
            None => !result.is_current_attribute() || target.exists_in(table.layer()),
        };
        let types =
            values.iter().zip(&results).filter(|(_, result)| has_type(result)).map(|(own, _)| own.attribute.clone());
        let common = types.reduce(|one, other| common_type(&one, &other));
        let attribute = common.map_or_else(|| Attribute::new("", DataType::Utf8), |only| common_type(&only, &only));
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let value =
            |row: usize| cells[chosen[row]].get(if results[chosen[row]].constant().is_some() { 0 } else { row });
        out.send(0, target.set(&table, edits::of_type(attribute, &table, value)?)?)
    }
}
