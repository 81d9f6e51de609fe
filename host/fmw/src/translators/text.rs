//! Transformers that work on text, dates and JSON.

mod dates;
mod json;
pub(super) mod parameters;
mod searching;
mod strings;

use std::ops::RangeInclusive;

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};

/// The order across ports, which FME may leave open, is always that of the source.
pub(super) const SEARCHING: &[&str] = &["TEST_STRING", "PRESERVE_FEATURE_ORDER", "PRESERVE_FEATURE_ORDER_LOOKUP"];
const PREVIEWS: &[&str] = &["TEST_INPUT", "TEST_RESULT", "REFERENCE", "PREVIEW"];
const EXPOSING: &[&str] = &["NEW_ATTRIBUTES"];

pub(super) const TRANSLATORS: &[Translator] = &[
    translator("AttributeSplitter", 2..=5, &[], strings::attribute_splitter),
    translator("AttributeTrimmer", 2..=4, &[], strings::attribute_trimmer),
    translator("DateFormatter", 3..=5, &[], dates::date_formatter),
    translator("DateTimeCalculator", 1..=5, &[], dates::date_time_calculator),
    translator("DateTimeConverter", 1..=5, PREVIEWS, dates::date_time_converter),
    translator("DateTimeStamper", 1..=1, PREVIEWS, dates::date_time_stamper),
    translator("FilenamePartExtractor", 3..=3, &[], strings::filename_part_extractor),
    translator("JSONExtractor", 3..=7, &[], json::extractor),
    translator("JSONFlattener", 3..=8, EXPOSING, json::flattener),
    translator("JSONFormatter", 2..=5, &[], json::formatter),
    translator("JSONFragmenter", 3..=10, EXPOSING, json::fragmenter),
    translator("JSONValidator", 1..=4, &[], json::validator),
    translator("StringCaseChanger", 4..=6, &[], strings::string_case_changer),
    translator("StringConcatenator", 5..=7, &[], strings::string_concatenator),
    translator("StringFormatter", 1..=1, &[], strings::string_formatter),
    translator("StringLengthCalculator", 0..=1, &[], strings::string_length_calculator),
    translator("StringPadder", 3..=3, &[], strings::string_padder),
    translator("StringPairReplacer", 1..=1, &[], searching::string_pair_replacer),
    translator("StringReplacer", 3..=6, SEARCHING, searching::string_replacer),
    translator("StringSearcher", 0..=0, SEARCHING, searching::first_string_searcher),
    translator("StringSearcher", 3..=5, SEARCHING, searching::string_searcher),
    translator("SubstringExtractor", 0..=3, &[], strings::substring_extractor),
    translator("TextDecoder", 1..=2, &[], strings::text_decoder),
    translator("TextEncoder", 1..=2, &[], strings::text_encoder),
    translator("TimeStamper", 1..=1, &[], dates::time_stamper),
];

pub(super) const fn translator(
    fme_type: &'static str,
    versions: RangeInclusive<u32>,
    editor_only: &'static [&'static str],
    translate: fn(&Node<'_>) -> Outcome<Translation>,
) -> Translator {
    Translator { fme_type, versions, editor_only, translate }
}
