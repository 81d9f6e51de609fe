use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::texts::{Texts, rewrite};

/// Takes blanks or other characters off the ends of attributes, which become text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeTrimmer {
    /// The attributes.
    attributes: Vec<AttributePath>,
    /// The ends to trim.
    #[serde(default)]
    trim: Ends,
    /// The characters to take off, if not blanks.
    characters: Option<Expression>,
    /// Whether one character stays where none would, as when `000` loses its zeros.
    #[serde(default)]
    keep_one: bool,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ends {
    #[default]
    Both,
    Left,
    Right,
    None,
}

impl Ends {
    pub(crate) fn trim(self, text: &str, is_unwanted: impl Fn(char) -> bool) -> &str {
        match self {
            Self::Both => text.trim_matches(is_unwanted),
            Self::Left => text.trim_start_matches(is_unwanted),
            Self::Right => text.trim_end_matches(is_unwanted),
            Self::None => text,
        }
    }
}

impl Transformer for AttributeTrimmer {
    const NAME: &str = "AttributeTrimmer";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.characters.iter().flat_map(Expression::attributes).chain(&self.attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeTrimmer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let characters = Texts::of_optional(self.characters.as_ref(), &table, context)?;
        let trimmed = rewrite(table, &self.attributes, |row, text, out| {
            out.push_str(match characters.get(row) {
                "" => self.trim.trim(text, char::is_whitespace),
                unwanted => self.trim.trim(text, |character| unwanted.contains(character)),
            });
            if out.is_empty() && self.keep_one {
                out.extend(match self.trim {
                    Ends::Left => text.chars().next_back(),
                    Ends::Right => text.chars().next(),
                    _ => text.chars().nth(text.chars().count() / 2),
                });
            }
            Ok(())
        })?;
        out.send(0, trimmed)
    }
}
