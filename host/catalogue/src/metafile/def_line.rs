//! The options that a metafile puts on a writer's DEF lines, such as `fme_feature_operation INSERT`.

use super::gui::SettingsBlock;
use crate::syntax::{first_word, words};

/// `DEF_LINE_TEMPLATE feature_type [name value]...`
pub(super) const TEMPLATE: &str = "DEF_LINE_TEMPLATE";
/// `WORKBENCH_DEFLINE_PARMS ["GUI ..." default]...`
pub(super) const PARAMETERS: &str = "WORKBENCH_DEFLINE_PARMS";

/// Those that have a fixed value.
pub(super) fn options(directive: &str, operands: &str) -> Vec<(String, String)> {
    let words = words(operands);
    let pairs = if directive == TEMPLATE { words.get(1..).unwrap_or_default() } else { &words };
    let is_fixed = |value: &str| !value.trim_matches('"').is_empty() && !value.starts_with("{FME_GEN");
    let option = |[name, value]: &[String; 2]| {
        let name = if directive == TEMPLATE { name.clone() } else { declared_name(name)? };
        is_fixed(value).then(|| (name, value.clone()))
    };
    pairs.as_chunks::<2>().0.iter().filter_map(option).collect()
}

fn declared_name(gui_line: &str) -> Option<String> {
    let mut block = SettingsBlock::default();
    block.gui(first_word(gui_line).1).ok()?;
    block.finish().pop().map(|setting| setting.name)
}

/// Either directive and its operands, out of the Tcl with which metafiles tell writers from readers:
/// `[if {"$(FMEGEN_DIRECTION)" == "Source"} {puts {...}} else {puts {...}}]`.
pub(super) fn printed_for_writers(tcl: &str) -> Option<(String, &str)> {
    let (_, branches) = tcl.split_once("\"$(FMEGEN_DIRECTION)\" == \"Source\"}")?;
    let (_, after) = braced(branches)?;
    let (otherwise, _) = braced(after.trim_start().strip_prefix("else")?)?;
    let (printed, _) = braced(otherwise.trim_start().strip_prefix("puts")?)?;
    Some(first_word(printed)).filter(|(directive, _)| [TEMPLATE, PARAMETERS].contains(&directive.as_str()))
}

/// What is within the braces at the start of `text`, and what follows them.
fn braced(text: &str) -> Option<(&str, &str)> {
    let (text, mut depth) = (text.trim_start().strip_prefix('{')?, 1);
    let end = text.find(|character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}
