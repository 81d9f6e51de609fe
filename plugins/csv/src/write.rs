//! The writer: rows are formatted on all cores, and written in order.

mod append;
mod charset;
mod encode;
mod layout;

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use geoferry_plugin::{
    Context, Error, Layer, Loss, OrderedTasks, Result, Table, Target, Verdict, Writer, WriterSupport,
};

use self::charset::Charset;
use self::encode::Encoded;
use self::layout::Layout;

/// Bounds the text of one task, however large a table is.
const CELLS_A_TASK: usize = 1 << 16;

/// Writes one layer to one file.
pub struct CsvWriter {
    context: Context,
    target: Target,
    file: File,
    charset: Charset,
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
        let charset = Charset::chosen(context)?;
        let tasks = OrderedTasks::new(context);
        Ok(Self {
            context: context.clone(),
            target: target.clone(),
            file,
            charset,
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
                    self.check_characters("\u{feff}".as_bytes(), "the byte order mark")?;
                    self.write_text("\u{feff}".as_bytes())?;
                }
                if self.context.flag("HEADER", true) {
                    let header = encode::header(&layout, &names);
                    self.check_characters(&header.text, "the header")?;
                    self.write_encoded(&header, 0)?;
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
        for lost in &encoded.losses {
            // The row has been left out already.
            if lost.text.start < written {
                continue;
            }
            let loss = match lost.attribute.map(|index| &table.layer().attributes[index].name) {
                Some(column) => Loss::of_value(column, &lost.what).with_remedy("write UTF-8"),
                None => Loss::of_geometry(&lost.what).with_remedy("write a new CSV file, with its geometry as WKT"),
            };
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
        let written = self.file.write_all(&self.charset.encoded(text));
        written.map_err(|error| Error::io(error).in_file(&self.target.published_path))
    }

    fn check_characters(&self, text: &[u8], place: &str) -> Result<()> {
        let error = |lack| Error::data(format!("{lack}, which is in {place}; write UTF-8"));
        self.charset.lack_in(text).map_or(Ok(()), |lack| Err(error(lack).in_file(&self.target.published_path)))
    }
}
