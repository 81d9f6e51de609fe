//! Transforms the coordinates in a column of WKB, which keeps its layout.

use arrow_array::{Array, BinaryArray};
use arrow_buffer::OffsetBuffer;
use geoferry_crs::Transformation;
use geoferry_data::Result;
use geoferry_geometry::{Dimensions, for_each_sequence, for_each_sequence_mut};

/// Enough to make one call to PROJ worthwhile, and few enough to stay in the cache.
const POINTS_AT_ONCE: usize = 4096;

/// `on_failure` is told each row that cannot be transformed, and why. Such a row's coordinates are of no use.
pub(super) fn transform(
    wkb: &BinaryArray,
    transformation: &Transformation,
    mut on_failure: impl FnMut(usize, &str) -> Result<()>,
) -> Result<BinaryArray> {
    let (old_offsets, rows) = (wkb.value_offsets(), wkb.len());
    let mut bytes = wkb.value_data()[old_offsets[0] as usize..old_offsets[rows] as usize].to_vec();
    let offsets: Vec<i32> = old_offsets.iter().map(|offset| offset - old_offsets[0]).collect();
    let span_of = |row: usize| offsets[row] as usize..offsets[row + 1] as usize;

    let (mut points, mut row_ends, mut first_row) = (Vec::new(), Vec::new(), 0);
    for row in 0..rows {
        if wkb.is_valid(row) {
            for_each_sequence(&bytes[span_of(row)], |sequence| match sequence.dimensions() {
                Dimensions::XY => points.extend(sequence.xy().map(|[x, y]| [x, y, f64::NAN])),
                _ => points.extend(sequence.iter().map(|vertex| [vertex.x, vertex.y, vertex.z])),
            })?;
        }
        row_ends.push(points.len());
        if points.len() < POINTS_AT_ONCE && row + 1 < rows {
            continue;
        }
        let mut start = 0;
        while let Err(error) = transformation.transform(&mut points[start..]) {
            let failed = row_ends.partition_point(|end| *end <= start + error.index);
            on_failure(first_row + failed, &error.reason)?;
            start = row_ends[failed];
        }
        let mut moved = points.drain(..);
        for row in (first_row..=row).filter(|row| wkb.is_valid(*row)) {
            for_each_sequence_mut(&mut bytes[span_of(row)], |dimensions, sequence| {
                for (vertex, [x, y, z]) in
                    sequence.as_chunks_mut().0.chunks_exact_mut(dimensions.count()).zip(&mut moved)
                {
                    (vertex[0], vertex[1]) = (x.to_le_bytes(), y.to_le_bytes());
                    if dimensions.z {
                        vertex[2] = z.to_le_bytes();
                    }
                }
            })?;
        }
        row_ends.clear();
        first_row = row + 1;
    }
    Ok(BinaryArray::try_new(OffsetBuffer::new(offsets.into()), bytes.into(), wkb.nulls().cloned())?)
}
