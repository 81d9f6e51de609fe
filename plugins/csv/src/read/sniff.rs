//! Finds the separator from a file's first rows.

use std::cmp::Reverse;

use geoferry_tabular::{Outline, SAMPLE_ROWS, header_index, is_data, is_year};

use super::records::{Dialect, Malformed, Records};
use crate::settings::USUAL_SEPARATORS;

/// The first rows, as far as they can be read with this separator.
pub fn outline(sample: &[u8], separator: u8) -> Vec<Outline> {
    let mut records = Records::new(sample, Dialect { separator, is_padded: false });
    let (mut rows, mut fields, mut follows_gap) = (Vec::new(), Vec::new(), false);
    while rows.len() < SAMPLE_ROWS {
        let start = records.position();
        if records.next(&mut fields) != Ok(true) {
            break;
        }
        if fields.iter().all(|field| field.is_blank(sample)) {
            follows_gap = true;
            continue;
        }
        let values = fields.iter().map(|field| sample[field.bytes.clone()].trim_ascii());
        let filled = values.clone().filter(|value| !value.is_empty());
        rows.push(Outline {
            start,
            fields: fields.len(),
            extent: values.clone().rposition(|value| !value.is_empty()).map_or(0, |last| last + 1),
            filled: filled.clone().count(),
            has_data: filled.clone().any(is_data) || filled.clone().all(is_year),
            is_comment: sample[start] == b'#',
            follows_gap: std::mem::take(&mut follows_gap),
        });
    }
    rows
}

/// The separator that gives the most rows as many fields as their header has, if any splits the header at all.
pub fn separator(sample: &[u8], has_titles: bool) -> Option<u8> {
    let scores = USUAL_SEPARATORS.into_iter().filter_map(|separator| {
        let rows = outline(sample, separator);
        let index = if has_titles { header_index(&rows) } else { 0 };
        let header = rows.get(index).filter(|header| header.fields > 1)?;
        let fits = |row: &&Outline| row.fields >= header.extent.max(2) && row.extent <= header.fields;
        Some((
            separator,
            (Reverse(rows[index..].iter().filter(fits).count()), index, Reverse(quoted_fields(sample, separator))),
        ))
    });
    // A header of too many columns is to be refused, not read as one long name.
    let overflows = |&separator: &u8| {
        let first = Records::new(sample, Dialect { separator, is_padded: false }).next(&mut Vec::new());
        matches!(first, Err(Malformed::TooWide(_)))
    };
    let best = scores.min_by_key(|(_, score)| *score).map(|(separator, _)| separator);
    best.or_else(|| USUAL_SEPARATORS.into_iter().find(overflows))
}

/// A separator that occurs only within another's quotes splits rows as evenly, but leaves the quotes in mid-field.
fn quoted_fields(sample: &[u8], separator: u8) -> usize {
    let (mut records, mut fields) = (Records::new(sample, Dialect { separator, is_padded: false }), Vec::new());
    let in_next_row =
        |_| (records.next(&mut fields) == Ok(true)).then(|| fields.iter().filter(|field| field.is_quoted()).count());
    (0..SAMPLE_ROWS).map_while(in_next_row).sum()
}

#[cfg(test)]
#[test]
fn a_separator_within_quotes_is_not_chosen() {
    assert_eq!(separator(b"id,\"a;b\"\n1,\"x;y\"\n", true), Some(b','));
    assert_eq!(separator(b"id;\"a,b\"\n1;\"x,y\"\n", true), Some(b';'));
    assert_eq!(separator(b"id,\"a\tb\"\n1,\"x\ty\"\n", true), Some(b','));
}
