use geoferry_catalogue::Catalogue;
use geoferry_data::{Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_graph::{Context, Outlet, Pairs, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::{Documents, Query, as_attribute, check_source};

/// Sets attributes to parts of a JSON document.
///
/// A query starts with `json`, goes on with `["key"]`, `[0]` or `[*]`, and may end in `.type` or `.size`. With `[*]` it gives
/// an array. `+` joins queries and quoted texts. Arrays and objects become text. What the document lacks is null, and a
/// warning counts it. A feature without a JSON object or array is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JsonExtractor {
    /// The JSON text.
    document: Option<Expression>,
    /// Instead of that, a file or a URL that holds it.
    file: Option<Expression>,
    /// A query for each attribute, such as `'json["address"]["city"]'`.
    queries: Pairs<AttributePath, Query>,
}

impl Transformer for JsonExtractor {
    const NAME: &str = "JSONExtractor";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        check_source(self.document.as_ref(), self.file.as_ref())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.document.iter().chain(&self.file).flat_map(Expression::attributes).collect()
    }
}

impl Stateless for JsonExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut documents = Documents::new(self.document.as_ref(), self.file.as_ref(), &table, context)?;
        let (mut packer, mut feature) = (Packer::new(Layer::new("", Vec::new(), None)), Feature::new(""));
        for row in 0..table.rows() {
            feature.clear();
            if let Some(document) = documents.get(row) {
                for (name, query) in &self.queries.0 {
                    let lacking = || context.warn(&format!("documents lack what the query for {name} names"), 1);
                    feature.set(name.as_str(), result_of(query, &document, lacking));
                }
            }
            packer.push(&feature);
        }
        documents.rejections(&table).send(AttributePath::overlay_all(&table, &packer.take_table()?)?, table, out)
    }
}

fn result_of(query: &Query, document: &Value<'static>, lacking: impl Fn()) -> Value<'static> {
    let parts = query.terms(document).map(|(found, is_many)| {
        let mut values = found.into_iter().map(|(_, value)| value);
        let part = if is_many { Some(Value::List(values.collect())) } else { values.next() };
        part.map(as_attribute).unwrap_or_else(|| {
            lacking();
            Value::Null
        })
    });
    parts.reduce(|joined, next| format!("{}{}", as_text(&joined), as_text(&next)).into()).unwrap_or(Value::Null)
}
