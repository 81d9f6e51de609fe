//! Columns of text, checked with vector instructions. Arrow's own check is several times as slow beyond ASCII.

use arrow_array::{BinaryArray, StringArray};

/// The same column as text, if every value is UTF-8.
pub(crate) fn as_texts(bytes: BinaryArray) -> Option<StringArray> {
    let (offsets, values, nulls) = bytes.into_parts();
    let start = offsets[0] as usize;
    let text = simdutf8::basic::from_utf8(&values[start..offsets[offsets.len() - 1] as usize]).ok()?;
    let has_whole_characters = offsets.iter().all(|offset| text.is_char_boundary(*offset as usize - start));
    // SAFETY: the parts are those of a valid binary array, and each of its values has just been found to be UTF-8.
    has_whole_characters.then(|| unsafe { StringArray::new_unchecked(offsets.clone(), values.clone(), nulls) })
}
