use geoferry_data::{Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use geoferry_tables::take_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::{Documents, Query, as_attribute, flatten, type_name};
use crate::texts::Texts;
use crate::yes;

/// Makes a copy of a feature for each value that a query finds in its JSON document.
///
/// Each has the value's type in `json_type`, and its key or index in `json_index`. A feature without a JSON object or array
/// is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JsonFragmenter {
    /// The attribute with the JSON text. In each copy it has the fragment instead.
    attribute: AttributePath,
    /// A file or a URL to read the document from instead.
    file: Option<Expression>,
    /// A query as in the JSONExtractor, such as `'json["items"][*]'`. With `+` it finds the values of several.
    query: Query,
    /// Whether each fragment is also flattened, as by the JSONFlattener.
    #[serde(default)]
    flatten: bool,
    /// Whether that takes in the objects and arrays within it.
    #[serde(default = "yes")]
    recursive: bool,
    /// What those attributes get before their names.
    prefix: Option<Expression>,
    /// Whether a feature is rejected if the query finds nothing. Otherwise it is dropped.
    #[serde(default = "yes")]
    reject_empty: bool,
}

impl Transformer for JsonFragmenter {
    const NAME: &str = "JSONFragmenter";
    const OUTPUTS: &[&str] = &["Fragments", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        let in_expressions = self.file.iter().chain(&self.prefix).flat_map(Expression::attributes);
        in_expressions.chain(self.file.is_none().then_some(&self.attribute)).collect()
    }
}

impl Stateless for JsonFragmenter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut documents = match &self.file {
            Some(file) => Documents::new(None, Some(file), &table, context)?,
            None => Documents::of_texts(Texts::of_attribute(&self.attribute, &table)?, &table),
        };
        let prefixes = Texts::of_optional(self.prefix.as_ref(), &table, context)?;
        let (mut packer, mut feature) = (Packer::new(Layer::new("", Vec::new(), None)), Feature::new(""));
        let (mut parents, mut barren) = (Vec::new(), Vec::new());
        for row in 0..table.rows() {
            let Some(document) = documents.get(row) else { continue };
            for (index, fragment) in self.query.terms(&document).flat_map(|(found, _)| found) {
                feature.clear();
                feature.set(self.attribute.as_str(), as_attribute(fragment.clone()));
                feature.set("json_type", type_name(&fragment));
                feature.set("json_index", index);
                if self.flatten {
                    flatten(fragment, prefixes.get(row), self.recursive, &mut feature);
                }
                packer.push(&feature);
                parents.push(row);
            }
            barren.extend((parents.last() != Some(&row)).then_some(row));
        }
        // The copies would each hold the whole document.
        let lean = self.attribute.set(&table, Values::constant(&Value::Null, table.rows())?)?;
        out.send(0, AttributePath::overlay_all(&take_rows(&lean, parents)?, &packer.take_table()?)?)?;
        let mut rejections = documents.rejections(&table);
        for row in barren.into_iter().filter(|_| self.reject_empty) {
            rejections.add(row, "the query finds nothing".into());
        }
        rejections.send_rejected(table, out)
    }
}
