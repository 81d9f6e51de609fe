//! Reads the arithmetic in `@Evaluate` and in the numeric arguments of other functions.

use geoferry_data::{Result, Value};

use super::{Parser, Until, called_name, invoke, leading_word, shallow};
use crate::fme::functions::operators::{self, BINARY, UNARY};
use crate::number::Number;
use crate::tree::{Expr, Node, Place};

impl Parser<'_> {
    pub(super) fn arithmetic(&mut self) -> Result<Expr> {
        let first = self.binary(0)?;
        let place = self.place;
        if !self.take("?") {
            return Ok(first);
        }
        let then = self.nested(Self::arithmetic)?;
        if !self.take(":") {
            return Err(place.error("this ? has no : after it"));
        }
        choice(first, then, self.nested(Self::arithmetic)?)
    }

    /// Reads operands that are joined by operators of at least this precedence.
    fn binary(&mut self, lowest: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        loop {
            self.skip_blanks();
            let place = self.place;
            let fitting = BINARY.iter().filter(|(_, operator)| self.rest.starts_with(operator.name));
            let longest = fitting.max_by_key(|(_, operator)| operator.name.len());
            let logical = [(0, "||"), (1, "&&")].into_iter().find(|(_, name)| self.rest.starts_with(name));
            let next = logical.or(longest.map(|(precedence, operator)| (*precedence, operator.name)));
            let Some((precedence, name)) = next.filter(|(precedence, _)| *precedence >= lowest) else {
                return Ok(left);
            };
            self.advance(name.len());
            // Only powers group from the right.
            let right = self.nested(|parser| parser.binary(precedence + u8::from(name != "**")))?;
            left = match (name, longest) {
                // As conditionals, these leave the right side alone where the left one decides.
                ("&&", _) => choice(left, truth(right)?, integer(0, place))?,
                ("||", _) | (_, None) => choice(left, integer(1, place), truth(right)?)?,
                (_, Some((_, operator))) => invoke(operator, vec![left, right], place)?,
            };
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        self.skip_blanks();
        let place = self.place;
        match UNARY.iter().find(|operator| self.take(operator.name)) {
            Some(operator) => invoke(operator, vec![self.nested(Self::unary)?], place),
            None => self.primary(),
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let place = self.place;
        if called_name(self.rest.strip_prefix('@').unwrap_or(self.rest)).is_some() {
            self.nested(Self::call)
        } else if self.take("(") {
            let inner = self.nested(Self::arithmetic)?;
            if self.take(")") { Ok(inner) } else { Err(self.unexpected(place, "this parenthesis")) }
        } else if self.take("\"") {
            self.quoted('"', place)
        } else if self.take("{") {
            self.quoted('}', place)
        } else {
            self.constant().map(|value| Expr { node: Node::Literal(value), place })
        }
    }

    /// An attribute in quotes is text, so that it is empty and not null where it has no value.
    fn quoted(&mut self, last: char, place: Place) -> Result<Expr> {
        let text = self.enclosed(Until::Character(last), &last.to_string(), place)?;
        invoke(crate::fme::functions::concatenation(), vec![text], place)
    }

    fn constant(&mut self) -> Result<Value<'static>> {
        let (place, word) = (self.place, leading_word(self.rest));
        if let Some(digits) = word.strip_prefix("0x")
            && let Ok(integer) = i64::from_str_radix(digits, 16)
        {
            self.advance(word.len());
            return Ok(integer.into());
        }
        if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && let Ok((_, length)) = fast_float2::parse_partial::<f64, _>(self.rest)
        {
            return match Number::parse(self.advance(length)) {
                Some(whole @ Number::Integer(_)) => Ok(whole.value()),
                Some(other) => Ok(other.real().into()),
                None => Err(place.error("this number is too large")),
            };
        }
        match self.advance(word.len()).to_ascii_lowercase().as_str() {
            "true" => Ok(1.into()),
            "false" => Ok(0.into()),
            "" => Err(place.error(match self.rest.chars().next() {
                Some(found) => format!("expected a number, found {found}"),
                None => "expected a number, found the end".to_owned(),
            })),
            _ => Err(place.error(format!(
                "{word} is not a number; write @Value({word}) for an attribute, or \"{word}\" for text"
            ))),
        }
    }
}

fn integer(value: i64, place: Place) -> Expr {
    Expr { node: Node::Literal(value.into()), place }
}

fn truth(number: Expr) -> Result<Expr> {
    let place = number.place;
    invoke(&operators::TRUTH, vec![number], place)
}

fn choice(when: Expr, then: Expr, otherwise: Expr) -> Result<Expr> {
    let place = when.place;
    shallow(Expr { node: Node::Choice { branches: vec![(truth(when)?, then)], otherwise: Box::new(otherwise) }, place })
}
