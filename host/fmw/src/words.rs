//! FME's word escapes, and the cells of its lists and tables.

const WORDS: &[(&str, char)] = &[
    ("space", ' '),
    ("comma", ','),
    ("quote", '"'),
    ("apos", '\''),
    ("at", '@'),
    ("amp", '&'),
    ("dollar", '$'),
    ("semicolon", ';'),
    ("solidus", '/'),
    ("backslash", '\\'),
    ("lt", '<'),
    ("gt", '>'),
    ("lf", '\n'),
    ("cr", '\r'),
    ("tab", '\t'),
    ("pipe", '|'),
    ("bell", '\x07'),
    ("openparen", '('),
    ("closeparen", ')'),
    ("opencurly", '{'),
    ("closecurly", '}'),
    ("openbracket", '['),
    ("closebracket", ']'),
];

/// Decodes one level. Other words in angle brackets stay as they are.
pub fn decode(mut text: &str) -> String {
    if !text.contains('<') {
        return text.to_owned();
    }
    let mut units = Vec::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('<') {
        units.extend(before.encode_utf16());
        let end = after.bytes().take(16).position(|byte| byte == b'>');
        let (unit, rest) =
            end.and_then(|end| Some((unit_of(&after[..end])?, &after[end + 1..]))).unwrap_or((b'<'.into(), after));
        units.push(unit);
        text = rest;
    }
    units.extend(text.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// `<uXXXX>` is a unit of UTF-16, so two of them may make one character.
fn unit_of(word: &str) -> Option<u16> {
    let named = WORDS.iter().find(|(own, _)| *own == word).map(|(_, character)| *character as u16);
    named.or_else(|| u16::from_str_radix(word.strip_prefix('u').filter(|digits| digits.len() == 4)?, 16).ok())
}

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
    let mut encoded = String::with_capacity(text.len());
    for character in text.chars() {
        match WORDS.iter().find(|(_, own)| *own == character) {
            Some((word, _)) => encoded.extend(["<", word, ">"]),
            None => encoded.push(character),
        }
    }
    encoded
}

/// What is left of a name when letter case, spaces, underscores and angle brackets do not count.
pub(crate) fn bare(name: &str) -> String {
    name.replace([' ', '_', '<', '>'], "").to_lowercase()
}
