//! Functions that find and replace text.

use std::ops::Range;

use arrow_array::Array;
use arrow_buffer::NullBuffer;
use geoferry_data::Result;

use super::text::{byte_at, push};
use super::{Function, pure};
use crate::fme::call::{Call, Fault, Outcome, nulls_of};
use crate::fme::operand::Operand;
use crate::fme::pattern::{Groups, Regex};
use crate::fme::text_column::{MOST_BYTES, too_long};
use crate::like::fold;

const FIND: &str = "text, regex, #startIdx=0, caseSensitive=FALSE, #captureNum=0, #matchNum=0";
const REPLACE: &str = "text, regex, new, caseSensitive=FALSE";

pub const FUNCTIONS: &[Function] = &[
    pure(
        "@FindString",
        "text, sought, #startIdx=0, caseSensitive=FALSE",
        "Where `sought` first is, or -1",
        find_string,
    ),
    pure("@ReplaceString", "text, old, new, caseSensitive=FALSE", "The text with each `old` replaced", replace_string),
    pure("@FindRegularExpression", FIND, "Where that group of that match is, or -1", find_regex),
    pure("@FindRegEx", FIND, "The same as `@FindRegularExpression`", find_regex),
    pure("@SubstringRegularExpression", FIND, "That group of that match, or empty text", substring_regex),
    pure(
        "@ReplaceRegularExpression",
        REPLACE,
        "The text with each match replaced. `\\1` in `new` is the first group",
        replace_regex,
    ),
    pure("@ReplaceRegEx", REPLACE, "The same as `@ReplaceRegularExpression`", replace_regex),
];

/// The length in `text` of `sought`, if `text` starts with that in any letter case.
#[inline]
pub fn starts_in_any_case(text: &str, sought: &str) -> Option<usize> {
    let mut rest = text.chars();
    let is_start = sought.chars().all(|wanted| rest.next().is_some_and(|found| is_same_letter(found, wanted)));
    is_start.then(|| text.len() - rest.as_str().len())
}

#[inline]
pub fn is_same_letter(one: char, other: char) -> bool {
    if one.is_ascii() && other.is_ascii() {
        one.eq_ignore_ascii_case(&other)
    } else {
        fold(one, true) == fold(other, true)
    }
}

#[inline]
pub fn find(text: &str, sought: &str, case_sensitive: bool) -> Option<Range<usize>> {
    if case_sensitive || sought.is_empty() {
        return memchr::memmem::find(text.as_bytes(), sought.as_bytes()).map(|start| start..start + sought.len());
    }
    text.char_indices().find_map(|(start, _)| Some(start..start + starts_in_any_case(&text[start..], sought)?))
}

fn position(text: &str, found: Option<Range<usize>>) -> i64 {
    found.map_or(-1, |found| text[..found.start].chars().count() as i64)
}

fn find_string(call: &Call<'_>) -> Result<Operand> {
    let (texts, sought, starts, case_sensitive) = (call.texts(0)?, call.texts(1)?, call.wholes(2)?, call.flag(3)?);
    call.give_integers(starts.nulls().cloned(), |row| {
        let text = texts.get(row);
        let start = byte_at(text, starts.value(row));
        let found = find(&text[start..], sought.get(row), case_sensitive);
        Ok(position(text, found.map(|found| start + found.start..start + found.end)))
    })
}

/// A short text can grow without bound, so each replacement is followed by a look at the size.
#[inline]
fn check_size(out: &[u8]) -> Outcome {
    if out.len() > MOST_BYTES { Err(Fault::Fatal(too_long())) } else { Ok(()) }
}

fn replace_string(call: &Call<'_>) -> Result<Operand> {
    let (texts, old, new, case_sensitive) = (call.texts(0)?, call.texts(1)?, call.texts(2)?, call.flag(3)?);
    call.give_texts(texts.nulls(call.rows()), |row, out| {
        let (mut rest, old, new) = (texts.get(row), old.get(row), new.get(row));
        while let Some(found) = find(rest, old, case_sensitive).filter(|found| !found.is_empty()) {
            push(&rest[..found.start], out)?;
            push(new, out)?;
            check_size(out)?;
            rest = &rest[found.end..];
        }
        push(rest, out)
    })
}

fn replace_regex(call: &Call<'_>) -> Result<Operand> {
    let (texts, new, case_sensitive) = (call.texts(0)?, call.texts(2)?, call.flag(3)?);
    let mut regexes = call.compiled(1, &call.invocation.regex, |pattern| Regex::compile(pattern, case_sensitive))?;
    let mut groups = Groups::default();
    call.give_texts(texts.nulls(call.rows()), |row, out| {
        let (text, regex, mut done) = (texts.get(row), regexes.get(row)?, 0);
        for found in regex.matches(text) {
            let found = found?;
            push(&text[done..found.start], out)?;
            let mut new = new.get(row).as_bytes();
            while let [first, rest @ ..] = new {
                new = match (first, rest) {
                    (b'\\', [digit @ b'0'..=b'9', rest @ ..]) => {
                        let group = groups.get(regex, text, found.clone(), usize::from(digit - b'0'));
                        push(&text[group.unwrap_or(0..0)], out)?;
                        rest
                    }
                    (b'\\', [b'\\', rest @ ..]) | (_, rest) => {
                        out.push(*first);
                        rest
                    }
                };
            }
            check_size(out)?;
            done = found.end;
        }
        push(&text[done..], out)
    })
}

type Found = Outcome<Option<Range<usize>>>;

/// What finds the group that the arguments ask for in a row's text, and the rows in which they are null.
fn regex_finder(call: &Call<'_>) -> Result<(impl FnMut(usize, &str) -> Found, Option<NullBuffer>)> {
    let (starts, case_sensitive, wanted_groups, matches) =
        (call.wholes(2)?, call.flag(3)?, call.wholes(4)?, call.wholes(5)?);
    let mut regexes =
        call.compiled(1, &call.invocation.regex, move |pattern| Regex::compile(pattern, case_sensitive))?;
    let (nulls, mut groups) = (nulls_of(&[&starts, &wanted_groups, &matches]), Groups::default());
    let finder = move |row, text: &str| {
        let index = |value: i64, argument| usize::try_from(value).or(Err(Fault::Argument(argument, "is negative")));
        let (group, skipped) = (index(wanted_groups.value(row), 4)?, index(matches.value(row), 5)?);
        let (regex, start) = (regexes.get(row)?, byte_at(text, starts.value(row)));
        let rest = &text[start..];
        let found = regex
            .matches(rest)
            .take(skipped.saturating_add(1))
            .enumerate()
            .try_fold(None, |_, (index, found)| found.map(|found| (index == skipped).then_some(found)))?;
        let found = found.and_then(|found| groups.get(regex, rest, found, group));
        Ok(found.map(|found| start + found.start..start + found.end))
    };
    Ok((finder, nulls))
}

fn find_regex(call: &Call<'_>) -> Result<Operand> {
    let (texts, (mut find, nulls)) = (call.texts(0)?, regex_finder(call)?);
    call.give_integers(nulls, |row| Ok(position(texts.get(row), find(row, texts.get(row))?)))
}

fn substring_regex(call: &Call<'_>) -> Result<Operand> {
    let (texts, (mut find, nulls)) = (call.texts(0)?, regex_finder(call)?);
    call.give_texts(NullBuffer::union(texts.nulls(call.rows()).as_ref(), nulls.as_ref()), |row, out| {
        let text = texts.get(row);
        push(&text[find(row, text)?.unwrap_or(0..0)], out)
    })
}
