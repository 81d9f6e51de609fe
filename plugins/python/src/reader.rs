//! A reader, which takes a batch from Python whenever the host has had the last one.

use std::ops::Range;

use geoferry_cpython::{Host, Severity, fields, items, load_feature, text};
use geoferry_data::{Feature, Result, Value};

use crate::object::Object;

pub struct Reader {
    pub object: Object,
    /// Their memory serves every batch.
    features: Vec<Feature>,
    unread: Range<usize>,
    is_at_end: bool,
}

impl Reader {
    pub fn new(object: Object) -> Self {
        Self { object, features: Vec::new(), unread: 0..0, is_at_end: false }
    }

    /// `method` is `read` or `read_schema`.
    pub fn next(&mut self, method: &str) -> Result<Option<&Feature>> {
        while self.unread.is_empty() && !self.is_at_end {
            self.fetch(method)?;
        }
        Ok(self.unread.next().map(|index| &self.features[index]))
    }

    fn fetch(&mut self, method: &str) -> Result<()> {
        let reply = self.object.call(self.object.request(method))?;
        let [rows, is_at_end] = fields(reply.value()?)?;
        let rows = items(rows)?;
        let count = rows.len();
        self.features.resize_with(count.max(self.features.len()), Feature::default);
        self.features.iter_mut().zip(rows).try_for_each(|(feature, row)| load_feature(feature, row))?;
        (self.unread, self.is_at_end) = (0..count, is_at_end == Value::Boolean(true));
        Ok(())
    }

    pub fn set_constraints(&mut self, constraints: Feature) -> Result<()> {
        (self.unread, self.is_at_end) = (0..0, false);
        self.object.call(self.object.request("set_constraints").with_features(&[constraints])).map(drop)
    }

    pub fn properties(&self, category: &str) -> Vec<String> {
        let ask = || {
            let reply = self.object.call(self.object.request("properties").with(category))?;
            reply.items()?.into_iter().map(|word| text(word).map(String::from)).collect()
        };
        self.answer_or_none(ask())
    }

    pub fn claims(&self, ability: &str) -> bool {
        self.answer_or_none(self.object.is_true(ability))
    }

    /// The contract lets no question fail. Without the ability that it is about, a job gives the same result.
    fn answer_or_none<T: Default>(&self, answer: Result<T>) -> T {
        answer.inspect_err(|error| self.object.services.log(Severity::Warning, error.message())).unwrap_or_default()
    }
}
