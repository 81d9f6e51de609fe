//! The separator and the encoding, which reader and writer both take.

use encoding_rs::{Encoding, UTF_8};
use geoferry_plugin::{Context, Error, Result};
use geoferry_tabular::settings::chosen;

/// The separators that are recognised without being named, the likeliest first. A file that splits evenly at both
/// semicolons and commas has decimal commas.
pub const USUAL_SEPARATORS: [u8; 4] = *b"\t;,|";

pub fn separator(context: &Context) -> Result<Option<u8>> {
    let Some(name) = chosen(context, "SEPARATOR") else { return Ok(None) };
    separator_named(&name).map(Some).ok_or_else(|| {
        Error::usage(format!(
            "SEPARATOR is {name:?}, but must be comma, semicolon, tab, pipe, space, or one punctuation mark other than \
             a quote, a point or a sign"
        ))
    })
}

pub fn separator_named(name: &str) -> Option<u8> {
    match name.to_ascii_lowercase().as_bytes() {
        b"comma" => Some(b','),
        b"semicolon" => Some(b';'),
        b"tab" | b"\\t" | b"\t" => Some(b'\t'),
        b"pipe" => Some(b'|'),
        b"space" | b" " => Some(b' '),
        &[mark] if mark.is_ascii_punctuation() && !b"\".+-".contains(&mark) => Some(mark),
        _ => None,
    }
}

pub fn encoding(context: &Context) -> Result<&'static Encoding> {
    let Some(label) = context.setting("ENCODING").filter(|label| !label.is_empty()) else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::usage(format!("ENCODING {label:?} is not known; names are like UTF-8, windows-1252 and Shift_JIS"))
    })
}

/// The separator of a file that shows none.
pub fn separator_for_extension(extension: &str) -> u8 {
    if extension.eq_ignore_ascii_case("tsv") { b'\t' } else { b',' }
}
