//! `LIKE` patterns.

use geoferry_data::Value;
use memchr::memmem::Finder;

use crate::convert;
use crate::vector::{Truths, Vector};

/// A stretch of a pattern without `%`. `None` stands for `_`.
type Piece = Vec<Option<char>>;

#[derive(Debug)]
pub struct Pattern {
    /// What lies before, between and after the `%` signs.
    pieces: Vec<Piece>,
    ignore_case: bool,
    /// For `%text%`, the commonest pattern that needs a search.
    finder: Option<Finder<'static>>,
}

impl Pattern {
    /// `None` if the pattern ends in its escape character.
    pub fn new(pattern: &str, escape: Option<char>, ignore_case: bool) -> Option<Self> {
        let (mut pieces, mut piece) = (Vec::new(), Piece::new());
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => piece.push(Some(fold(characters.next()?, ignore_case))),
                '%' => pieces.push(std::mem::take(&mut piece)),
                '_' => piece.push(None),
                _ => piece.push(Some(fold(character, ignore_case))),
            }
        }
        pieces.push(piece);
        let sought: Option<String> = match &pieces[..] {
            [first, middle, last] if first.is_empty() && last.is_empty() && !ignore_case => {
                middle.iter().copied().collect()
            }
            _ => None,
        };
        Some(Self { finder: sought.map(|text| Finder::new(&text).into_owned()), pieces, ignore_case })
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.finder {
            Some(finder) => finder.find(text.as_bytes()).is_some(),
            None => self.match_pieces(text).is_some(),
        }
    }

    /// Takes the earliest place for each middle piece, which is never wrong, so nothing is tried twice.
    fn match_pieces(&self, text: &str) -> Option<()> {
        let (first, others) = self.pieces.split_first()?;
        let mut rest = self.after(first, text)?;
        let Some((last, middle)) = others.split_last() else { return rest.is_empty().then_some(()) };
        for piece in middle.iter().filter(|piece| !piece.is_empty()) {
            rest = rest.char_indices().find_map(|(start, _)| self.after(piece, &rest[start..]))?;
        }
        self.take(last.iter().rev(), &mut rest.chars().rev()).then_some(())
    }

    /// What follows `piece`, if `text` starts with it.
    fn after<'t>(&self, piece: &Piece, text: &'t str) -> Option<&'t str> {
        let mut characters = text.chars();
        self.take(piece.iter(), &mut characters).then_some(characters.as_str())
    }

    fn take<'p>(
        &self,
        mut piece: impl Iterator<Item = &'p Option<char>>,
        text: &mut impl Iterator<Item = char>,
    ) -> bool {
        piece.all(|wanted| text.next().is_some_and(|found| wanted.is_none_or(|w| w == fold(found, self.ignore_case))))
    }
}

#[inline]
pub fn fold(character: char, ignore_case: bool) -> char {
    match character {
        _ if !ignore_case => character,
        // Greek has two lower-case forms of one letter.
        'ς' => 'σ',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

pub fn vectors(values: &Vector, patterns: &Vector, escape: Option<char>, ignore_case: bool, rows: usize) -> Truths {
    let compile = |pattern: &Value<'_>| Pattern::new(&convert::text(pattern)?, escape, ignore_case);
    let mut scratch = Vec::new();
    let mut matches =
        |pattern: &Pattern, value: &Value<'_>| Some(pattern.matches(convert::text_in(value, &mut scratch)?));
    if let Vector::Constant(pattern) = patterns {
        let pattern = compile(pattern);
        return values.test(rows, |value| matches(pattern.as_ref()?, value));
    }
    Truths::collect(rows, |row| matches(&compile(&patterns.get(row))?, &values.get(row)))
}
