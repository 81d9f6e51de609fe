//! Reads TOML into settings that know where they were written.

use std::path::Path;
use std::sync::Arc;

use geoferry_data::{Error, Result};
use geoferry_graph::{Content, Entry, Place, Setting};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const FORMAT: i64 = 1;

/// A workspace or a linked custom transformer, of a format that this release knows.
pub(super) fn read(path: &Path) -> Result<Setting> {
    let text = crate::text_file::read(path)?;
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
    let source = Source { file: path.into(), text: &text, line_starts };
    let table = DeTable::parse(&text).map_err(|error| source.syntax_error(&error))?;
    let document = Setting { content: source.table(table.get_ref())?, place: source.place(0) };
    let Some(format) = document.get("format") else {
        return Err(document.place.error(format!("the file must begin with the line: format = {FORMAT}")));
    };
    match format.read::<i64>() {
        Ok(FORMAT) => Ok(document),
        Ok(later) if later > FORMAT => {
            let message = format!("format {later} needs a later geoferry; this one reads format {FORMAT}");
            Err(format.place.locate(Error::unsupported(message)))
        }
        _ => Err(format.place.error(format!("here, format is the version of the workspace format, which is {FORMAT}"))),
    }
}

struct Source<'a> {
    file: Arc<Path>,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl Source<'_> {
    fn place(&self, offset: usize) -> Place {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let before = &self.text[self.line_starts[line - 1]..self.text.floor_char_boundary(offset)];
        Place { file: self.file.clone(), line: line as u64, character: before.chars().count() as u64 + 1 }
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let place = self.place(offset);
        let line = self.text.lines().nth(place.line as usize - 1).unwrap_or_default();
        let advice = if line.contains(['“', '”', '‘', '’']) {
            "; the quotes on this line are typographic, and TOML takes only \" and '"
        } else if line.contains('\\') {
            "; text with backslashes goes in single quotes, as in 'C:\\data\\roads.shp'"
        } else {
            ""
        };
        place.error(format!("this is not valid TOML: {}{advice}", error.message()))
    }

    fn table(&self, table: &DeTable<'_>) -> Result<Content> {
        let entries = table.iter().map(|(key, value)| {
            Ok(Entry { key: key.get_ref().to_string(), place: self.place(key.span().start), value: self.value(value)? })
        });
        entries.collect::<Result<_>>().map(Content::Table)
    }

    fn value(&self, value: &Spanned<DeValue<'_>>) -> Result<Setting> {
        let place = self.place(value.span().start);
        let too_large = || place.error("this number is too large; in quotes it is text");
        let content = match value.get_ref() {
            DeValue::String(text) => return Ok(Setting::text(text, &place)),
            DeValue::Datetime(moment) => return Ok(Setting::text(&moment.to_string(), &place)),
            DeValue::Integer(integer) => {
                Content::Integer(i64::from_str_radix(integer.as_str(), integer.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(real) => Content::Real(real.as_str().parse().map_err(|_| too_large())?),
            DeValue::Boolean(truth) => Content::Boolean(*truth),
            DeValue::Array(items) => Content::List(items.iter().map(|item| self.value(item)).collect::<Result<_>>()?),
            DeValue::Table(table) => self.table(table)?,
        };
        Ok(Setting { content, place })
    }
}
