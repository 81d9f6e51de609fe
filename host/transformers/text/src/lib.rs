//! Transformers that work on text, dates and JSON.

mod attribute_splitter;
mod attribute_trimmer;
mod date_formatter;
mod date_time_calculator;
mod date_time_converter;
mod date_time_stamper;
mod filename_part_extractor;
mod json;
mod json_extractor;
mod json_flattener;
mod json_formatter;
mod json_fragmenter;
mod json_validator;
mod patterns;
mod rejections;
mod string_case_changer;
mod string_concatenator;
mod string_formatter;
mod string_length_calculator;
mod string_padder;
mod string_pair_replacer;
mod string_replacer;
mod string_searcher;
mod substring_extractor;
mod text_decoder;
mod text_encoder;
mod texts;

use geoferry_graph::Spec;
pub use patterns::Patterns;
pub use rejections::Rejections;
pub use texts::{Texts, at_row, text_column, values_of};

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateless::<attribute_splitter::AttributeSplitter>(),
    Spec::stateless::<attribute_trimmer::AttributeTrimmer>(),
    Spec::stateless::<date_formatter::DateFormatter>(),
    Spec::stateless::<date_time_calculator::DateTimeCalculator>(),
    Spec::stateless::<date_time_converter::DateTimeConverter>(),
    Spec::stateless::<date_time_stamper::DateTimeStamper>(),
    Spec::stateless::<filename_part_extractor::FilenamePartExtractor>(),
    Spec::stateless::<json_extractor::JsonExtractor>(),
    Spec::stateless::<json_flattener::JsonFlattener>(),
    Spec::stateless::<json_formatter::JsonFormatter>(),
    Spec::stateless::<json_fragmenter::JsonFragmenter>(),
    Spec::stateless::<json_validator::JsonValidator>(),
    Spec::stateless::<string_case_changer::StringCaseChanger>(),
    Spec::stateless::<string_concatenator::StringConcatenator>(),
    Spec::stateless::<string_formatter::StringFormatter>(),
    Spec::stateless::<string_length_calculator::StringLengthCalculator>(),
    Spec::stateless::<string_padder::StringPadder>(),
    Spec::stateless::<string_pair_replacer::StringPairReplacer>(),
    Spec::stateless::<string_replacer::StringReplacer>(),
    Spec::stateless::<string_searcher::StringSearcher>(),
    Spec::stateless::<substring_extractor::SubstringExtractor>(),
    Spec::stateless::<text_decoder::TextDecoder>(),
    Spec::stateless::<text_encoder::TextEncoder>(),
];

/// The default of a setting that is on.
pub fn yes() -> bool {
    true
}
