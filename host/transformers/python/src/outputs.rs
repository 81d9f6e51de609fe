//! Makes tables of the features that a script sends.
//!
//! A table ends wherever a value would otherwise get another type than the script gave it. So no result depends on how
//! many features Python was given at a time.

mod column;
mod stretch;

use std::sync::Arc;

use geoferry_cpython::{fields, items, load_feature, text};
use geoferry_data::{Error, Feature, Layer, Result, Table, Value};
use geoferry_formats::RowOrigin;
use geoferry_graph::Outlet;
use geoferry_tables::{Memory, Spool};

use self::stretch::Stretch;
use crate::Interpreter;

/// A feature as a script has sent it.
#[derive(Default)]
struct Sent {
    feature: Feature,
    /// The row that the script was working on.
    cause: usize,
    /// That of the feature which this one is, or is a copy of. A new feature has none.
    source: Option<Arc<Layer>>,
    /// The flat names of the attributes that the script has set on a feature that has a source.
    changed: Vec<String>,
}

pub(crate) struct Outputs {
    /// For features that have none.
    feature_type: String,
    /// The table whose rows cause the features, where they are to keep its order.
    causes: Option<Table>,
    /// For each port.
    open: Vec<Option<Stretch>>,
    /// The cause and the port of the feature before.
    last: (usize, usize),
    tables: Spool,
    ports_of_tables: Vec<usize>,
    sent: Sent,
}

fn index(value: Value<'_>) -> Result<usize> {
    let index = if let Value::Integer(index) = value { index.try_into().ok() } else { None };
    index.ok_or_else(|| Error::bug("internal error: Python gave no index"))
}

impl Outputs {
    /// For a node that waits with all it has to send, on disk if need be.
    pub fn waiting(node: &str, ports: usize, memory: &Memory) -> Self {
        Self {
            feature_type: node.to_owned(),
            causes: None,
            open: (0..ports).map(|_| None).collect(),
            last: (0, 0),
            tables: Spool::within(memory),
            ports_of_tables: Vec::new(),
            sent: Sent::default(),
        }
    }

    /// For what a streaming node makes of one table. That stays in memory, as on disk it could lose its order.
    pub fn caused_by(node: &str, ports: usize, table: &Table) -> Self {
        Self { causes: Some(table.clone()), ..Self::waiting(node, ports, &Memory::new(usize::MAX)) }
    }

    /// Takes what `pyoutput` in `geoferry_worker.script_nodes` makes.
    pub fn push(&mut self, sent: Value<'_>, python: &Interpreter) -> Result<()> {
        let port = self.load(sent, python)?;
        // Where ports rejoin, the features of one cause take the order of their tables, which end port by port.
        let (last_cause, last_port) = std::mem::replace(&mut self.last, (self.sent.cause, port));
        let is_overtaken = last_cause == self.sent.cause && port < last_port;
        if is_overtaken || self.open[port].as_mut().is_some_and(|stretch| !stretch.admits(&self.sent)) {
            self.end_tables()?;
        }
        match &mut self.open[port] {
            Some(stretch) => stretch.add(&self.sent),
            none => *none = Some(Stretch::starting_with(&self.sent)?),
        }
        Ok(())
    }

    /// Returns the port.
    fn load(&mut self, sent: Value<'_>, python: &Interpreter) -> Result<usize> {
        let [port, cause, layer, changed, row] = fields(sent)?;
        let sent = &mut self.sent;
        load_feature(&mut sent.feature, row)?;
        if sent.feature.feature_type.is_empty() {
            sent.feature.feature_type.clone_from(&self.feature_type);
        }
        sent.cause = if self.causes.is_some() { index(cause)? } else { 0 };
        sent.source = if layer.is_present() { python.layer(index(layer)?) } else { None };
        sent.changed = items(changed)?.into_iter().map(|name| Ok(text(name)?.into_owned())).collect::<Result<_>>()?;
        index(port)
    }

    fn end_tables(&mut self) -> Result<()> {
        for (port, stretch) in self.open.iter_mut().enumerate().filter_map(|(port, open)| Some((port, open.take()?))) {
            let origin = self.causes.as_ref().and_then(|table| RowOrigin::keeping(table, stretch.causes()));
            self.tables.push(stretch.into_table(origin)?)?;
            self.ports_of_tables.push(port);
        }
        Ok(())
    }

    /// Returns the port of each table that it has sent.
    pub fn send(mut self, out: &mut Outlet<'_>) -> Result<Vec<usize>> {
        self.end_tables()?;
        self.ports_of_tables.iter().zip(self.tables.tables()).try_for_each(|(port, table)| out.send(*port, table?))?;
        Ok(self.ports_of_tables)
    }
}
