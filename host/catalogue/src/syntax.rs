//! The lines, words, escapes and macros of FME's text files.

mod macros;

pub use macros::Macros;

/// The lines with continuations joined and comments dropped, each with the number of its first line.
pub fn logical_lines(text: &str, comment_mark: char) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continued = false;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.starts_with(comment_mark) {
            continue;
        }
        let (line, continues) = line.strip_suffix('\\').map_or((line, false), |line| (line.trim_end(), true));
        match lines.last_mut() {
            Some((_, joined)) if continued => joined.extend([" ", line]),
            _ => lines.push((number, line.to_owned())),
        }
        continued = continues;
    }
    lines
}

/// The first word and the trimmed rest. Double quotes group and are dropped; `\"` and an unpaired quote are text.
pub fn first_word(text: &str) -> (String, &str) {
    let mut word = String::new();
    let mut quoted = false;
    let mut rest = text.trim();
    while let Some(c) = rest.chars().next().filter(|c| quoted || !c.is_whitespace()) {
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' if rest.starts_with('"') => {
                word.push('"');
                rest = &rest[1..];
            }
            '"' if quoted || rest.contains('"') => quoted = !quoted,
            _ => word.push(c),
        }
    }
    (word, rest.trim_start())
}

/// All the words.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (word, after) = first_word(rest);
        words.push(word);
        rest = after;
    }
    words
}

/// A value that runs to the end of the line, less its quotes if it is one quoted word.
pub fn unquote(text: &str) -> String {
    match first_word(text) {
        (word, "") if text.trim_start().starts_with('"') => word,
        _ => text.trim().to_owned(),
    }
}

#[rustfmt::skip]
const ESCAPES: [(&str, char); 23] = [
    ("space", ' '), ("comma", ','), ("openparen", '('), ("closeparen", ')'), ("lt", '<'), ("gt", '>'),
    ("quote", '"'), ("apos", '\''), ("semicolon", ';'), ("at", '@'), ("backslash", '\\'), ("solidus", '/'),
    ("lf", '\n'), ("cr", '\r'), ("tab", '\t'), ("opencurly", '{'), ("closecurly", '}'), ("openbracket", '['),
    ("closebracket", ']'), ("dollar", '$'), ("amp", '&'), ("pipe", '|'), ("bell", '\x07'),
];

/// Replaces FME's escapes, such as `<space>` and `<u00e9>`. Other text in angle brackets stays.
pub fn decode(text: &str) -> String {
    if !text.contains('<') {
        return text.to_owned();
    }
    let mut pieces = text.split('<');
    let mut units = Vec::from_iter(pieces.next().unwrap_or_default().encode_utf16());
    for piece in pieces {
        let escape = piece.split_once('>').and_then(|(name, rest)| Some((escaped_unit(name)?, rest)));
        let (unit, rest) = escape.unwrap_or((b'<'.into(), piece));
        units.push(unit);
        units.extend(rest.encode_utf16());
    }
    String::from_utf16_lossy(&units)
}

/// Whether there is a word for the character, as there is `<space>`.
pub fn has_escape_word(character: char) -> bool {
    ESCAPES.iter().any(|(_, known)| *known == character)
}

/// Escapes the characters that `is_special` picks, so that [`decode`] gives them back.
pub fn encode(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let escaped = |c: char| match ESCAPES.iter().find(|(_, known)| *known == c) {
        _ if !is_special(c) => c.to_string(),
        Some((name, _)) => format!("<{name}>"),
        None if c.is_control() || c.is_whitespace() => format!("<u{:04x}>", u32::from(c)),
        None => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// `<uXXXX>` is a unit of UTF-16, so two of them may make one character.
fn escaped_unit(name: &str) -> Option<u16> {
    match name.strip_prefix('u') {
        Some(hex) if hex.len() == 4 => u16::from_str_radix(hex, 16).ok(),
        _ => ESCAPES.iter().find(|(known, _)| *known == name).map(|&(_, c)| c as u16),
    }
}

#[cfg(test)]
#[test]
fn a_surrogate_pair_is_one_character() {
    assert_eq!(decode("<ud83d><ude00><space><u00e9><b><<lt>"), "😀 é<b><<");
}
