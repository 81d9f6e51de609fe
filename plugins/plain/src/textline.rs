//! TEXTLINE: a row for each line of a text file.

mod lines;
mod read;
mod write;

use encoding_rs::Encoding;
use geoferry_plugin::{Context, Error, Result};

pub(crate) use self::read::LineReader;
pub(crate) use self::write::LineWriter;

const DATA: &str = "text_line_data";
const LENGTH: &str = "text_line_length";
const NUMBER: &str = "text_line_number";

fn encoding(context: &Context) -> Result<&'static Encoding> {
    let label = context.setting("ENCODING").unwrap_or("UTF-8".into());
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::usage(format!("ENCODING: there is none called {label:?}; try UTF-8 or windows-1252")))
}
