//! FME's word escapes, by which a character that has a meaning stays text.

const WORDS: &[(&str, char)] = &[
    ("<at>", '@'),
    ("<openparen>", '('),
    ("<closeparen>", ')'),
    ("<opencurly>", '{'),
    ("<closecurly>", '}'),
    ("<comma>", ','),
    ("<quote>", '"'),
    ("<backslash>", '\\'),
    ("<dollar>", '$'),
    ("<space>", ' '),
    ("<lt>", '<'),
    ("<gt>", '>'),
];

/// Decodes one level, so `<lt>at>` becomes `<at>`. Other words in angle brackets stay as they are.
pub fn decode(mut text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    while let Some(start) = text.find('<') {
        let (before, rest) = text.split_at(start);
        let (word, character) = WORDS.iter().find(|(word, _)| rest.starts_with(word)).unwrap_or(&("<", '<'));
        decoded.push_str(before);
        decoded.push(*character);
        text = &rest[word.len()..];
    }
    decoded + text
}
