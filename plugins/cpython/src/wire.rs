//! What crosses the socket. A frame is a byte for its kind, the length of its body in eight bytes, and a pickle.

use std::borrow::Cow;
use std::ops::Range;

use geoferry_data::{Error, Feature, Result, Table, Value};

use crate::outgoing;
use crate::pickle::{Pickler, unpickle};

const HEAD_BYTES: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Call = b'C',
    Return = b'R',
    Raise = b'E',
    Log = b'L',
}

pub(crate) struct Message {
    pub kind: Kind,
    pub body: Reply,
}

impl Message {
    pub fn read(mut fill: impl FnMut(&mut [u8]) -> Result<()>) -> Result<Self> {
        let mut head = [0; HEAD_BYTES];
        fill(&mut head)?;
        let [kind, length @ ..] = head;
        let kind = [Kind::Call, Kind::Return, Kind::Raise, Kind::Log].into_iter().find(|known| *known as u8 == kind);
        let (length, mut body) = (u64::from_le_bytes(length) as usize, Vec::new());
        let kind = kind.filter(|_| body.try_reserve_exact(length).is_ok());
        let kind = kind.ok_or_else(|| Error::bug("something in Python has written to its connection to geoferry"))?;
        body.resize(length, 0);
        fill(&mut body)?;
        Ok(Self { kind, body: Reply(body) })
    }

    /// The frame that answers a question of Python's.
    pub fn answer(outcome: Result<Value<'_>>) -> Vec<u8> {
        let (kind, value) = match outcome {
            Ok(value) => (Kind::Return, value),
            Err(error) => (Kind::Raise, error.to_string().into()),
        };
        let mut pickler = Pickler::after(HEAD_BYTES);
        pickler.value(&value);
        frame(kind, pickler)
    }
}

fn frame(kind: Kind, pickler: Pickler) -> Vec<u8> {
    let mut bytes = pickler.finish();
    let length = (bytes.len() - HEAD_BYTES) as u64;
    bytes[0] = kind as u8;
    bytes[1..HEAD_BYTES].copy_from_slice(&length.to_le_bytes());
    bytes
}

/// A call of a Python function, with its arguments in order.
pub struct Request(Pickler);

impl Request {
    /// `function` is `module.name`, for a module of `geoferry_worker`.
    pub fn new(function: &str) -> Self {
        let mut pickler = Pickler::after(HEAD_BYTES);
        pickler.begin();
        Self(pickler).with(function)
    }

    /// Null and missing are `None`, a record is a dictionary, and dates and times are text, as in FME.
    pub fn with<'a>(mut self, value: impl Into<Value<'a>>) -> Self {
        self.0.value(&value.into());
        self
    }

    /// A list of strings.
    pub fn with_texts(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with(texts(words))
    }

    /// A batch, which `geoferry_worker.features.from_batch` makes features of.
    pub fn with_rows(mut self, table: &Table, rows: Range<usize>) -> Result<Self> {
        outgoing::write_table(&mut self.0, table, rows).map(|()| self)
    }

    /// A list of batches, one for each run of features with the same feature type and CRS.
    pub fn with_features(mut self, features: &[Feature]) -> Self {
        outgoing::write_features(&mut self.0, features);
        self
    }

    /// The size of the arguments so far.
    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    pub(crate) fn into_frame(mut self) -> Vec<u8> {
        self.0.end_tuple();
        frame(Kind::Call, self.0)
    }
}

/// What a Python function has returned.
pub struct Reply(Vec<u8>);

impl Reply {
    /// Lists and tuples are lists, dictionaries are records, and `None` is null.
    pub fn value(&self) -> Result<Value<'_>> {
        unpickle(&self.0)
    }

    /// The items of a list or tuple.
    pub fn items(&self) -> Result<Vec<Value<'_>>> {
        items(self.value()?)
    }

    pub(crate) fn call(&self) -> Result<(Cow<'_, str>, Vec<Value<'_>>)> {
        let [name, arguments] = fields(self.value()?)?;
        Ok((text(name)?, items(arguments)?))
    }
}

pub(crate) fn unexpected(found: &Value<'_>, wanted: &str) -> Error {
    Error::data(format!(
        "Python gave {} where {wanted} was expected",
        if found.is_present() { found.to_string() } else { "None".into() }
    ))
}

/// A list of strings, as a value.
pub fn texts(words: impl IntoIterator<Item = impl AsRef<str>>) -> Value<'static> {
    Value::List(words.into_iter().map(|word| word.as_ref().to_owned().into()).collect())
}

pub fn text(value: Value<'_>) -> Result<Cow<'_, str>> {
    match value {
        Value::Text(text) => Ok(text),
        other => Err(unexpected(&other, "text")),
    }
}

/// The items of a list or tuple.
pub fn items(value: Value<'_>) -> Result<Vec<Value<'_>>> {
    match value {
        Value::List(items) => Ok(items),
        other => Err(unexpected(&other, "a list")),
    }
}

/// The items of a tuple of known length.
pub fn fields<const N: usize>(value: Value<'_>) -> Result<[Value<'_>; N]> {
    items(value)?.try_into().map_err(|items| unexpected(&Value::List(items), &format!("a tuple of {N}")))
}
