//! The point at which links meet, or go into a tunnel.

use serde_json::json;

use crate::translator::{Translation, Translator};

pub(super) const TRANSLATORS: &[Translator] = &[Translator {
    fme_type: "Junction",
    versions: 0..=1,
    editor_only: &[],
    translate: |_| Ok(Translation::new("Junction", json!({}))),
}];
