//! The formats PATH, TEXTLINE, JSON and NULL.

mod json;
mod path;
mod textline;

use std::sync::Arc;

use geoferry_plugin::{Context, Error, Layer, Reader, Result, Source, Table, Target, Writer, WriterSupport};

/// A table ends with the row that makes it this large.
const TABLE_BYTES: usize = 4 << 20;
const TABLE_ROWS: usize = 1 << 16;

/// A reader of one of the formats.
trait Rows: Send {
    fn layers(&self) -> Vec<Arc<Layer>>;

    /// Layers without rows need not come.
    fn next_table(&mut self) -> Result<Option<Table>>;
}

/// A writer of one of the formats.
trait Output: Send {
    fn write(&mut self, table: &Table) -> Result<()>;

    fn finish(&mut self) -> Result<()>;
}

struct PlainReader {
    /// NULL has none.
    rows: Option<Box<dyn Rows>>,
    /// Those that have not been given yet, the first last.
    layers: Vec<Arc<Layer>>,
}

impl Reader for PlainReader {
    fn open(source: &Source, context: &Context) -> Result<Self> {
        let rows: Box<dyn Rows> = match context.format_name() {
            "PATH" => Box::new(path::Listing::open(source, context)?),
            "TEXTLINE" => Box::new(textline::LineReader::open(source, context)?),
            "JSON" => Box::new(json::JsonReader::open(source, context)?),
            "NULL" => return Ok(Self { rows: None, layers: Vec::new() }),
            other => return Err(Error::unsupported(format!("this library has no reader for {other}"))),
        };
        Ok(Self { layers: rows.layers().into_iter().rev().collect(), rows: Some(rows) })
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        Ok(self.layers.pop())
    }

    fn read(&mut self) -> Result<Option<Table>> {
        let Some(table) = self.rows.as_mut().map(|rows| rows.next_table()).transpose()?.flatten() else {
            self.rows = None;
            return Ok(self.layers.pop().map(Table::empty));
        };
        self.layers.retain(|layer| layer.name != table.layer().name);
        Ok(Some(table))
    }
}

/// NULL has no output.
struct PlainWriter(Option<Box<dyn Output>>);

impl Writer for PlainWriter {
    fn supports(format_name: &str) -> &'static [WriterSupport] {
        use WriterSupport::{Append, ChangingSchema, Curves, Missing, SeveralGeometries, UtcOffsets};
        match format_name {
            "JSON" => &[ChangingSchema, Missing, UtcOffsets, Curves],
            _ => &[ChangingSchema, Missing, UtcOffsets, Curves, SeveralGeometries, Append],
        }
    }

    fn open(target: &Target, context: &Context) -> Result<Self> {
        Ok(Self(match context.format_name() {
            "TEXTLINE" => Some(Box::new(textline::LineWriter::open(target, context)?)),
            "JSON" => Some(Box::new(json::JsonWriter::open(target, context)?)),
            "NULL" => None,
            other => return Err(Error::unsupported(format!("this library has no writer for {other}"))),
        }))
    }

    fn write(&mut self, table: Table) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |output| output.write(&table))
    }

    fn finish(&mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), |mut output| output.finish())
    }
}

geoferry_plugin::export_format!(reader: PlainReader, writer: PlainWriter);
