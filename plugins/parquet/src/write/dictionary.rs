//! Numbers the distinct values of a column of short texts. The crate would hash each row, and compare it twice for the statistics.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::arrow_array::{Array, ArrayRef, DictionaryArray, StringArray, UInt16Array};
use parquet::file::statistics::Statistics;

/// A text's bytes, then zeros, and its length in the last. With one size for all, no step branches on the length.
type Key = [u64; 4];

const KEY_BYTES: usize = size_of::<Key>();
const SLOTS: usize = 1 << 15;
const MOST_VALUES: usize = SLOTS / 2;

/// For each length, the bits of so many first bytes.
const MASKS: [Key; KEY_BYTES] = {
    let (mut masks, mut length) = ([[0; 4]; KEY_BYTES], 1);
    while length < KEY_BYTES {
        masks[length] = masks[length - 1];
        masks[length][(length - 1) / 8] |= 0xff << ((length - 1) % 8 * 8);
        length += 1;
    }
    masks
};

struct Dictionary<'a> {
    /// From 1, as 0 marks a free slot.
    slots: Vec<u16>,
    keys: Vec<Key>,
    texts: Vec<&'a str>,
    hasher: RandomState,
}

/// A column as pieces that share one dictionary.
pub struct Numbered {
    pub pieces: Vec<ArrayRef>,
    pub statistics: Statistics,
}

/// `None` unless the values are short texts of few kinds.
pub fn numbered(pieces: &[ArrayRef]) -> Option<Numbered> {
    pieces.first()?.as_string_opt::<i32>()?;
    let mut dictionary =
        Dictionary { slots: vec![0; SLOTS], keys: Vec::new(), texts: Vec::new(), hasher: RandomState::default() };
    let numbers: Vec<_> = pieces.iter().map(|piece| dictionary.numbers_of(piece.as_string())).collect::<Option<_>>()?;
    let statistics = statistics_of(&numbers, &dictionary.texts);
    let texts: ArrayRef = Arc::new(StringArray::from_iter_values(dictionary.texts));
    let piece = |own| Some(Arc::new(DictionaryArray::try_new(own, texts.clone()).ok()?) as ArrayRef);
    Some(Numbered { pieces: numbers.into_iter().map(piece).collect::<Option<_>>()?, statistics })
}

fn statistics_of(numbers: &[UInt16Array], texts: &[&str]) -> Statistics {
    let nulls: usize = numbers.iter().map(Array::null_count).sum();
    let mut is_used = vec![nulls == 0; texts.len()];
    if nulls > 0 {
        numbers.iter().flatten().flatten().for_each(|number| is_used[usize::from(number)] = true);
    }
    let used = || texts.iter().zip(&is_used).filter(|(_, is_used)| **is_used).map(|(text, _)| *text);
    Statistics::byte_array(used().min().map(Into::into), used().max().map(Into::into), None, Some(nulls as u64), false)
}

impl<'a> Dictionary<'a> {
    /// What lies under a null gets a number too. The crate writes only the values that rows refer to.
    fn numbers_of(&mut self, piece: &'a StringArray) -> Option<UInt16Array> {
        let (mut numbers, bytes) = (Vec::with_capacity(piece.len()), piece.value_data());
        for (row, &[start, end]) in piece.value_offsets().array_windows().enumerate() {
            let key = key_of(&bytes[start as usize..], (end - start) as usize)?;
            let mut slot = self.hasher.hash_one((key[0], key[1], key[2], key[3])) as usize;
            numbers.push(loop {
                slot %= SLOTS;
                match self.slots[slot].checked_sub(1) {
                    Some(number) if are_equal(&self.keys[usize::from(number)], key) => break number,
                    Some(_) => slot += 1,
                    None => self.add(slot, key, piece.value(row))?,
                }
            });
        }
        Some(UInt16Array::new(numbers.into(), piece.nulls().cloned()))
    }

    #[cold]
    fn add(&mut self, slot: usize, key: Key, text: &'a str) -> Option<()> {
        self.keys.push(key);
        self.texts.push(text);
        self.slots[slot] = self.keys.len() as u16;
        (self.keys.len() <= MOST_VALUES).then_some(())
    }
}

/// Of the first `length` bytes.
#[inline(always)]
fn key_of(bytes: &[u8], length: usize) -> Option<Key> {
    let mask = MASKS.get(length)?;
    let window: [u8; KEY_BYTES] = bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; KEY_BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    });
    let word = |index: usize| u64::from_le_bytes(window.as_chunks().0[index]) & mask[index];
    Some([word(0), word(1), word(2), word(3) | (length as u64) << 56])
}

/// `==` would store the new key and load it again as a vector, for which the processor stalls.
#[inline(always)]
fn are_equal(known: &Key, new: Key) -> bool {
    (known[0] ^ new[0]) | (known[1] ^ new[1]) | (known[2] ^ new[2]) | (known[3] ^ new[3]) == 0
}

#[cfg(test)]
mod tests {
    use geoferry_plugin::arrow_array::types::UInt16Type;

    use super::*;

    fn piece<T: AsRef<str>>(texts: impl IntoIterator<Item = Option<T>>) -> ArrayRef {
        Arc::new(StringArray::from_iter(texts))
    }

    #[test]
    fn texts_that_differ_only_at_their_end_stay_apart() {
        let texts =
            Vec::from_iter((0..KEY_BYTES - 1).flat_map(|length| ["a", "\0"].map(|end| "a".repeat(length) + end)));
        let rows = Vec::from_iter(texts.iter().map(|text| Some(text.as_str())).chain([None, Some("")]));
        let pieces = [piece(rows.clone()), piece(rows.iter().rev().copied()).slice(1, 40)];
        for (given, encoded) in pieces.iter().zip(numbered(&pieces).unwrap().pieces) {
            let encoded = encoded.as_dictionary::<UInt16Type>();
            assert_eq!(encoded.values().len(), texts.len() + 1);
            assert!(encoded.downcast_dict::<StringArray>().unwrap().into_iter().eq(given.as_string::<i32>()));
        }
    }

    #[test]
    fn statistics_leave_out_nulls() {
        let statistics = numbered(&[piece([Some("b"), None]), piece([Some("é"), Some("c")])]).unwrap().statistics;
        assert_eq!(statistics, Statistics::byte_array(Some("b".into()), Some("é".into()), None, Some(1), false));
    }

    #[test]
    fn long_or_varied_texts_are_left_alone() {
        assert!(numbered(&[piece([Some("a".repeat(KEY_BYTES))])]).is_none());
        assert!(numbered(&[piece((0..=MOST_VALUES).map(|number| Some(number.to_string())))]).is_none());
    }
}
