//! The reader's settings.

use encoding_rs::{Encoding, UTF_8};
use geoferry_plugin::{Context, Result};

use crate::settings;

/// What the user has decided. `None` leaves a matter to the file.
#[derive(Clone, Debug)]
pub struct Options {
    pub separator: Option<u8>,
    pub encoding: &'static Encoding,
    pub chunk_bytes: u64,
    pub table: geoferry_tabular::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { separator: None, encoding: UTF_8, chunk_bytes: 1 << 20, table: Default::default() }
    }
}

impl Options {
    pub fn from_settings(context: &Context) -> Result<Self> {
        let text = |name| context.setting(name).filter(|value| !value.is_empty());
        let chunk_bytes = text("CHUNK_BYTES").and_then(|bytes| bytes.parse().ok());
        Ok(Self {
            separator: settings::separator(context)?,
            encoding: settings::encoding(context)?,
            chunk_bytes: chunk_bytes.unwrap_or(Self::default().chunk_bytes).max(1),
            table: geoferry_tabular::Options::from_settings(context)?,
        })
    }
}
