//! A writer, which gathers the host's features into batches for Python.

use geoferry_cpython::{Request, fields, text};
use geoferry_data::{Error, Feature, Result, Value};

use crate::object::Object;

const MOST_FEATURES: usize = 2048;
const MOST_BYTES: usize = 4 << 20;

pub struct Writer {
    pub object: Object,
    pub is_multi_file: bool,
    /// Their memory serves every batch.
    features: Vec<Feature>,
    waiting: usize,
    waiting_bytes: usize,
}

impl Writer {
    pub fn new(object: Object) -> Result<Self> {
        let is_multi_file = object.is_true("is_multi_file")?;
        Ok(Self { object, is_multi_file, features: Vec::new(), waiting: 0, waiting_bytes: 0 })
    }

    /// Writes what `fill` makes of a feature.
    pub fn write(&mut self, fill: impl FnOnce(&mut Feature) -> Result<()>) -> Result<()> {
        if self.waiting == self.features.len() {
            self.features.push(Feature::default());
        }
        let feature = &mut self.features[self.waiting];
        fill(feature)?;
        self.waiting += 1;
        self.waiting_bytes += size_of_data(feature);
        if self.waiting >= MOST_FEATURES || self.waiting_bytes >= MOST_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn define(&mut self, line: &[String]) -> Result<()> {
        self.flush()?;
        self.call(self.object.request("define").with_texts(line))
    }

    /// Calls a method without arguments, after the features that came before it.
    pub fn step(&mut self, method: &str) -> Result<()> {
        self.flush()?;
        self.call(self.object.request(method))
    }

    pub fn abort(&mut self) -> Result<()> {
        (self.waiting, self.waiting_bytes) = (0, 0);
        self.object.tell("abort")
    }

    fn flush(&mut self) -> Result<()> {
        let batch = &self.features[..self.waiting];
        (self.waiting, self.waiting_bytes) = (0, 0);
        if batch.is_empty() { Ok(()) } else { self.call(self.object.request("write").with_features(batch)) }
    }

    fn call(&self, request: Request) -> Result<()> {
        self.object.call(request).map(drop).map_err(|error| self.placed(&error).unwrap_or(error))
    }

    /// The error with the feature that Python was writing, if it was.
    fn placed(&self, error: &Error) -> Option<Error> {
        let reply = self.object.call(self.object.request("feature_at_fault")).ok()?;
        let [layer, Value::Integer(row)] = fields::<2>(reply.value().ok()?).ok()? else { return None };
        Some(error.clone().in_layer(&text(layer).ok()?).at_row(row as u64))
    }
}

fn size_of_data(feature: &Feature) -> usize {
    let size = |value: &Value<'_>| match value {
        Value::Text(text) | Value::Json(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        _ => size_of::<Value>(),
    };
    feature.wkb.as_ref().map_or(0, Vec::len) + feature.attributes().iter().map(|(_, value)| size(value)).sum::<usize>()
}
