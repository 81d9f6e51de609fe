//! What a job does for its scripts: it logs, and knows coordinate systems.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use arrow_array::BinaryArray;
use geoferry_cpython::{Host, Severity};
use geoferry_crs::{Crs, Form};
use geoferry_data::{Error, GeometryField, Layer, Result, Table, Value};
use geoferry_engine::{Reprojection, RequestedCrs};
use geoferry_formats::Session;

use crate::interpreter::locked;

/// A script may log a line for each feature, and they wait in memory until the log is written.
const MOST_MESSAGES: usize = 100_000;

/// A line that a script has logged.
pub struct Message {
    /// As in FME's log.
    pub level: &'static str,
    pub text: String,
}

pub(crate) struct Services {
    pub session: Arc<Session>,
    cancel: Arc<AtomicBool>,
    messages: Mutex<Vec<Message>>,
    /// By source and target.
    reprojections: Mutex<HashMap<[String; 2], Reprojection>>,
}

impl Services {
    pub fn new(session: &Arc<Session>, cancel: Arc<AtomicBool>) -> Self {
        Self { session: session.clone(), cancel, messages: Mutex::default(), reprojections: Mutex::default() }
    }

    pub fn take_messages(&self) -> Vec<Message> {
        std::mem::take(&mut locked(&self.messages))
    }

    /// Tells the user which operations the scripts' reprojections have used.
    pub fn finish(&self) -> Result<()> {
        locked(&self.reprojections).values().try_for_each(Reprojection::finish)
    }

    fn reproject(&self, wkb: &[u8], source: &str, target: &str) -> Result<Vec<u8>> {
        let mut known = locked(&self.reprojections);
        let reprojection = match known.entry([source.into(), target.into()]) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Reprojection::new(&self.session, None, RequestedCrs::parse(target)?)?),
        };
        let layer = Layer::new("Python", Vec::new(), Some(GeometryField::new(Some(source.into()))));
        let table = Table::new(Arc::new(layer), 1, Vec::new(), Some(BinaryArray::from_vec(vec![wkb])))?;
        let moved = reprojection.apply(table)?;
        let wkb = (moved.rows() == 1).then(|| moved.wkb(0)).flatten();
        wkb.map(<[u8]>::to_vec).ok_or_else(|| Error::data("the geometry cannot be reprojected"))
    }
}

fn crs_text(definition: &str, form: &str) -> Result<String> {
    let crs = Crs::parse(definition).map_err(Error::data)?;
    match form {
        "authority_code" => Ok(crs.authority_code().map(|(body, code)| format!("{body}:{code}")).unwrap_or_default()),
        "name" => Ok(crs.name()),
        "esri_wkt" => crs.text(Form::Wkt1Esri).map_err(Error::unsupported),
        _ => crs.text(Form::Wkt1Gdal).map_err(Error::unsupported),
    }
}

impl Host for Services {
    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// Lines appear at once, among those that the script prints. As notices they would crowd out the job's own.
    fn log(&self, severity: Severity, message: &str) {
        let (level, prefix) = match severity {
            Severity::Debug => return,
            Severity::Information => ("INFORM", ""),
            Severity::Warning => ("WARN", "warning: "),
            Severity::Error => ("ERROR", "error: "),
        };
        // There is nowhere left to report a failure to.
        let _ = writeln!(io::stderr(), "{prefix}{message}");
        if severity != Severity::Information {
            self.session.warn("scripts have logged warnings or errors", 1);
        }
        let mut messages = locked(&self.messages);
        if messages.len() < MOST_MESSAGES {
            messages.push(Message { level, text: message.to_owned() });
        } else {
            self.session.warn("further messages of scripts went only to standard error", 1);
        }
    }

    fn answer(&self, question: &str, arguments: Vec<Value<'_>>) -> Result<Value<'static>> {
        match (question, &arguments[..]) {
            ("crs_text", [Value::Text(crs), Value::Text(form)]) => crs_text(crs, form).map(Value::from),
            ("reproject", [Value::Bytes(wkb), Value::Text(source), Value::Text(target)]) => {
                self.reproject(wkb, source, target).map(|wkb| Value::Bytes(wkb.into()))
            }
            _ => Err(Error::unsupported(format!("geoferry does not offer scripts {question}"))),
        }
    }
}
