//! Shares of a job's sources, which another process or machine can read.

use std::sync::Arc;

use arrow_buffer::Buffer;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use geoferry_data::{Error, Layer, Result, Table};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::isolate::tables::{self, TableHead};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Some of a layer's rows, as its reader describes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partition {
    pub bytes: Vec<u8>,
    pub rows_before: u64,
}

/// One layer of a dataset, or a partition of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    pub layer: String,
    pub partition: Option<Partition>,
}

/// What one task reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    pub portions: Vec<Portion>,
}

/// A file, an archive or a URL, or some slices of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Portion {
    /// Which of the sources that the user names leads to it.
    pub source: usize,
    /// As messages show it, so without a password.
    pub path: String,
    /// The size and time of each of its files.
    pub stamp: Vec<(u64, u128)>,
    /// Empty for all of it.
    pub slices: Vec<Slice>,
}

/// A part as text, with the schema that its rows are to have. Only the same version of geoferry can read it.
pub fn part_as_text(part: &impl Serialize, layer: Option<Layer>) -> Result<String> {
    let encoded = layer.map(|layer| tables::encode(&Table::empty(Arc::new(layer)))).transpose()?;
    let layer = encoded.map(|(head, pieces)| (head, Vec::from_iter(pieces.iter().flat_map(Buffer::as_slice).copied())));
    let bytes = postcard::to_extend(&(VERSION, part, layer), Vec::new()).map_err(Error::bug)?;
    Ok(STANDARD.encode(bytes))
}

/// The reverse of [`part_as_text`].
pub fn part_of_text<T: DeserializeOwned>(text: &str) -> Result<(T, Option<Arc<Layer>>)> {
    let decode = || {
        let bytes = STANDARD.decode(text).ok()?;
        let (_, rest) = postcard::take_from_bytes::<&str>(&bytes).ok().filter(|(version, _)| *version == VERSION)?;
        let (part, layer): (T, Option<(TableHead, Vec<u8>)>) = postcard::from_bytes(rest).ok()?;
        let table =
            layer.map(|(head, stream)| tables::decode(head, Buffer::from_slice_ref(stream))).transpose().ok()?;
        Some((part, table.map(|table| table.layer().clone())))
    };
    decode().ok_or_else(|| Error::usage(format!("the part is damaged, or was not made by geoferry {VERSION}")))
}
