//! Splits any text into records and fields.

use std::ops::Range;

use geoferry_plugin::Error;
use memchr::{memchr, memchr3};

/// Each field costs memory in every task.
const MOST_FIELDS: usize = 1 << 16;

/// How a file writes its fields.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    /// Spaces round unquoted fields are layout, not data.
    pub is_padded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Quoting {
    None,
    Plain,
    /// There are doubled quotes within.
    Escaped,
}

/// Where a field's text lies, without its quotes.
#[derive(Clone, Debug)]
pub struct Field {
    pub bytes: Range<usize>,
    quoting: Quoting,
}

impl Field {
    #[inline]
    pub fn is_quoted(&self) -> bool {
        self.quoting != Quoting::None
    }

    #[inline]
    pub fn has_doubled_quotes(&self) -> bool {
        self.quoting == Quoting::Escaped
    }

    /// Whether there is nothing but white space, outside quotes.
    #[inline]
    pub fn is_blank(&self, text: &[u8]) -> bool {
        !self.is_quoted() && text[self.bytes.clone()].iter().all(u8::is_ascii_whitespace)
    }
}

/// Appends a quoted field's text with its doubled quotes made single.
pub fn unescape(text: &str, out: &mut String) {
    let mut rest = text;
    while let Some(quote) = rest.bytes().position(|byte| byte == b'"') {
        out.push_str(&rest[..=quote]);
        rest = rest.get(quote + 2..).unwrap_or_default();
    }
    out.push_str(rest);
}

/// Why a record cannot be read, with the offset of the quote that opens the field, or else of the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    /// The text ends first. In a part of a file, the quote may yet be closed.
    Open(usize),
    /// The next quote is followed by more text, so it does not close the field.
    Stray(usize),
    TooWide(usize),
}

impl Malformed {
    pub fn offset(self) -> usize {
        let (Self::Open(offset) | Self::Stray(offset) | Self::TooWide(offset)) = self;
        offset
    }

    pub fn error(self) -> Error {
        match self {
            Self::Open(_) => Error::data("a quote that opens here is never closed"),
            Self::Stray(_) => {
                Error::data("a quote that opens here is never closed, or a quote within the field is not doubled")
            }
            Self::TooWide(_) => Error::unsupported(format!("there are more than {MOST_FIELDS} columns")),
        }
    }
}

/// The records of a text that begins at the start of one and ends at the end of a line.
pub struct Records<'a> {
    text: &'a [u8],
    dialect: Dialect,
    position: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        Self { text, dialect, position: 0 }
    }

    /// Where the next record begins.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Fills `fields` with the next record, or returns false at the end. A failure leaves the position as it was.
    #[inline]
    pub fn next(&mut self, fields: &mut Vec<Field>) -> Result<bool, Malformed> {
        fields.clear();
        let mut at = self.position;
        if at == self.text.len() {
            return Ok(false);
        }
        loop {
            let (field, end) = match self.text.get(at) {
                Some(b'"') => self.quoted(at, at)?,
                Some(b' ') if self.text.get(self.after_spaces(at)) == Some(&b'"') => {
                    self.quoted(at, self.after_spaces(at))?
                }
                _ => self.unquoted(at),
            };
            if fields.len() == MOST_FIELDS {
                return Err(Malformed::TooWide(self.position));
            }
            fields.push(field);
            at = end + 1;
            self.position = match self.text.get(end) {
                Some(&byte) if byte == self.dialect.separator => continue,
                Some(b'\r') if self.text.get(at) == Some(&b'\n') => at + 1,
                Some(_) => at,
                None => end,
            };
            return Ok(true);
        }
    }

    /// The field, and the offset of what ends it.
    #[inline(always)]
    fn unquoted(&self, start: usize) -> (Field, usize) {
        let end = self.field_end(start);
        let mut bytes = start..end;
        if self.dialect.is_padded {
            bytes.start = end - self.text[start..end].trim_ascii_start().len();
            bytes.end = bytes.start + self.text[bytes.start..end].trim_ascii_end().len();
        }
        (Field { bytes, quoting: Quoting::None }, end)
    }

    #[inline(always)]
    fn quoted(&self, start: usize, quote: usize) -> Result<(Field, usize), Malformed> {
        let (mut close, mut quoting) = (quote + 1, Quoting::Plain);
        loop {
            close = self.next_quote(close).ok_or(Malformed::Open(quote))?;
            if self.text.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, quoting) = (close + 2, Quoting::Escaped);
        }
        let end = self.after_spaces(close + 1);
        if self.text.get(end).is_none_or(|&byte| self.ends_field(byte)) {
            Ok((Field { bytes: quote + 1..close, quoting }, end))
        } else if self.field_end(start) > close {
            // As in `"Old" Mill`: the quotes enclose nothing that needs them, so they are part of the text.
            Ok(self.unquoted(start))
        } else {
            Err(Malformed::Stray(quote))
        }
    }

    /// As with [`Records::field_end`], the first bytes are searched as words.
    #[inline(always)]
    fn next_quote(&self, at: usize) -> Option<usize> {
        if let Some(bytes) = self.text[at..].first_chunk::<24>() {
            let found = bytes.as_chunks().0.iter().rev().fold(0, |later, word| {
                let own = first_match(matches(u64::from_le_bytes(*word), b'"'));
                if own < 8 { own } else { 8 + later }
            });
            if found < bytes.len() {
                return Some(at + found);
            }
        }
        memchr(b'"', &self.text[at..]).map(|length| at + length)
    }

    #[inline]
    fn after_spaces(&self, mut at: usize) -> usize {
        while self.text.get(at) == Some(&b' ') && self.dialect.separator != b' ' {
            at += 1;
        }
        at
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.dialect.separator || byte == b'\n' || byte == b'\r'
    }

    /// Most fields are too short to repay a call of `memchr`, so their first bytes are searched as two words.
    #[inline(always)]
    fn field_end(&self, mut at: usize) -> usize {
        for _ in 0..2 {
            let Some(word) = self.text[at..].first_chunk().map(|bytes| u64::from_le_bytes(*bytes)) else { break };
            let found = matches(word, self.dialect.separator) | matches(word, b'\n') | matches(word, b'\r');
            if found != 0 {
                return at + first_match(found);
            }
            at += 8;
        }
        memchr3(self.dialect.separator, b'\n', b'\r', &self.text[at..]).map_or(self.text.len(), |length| at + length)
    }
}

/// The high bit of the first of the word's bytes that equals `byte`, and perhaps of later ones.
#[inline(always)]
fn matches(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let difference = word ^ (ONES * u64::from(byte));
    difference.wrapping_sub(ONES) & !difference & (ONES << 7)
}

#[inline(always)]
fn first_match(matches: u64) -> usize {
    matches.trailing_zeros() as usize / 8
}
