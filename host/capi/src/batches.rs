//! A layer as Arrow record batches.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use geoferry_data::{Error, Result};
use geoferry_jobs::LayerStream;

use crate::geoarrow::with_projjson;

pub struct Batches {
    stream: LayerStream,
    schema: SchemaRef,
    /// Read early, for its schema.
    first: Option<RecordBatch>,
    /// A stream that has failed must not seem to end well when it is asked again.
    failure: Option<Error>,
}

impl Batches {
    pub fn new(mut stream: LayerStream) -> Result<Self> {
        let first =
            stream.read()?.ok_or_else(|| Error::bug("internal error: a layer gave no table"))?.to_record_batch()?;
        Ok(Self { stream, schema: with_projjson(first.schema_ref()).into(), first: Some(first), failure: None })
    }

    fn read(&mut self) -> Result<Option<RecordBatch>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => self.stream.read()?.map(|table| table.to_record_batch()).transpose(),
        }
    }
}

impl Iterator for Batches {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let read =
            catch_unwind(AssertUnwindSafe(|| self.read())).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
        self.failure = read.as_ref().err().cloned();
        // The message becomes a C string.
        read.map_err(|error| ArrowError::ExternalError(error.to_string().replace('\0', " ").into())).transpose()
    }
}

impl RecordBatchReader for Batches {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
