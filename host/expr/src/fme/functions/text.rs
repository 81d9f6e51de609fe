//! Functions that cut, join and recase text. They count in characters, from 0.

use arrow_array::Array;
use arrow_buffer::NullBuffer;
use geoferry_data::Result;

use super::{Function, pure};
use crate::fme::call::{Call, Fault, Outcome};
use crate::fme::operand::Operand;

const WIDEST_PADDING: i64 = 1 << 16;

pub const CONCATENATE: Function = pure("@Concatenate", "text, ...", "The texts joined", concatenate);

pub const FUNCTIONS: &[Function] = &[
    CONCATENATE,
    pure("@StringLength", "text", "The number of characters", |call| count(call, |text| text.chars().count())),
    pure("@WordCount", "text", "The number of words", |call| count(call, |text| text.split_whitespace().count())),
    pure("@UpperCase", "text", "The text in capitals", |call| recase(call, push_upper)),
    pure("@LowerCase", "text", "The text in small letters", |call| recase(call, push_lower)),
    pure("@TitleCase", "text", "Small letters, with a capital first", |call| recase(call, push_title)),
    pure("@FullTitleCase", "text", "Small letters, with a capital first in each word", |call| {
        recase(call, push_full_title)
    }),
    pure("@Trim", "text, characters=", "The text without these characters, or blanks, at its ends", |call| {
        trim(call, true, true)
    }),
    pure("@TrimLeft", "text, characters=", "As `@Trim`, at the start only", |call| trim(call, true, false)),
    pure("@TrimRight", "text, characters=", "As `@Trim`, at the end only", |call| trim(call, false, true)),
    pure("@Left", "text, #count", "The first characters", |call| {
        part(call, |text, count| &text[..byte_at(text, count.max(0))])
    }),
    pure("@Right", "text, #count", "The last characters", |call| part(call, last_characters)),
    pure(
        "@Substring",
        "text, #start, #count=-1",
        "The characters from `start`. A negative `count` takes the rest",
        substring,
    ),
    pure("@GetWord", "text, #index", "One of the words, or empty text", |call| part(call, word)),
    pure(
        "@PadLeft",
        "text, #width, character= ",
        "The text, widened at its start with blanks or the character",
        |call| pad(call, true),
    ),
    pure("@PadRight", "text, #width, character= ", "As `@PadLeft`, at the end", |call| pad(call, false)),
];

#[inline]
pub fn push(text: &str, out: &mut Vec<u8>) -> Outcome {
    out.extend_from_slice(text.as_bytes());
    Ok(())
}

#[inline]
fn push_character(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Where the character of this index starts, or the nearest end. A negative index counts from the end.
#[inline]
pub fn byte_at(text: &str, index: i64) -> usize {
    let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX).min(text.len());
    match (index < 0, text.is_ascii()) {
        (false, true) => distance,
        (true, true) => text.len() - distance,
        (false, false) => text.char_indices().nth(distance).map_or(text.len(), |(byte, _)| byte),
        (true, false) => text.char_indices().nth_back(distance - 1).map_or(0, |(byte, _)| byte),
    }
}

fn concatenate(call: &Call<'_>) -> Result<Operand> {
    let parts = call.operands.iter().map(Operand::texts).collect::<Result<Vec<_>>>()?;
    call.give_texts(None, |row, out| parts.iter().try_for_each(|part| push(part.get(row), out)))
}

fn count(call: &Call<'_>, count: impl Fn(&str) -> usize) -> Result<Operand> {
    let texts = call.texts(0)?;
    call.give_integers(None, |row| Ok(count(texts.get(row)) as i64))
}

fn recase(call: &Call<'_>, write: impl Fn(&str, &mut Vec<u8>)) -> Result<Operand> {
    let texts = call.texts(0)?;
    call.give_texts(texts.nulls(call.rows()), |row, out| {
        write(texts.get(row), out);
        Ok(())
    })
}

#[inline]
fn push_upper(text: &str, out: &mut Vec<u8>) {
    if text.is_ascii() {
        out.extend(text.bytes().map(|byte| byte.to_ascii_uppercase()));
    } else {
        text.chars().flat_map(char::to_uppercase).for_each(|character| push_character(character, out));
    }
}

#[inline]
fn push_lower(text: &str, out: &mut Vec<u8>) {
    if text.is_ascii() {
        out.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
    } else if text.contains('Σ') {
        // The one letter whose small form depends on its neighbours.
        out.extend_from_slice(text.to_lowercase().as_bytes());
    } else {
        text.chars().flat_map(char::to_lowercase).for_each(|character| push_character(character, out));
    }
}

fn push_title(text: &str, out: &mut Vec<u8>) {
    let first = text.char_indices().find(|(_, character)| character.is_alphanumeric());
    let (start, rest) = text.split_at(first.map_or(0, |(byte, character)| byte + character.len_utf8()));
    push_upper(start, out);
    push_lower(rest, out);
}

fn push_full_title(text: &str, out: &mut Vec<u8>) {
    text.split_inclusive(|character: char| character.is_whitespace() || character == '-')
        .for_each(|word| push_title(word, out));
}

fn trim(call: &Call<'_>, start: bool, end: bool) -> Result<Operand> {
    let (texts, unwanted) = (call.texts(0)?, call.texts(1)?);
    call.give_texts(texts.nulls(call.rows()), |row, out| {
        let (text, unwanted) = (texts.get(row), unwanted.get(row));
        let is_unwanted = |character: char| {
            if unwanted.is_empty() { character.is_whitespace() } else { unwanted.contains(character) }
        };
        let rest = if start { text.trim_start_matches(is_unwanted) } else { text };
        push(if end { rest.trim_end_matches(is_unwanted) } else { rest }, out)
    })
}

fn part(call: &Call<'_>, part: impl Fn(&str, i64) -> &str) -> Result<Operand> {
    let (texts, numbers) = (call.texts(0)?, call.wholes(1)?);
    let nulls = NullBuffer::union(texts.nulls(call.rows()).as_ref(), numbers.nulls());
    call.give_texts(nulls, |row, out| push(part(texts.get(row), numbers.value(row)), out))
}

fn last_characters(text: &str, count: i64) -> &str {
    if count > 0 { &text[byte_at(text, -count)..] } else { "" }
}

fn word(text: &str, index: i64) -> &str {
    let mut words = text.split_whitespace();
    if index < 0 { words.nth_back(!index as usize) } else { words.nth(index as usize) }.unwrap_or("")
}

fn substring(call: &Call<'_>) -> Result<Operand> {
    let (texts, starts, counts) = (call.texts(0)?, call.wholes(1)?, call.wholes(2)?);
    let nulls = NullBuffer::union(starts.nulls(), counts.nulls());
    call.give_texts(NullBuffer::union(texts.nulls(call.rows()).as_ref(), nulls.as_ref()), |row, out| {
        let (text, count) = (texts.get(row), counts.value(row));
        let rest = &text[byte_at(text, starts.value(row))..];
        push(if count < 0 { rest } else { &rest[..byte_at(rest, count)] }, out)
    })
}

fn pad(call: &Call<'_>, at_start: bool) -> Result<Operand> {
    let (texts, widths, fillers) = (call.texts(0)?, call.wholes(1)?, call.texts(2)?);
    call.give_texts(NullBuffer::union(texts.nulls(call.rows()).as_ref(), widths.nulls()), |row, out| {
        let (text, width, filler) = (texts.get(row), widths.value(row), fillers.get(row));
        if width > WIDEST_PADDING {
            return Err(Fault::Argument(1, "is too wide"));
        }
        // The blank after a comma is no filler, unless it is all there is.
        let filler = filler.trim().chars().chain(filler.chars()).next().unwrap_or(' ');
        let (before, after) = if at_start { ("", text) } else { (text, "") };
        push(before, out)?;
        (text.chars().count() as i64..width).for_each(|_| push_character(filler, out));
        push(after, out)
    })
}
