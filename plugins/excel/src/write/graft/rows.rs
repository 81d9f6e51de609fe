//! Copies a new sheet into the workbook, whole or below the rows of one that is there.

use std::io::{BufRead, Write};

use geoferry_plugin::{Error, Result};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::xml::{attribute, changed, unfit};
use crate::MOST_ROWS;

/// What the new sheet's cells get added.
#[derive(Clone, Copy)]
struct Shift {
    formats: usize,
    rows: u32,
}

impl Shift {
    fn apply(self, tag: &BytesStart<'_>) -> Result<BytesStart<'static>> {
        let mut changes = Vec::new();
        for key in ["s", "style"] {
            let format = attribute(tag, key).and_then(|own| own.parse::<usize>().ok());
            changes.extend(format.map(|own| (key, Some((own + self.formats).to_string()))));
        }
        if let Some(place) = attribute(tag, "r").filter(|_| self.rows > 0) {
            let column = place.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let row = place[column.len()..].parse::<u32>().map_err(Error::bug)?.saturating_add(self.rows);
            if row > MOST_ROWS {
                return Err(Error::unsupported("a sheet holds 1,048,576 rows, and these would pass that"));
            }
            changes.push(("r", Some(format!("{column}{row}"))));
        }
        // Excel would take two selected sheets for a group, and change both at once.
        changes.push(("tabSelected", None));
        Ok(changed(tag, &changes))
    }

    /// With `only_rows`, just those below the header.
    fn copy(self, new: impl BufRead, only_rows: bool, out: &mut Writer<impl Write>) -> Result<()> {
        let (mut reader, mut buffer, mut is_copying) = (Reader::from_reader(new), Vec::new(), !only_rows);
        loop {
            buffer.clear();
            let event = match reader.read_event_into(&mut buffer).map_err(unfit)? {
                Event::Eof => return Ok(()),
                Event::End(tag) if only_rows && tag.name().as_ref() == "sheetData" => return Ok(()),
                Event::End(tag) if !is_copying && tag.name().as_ref() == "row" => {
                    is_copying = true;
                    continue;
                }
                _ if !is_copying => continue,
                Event::Start(tag) => Event::Start(self.apply(&tag)?),
                Event::Empty(tag) => Event::Empty(self.apply(&tag)?),
                other => other,
            };
            out.write_event(event)?;
        }
    }
}

pub fn whole(new: impl BufRead, formats: usize, out: impl Write) -> Result<()> {
    Shift { formats, rows: 0 }.copy(new, false, &mut Writer::new(out))
}

pub fn below(old: impl BufRead, new: impl BufRead, formats: usize, out: impl Write) -> Result<()> {
    let (mut reader, mut buffer, mut out) = (Reader::from_reader(old), Vec::new(), Writer::new(out));
    let (mut last_row, mut new) = (0u32, Some(new));
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(unfit)?;
        match &event {
            Event::Eof => return new.map_or(Ok(()), |_| Err(unfit("a sheet has no plain sheetData"))),
            // It would no longer hold, and need not be there.
            Event::Empty(tag) if tag.name().as_ref() == "dimension" => continue,
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == "row" => {
                last_row = attribute(tag, "r").and_then(|own| own.parse().ok()).unwrap_or(last_row.saturating_add(1));
            }
            Event::End(tag) if tag.name().as_ref() == "sheetData" => {
                let shift = Shift { formats, rows: last_row.saturating_sub(1) };
                new.take().map_or(Ok(()), |new| shift.copy(new, true, &mut out))?;
            }
            _ => {}
        }
        out.write_event(event)?;
    }
}
