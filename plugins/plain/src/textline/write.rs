//! Writes one column as lines.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use geoferry_plugin::{Context, Error, Loss, Mode, Result, Table, Target, Verdict};

use super::{DATA, LENGTH, NUMBER, encoding};
use crate::Output;

pub(crate) struct LineWriter {
    file: BufWriter<File>,
    column: String,
    encoding: &'static Encoding,
    line_end: Vec<u8>,
    ends_last_line: bool,
    is_within_a_line: bool,
    context: Context,
}

/// With whether a character had to be replaced.
fn encoded<'a>(text: &'a str, encoding: &'static Encoding) -> (Cow<'a, [u8]>, bool) {
    // The library only decodes UTF-16.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes_of = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return (text.encode_utf16().flat_map(bytes_of).collect(), false);
    }
    let (bytes, _, is_changed) = encoding.encode(text);
    (bytes, is_changed)
}

impl LineWriter {
    pub fn open(target: &Target, context: &Context) -> Result<Self> {
        let encoding = encoding(context)?;
        let line_end = match context.setting("LINE_END").as_deref() {
            Some("lf") => "\n",
            Some("crlf") => "\r\n",
            Some("cr") => "\r",
            Some("none") => "",
            _ if cfg!(windows) => "\r\n",
            _ => "\n",
        };
        let mut writer = Self {
            file: BufWriter::new(File::create(target.path())?),
            column: context.setting("COLUMN").unwrap_or(DATA.into()),
            encoding,
            line_end: encoded(line_end, encoding).0.into(),
            ends_last_line: context.flag("END_LAST_LINE", true),
            is_within_a_line: false,
            context: context.clone(),
        };
        if target.mode == Mode::Append {
            writer.continue_from(File::open(&target.published_path)?)?;
        } else if context.flag("BOM", false) && [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
            writer.file.write_all(&encoded("\u{feff}", encoding).0)?;
        }
        Ok(writer)
    }

    fn continue_from(&mut self, mut old: File) -> Result<()> {
        let size = io::copy(&mut old, &mut self.file)?;
        let mut end = Vec::new();
        old.seek(SeekFrom::Start(size.saturating_sub(4))).and_then(|_| old.read_to_end(&mut end))?;
        let ends_with = |mark: &str| end.ends_with(&encoded(mark, self.encoding).0);
        self.is_within_a_line = self.ends_last_line && !["\n", "\r", "\u{feff}"].into_iter().any(ends_with);
        Ok(())
    }
}

impl Output for LineWriter {
    fn write(&mut self, table: &Table) -> Result<()> {
        if table.rows() == 0 {
            return Ok(());
        }
        let (layer, name) = (table.layer(), &self.column);
        let absent =
            || Error::data(format!("there is no column \"{name}\"; name that of the lines with -w COLUMN=NAME"));
        let lines = &table.cells()?[layer.index_of(name).ok_or_else(absent)?];
        for other in layer.attributes.iter().filter(|own| ![name, LENGTH, NUMBER].contains(&own.name.as_str())) {
            self.context.warn(&format!("a text file holds one column, so \"{}\" was left out", other.name));
        }
        let geometries = (0..table.rows()).filter(|row| table.wkb(*row).is_some()).count();
        self.context.adapted("a text file holds no geometry, so it was left out", geometries as u64);
        for row in 0..table.rows() {
            let value = lines.get(row);
            let text = if value.is_present() { value.to_string() } else { String::new() };
            let (bytes, is_changed) = encoded(&text, self.encoding);
            let loss = Loss::of_value(name, "a character that the encoding lacks would be written as &#NUMBER;");
            if is_changed
                && self.context.report_loss(table, row, loss.with_remedy("write UTF-8"))? == Verdict::LeaveRowOut
            {
                continue;
            }
            if std::mem::replace(&mut self.is_within_a_line, true) {
                self.file.write_all(&self.line_end)?;
            }
            self.file.write_all(&bytes)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.is_within_a_line && self.ends_last_line {
            self.file.write_all(&self.line_end)?;
        }
        Ok(self.file.flush()?)
    }
}
