use arrow_schema::DataType;
use geoferry_data::{ColumnBuilder, Result, Table, Value};
use geoferry_expr::{AttributePath, Values, expanded};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::rewrite;

/// Changes the letter case of attributes' values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringCaseChanger {
    /// The attributes, which become text. Without this setting all text changes, that in lists too.
    attributes: Option<Vec<AttributePath>>,
    /// `title` has one capital, and `full_title` one at the start and after each blank, `-` and `_`.
    case: Case,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Case {
    Upper,
    Lower,
    Title,
    FullTitle,
}

impl Transformer for StringCaseChanger {
    const NAME: &str = "StringCaseChanger";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().flatten().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringCaseChanger {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let Some(attributes) = &self.attributes else { return out.send(0, self.case.change_all(table)?) };
        let changed = rewrite(table, attributes, |_, text, out| {
            self.case.write(text, out);
            Ok(())
        })?;
        out.send(0, changed)
    }
}

impl Case {
    fn write(self, text: &str, out: &mut String) {
        match self {
            Self::Upper => out.extend(text.chars().flat_map(char::to_uppercase)),
            Self::Lower => out.push_str(&text.to_lowercase()),
            Self::Title => {
                let mut rest = text.chars();
                out.extend(rest.next().into_iter().flat_map(char::to_uppercase));
                Self::Lower.write(rest.as_str(), out);
            }
            Self::FullTitle => {
                for word in text.split_inclusive(|next: char| next.is_whitespace() || "-_".contains(next)) {
                    let letters = word.trim_start_matches('(');
                    out.push_str(&word[..word.len() - letters.len()]);
                    Self::Title.write(letters, out);
                }
            }
        }
    }

    fn change_all(self, mut table: Table) -> Result<Table> {
        let layer = table.layer().clone();
        for attribute in
            layer.attributes.iter().filter(|own| own.data_type == DataType::Utf8 || own.data_type.is_nested())
        {
            let path = AttributePath::parse(&attribute.name);
            let old = path.get(&table)?;
            let (cells, mut builder) = (old.cells()?, ColumnBuilder::new(attribute, table.rows())?);
            for row in 0..table.rows() {
                let mut value = expanded(cells.get(row));
                self.change(&mut value);
                builder.push(&value)?;
            }
            table = path.set(&table, Values { attribute: attribute.clone(), column: builder.finish()? })?;
        }
        Ok(table)
    }

    fn change(self, value: &mut Value<'_>) {
        match value {
            Value::Text(text) => self.write(&std::mem::take(text), text.to_mut()),
            Value::List(items) => items.iter_mut().for_each(|item| self.change(item)),
            Value::Record(members) => members.iter_mut().for_each(|(_, member)| self.change(member)),
            _ => {}
        }
    }
}
