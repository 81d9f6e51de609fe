//! A table as an Arrow IPC stream of its own, because each may have another schema.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use arrow_ipc::writer::StreamEncoder;
use geoferry_data::{Encoding, Error, Layer, Result, Table};
use serde::{Deserialize, Serialize};

/// The length of the stream, and those parts of the layer that its Arrow form may respell.
#[derive(Serialize, Deserialize)]
pub(crate) struct TableHead {
    pub bytes: usize,
    geometry_name: Option<String>,
    crs_texts: Vec<Option<String>>,
}

fn crs_texts(layer: &mut Layer) -> impl Iterator<Item = &mut Option<String>> {
    let further = layer.attributes.iter_mut().filter_map(|attribute| match &mut attribute.encoding {
        Encoding::Geometry { crs } => Some(crs),
        _ => None,
    });
    layer.geometry.iter_mut().map(|geometry| &mut geometry.crs).chain(further)
}

/// The stream comes in pieces that share the table's memory.
pub(crate) fn encode(table: &Table) -> Result<(TableHead, Vec<Buffer>)> {
    let batch = table.to_record_batch()?;
    let mut encoder = StreamEncoder::try_new(batch.schema_ref())?;
    let pieces = [encoder.encode(&batch)?, encoder.finish()?].concat();
    let mut layer = Layer::clone(table.layer());
    let head = TableHead {
        bytes: pieces.iter().map(Buffer::len).sum(),
        crs_texts: crs_texts(&mut layer).map(Option::take).collect(),
        geometry_name: layer.geometry.map(|geometry| geometry.name),
    };
    Ok((head, pieces))
}

/// Validates the columns, which share the stream's memory.
pub(crate) fn decode(head: TableHead, mut stream: Buffer) -> Result<Table> {
    // The decoder panics on some damage.
    let decoded = catch_unwind(AssertUnwindSafe(|| StreamDecoder::new().decode(&mut stream)));
    let batch = decoded.map_err(|panic| Error::from_panic(&*panic))??;
    let table = Table::from_record_batch(&batch.ok_or_else(|| Error::bug("a table is cut short"))?)?;
    let mut layer = Layer::clone(table.layer());
    crs_texts(&mut layer).zip(head.crs_texts).for_each(|(crs, text)| *crs = text);
    layer.geometry.iter_mut().zip(head.geometry_name).for_each(|(geometry, name)| geometry.name = name);
    table.described_as(Arc::new(layer))
}

#[cfg(test)]
mod tests {
    use arrow_array::{BinaryArray, StringArray};
    use arrow_schema::DataType;
    use geoferry_data::{Attribute, Column, GeometryField};

    use super::*;

    fn sample() -> (Table, TableHead, Vec<u8>) {
        let geometry = GeometryField::new(Some("{ \"name\": \"spaced out\" }".into())).named("shape");
        let layer = Layer::new("towns", vec![Attribute::new("shape", DataType::Utf8)], Some(geometry));
        let names = Column::new(Arc::new(StringArray::from(vec!["Bern", "Zug"])));
        let table = Table::new(Arc::new(layer), 2, vec![names], Some(BinaryArray::new_null(2))).unwrap();
        let (head, pieces) = encode(&table).unwrap();
        (table, head, pieces.iter().flat_map(Buffer::as_slice).copied().collect())
    }

    #[test]
    fn a_layer_is_not_respelled() {
        let (table, head, stream) = sample();
        assert_eq!(decode(head, Buffer::from_slice_ref(stream)).unwrap().layer(), table.layer());
    }

    #[test]
    fn a_damaged_column_is_refused() {
        let (_, head, mut stream) = sample();
        let text = stream.windows(4).position(|bytes| bytes == b"Bern").unwrap();
        stream[text] = 0xff;
        assert!(decode(head, Buffer::from_slice_ref(stream)).unwrap_err().message().contains("UTF"));
    }
}
