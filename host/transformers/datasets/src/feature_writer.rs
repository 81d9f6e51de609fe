use std::borrow::Cow;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Feature, Layer, Packer, Result, Table, Value};
use geoferry_engine::Written;
use geoferry_expr::AttributePath;
use geoferry_formats::path_without_password;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::Spool;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::identity;
use crate::writer::{SCHEMAS, Writer, Writing};

const SUMMARY: usize = 0;
const OUTPUT: usize = 1;

const HELP: &str = "Writes a dataset as a [Writer](#writer) does, and lets the workspace go on.\n\n\
    `Summary` then gives one feature with `_dataset`, `_total_features_written` and the list `_feature_types{}` of `name` \
    and `count`, and `Output` the features that were written. Like all output, the dataset is visible only once the job has \
    succeeded, so the same job cannot read it.";

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct FeatureWriter(Writer);

impl JsonSchema for FeatureWriter {
    fn schema_name() -> Cow<'static, str> {
        Self::NAME.into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Writer::json_schema(generator);
        schema.insert("description".into(), HELP.into());
        schema
    }
}

impl Transformer for FeatureWriter {
    const NAME: &str = "FeatureWriter";
    const INPUTS: &[&str] = Writer::INPUTS;
    const OPTIONAL_INPUTS: &[&str] = Self::INPUTS;
    const OUTPUTS: &[&str] = &["Summary", "Output"];

    fn inputs(&self) -> Vec<String> {
        self.0.inputs()
    }

    fn check(&self, formats: &Catalogue) -> Result<()> {
        self.0.check(formats)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.0.attributes()
    }
}

impl Stateful for FeatureWriter {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let passing = context.is_linked(OUTPUT).then(|| Spool::within(&context.memory));
        Ok(Box::new(Passing { writing: Writing::start(&self.0, context)?, passing }))
    }
}

struct Passing {
    writing: Writing,
    passing: Option<Spool>,
}

impl State for Passing {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.passing.iter_mut().filter(|_| input != SCHEMAS).try_for_each(|spool| spool.push(table.clone()))?;
        self.writing.write(input, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let (context, path) = (self.writing.context.clone(), self.writing.path.clone());
        let written = self.writing.complete()?;
        let layers = written.as_ref().map_or(&[][..], Written::layers);
        let element = |(name, rows): &(String, u64)| {
            Value::Record(vec![("name".into(), name.clone().into()), ("count".into(), Value::Integer(*rows as i64))])
        };
        let mut summary = Feature::new(&context.name);
        summary.set("_dataset", path_without_password(&path).display().to_string());
        summary.set("_total_features_written", layers.iter().map(|(_, rows)| *rows as i64).sum::<i64>());
        summary.set("_feature_types", Value::List(layers.iter().map(element).collect()));
        if let Some(written) = written {
            context.datasets().unpublished.push(identity(&path));
            context.publish_at_the_end(Box::new(|published| written.publish(published)));
        }
        self.passing.iter().flat_map(Spool::tables).try_for_each(|table| out.send(OUTPUT, table?))?;
        let mut packer = Packer::new(Layer::new(&context.name, Vec::new(), None));
        packer.push(summary);
        if context.is_linked(SUMMARY) { out.send(SUMMARY, packer.take_table()?) } else { Ok(()) }
    }
}
