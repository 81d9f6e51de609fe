//! The object or function of a node, at work in Python.

use std::cell::RefCell;
use std::sync::Arc;

use geoferry_cpython::{Host, Request, Severity};
use geoferry_data::{Result, Table, Value};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, OnParts, REJECTED, Script, mistake_in};

use crate::Interpreter;
use crate::interpreter::with_script;
use crate::outputs::Outputs;

pub(crate) const OUTPUTS: &[&str] = &["Output", REJECTED];
pub(crate) const ON_PARTS: OnParts =
    OnParts::Refuses("its script may remember features, or do what must not be repeated");

pub(crate) fn ports(further: &[String]) -> Vec<String> {
    OUTPUTS.iter().map(|&port| port.to_owned()).chain(further.iter().cloned()).collect()
}

pub(crate) fn check_ports(further: &[String]) -> Result<()> {
    let all = ports(further);
    match all.iter().enumerate().find(|(index, port)| all[..*index].contains(port)) {
        Some((_, port)) => Err(mistake_in("outputs", format!("there is a port {port} already"))),
        None => Ok(()),
    }
}

pub(crate) struct Instance {
    python: Arc<Interpreter>,
    /// By which Python knows it.
    handle: Value<'static>,
    context: Context,
}

impl Instance {
    /// Runs the script, unless an earlier round of a loop has, and makes an object if the symbol is a class.
    pub fn new(context: &Context, script: Option<&Script>, symbol: &str, ports: &[String]) -> Result<Self> {
        let python = Interpreter::of(context)?;
        let blank = Script::new(&context.paths.folder, "");
        let script = script.unwrap_or(&blank);
        let request =
            with_script(Request::new("script_nodes.start").with(symbol).with_texts(ports), &context.name, script)?;
        let handle = python.call(request)?.value()?.into_owned();
        Ok(Self { python, handle, context: context.clone() })
    }

    /// Gives it each row. A group ends before each of the rows in `group_starts`.
    pub fn feed(&self, table: &Table, group_starts: &[usize], outputs: &mut Outputs) -> Result<()> {
        if !self.context.datasets().unpublished.is_empty() {
            self.context.warn("its script does not see what a FeatureWriter of this job has written", 0);
        }
        let request = self
            .request("script_nodes.feed")
            .with(self.python.number_of(table.layer()) as i64)
            .with(Value::List(group_starts.iter().map(|row| Value::Integer(*row as i64)).collect()))
            .with_rows(table, 0..table.rows())?;
        self.call(request, outputs).map_err(|error| match table.origin().and_then(|_| self.row_at_fault()) {
            Some(row) => RowOrigin::place_in(table, error, Some(row)),
            None => error,
        })
    }

    pub fn close(self, ends_group: bool, outputs: &mut Outputs) -> Result<()> {
        self.call(self.request("script_nodes.close").with(ends_group), outputs)
    }

    fn request(&self, function: &str) -> Request {
        Request::new(function).with(self.handle.clone())
    }

    fn call(&self, request: Request, outputs: &mut Outputs) -> Result<()> {
        let receiver = Receiver { python: &self.python, outputs: RefCell::new(outputs) };
        receiver.receive(self.python.call_for(&receiver, request)?.items()?)
    }

    fn row_at_fault(&self) -> Option<usize> {
        let reply = self.python.call(self.request("script_nodes.row_at_fault")).ok()?;
        let Ok(Value::Integer(row)) = reply.value() else { return None };
        row.try_into().ok()
    }
}

/// Takes the features that Python sends while a call lasts, so that they need not all wait there.
struct Receiver<'a> {
    python: &'a Interpreter,
    outputs: RefCell<&'a mut Outputs>,
}

impl Receiver<'_> {
    fn receive(&self, features: Vec<Value<'_>>) -> Result<()> {
        let mut outputs = self.outputs.borrow_mut();
        features.into_iter().try_for_each(|feature| outputs.push(feature, self.python))
    }
}

impl Host for Receiver<'_> {
    fn is_cancelled(&self) -> bool {
        self.python.services.is_cancelled()
    }

    fn log(&self, severity: Severity, message: &str) {
        self.python.services.log(severity, message);
    }

    fn answer(&self, question: &str, arguments: Vec<Value<'_>>) -> Result<Value<'static>> {
        match question {
            "output" => self.receive(arguments).map(|()| Value::Null),
            _ => self.python.services.answer(question, arguments),
        }
    }
}
