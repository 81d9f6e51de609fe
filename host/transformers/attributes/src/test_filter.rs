use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Test};
use geoferry_graph::{Context, Outlet, Pairs, REJECTED, Stateless, Transformer, mistake_in};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::value_ports::UNFILTERED;

/// Sends each feature to the port of the first test that it passes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestFilter {
    /// A test for each output port. They are tried in this order.
    ports: Pairs<String, Test>,
    /// The port for features that pass none, which may be one of those.
    #[serde(default = "unfiltered")]
    otherwise: String,
    /// Sends a feature to the port of every test that it passes.
    #[serde(default)]
    every_match: bool,
}

fn unfiltered() -> String {
    UNFILTERED.into()
}

impl TestFilter {
    fn last_resort(&self) -> usize {
        self.ports.0.iter().position(|(port, _)| *port == self.otherwise).unwrap_or(self.ports.0.len())
    }

    fn send_to_all(&self, table: &Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let passes = self.ports.0.iter().map(|(_, test)| test.evaluate(table, &context.session));
        let mut rows_of = passes.collect::<Result<Vec<_>>>()?;
        let unmatched = rows_of.iter().fold(BooleanBuffer::new_set(table.rows()), |open, rows| &open & &!rows);
        match rows_of.get_mut(self.last_resort()) {
            Some(rows) => *rows = &*rows | &unmatched,
            None => rows_of.push(unmatched),
        }
        rows_of.into_iter().enumerate().try_for_each(|(output, rows)| out.send(output, keep_rows(table.clone(), rows)?))
    }
}

impl Transformer for TestFilter {
    const NAME: &str = "TestFilter";
    const OUTPUTS: &[&str] = &[UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        let own = (self.last_resort() == self.ports.0.len()).then_some(&self.otherwise);
        self.ports.0.iter().map(|(port, _)| port).chain(own).cloned().collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        let mut ports = self.ports.0.iter().map(|(port, _)| ("ports", port)).chain([("otherwise", &self.otherwise)]);
        let unusable = ports.find(|(_, port)| port.is_empty() || *port == REJECTED);
        unusable
            .map_or(Ok(()), |(setting, port)| Err(mistake_in(setting, format!("a port cannot be named \"{port}\""))))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.ports.0.iter().flat_map(|(_, test)| test.attributes()).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for TestFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        if self.every_match {
            return self.send_to_all(&table, out, context);
        }
        let (mut outputs, mut open) = (vec![self.last_resort(); table.rows()], BooleanBuffer::new_set(table.rows()));
        for (output, (_, test)) in self.ports.0.iter().enumerate() {
            let passes = test.evaluate_among(&open, &table, &context.session)?;
            passes.set_indices().for_each(|row| outputs[row] = output);
            open = &open & &!&passes;
        }
        out.deal(table, &outputs)
    }
}
