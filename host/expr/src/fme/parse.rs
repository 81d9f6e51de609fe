//! Reads text with `@Functions`.

mod arithmetic;
mod escapes;

use geoferry_data::{Result, Value};

use super::functions::{self, Function, Parameter};
use super::invocation::Invocation;
use super::on_demand::as_text;
use crate::path::AttributePath;
use crate::tree::{Expr, MAX_DEPTH, Node, Place};

/// Each level takes several of the parser's frames, which must fit any thread's stack.
const MOST_LEVELS: usize = 64;
const TOO_DEEP: &str = "the expression is nested too deeply";

pub fn template(text: &str) -> Result<Expr> {
    Parser { rest: text, place: Place::START, levels: 0, is_in_name: false }.text(Until::End)
}

/// What ends a stretch of text.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    /// A comma or a closing parenthesis that is not within parentheses.
    NextArgument,
    Parenthesis,
    /// A quote that is the last thing in its argument.
    LastQuote,
    Character(char),
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
    place: Place,
    levels: usize,
    /// Within the name of an attribute, where `@CurrentAttribute()` is a name and not a value.
    is_in_name: bool,
}

impl<'a> Parser<'a> {
    fn advance(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        for character in taken.chars() {
            let Place { line, character: column } = self.place;
            self.place = if character == '\n' {
                Place { line: line + 1, character: 1 }
            } else {
                Place { line, character: column + 1 }
            };
        }
        taken
    }

    fn skip_blanks(&mut self) {
        self.advance(self.rest.len() - self.rest.trim_start().len());
    }

    /// Passes over `token`, and the blanks before it, if it is next.
    fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest.trim_start().starts_with(token);
        if is_next {
            self.skip_blanks();
            self.advance(token.len());
        }
        is_next
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.levels == MOST_LEVELS {
            return Err(self.place.error(TOO_DEEP));
        }
        self.levels += 1;
        let expr = read(self);
        self.levels -= 1;
        expr
    }

    fn text(&mut self, until: Until) -> Result<Expr> {
        let (place, mut parts, mut literal, mut open) = (self.place, Vec::new(), String::new(), 0usize);
        let end_literal = |literal: &mut String| {
            (!literal.is_empty()).then(|| text_literal(&escapes::decode(&std::mem::take(literal)), place))
        };
        while let Some(character) = self.rest.chars().next() {
            let after = &self.rest[character.len_utf8()..];
            match (character, until) {
                ('@', _) if called_name(after).is_some() => {
                    parts.extend(end_literal(&mut literal));
                    parts.push(self.nested(Self::call)?);
                    continue;
                }
                ('\\', Until::LastQuote | Until::Character('"')) if after.starts_with('"') => _ = self.advance(1),
                ('"', Until::LastQuote) if after.trim_start().starts_with([',', ')']) => break,
                (_, Until::Character(last)) if character == last => break,
                (',', Until::NextArgument) | (')', Until::NextArgument | Until::Parenthesis) if open == 0 => {
                    break;
                }
                ('(', _) => open += 1,
                (')', _) => open = open.saturating_sub(1),
                _ => {}
            }
            literal += self.advance(character.len_utf8());
        }
        parts.extend(end_literal(&mut literal));
        match parts.len() {
            0 => Ok(text_literal("", place)),
            1 => Ok(parts.remove(0)),
            _ => invoke(functions::concatenation(), parts, place),
        }
    }

    /// Reads text up to `last`, whose partner at `opening` has been read.
    fn enclosed(&mut self, until: Until, last: &str, opening: Place) -> Result<Expr> {
        let text = self.text(until)?;
        if self.take(last) { Ok(text) } else { Err(opening.error(format!("this text has no closing {last}"))) }
    }

    /// Reads a call. In arithmetic it need not start with `@`.
    fn call(&mut self) -> Result<Expr> {
        let place = self.place;
        self.take("@");
        let name = called_name(self.rest).unwrap_or_default();
        let function = functions::named(name).map_err(|message| place.error(message))?;
        self.advance(name.len() + 1);
        let parameters = function.parameters();
        let mut arguments: Vec<Option<Expr>> = vec![None; parameters.len()];
        let miscount = || place.error(format!("wrong number of arguments; write {}", function.usage()));
        let mut next = 0;
        let mut has_more = !self.rest.trim_start().starts_with(')');
        while has_more {
            let index = self.argument_name(&parameters).unwrap_or(next);
            let parameter = parameters.get(index).or(parameters.last().filter(|_| function.is_variadic()));
            let (parameter, was_in_name) = (parameter.ok_or_else(miscount)?, self.is_in_name);
            self.is_in_name |= parameter.is_attribute;
            let argument = self.argument(parameter)?;
            self.is_in_name = was_in_name;
            arguments.resize(arguments.len().max(index + 1), None);
            if arguments[index].replace(argument).is_some() {
                return Err(miscount());
            }
            next = index + 1;
            has_more = self.take(",");
        }
        if !self.take(")") {
            return Err(self.unexpected(place, &format!("the parenthesis after {}", function.name)));
        }
        let default = |index: usize| parameters[index].default.map(|text| text_literal(text, place));
        let arguments = arguments.into_iter().enumerate().map(|(index, given)| given.or_else(|| default(index)));
        let mut arguments: Vec<Expr> = arguments.collect::<Option<_>>().ok_or_else(miscount)?;
        match (function.name, &arguments[..]) {
            ("@Value", [name]) if let Some(name) = name.literal() => {
                Ok(Expr { node: Node::Attribute(AttributePath::parse(&as_text(name))), place })
            }
            ("@CurrentAttribute", _) if !self.is_in_name => {
                let value = functions::named("Value").map_err(|message| place.error(message))?;
                invoke(value, vec![invoke(function, arguments, place)?], place)
            }
            // The branches of `?:` may be text.
            ("@Evaluate", [Expr { node: Node::Choice { .. }, .. }]) => Ok(arguments.remove(0)),
            _ => invoke(function, arguments, place),
        }
    }

    /// Passes over the likes of `caseSensitive=`, and gives the index of that parameter.
    fn argument_name(&mut self, parameters: &[Parameter]) -> Option<usize> {
        let rest = self.rest.trim_start();
        let name = leading_word(rest);
        let index =
            parameters.iter().position(|known| known.default.is_some() && known.name.eq_ignore_ascii_case(name))?;
        (rest[name.len()..].starts_with('=') && self.take(name) && self.take("=")).then_some(index)
    }

    fn argument(&mut self, parameter: &Parameter) -> Result<Expr> {
        let place = self.place;
        if parameter.is_arithmetic {
            self.arithmetic()
        } else if self.take("\"") {
            self.enclosed(Until::LastQuote, "\"", place)
        } else {
            self.text(if parameter.is_attribute { Until::Parenthesis } else { Until::NextArgument })
        }
    }

    /// The error where the parenthesis that opened at `opening` should close.
    fn unexpected(&mut self, opening: Place, parenthesis: &str) -> geoferry_data::Error {
        self.skip_blanks();
        match self.rest.chars().next() {
            Some('=') => self.place.error("unexpected =; equality is written =="),
            Some(found) => {
                self.place.error(format!("unexpected {found}; expected an operator or a closing parenthesis"))
            }
            None => opening.error(format!("{parenthesis} is never closed")),
        }
    }
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_').unwrap_or(text.len())]
}

/// The name, if `text` starts with one and a parenthesis. So the `@` of an e-mail address is only text.
fn called_name(text: &str) -> Option<&str> {
    let name = leading_word(text);
    (name.starts_with(char::is_alphabetic) && text[name.len()..].starts_with('(')).then_some(name)
}

fn text_literal(text: &str, place: Place) -> Expr {
    Expr { node: Node::Literal(Value::from(text.to_owned())), place }
}

fn invoke(function: &'static Function, arguments: Vec<Expr>, place: Place) -> Result<Expr> {
    shallow(Invocation::node(function, arguments, place)?)
}

fn shallow(expr: Expr) -> Result<Expr> {
    if expr.depth() > MAX_DEPTH { Err(expr.place.error(TOO_DEEP)) } else { Ok(expr) }
}
