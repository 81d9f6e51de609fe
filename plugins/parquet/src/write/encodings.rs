//! Chooses how each column of a row group is encoded.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use geoferry_plugin::DataType;
use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::arrow_array::{Array, ArrayRef};
use parquet::basic::{Encoding, Type as Physical};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::SchemaDescriptor;

use super::plan::Plan;

const SAMPLE_SIZE: usize = 1024;
/// Small enough that a page stays in the processor's cache from being filled to being compressed.
const PAGE_BYTES: usize = 256 << 10;

/// `columns` holds the pieces of each column.
pub fn properties_for(plan: &Plan, columns: &[Vec<ArrayRef>]) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(plan.options.compression)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_write_batch_size(8192)
        .set_data_page_row_count_limit(1 << 16)
        .set_data_page_size_limit(PAGE_BYTES);
    let schema = SchemaDescriptor::new(plan.parquet.clone());
    for (index, leaf) in schema.columns().iter().enumerate() {
        let (root, path) = (schema.get_column_root_idx(index), || leaf.path().clone());
        if plan.geometries.iter().any(|geometry| geometry.index == root) {
            properties = properties.set_column_statistics_enabled(path(), EnabledStatistics::None);
        }
        let is_covering = plan.geometries.iter().any(|geometry| geometry.covering == Some(root));
        let is_varied = |pieces: &[ArrayRef]| !repeats_often(pieces);
        let varied = match is_covering {
            // Boxes repeat as their geometries do, and also where those are tiny or lie on a grid.
            true => {
                let corner = |boxes: &ArrayRef| boxes.as_struct().column_by_name(leaf.name()).cloned();
                is_varied(&Vec::from_iter(columns[root].iter().filter_map(corner)))
            }
            false => is_varied(&columns[root]),
        };
        if varied {
            properties = properties.set_column_dictionary_enabled(path(), false);
            if matches!(leaf.physical_type(), Physical::INT32 | Physical::INT64) {
                properties = properties.set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED);
            }
        }
    }
    properties.build()
}

/// Whether a dictionary is worth building. Trying one on a column of distinct values doubles the time that it takes.
fn repeats_often(pieces: &[ArrayRef]) -> bool {
    let Some(data_type) = pieces.first().map(|piece| piece.data_type()) else { return true };
    match (data_type, data_type.primitive_width()) {
        (DataType::Utf8, _) => {
            is_repetitive(pieces, |piece| |row| fingerprint(piece.as_string::<i32>().value(row).as_bytes()))
        }
        (DataType::Binary, _) => is_repetitive(pieces, |piece| |row| fingerprint(piece.as_binary::<i32>().value(row))),
        (_, Some(4)) => is_repetitive(pieces, bits_of::<4>),
        (_, Some(8)) => is_repetitive(pieces, bits_of::<8>),
        (_, Some(width)) => is_repetitive(pieces, |piece| {
            let data = piece.to_data();
            move |row| fingerprint(&data.buffers()[0][(data.offset() + row) * width..][..width])
        }),
        _ => true,
    }
}

fn bits_of<const WIDTH: usize>(piece: &ArrayRef) -> impl Fn(usize) -> u64 + use<WIDTH> {
    let data = piece.to_data();
    move |row| {
        let mut bits = [0; 8];
        bits[..WIDTH].copy_from_slice(&data.buffers()[0].as_chunks::<WIDTH>().0[data.offset() + row]);
        u64::from_le_bytes(bits)
    }
}

/// Tells most values apart without reading the whole of a long one.
fn fingerprint(bytes: &[u8]) -> u64 {
    let (start, rest) = bytes.split_at(bytes.len().min(64));
    FixedState::default().hash_one((bytes.len(), start, &rest[rest.len().saturating_sub(64)..]))
}

fn is_repetitive<'a, F: Fn(usize) -> u64>(pieces: &'a [ArrayRef], keys_of: impl Fn(&'a ArrayRef) -> F) -> bool {
    let rows: usize = pieces.iter().map(|piece| piece.len()).sum();
    let values = rows - pieces.iter().map(|piece| piece.null_count()).sum::<usize>();
    let stride = rows.div_ceil(SAMPLE_SIZE).max(1);
    // Gathered first, so that the processor waits for many rows' memory at once.
    let mut sample = Vec::with_capacity(SAMPLE_SIZE + pieces.len());
    for piece in pieces {
        let nulls = piece.nulls();
        let rows = (0..piece.len()).step_by(stride).filter(|row| nulls.is_none_or(|nulls| nulls.is_valid(*row)));
        sample.extend(rows.map(keys_of(piece)));
    }
    let (sampled, mut seen) = (sample.len(), HashSet::with_capacity_and_hasher(sample.len(), FixedState::default()));
    seen.extend(sample);
    // Among d equally likely values, a sample of s has about s * s / 2d repeats. A dictionary pays if d is under a
    // quarter of the values. That estimate is too high once the sample is a large part of them.
    let repeats = sampled - seen.len();
    repeats * values >= 2 * sampled * sampled || 2 * repeats >= sampled
}
