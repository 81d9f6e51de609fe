use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, as_number};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::value_ports::{self, UNFILTERED};

/// Sends each feature to the port of the first range that holds the number in an attribute.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeRangeFilter {
    /// The attribute to look at. What is no number is unfiltered.
    attribute: AttributePath,
    /// They include their ends, and are tried in this order. Several may have one port.
    ranges: Vec<Range>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Range {
    /// The least number, if there is one.
    from: Option<f64>,
    /// The greatest number, if there is one.
    to: Option<f64>,
    /// The name of the port.
    port: String,
}

impl Transformer for AttributeRangeFilter {
    const NAME: &str = "AttributeRangeFilter";
    const OUTPUTS: &[&str] = &[UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        let mut ports = Vec::new();
        for range in &self.ranges {
            ports.extend((!ports.contains(&range.port)).then(|| range.port.clone()));
        }
        ports.push(UNFILTERED.to_owned());
        ports
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        value_ports::check("ranges", &self.outputs())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.attribute]
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeRangeFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let (ports, values) = (self.outputs(), self.attribute.get(&table)?);
        let port_of =
            Vec::from_iter(self.ranges.iter().filter_map(|range| ports.iter().position(|own| *own == range.port)));
        let cells = values.cells()?;
        let range_of = |row| {
            let number = as_number(&cells.get(row))?;
            let holds =
                |range: &Range| range.from.is_none_or(|from| from <= number) && range.to.is_none_or(|to| number <= to);
            self.ranges.iter().position(holds)
        };
        let outputs = (0..table.rows()).map(|row| range_of(row).map_or(ports.len() - 1, |range| port_of[range]));
        let outputs = Vec::from_iter(outputs);
        out.deal(table, &outputs)
    }
}
