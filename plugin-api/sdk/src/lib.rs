//! The safe Rust SDK for geoferry formats: implement [`Reader`], [`Writer`] or both, and call [`export_format!`].
//!
//! The SDK keeps the protocol's rules for you. It catches panics, makes a repeated `close` harmless, holds constraints and
//! DEF lines that arrive before `open`, and sends `tracing` events to the host's log.
//!
//! ```
//! #![forbid(unsafe_code)]
//! use std::{fs, io::Write, sync::Arc};
//! use geoferry_plugin::*;
//!
//! /// A text file as a layer with a row for each line.
//! struct LineReader { layer: Option<Arc<Layer>>, text: String }
//!
//! impl Reader for LineReader {
//!     fn open(source: &Source, _: &Context) -> Result<Self> {
//!         let layer = Layer::new(source.stem(), vec![Attribute::new("line", DataType::Utf8)], None);
//!         Ok(Self { layer: Some(Arc::new(layer)), text: fs::read_to_string(source.path())? })
//!     }
//!
//!     fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
//!         Ok(self.layer.take())
//!     }
//!
//!     fn read(&mut self) -> Result<Option<Table>> {
//!         let Some(layer) = self.layer.take() else { return Ok(None) };
//!         let mut lines = ColumnBuilder::new(&layer.attributes[0], 0)?;
//!         self.text.lines().try_for_each(|line| lines.push_text(line))?;
//!         Table::new(layer, lines.rows(), vec![lines.finish()?], None).map(Some)
//!     }
//! }
//!
//! struct LineWriter(fs::File);
//!
//! impl Writer for LineWriter {
//!     fn open(target: &Target, _: &Context) -> Result<Self> {
//!         Ok(Self(fs::File::create(target.path())?))
//!     }
//!
//!     fn write(&mut self, table: Table) -> Result<()> {
//!         let cells = table.cells()?;
//!         for row in 0..table.rows() {
//!             let values: Vec<String> = cells.iter().map(|column| column.get(row).to_string()).collect();
//!             writeln!(self.0, "{}", values.join(" "))?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! export_format!(reader: LineReader, writer: LineWriter);
//! # fn main() {}
//! ```

#[doc(hidden)]
pub mod ffi;
mod loss;
mod operation;
mod partition;
mod reader;
mod source_file;
mod tasks;
mod text_target;
mod writer;

pub use arrow_schema::{DataType, TimeUnit};
pub use ffi::context::{Context, CrsForm};
pub use ffi::mapping_file::{FetchMode, MappingFile};
pub use geoferry_data::{
    Attribute, Cells, Column, ColumnBuilder, Condition, Date, DateTime, Encoding, Error, ErrorKind, Feature,
    GeometryBuilder, GeometryField, Key, Layer, Mismatch, Mixed, NameRules, Operator, Packer, Position, Result, Search,
    SearchKind, Table, Time, TypeGuess, Value, ValueKind, distinct_names, number, write_json_string,
};
pub use geoferry_geometry as geometry;
pub use loss::{Loss, Verdict};
pub use operation::{Operation, Operations};
pub use partition::Partition;
pub use reader::{Purpose, Reader, ReaderSupport, Source};
pub use source_file::SourceFile;
pub use tasks::OrderedTasks;
pub use writer::{Mode, Target, Writer, WriterSupport};
pub use {arrow_array, arrow_buffer, arrow_schema, tracing};
