//! FME's word escapes, and the cells of its lists and tables.

use geoferry_catalogue::syntax;
pub use geoferry_catalogue::syntax::decode;

/// Splits at each separator outside double quotes, and takes those off. Cells stay encoded, and empty ones count.
pub fn cells(text: &str, separator: char) -> Vec<String> {
    let (mut cells, mut cell, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
            '"' if is_quoted || cell.is_empty() => is_quoted = !is_quoted,
            _ if character == separator && !is_quoted => cells.push(std::mem::take(&mut cell)),
            _ => cell.push(character),
        }
    }
    cells.extend((!text.is_empty()).then_some(cell));
    cells
}

/// The reverse of [`decode`].
pub fn encode(text: &str) -> String {
    syntax::encode(text, syntax::has_escape_word)
}

/// What is left of a name when letter case, spaces, underscores and angle brackets do not count.
pub(crate) fn bare(name: &str) -> String {
    name.replace([' ', '_', '<', '>'], "").to_lowercase()
}
