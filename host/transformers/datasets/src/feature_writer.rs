use std::borrow::Cow;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::AttributePath;
use geoferry_formats::path_without_password;
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::{Spool, take_rows};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::writer::{Dispersing, SCHEMAS, Writer};

const SUMMARY: usize = 0;
const OUTPUT: usize = 1;

const HELP: &str = "Writes a dataset as a [Writer](#writer) does, and lets the workspace go on.\n\n\
    `Summary` then gives one feature with `_dataset`, `_total_features_written` and the list `_feature_types{}` of `name` \
    and `count`, and `Output` the features that were written. Each of `layers` is an output too, for its own. \
    Like all output, the dataset is visible only once the job has \
    succeeded, so the same job cannot read it, unless it has `publish_early`.";

#[derive(Deserialize)]
#[serde(from = "Writer")]
pub(crate) struct FeatureWriter(Arc<Writer>);

impl From<Writer> for FeatureWriter {
    fn from(writer: Writer) -> Self {
        Self(Arc::new(writer))
    }
}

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

    fn outputs(&self) -> Vec<String> {
        Self::OUTPUTS.iter().map(|&port| port.to_owned()).chain(self.inputs().split_off(SCHEMAS + 1)).collect()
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

    fn on_parts(self: Arc<Self>, context: &Context) -> Result<OnParts> {
        if context.is_linked(SUMMARY) {
            return Ok(OnParts::Refuses("its Summary is of all the features"));
        }
        self.0.role_in_parts(context)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let is_wanted =
            |input: usize| input != SCHEMAS && (context.is_linked(OUTPUT) || is_linked_alone(context, input));
        let spool = |input| is_wanted(input).then(|| Spool::within(&context.memory));
        let passing = (0..self.0.inputs().len()).map(spool).collect();
        Ok(Box::new(Passing {
            writing: Dispersing::start(self.0.clone(), context)?,
            passing,
            order: Vec::new(),
            settings: self.0.clone(),
            first: None,
        }))
    }
}

/// The output of each of `layers` has the index of its input.
fn is_linked_alone(context: &Context, input: usize) -> bool {
    input > SCHEMAS && context.is_linked(input)
}

struct Passing {
    writing: Dispersing,
    /// For each input.
    passing: Vec<Option<Spool>>,
    /// The input of each table that is held.
    order: Vec<usize>,
    settings: Arc<Writer>,
    first: Option<Table>,
}

impl State for Passing {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        if let Some(spool) = &mut self.passing[input] {
            let before = spool.entries().len();
            spool.push(table.clone())?;
            self.order.extend((before..spool.entries().len()).map(|_| input));
        }
        if self.first.is_none() && input != SCHEMAS && table.rows() > 0 {
            self.first = Some(take_rows(&table, [0])?);
        }
        self.writing.write(input, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let (context, path) = (self.writing.context.clone(), self.writing.path()?);
        let layers = self.writing.complete()?;
        let element = |(name, rows): &(String, u64)| {
            Value::Record(vec![("name".into(), name.clone().into()), ("count".into(), Value::Integer(*rows as i64))])
        };
        let mut summary = Feature::new(&context.name);
        summary.set("_dataset", path_without_password(&path).display().to_string());
        summary.set("_total_features_written", layers.iter().map(|(_, rows)| *rows as i64).sum::<i64>());
        summary.set("_feature_types", Value::List(layers.iter().map(element).collect()));
        for (first, path) in
            self.first.iter().flat_map(|first| self.settings.summary_attributes.iter().map(move |path| (first, path)))
        {
            summary.set(path.as_str(), path.get(first)?.cells()?.get(0).into_owned());
        }
        let mut held = Vec::from_iter(self.passing.iter().map(|spool| spool.iter().flat_map(Spool::tables)));
        for input in self.order {
            let Some(table) = held[input].next().transpose()? else { continue };
            if is_linked_alone(&context, input) {
                out.send(input, table.clone())?;
            }
            if context.is_linked(OUTPUT) {
                out.send(OUTPUT, table)?;
            }
        }
        let mut packer = Packer::new(Layer::new(&context.name, Vec::new(), None));
        packer.push(summary);
        if context.is_linked(SUMMARY) { out.send(SUMMARY, packer.take_table()?) } else { Ok(()) }
    }
}
