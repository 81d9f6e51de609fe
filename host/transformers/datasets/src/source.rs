//! Opens what a node is to read.

use std::path::{Path, PathBuf};

use arrow_schema::DataType;
use geoferry_catalogue::{Catalogue, Direction, Format};
use geoferry_data::{Attribute, Error, Layer, Result, Table};
use geoferry_engine::{Intake, Query, SourceRequest, Sources};
use geoferry_formats::{Dataset, error_without_passwords};
use geoferry_graph::{Context, Pairs, mistake_in};
use geoferry_tables::{Spool, Unified, schema_feature_of};

/// The settings that all nodes have which read.
pub struct Source<'a> {
    pub datasets: Vec<&'a str>,
    /// The key of the setting that names the format, and its value.
    pub format: (&'static str, Option<&'a str>),
    pub settings: &'a Pairs<String, String>,
}

impl Source<'_> {
    pub fn check(&self, formats: &Catalogue) -> Result<()> {
        let (key, name) = self.format;
        let format = match (name, &self.datasets[..]) {
            (Some(name), _) => formats.by_name(name).map_err(|error| mistake_in(key, error))?,
            // It may be a folder or an archive, which only opening it tells.
            (None, [only]) => match formats.by_path(Path::new(only), Direction::Read) {
                Ok(format) => format,
                Err(_) => return Ok(()),
            },
            (None, _) => return Ok(()),
        };
        if !format.reads {
            return Err(mistake_in(key, format!("{} has no reader", format.name)));
        }
        let resolved = format.resolve_settings(Direction::Read, &self.settings.0);
        resolved.map(drop).map_err(|error| mistake_in("settings", error))
    }

    pub fn open(&self, context: &Context, query: Query, types: Vec<Attribute>) -> Result<Intake> {
        prepared(context, self.resolve(context)?, query, types)
    }

    pub(crate) fn resolve(&self, context: &Context) -> Result<Sources> {
        if self.datasets.is_empty() || self.datasets.contains(&"") {
            return Err(Error::data("the name of the dataset is empty"));
        }
        let names = self.datasets.iter().map(|name| context.locate(name)).collect::<Result<Vec<_>>>()?;
        let format = self.format.1.map(|name| context.formats.by_name(name)).transpose().map_err(Error::data)?;
        let request = SourceRequest {
            catalogue: &context.formats,
            names: &names,
            format,
            settings: &self.settings.0,
            target: None,
        };
        let hide = |error| error_without_passwords(error, &Vec::from_iter(names.iter().map(PathBuf::as_path)));
        let part = context.part.as_ref().and_then(|part| part.sources.get(&context.name));
        Sources::resolve_part(&context.session, &request, part).map_err(hide)
    }

    /// As [`Source::open`], and tells the job's writers, which must not change it while it is read.
    pub(crate) fn open_at_start(&self, context: &Context, query: Query, types: Vec<Attribute>) -> Result<Intake> {
        let intake = self.open(context, query, types)?;
        context.datasets().read.extend(intake.datasets().iter().map(|dataset| dataset.location.clone()));
        Ok(intake)
    }
}

pub(crate) fn prepared(context: &Context, mut sources: Sources, query: Query, types: Vec<Attribute>) -> Result<Intake> {
    sources.configure(|dataset| {
        keep_as_text(dataset, &types);
        Ok(())
    })?;
    let names = Vec::from_iter(sources.datasets().iter().map(|dataset| dataset.location.clone()));
    let hide = |error| error_without_passwords(error, &Vec::from_iter(names.iter().map(PathBuf::as_path)));
    Intake::prepare(&context.session, sources, query, types).map_err(hide)
}

/// A reader that guesses types would turn `1.50` into 1.5 before it could become text again.
fn keep_as_text(dataset: &mut Dataset, types: &[Attribute]) {
    const SETTING: &str = "TEXT_COLUMNS";
    let names = Vec::from_iter(types.iter().filter(|own| own.data_type == DataType::Utf8).map(|own| own.name.as_str()));
    if names.is_empty() || !dataset.format.metafile.settings(Direction::Read).iter().any(|own| own.name == SETTING) {
        return;
    }
    match dataset.settings.iter_mut().find(|(key, _)| key == SETTING) {
        Some((_, given)) => *given += &format!(",{}", names.join(",")),
        None => dataset.settings.push((SETTING.into(), names.join(","))),
    }
}

/// The same path for every way of naming one file, whether it exists or not.
pub fn identity(path: &Path) -> PathBuf {
    if path.to_string_lossy().contains("://") {
        return path.to_owned();
    }
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = whole.ancestors().find_map(|part| Some((part.canonicalize().ok()?, whole.strip_prefix(part).ok()?)));
    real.map_or(whole.clone(), |(existing, rest)| existing.components().chain(rest.components()).collect())
}

/// `None` if the datasets are of several.
pub(crate) fn format_of(intake: &Intake) -> Option<&Format> {
    let first = &intake.datasets().first()?.format;
    intake.datasets().iter().all(|dataset| dataset.format.name == first.name).then_some(first)
}

/// A schema feature for each layer. If it took reading the features to tell, they are given too.
pub(crate) fn schema_features(intake: &Intake, context: &Context) -> Result<(Vec<Table>, Option<Spool>)> {
    schema_features_as(intake, context, Layer::clone)
}

/// As [`schema_features`], of what `shaped` makes of each layer.
pub(crate) fn schema_features_as(
    intake: &Intake,
    context: &Context,
    shaped: impl Fn(&Layer) -> Layer,
) -> Result<(Vec<Table>, Option<Spool>)> {
    let describe = |layer: &Layer| schema_feature_of(&shaped(layer), format_of(intake));
    if let Some(layers) = intake.declared_layers()?.filter(|_| intake.has_final_schemas()) {
        return Ok((layers.iter().map(|layer| describe(layer)).collect::<Result<_>>()?, None));
    }
    let mut spool = Spool::within(&context.memory);
    intake.read_here(|table| spool.push(table))?;
    let unified = Unified::of(&context.session, &spool)?;
    let schemas = unified.layers().into_iter().map(|layer| describe(layer)).collect::<Result<_>>()?;
    Ok((schemas, Some(spool)))
}
