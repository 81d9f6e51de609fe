//! The writer: rows are formatted on all cores, and written in order.

mod append;
mod encode;
mod layout;

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use geoferry_plugin::{
    Context, Error, Layer, Loss, OrderedTasks, Result, Table, Target, Verdict, Writer, WriterSupport,
};

use self::encode::Encoded;
use self::layout::Layout;
use crate::settings;

/// Bounds the text of one task, however large a table is.
const CELLS_A_TASK: usize = 1 << 16;

/// Writes one layer to one file.
pub struct CsvWriter {
    context: Context,
    target: Target,
    file: File,
    encoding: &'static Encoding,
    /// Made from the first table's layer.
    layout: Option<Arc<Layout>>,
    tasks: OrderedTasks<(Table, Encoded)>,
    /// Buffers that have been written, and need not be allocated again.
    spare: Vec<Vec<u8>>,
}

impl Writer for CsvWriter {
    const SUPPORTS: &'static [WriterSupport] = &[
        WriterSupport::OnlyOneLayer,
        WriterSupport::Append,
        WriterSupport::Curves,
        WriterSupport::UtcOffsets,
        WriterSupport::SeveralGeometries,
    ];

    fn open(target: &Target, context: &Context) -> Result<Self> {
        let file = File::create(target.path()).map_err(|error| Error::io(error).in_file(&target.published_path))?;
        let encoding = settings::encoding(context)?;
        let tasks = OrderedTasks::new(context);
        Ok(Self {
            context: context.clone(),
            target: target.clone(),
            file,
            encoding,
            layout: None,
            tasks,
            spare: Vec::new(),
        })
    }

    fn write(&mut self, table: Table) -> Result<()> {
        let layout = match &self.layout {
            Some(layout) => layout.clone(),
            None => Arc::new(self.start(table.layer())?),
        };
        self.layout = Some(layout.clone());
        let rows_a_task = (CELLS_A_TASK / (layout.slots.len() + 1)).max(1);
        for start in (0..table.rows()).step_by(rows_a_task) {
            let rows = start..table.rows().min(start + rows_a_task);
            let (table, layout, buffer) = (table.clone(), layout.clone(), self.spare.pop().unwrap_or_default());
            self.tasks.push(move || encode::rows(&layout, &table, rows, buffer).map(|encoded| (table, encoded)));
            while self.tasks.is_full() {
                self.write_oldest()?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        while !self.tasks.is_empty() {
            self.write_oldest()?;
        }
        Ok(())
    }
}

impl CsvWriter {
    /// Writes the header, or the file that is appended to.
    fn start(&mut self, layer: &Layer) -> Result<Layout> {
        let layout = match append::continue_file(&self.target, layer, &self.context, &mut self.file)? {
            Some(layout) => layout,
            None => {
                let (layout, names) = Layout::new(layer, &self.target, &self.context)?;
                if self.context.flag("BOM", false) {
                    self.write_text("\u{feff}".as_bytes())?;
                }
                if self.context.flag("HEADER", true) {
                    self.write_encoded(&encode::header(&layout, &names), 0)?;
                }
                layout
            }
        };
        if layer.crs().is_some() && layout.loses_crs {
            self.context
                .warn("CSV does not record the coordinate system; when reading the file, name it with --from-crs");
        }
        Ok(layout)
    }

    /// Losses are reported here rather than in the tasks, so that they come in the order of the rows.
    fn write_oldest(&mut self) -> Result<()> {
        let Some((table, encoded)) = self.tasks.pop()? else { return Ok(()) };
        let mut written = 0;
        for lost in &encoded.lost_geometries {
            let loss = Loss::of_geometry(lost.what).with_remedy("write a new CSV file, with its geometry as WKT");
            if self.context.report_loss(&table, lost.row, loss)? == Verdict::LeaveRowOut {
                self.write_text(&encoded.text[written..lost.text.start])?;
                written = lost.text.end;
            }
        }
        self.write_encoded(&encoded, written)?;
        self.spare.push(encoded.text);
        Ok(())
    }

    fn write_encoded(&mut self, encoded: &Encoded, from: usize) -> Result<()> {
        let counts = [
            ("CSV has no bytes, so they were written as hexadecimal text", encoded.byte_values),
            ("CSV has no lists or records, so they were written as JSON text", encoded.nested_values),
            ("text that a spreadsheet would run as a formula was given an apostrophe", encoded.guarded_values),
            ("rows of nothing but nulls look empty in CSV; read them with -r EMPTY_ROWS=keep", encoded.empty_rows),
        ];
        counts.into_iter().for_each(|(what, count)| self.context.adapted(what, count));
        self.write_text(&encoded.text[from..])
    }

    fn write_text(&mut self, text: &[u8]) -> Result<()> {
        let written = match self.encoding == UTF_8 {
            true => self.file.write_all(text).map_err(Error::io),
            false => encoded_as(self.encoding, text).and_then(|bytes| self.file.write_all(&bytes).map_err(Error::io)),
        };
        written.map_err(|error| error.in_file(&self.target.published_path))
    }
}

fn encoded_as(encoding: &'static Encoding, utf8: &[u8]) -> Result<Vec<u8>> {
    let text = str::from_utf8(utf8).map_err(Error::bug)?;
    if encoding == UTF_16BE || encoding == UTF_16LE {
        let bytes_of = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        return Ok(text.encode_utf16().flat_map(bytes_of).collect());
    }
    let (bytes, _, lacks_some) = encoding.encode(text);
    let mut characters = text.chars().filter(|_| lacks_some);
    match characters.find(|character| encoding.encode(character.encode_utf8(&mut [0; 4])).2) {
        Some(lacking) => Err(Error::data(format!("{} has no character {lacking:?}; write UTF-8", encoding.name()))),
        None => Ok(bytes.into_owned()),
    }
}
