//! An XML element, and the two kinds of escapes in a header.

use std::fmt::{self, Display};

#[derive(Clone)]
pub(super) struct Tag {
    pub name: &'static str,
    attributes: Vec<(String, String)>,
    children: Vec<String>,
}

impl Tag {
    pub fn new(name: &'static str, attributes: &[(&str, &str)]) -> Self {
        let mut tag = Self { name, attributes: Vec::new(), children: Vec::new() };
        attributes.iter().for_each(|(key, value)| tag.set(key, value));
        tag
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.attributes.retain(|(own, _)| own != key);
        self.attributes.push((key.to_owned(), value.to_owned()));
    }

    pub fn add(&mut self, child: &impl Display) {
        self.children.push(child.to_string());
    }
}

impl Display for Tag {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entities =
            [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("\n", "&#10;"), ("\t", "&#9;")];
        let escaped = |text: &str| entities.iter().fold(text.to_owned(), |text, (raw, name)| text.replace(raw, name));
        let is_container = !self.children.is_empty() || self.attributes.is_empty();
        let gap = if is_container { "\n  " } else { " " };
        write!(out, "<{}", self.name)?;
        self.attributes.iter().try_for_each(|(key, value)| write!(out, "{gap}{key}=\"{}\"", escaped(value)))?;
        if !is_container {
            return write!(out, "/>");
        }
        writeln!(out, "{}>", if self.attributes.is_empty() { "" } else { "\n" })?;
        self.children.iter().try_for_each(|child| writeln!(out, "{child}"))?;
        write!(out, "</{}>", self.name)
    }
}

pub(super) fn word_escaped(text: &str) -> String {
    const CHARACTERS: &str = " ,\"'@&$;/\\<>\n\t(){}[]";
    const WORDS: &str = "space comma quote apos at amp dollar semicolon solidus backslash lt gt lf tab \
                         openparen closeparen opencurly closecurly openbracket closebracket";
    let escaped = |character: char| match CHARACTERS.chars().zip(WORDS.split(' ')).find(|(own, _)| *own == character) {
        Some((_, word)) => format!("<{word}>"),
        None if character.is_ascii() => character.to_string(),
        None => character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("<u{unit:04x}>")).collect(),
    };
    text.chars().map(escaped).collect()
}
