//! SQLite's record format: a header of serial types, then the values.

use rusqlite::types::ValueRef;

/// A variable-length integer: seven bits a byte, most significant first, and eight bits in a ninth byte.
#[derive(Clone, Copy)]
pub struct Varint {
    bytes: [u8; 9],
    length: usize,
}

impl Varint {
    #[inline]
    pub fn new(number: u64) -> Self {
        let (mut bytes, length) = ([0; 9], varint_length(number));
        put_varint(number, &mut bytes[..length]);
        Self { bytes, length }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// Fills `out`, which has the number's [`varint_length`].
#[inline(always)]
pub fn put_varint(number: u64, out: &mut [u8]) {
    let Some((last, groups)) = out.split_last_mut() else { return };
    let mut rest;
    (*last, rest) = if groups.len() == 8 { (number as u8, number >> 8) } else { (number as u8 & 0x7f, number >> 7) };
    for byte in groups.iter_mut().rev() {
        *byte = rest as u8 | 0x80;
        rest >>= 7;
    }
}

/// An integer's serial type, and how many of its last bytes are stored.
#[inline]
pub fn integer_type(integer: i64) -> (u8, usize) {
    let bits = 65 - (integer ^ (integer >> 63)).leading_zeros();
    match bits.div_ceil(8) {
        _ if integer == 0 || integer == 1 => (8 + integer as u8, 0),
        size @ 1..=4 => (size as u8, size as usize),
        5 | 6 => (5, 6),
        _ => (6, 8),
    }
}

#[inline]
pub fn varint_length(number: u64) -> usize {
    ((number | 1).ilog2() as usize / 7 + 1).min(9)
}

/// Takes a varint from the front of `bytes`.
#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(*bytes.split_off_first()?))
}

/// Records under construction. Headers and bodies grow apart, since a header's length is known only at its end.
#[derive(Default)]
pub struct Records {
    headers: Vec<u8>,
    bodies: Vec<u8>,
    /// Where each finished record's header and body end.
    ends: Vec<(usize, usize)>,
}

impl Records {
    pub fn with_capacity(records: usize, columns: usize, bytes: usize) -> Self {
        let headers = Vec::with_capacity(records * (columns + 3));
        Self { headers, bodies: Vec::with_capacity(bytes), ends: Vec::with_capacity(records) }
    }

    /// Starts a record, dropping any that was not ended. Its first column is the rowid's, which is stored as null.
    #[inline]
    pub fn begin(&mut self) {
        let (header, body) = self.ends.last().copied().unwrap_or_default();
        self.headers.truncate(header);
        self.bodies.truncate(body);
        self.headers.extend_from_slice(&[0, 0]);
    }

    #[inline]
    pub fn null(&mut self) {
        self.headers.push(0);
    }

    #[inline]
    pub fn integer(&mut self, integer: i64) {
        let (serial_type, size) = integer_type(integer);
        self.headers.push(serial_type);
        // Copying all eight bytes and cutting back is quicker than a copy of varying length.
        let end = self.bodies.len() + size;
        self.bodies.extend_from_slice(&integer.wrapping_shl(64 - 8 * size as u32).to_be_bytes());
        self.bodies.truncate(end);
    }

    #[inline]
    pub fn real(&mut self, real: f64) {
        self.headers.push(7);
        self.bodies.extend_from_slice(&real.to_be_bytes());
    }

    /// Adds the UTF-8 that `write` appends, and gives it back.
    #[inline]
    pub fn text(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &[u8] {
        self.bytes(13, write)
    }

    #[inline]
    pub fn blob(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &[u8] {
        self.bytes(12, write)
    }

    #[inline]
    fn bytes(&mut self, first_type: u64, write: impl FnOnce(&mut Vec<u8>)) -> &[u8] {
        let start = self.bodies.len();
        write(&mut self.bodies);
        match first_type + 2 * (self.bodies.len() - start) as u64 {
            short @ ..0x80 => self.headers.push(short as u8),
            long @ ..0x4000 => self.headers.extend_from_slice(&[(long >> 7) as u8 | 0x80, long as u8 & 0x7f]),
            longer => self.headers.extend_from_slice(Varint::new(longer).bytes()),
        }
        &self.bodies[start..]
    }

    /// The size of the record so far.
    #[inline]
    pub fn open_size(&self) -> usize {
        let (header, body) = self.ends.last().copied().unwrap_or_default();
        self.headers.len() - header + self.bodies.len() - body
    }

    #[inline]
    pub fn end(&mut self) {
        let start = self.ends.last().map_or(0, |ends| ends.0);
        let length = (self.headers.len() - start) as u64;
        if length < 0x80 {
            self.headers[start] = length as u8;
        } else {
            // The length counts its own bytes.
            let with_own = |length_of| length - 1 + varint_length(length_of) as u64;
            self.headers.splice(start..=start, Varint::new(with_own(with_own(length))).bytes().iter().copied());
        }
        self.ends.push((self.headers.len(), self.bodies.len()));
    }

    /// The header and the body of a finished record.
    #[inline]
    pub fn get(&self, index: usize) -> [&[u8]; 2] {
        let (start, end) = (index.checked_sub(1).map_or((0, 0), |before| self.ends[before]), self.ends[index]);
        [&self.headers[start.0..end.0], &self.bodies[start.1..end.1]]
    }

    pub fn clear(&mut self) {
        self.ends.clear();
    }
}

/// The values of a record that [`Records`] made.
pub fn values(record: &[u8]) -> impl Iterator<Item = ValueRef<'_>> {
    let mut types = record;
    let mut body = take_varint(&mut types).and_then(|length| record.get(length as usize..)).unwrap_or_default();
    types = &types[..types.len().saturating_sub(body.len())];
    std::iter::from_fn(move || {
        Some(match take_varint(&mut types)? as usize {
            0 => ValueRef::Null,
            serial_type @ 1..=6 => {
                let bytes = body.split_off(..[1, 2, 3, 4, 6, 8][serial_type - 1])?;
                let sign = i64::from(bytes[0] as i8) >> 8;
                ValueRef::Integer(bytes.iter().fold(sign, |integer, byte| integer << 8 | i64::from(*byte)))
            }
            7 => ValueRef::Real(f64::from_be_bytes(body.split_off(..8)?.try_into().ok()?)),
            serial_type @ 8..12 => ValueRef::Integer(serial_type as i64 - 8),
            serial_type if serial_type % 2 == 0 => ValueRef::Blob(body.split_off(..(serial_type - 12) / 2)?),
            serial_type => ValueRef::Text(body.split_off(..(serial_type - 13) / 2)?),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varints_come_back_at_every_length() {
        for number in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            let varint = Varint::new(number);
            let mut bytes = varint.bytes();
            assert_eq!((take_varint(&mut bytes), bytes.len()), (Some(number), 0));
        }
    }

    #[test]
    fn records_come_back_at_every_header_length_and_integer_size() {
        let integers: Vec<i64> = (0..63).flat_map(|bit| [(1 << bit) - 1, 1 << bit, -1 << bit, !(1 << bit)]).collect();
        let mut records = Records::default();
        for count in 0..=integers.len() {
            records.begin();
            records.real(9.0);
            records.begin();
            integers[..count].iter().for_each(|integer| records.integer(*integer));
            records.text(|out| out.extend_from_slice(b"end"));
            records.end();
            let record = records.get(count).concat();
            let numbers = integers[..count].iter().copied().map(ValueRef::Integer);
            assert!(values(&record).eq([ValueRef::Null].into_iter().chain(numbers).chain([ValueRef::Text(b"end")])));
        }
    }
}
