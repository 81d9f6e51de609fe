use std::sync::Arc;

use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_formats::RowOrigin;
use geoferry_geometry::wkt;
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_CHARACTERS: usize = 200;

/// Shows the first features among the job's messages, and passes all on unchanged.
///
/// The messages come when the job ends, also if it fails. Values and geometries are cut to 200 characters.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Logger {
    /// What to say of each feature. The default is `Feature is:`.
    #[serde(default = "message")]
    message: Expression,
    /// How many features to log.
    #[serde(default = "limit")]
    limit: u32,
    /// Whether the feature's type, attributes and geometry follow the message.
    #[serde(default = "yes")]
    show_feature: bool,
    /// Whether the messages are notes or warnings.
    #[serde(default)]
    severity: Severity,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Severity {
    #[default]
    Information,
    Warning,
}

fn message() -> Expression {
    Expression::of_constant("Feature is:".into())
}

fn limit() -> u32 {
    20
}

fn yes() -> bool {
    true
}

impl Transformer for Logger {
    const NAME: &str = "Logger";
    const OUTPUTS: &[&str] = &["Logged"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.message.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Logger {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Logging { settings: self, context: context.clone(), lines: Vec::new(), seen: 0 }))
    }
}

struct Logging {
    settings: Arc<Logger>,
    context: Context,
    lines: Vec<String>,
    seen: usize,
}

impl State for Logging {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let rows = table.rows().min(self.settings.limit as usize - self.lines.len());
        self.seen += table.rows();
        if rows > 0 {
            let logged = RowOrigin::slice(&table, 0..rows);
            let messages = self.settings.message.evaluate(&logged, &self.context.session)?;
            let messages = messages.cells()?;
            for row in 0..rows {
                let feature = if self.settings.show_feature { describe(&logged, row)? } else { String::new() };
                self.lines.push(printable(&format!("{}{feature}", as_text(&messages.get(row)))));
            }
        }
        out.send(0, table)
    }
}

/// A job keeps only so many notices, so all lines make one. They matter most when the job fails and nothing finishes.
impl Drop for Logging {
    fn drop(&mut self) {
        if self.lines.is_empty() {
            return;
        }
        let Self { context, lines, seen, .. } = self;
        let text = format!("{} logged {} of {seen} features:\n  {}", context.name, lines.len(), lines.join("\n  "));
        match self.settings.severity {
            Severity::Information => context.session.note(&text),
            Severity::Warning => context.session.warn(&text, 0),
        }
    }
}

fn describe(table: &Table, row: usize) -> Result<String> {
    let mut parts = Vec::new();
    for (attribute, cells) in table.layer().attributes.iter().zip(table.cells()?) {
        let value = match cells.get(row) {
            Value::Missing => continue,
            Value::Null => "null".to_owned(),
            Value::Text(text) => format!("{:?}", cut(&text)),
            other => cut(&other.to_string()),
        };
        parts.push(format!("{} = {value}", attribute.name));
    }
    parts.extend(table.wkb(row).map(wkt::from_wkb).transpose()?.as_deref().map(cut));
    Ok(format!(" {}: {}", table.layer().name, parts.join(", ")))
}

fn cut(text: &str) -> String {
    text.char_indices().nth(MOST_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// Data must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ").replace('\n', "\n    ")
}
