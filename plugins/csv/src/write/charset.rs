//! The encoding that a file is written in.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use geoferry_plugin::{Context, Result};
use oem_cp::code_table::ENCODING_TABLE_CP_MAP;

use crate::settings;

#[derive(Clone, Copy, PartialEq)]
pub enum Charset {
    Standard(&'static Encoding),
    /// A code page of DOS, by its number.
    Dos(u16),
}

impl Charset {
    pub fn chosen(context: &Context) -> Result<Self> {
        let label = context.setting("ENCODING").unwrap_or_default().to_lowercase();
        let page = label.strip_prefix("ibm").and_then(|number| number.parse().ok());
        let page = page.filter(|page| ENCODING_TABLE_CP_MAP.contains_key(page));
        page.map_or_else(|| settings::encoding(context).map(Self::Standard), |page| Ok(Self::Dos(page)))
    }

    /// A character that it lacks becomes a question mark.
    pub fn encoded(self, utf8: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::Standard(UTF_8) {
            return utf8.into();
        }
        let text = String::from_utf8_lossy(utf8);
        let with_marks = || self.whole(&text.replace(|own| !self.has(own), "?"));
        self.whole(&text).or_else(with_marks).unwrap_or_default().into()
    }

    /// Says which character of the text it lacks, if any.
    pub fn lack_in(self, utf8: &[u8]) -> Option<String> {
        if self == Self::Standard(UTF_8) || utf8.is_ascii() {
            return None;
        }
        let lacking = String::from_utf8_lossy(utf8).chars().find(|own| !self.has(*own))?;
        Some(match self {
            Self::Standard(own) => format!("{} has no character {lacking:?}", own.name()),
            Self::Dos(page) => format!("ibm{page} has no character {lacking:?}"),
        })
    }

    fn has(self, character: char) -> bool {
        character.is_ascii() || self.whole(character.encode_utf8(&mut [0; 4])).is_some()
    }

    /// `None` if it lacks a character.
    fn whole(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Dos(page) => oem_cp::encode_string_checked(text, ENCODING_TABLE_CP_MAP.get(&page)?),
            Self::Standard(own) if own == UTF_16BE => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Standard(own) if own == UTF_16LE => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Standard(own) => {
                Some(own.encode(text)).filter(|(.., lacks)| !lacks).map(|(bytes, ..)| bytes.into_owned())
            }
        }
    }
}
