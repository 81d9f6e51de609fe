//! A temporary file of tables.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, SeekFrom};
use std::sync::Arc;

use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use geoferry_data::{Error, Layer, Result, Table};

/// The file is made when the first table is put. Each is an Arrow stream of its own, because each may have another schema.
#[derive(Default)]
pub(crate) struct Shelf {
    file: Option<File>,
}

/// The error for any failure of a temporary file.
pub fn temporary_file_failed(error: impl std::fmt::Display) -> Error {
    Error::io(format!("cannot use a temporary file: {error}; point TMPDIR at a folder with room"))
}

use temporary_file_failed as failed;

impl Shelf {
    /// Gives the place at which the table is found again.
    pub fn put(&mut self, table: &Table) -> Result<u64> {
        let batch = table.to_record_batch()?;
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok).map_err(failed)?;
        let file = self.file.insert(file);
        let place = file.seek(SeekFrom::End(0)).map_err(failed)?;
        let mut stream = StreamWriter::try_new(BufWriter::new(file), batch.schema_ref()).map_err(failed)?;
        stream.write(&batch).and_then(|()| stream.finish()).and_then(|()| stream.flush()).map_err(failed)?;
        Ok(place)
    }

    pub fn get(&self, place: u64, layer: &Arc<Layer>) -> Result<Table> {
        let mut file = self.file.as_ref().ok_or_else(|| failed("it is gone"))?;
        file.seek(SeekFrom::Start(place)).map_err(failed)?;
        let mut stream = StreamReader::try_new(BufReader::new(file), None).map_err(failed)?;
        let batch = stream.next().ok_or_else(|| failed("it is cut short"))?.map_err(failed)?;
        Table::from_record_batch(&batch)?.described_as(layer.clone())
    }
}
