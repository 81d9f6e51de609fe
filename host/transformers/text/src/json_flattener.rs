use geoferry_catalogue::Catalogue;
use geoferry_data::{Feature, Layer, Packer, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::{Documents, check_source, flatten};
use crate::texts::Texts;
use crate::yes;

/// Makes an attribute of each member of a JSON object.
///
/// A document that is an array becomes a list, which is named by the prefix or else `array`. A feature without a JSON object
/// or array is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JsonFlattener {
    /// The JSON text.
    document: Option<Expression>,
    /// Instead of that, a file or a URL that holds it.
    file: Option<Expression>,
    /// Whether objects within give attributes such as `address.city`, and arrays give lists. Otherwise they stay JSON text.
    #[serde(default = "yes")]
    recursive: bool,
    /// What the attributes get before their names.
    prefix: Option<Expression>,
    /// A list for what is wrong with a rejected document, with `message`, `line`, `column` and `severity`.
    errors_list: Option<String>,
}

impl Transformer for JsonFlattener {
    const NAME: &str = "JSONFlattener";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        check_source(self.document.as_ref(), self.file.as_ref())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.document, &self.file, &self.prefix].into_iter().flatten().flat_map(Expression::attributes).collect()
    }
}

impl Stateless for JsonFlattener {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut documents = Documents::new(self.document.as_ref(), self.file.as_ref(), &table, context)?;
        let prefixes = Texts::of_optional(self.prefix.as_ref(), &table, context)?;
        let (mut packer, mut feature) = (Packer::new(Layer::new("", Vec::new(), None)), Feature::new(""));
        for row in 0..table.rows() {
            feature.clear();
            if let Some(document) = documents.get(row) {
                flatten(document, prefixes.get(row), self.recursive, &mut feature);
            }
            packer.push(&feature);
        }
        let flattened = AttributePath::overlay_all(&table, &packer.take_table()?)?;
        documents.rejections(&table).send(flattened, documents.with_errors(&table, self.errors_list.as_deref())?, out)
    }
}
