//! Makes tables of a file's lines.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::Arc;

use geoferry_plugin::{Attribute, ColumnBuilder, Context, DataType, Error, Layer, Result, Source, Table};

use super::lines::Lines;
use super::{DATA, LENGTH, NUMBER, encoding};
use crate::{Rows, TABLE_BYTES, TABLE_ROWS};

pub(crate) struct LineReader {
    layer: Arc<Layer>,
    lines: Lines,
    is_whole: bool,
    skipped_first: u64,
    skipped_last: u64,
    /// The lines that may turn out to be the footer.
    held: VecDeque<(u64, String)>,
}

impl LineReader {
    pub fn open(source: &Source, context: &Context) -> Result<Self> {
        let count = |name| context.setting(name).and_then(|text| text.parse().ok()).unwrap_or(0);
        let is_whole = context.flag("WHOLE_FILE", false);
        let (skipped_first, skipped_last) = (count("SKIP_LINES"), count("SKIP_FOOTER"));
        if is_whole && (skipped_first > 0 || skipped_last > 0) {
            return Err(Error::usage(
                "WHOLE_FILE=yes reads every line, so it cannot go with SKIP_LINES or SKIP_FOOTER",
            ));
        }
        let attributes = [(DATA, DataType::Utf8), (LENGTH, DataType::Int64), (NUMBER, DataType::Int64)];
        let attributes = attributes.map(|(name, data_type)| Attribute::new(name, data_type));
        Ok(Self {
            layer: Arc::new(Layer::new("text_line", attributes.into(), None)),
            lines: Lines::new(File::open(source.path())?, encoding(context)?, context)?,
            is_whole,
            skipped_first,
            skipped_last,
            held: VecDeque::new(),
        })
    }

    fn next_row(&mut self) -> Result<Option<(u64, String)>> {
        if self.is_whole {
            return self.lines.whole();
        }
        while self.held.len() as u64 <= self.skipped_last {
            let Some(line) = self.lines.next_line()? else { return Ok(None) };
            self.held.extend((line.0 > self.skipped_first).then_some(line));
        }
        Ok(self.held.pop_front())
    }
}

impl Rows for LineReader {
    fn layers(&self) -> Vec<Arc<Layer>> {
        vec![self.layer.clone()]
    }

    fn next_table(&mut self) -> Result<Option<Table>> {
        let mut columns = ColumnBuilder::for_all(&self.layer.attributes, 0)?;
        let (mut rows, mut bytes) = (0, 0);
        while rows < TABLE_ROWS && bytes < TABLE_BYTES {
            let Some((number, line)) = self.next_row()? else { break };
            columns[0].push_text(&line)?;
            columns[1].push_integer(line.len() as i64)?;
            columns[2].push_integer(number as i64)?;
            (rows, bytes) = (rows + 1, bytes + line.len());
        }
        (rows > 0).then(|| Table::new(self.layer.clone(), rows, ColumnBuilder::finish_all(columns)?, None)).transpose()
    }
}
