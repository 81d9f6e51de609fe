mod claims;
mod dispersing;
mod input;
mod parts;
mod schemas;
mod writing;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Destination, RequestedCrs};
use geoferry_expr::{AttributePath, Expression};
use geoferry_formats::{Mode, error_without_passwords};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, State, Stateful, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::dispersing::Dispersing;
pub(crate) use self::schemas::geometry_name;
use crate::types::{ColumnType, FitName};

const INPUT: usize = 0;
pub(crate) const SCHEMAS: usize = 1;

/// Writes a dataset. It is what `[writers.NAME]` makes.
///
/// Features at `Input` go to a layer named after their feature type, with the attributes that they have. Each of `layers`
/// is an input too. [Dynamic schemas](dynamic-schemas.md) describes the input `Schema`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Writer {
    /// A file, a folder with a file for each layer, an archive or a database, as `convert` takes it.
    dataset: Located,
    /// Takes the dataset for a folder even if there is none yet, unless it is a `.zip`.
    #[serde(default)]
    folder: bool,
    /// Writes a dataset for each value of this, in the folder that `dataset` names, as in `"@Value(year).gpkg"`.
    fan_out: Option<Expression>,
    /// The whole path of the dataset as the first feature gives it, for which `dataset` is left empty.
    dataset_of_first: Option<Expression>,
    /// The extension of the files in a folder, if not the format's usual one.
    extension: Option<String>,
    /// The format, where the extension does not tell it.
    format: Option<String>,
    /// The format's writer settings, as with `-w`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// What to do if the dataset exists. The default is the job's `--mode`. `replace` concerns the layers that are written,
    /// and `overwrite` the whole dataset. `add` keeps the layers that it has, and refuses to write one of those.
    mode: Option<ModeName>,
    /// The columns by which an upsert, or the attribute `fme_db_operation`, matches rows.
    #[serde(default)]
    key: Vec<String>,
    /// The CRS of features that have none.
    crs: Option<String>,
    /// Reprojects to this CRS.
    to_crs: Option<String>,
    /// Commits after every so many rows, which in a database stay even if the job fails.
    transaction_interval: Option<NonZeroUsize>,
    /// Opens the dataset only once all features have come, and publishes it at once, so that later nodes can read it or write
    /// to it. It then stays even if the job fails.
    #[serde(default)]
    publish_early: bool,
    /// The layer for the features at `Input`. With `@Value` in it, they fan out to a layer for each value.
    layer: Option<Expression>,
    /// The only attributes to write for them, each with its FME data type, such as `"int32"` or `"varchar(20)"`, or `"any"`.
    #[serde(default)]
    attributes: Pairs<String, ColumnType>,
    /// What becomes of a value that does not fit its type. `exact` makes it a loss. `nearest` takes the nearest value or null,
    /// with a warning, and names and dates as FME does: in their letter case, and as `20240131` in text. `uncut` does the
    /// same, but lets text exceed its width.
    #[serde(default)]
    fit: FitName,
    /// Writes no layer that gets no feature.
    #[serde(default)]
    skip_empty_layers: bool,
    /// The only geometry types to write for them, such as `"fme_point"`, or `"fme_no_geom"` for a plain table.
    #[serde(default)]
    geometry: Vec<GeometryName>,
    /// Further inputs. Each writes the layer of its name.
    #[serde(default)]
    layers: Pairs<String, LayerSettings>,
    /// `true` takes each layer's schema from its first feature or from a schema feature, and
    /// `false` writes schema features as ordinary records.
    dynamic: Option<bool>,
    /// The name of the schema feature that describes a feature's layer, where that is neither the layer's name nor the
    /// feature type.
    schema_name: Option<Expression>,
    /// In a FeatureWriter, attributes that the summary takes from the first feature.
    #[serde(default)]
    pub summary_attributes: Vec<AttributePath>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LayerSettings {
    /// Another name for the layer, which may fan out.
    layer: Option<Expression>,
    /// The only attributes to write, each with its FME data type.
    #[serde(default)]
    attributes: Pairs<String, ColumnType>,
    /// The only geometry types to write.
    #[serde(default)]
    geometry: Vec<GeometryName>,
    /// Writes no attribute at all, which an empty `attributes` cannot say.
    #[serde(default)]
    no_attributes: bool,
    /// Attributes to set first.
    #[serde(default)]
    values: Pairs<String, Expression>,
    /// The attribute that becomes a new table's key, if the layer has it. A GeoPackage takes only an integer, and numbers
    /// the rows that have none.
    primary_key: Option<String>,
    /// Makes each geometry a multi-part one.
    #[serde(default)]
    multi: bool,
    /// `false` takes heights away, and `true` adds a height of 0 where there is none.
    z: Option<bool>,
    /// The same for measures.
    m: Option<bool>,
    /// Stands for the writer's `dynamic`. With `false`, no schema feature describes the layer.
    dynamic: Option<bool>,
    /// Stands for the writer's `schema_name`.
    schema_name: Option<Expression>,
    /// Attributes of a dynamic schema to leave out.
    #[serde(default)]
    without: Vec<String>,
    /// Which attributes of a dynamic schema to write as text.
    as_text: Option<AsText>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum AsText {
    All,
    AllButDates,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", description = "")]
struct GeometryName(String);

impl TryFrom<String> for GeometryName {
    type Error = Error;

    fn try_from(typed: String) -> Result<Self> {
        geometry_name(&typed).map(Self)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ModeName {
    Create,
    Replace,
    Append,
    Upsert,
    Overwrite,
    Add,
}

impl Writer {
    fn destination(&self, formats: &Catalogue, path: &Path, usual_mode: Mode) -> Result<Destination> {
        let mode = self.mode.map_or(usual_mode, |mode| match mode {
            ModeName::Create => Mode::Create,
            ModeName::Replace | ModeName::Overwrite | ModeName::Add => Mode::Replace,
            ModeName::Append => Mode::Append,
            ModeName::Upsert => Mode::Upsert,
        });
        let resolve = |settings| Destination::resolve(formats, path, self.format.as_deref(), settings, mode);
        let blame = |key| move |error| error_without_passwords(error, &[path]).in_column(key);
        let format_key = if self.format.is_some() { "format" } else { "dataset" };
        let mut destination = resolve(&self.settings.0)
            .map_err(|error| blame(if resolve(&[]).is_ok() { "settings" } else { format_key })(error))?;
        destination.match_rows_by(self.key.clone()).map_err(blame(if self.key.is_empty() { "mode" } else { "key" }))?;
        destination.transaction_interval = self.transaction_interval;
        destination.starts_afresh = self.mode == Some(ModeName::Overwrite);
        if let Some(extension) = &self.extension {
            if extension.is_empty() || !extension.chars().all(char::is_alphanumeric) {
                return Err(mistake_in("extension", "it takes letters and digits, without the dot"));
            }
            destination.extension.clone_from(extension);
        }
        Ok(destination)
    }

    fn target_crs(&self) -> Result<Option<RequestedCrs>> {
        self.to_crs.as_deref().map(RequestedCrs::parse).transpose().map_err(|error| mistake_in("to_crs", error))
    }

    /// For each input.
    fn layer_settings(&self) -> Vec<LayerSettings> {
        let (layer, attributes, geometry) = (self.layer.clone(), self.attributes.clone(), self.geometry.clone());
        let named = self.layers.0.iter().map(|(name, own)| LayerSettings {
            layer: own.layer.clone().or_else(|| Some(Expression::of_constant(name.clone().into()))),
            schema_name: own.schema_name.clone().or_else(|| self.schema_name.clone()),
            ..own.clone()
        });
        let schema_name = self.schema_name.clone();
        let first = LayerSettings { layer, attributes, geometry, schema_name, ..LayerSettings::default() };
        [first, LayerSettings::default()].into_iter().chain(named).collect()
    }
}

impl Transformer for Writer {
    const NAME: &str = "Writer";
    const INPUTS: &[&str] = &["Input", "Schema"];
    const OPTIONAL_INPUTS: &[&str] = Self::INPUTS;
    const OUTPUTS: &[&str] = &[];

    fn inputs(&self) -> Vec<String> {
        Self::INPUTS
            .iter()
            .map(|&port| port.to_owned())
            .chain(self.layers.0.iter().map(|(name, _)| name.clone()))
            .collect()
    }

    fn check(&self, formats: &Catalogue) -> Result<()> {
        if let Some((name, _)) = self.layers.0.iter().find(|(name, _)| Self::INPUTS.contains(&name.as_str())) {
            let message = format!("{name} is a port of every writer; use another key, with layer = \"{name}\" in it");
            return Err(mistake_in("layers", message));
        }
        if self.dataset.0.to_lowercase().contains("@value(") {
            let message = "to fan out into files, name a folder here, and use @Value in layer or in fan_out";
            return Err(mistake_in("dataset", message));
        }
        if self.dataset_of_first.is_some() && (self.fan_out.is_some() || !self.dataset.0.is_empty()) {
            return Err(mistake_in("dataset_of_first", "it goes with an empty dataset, and without fan_out"));
        }
        self.crs.as_deref().map(RequestedCrs::parse).transpose().map_err(|error| mistake_in("crs", error))?;
        if (!self.dataset.0.is_empty() && self.fan_out.is_none()) || self.format.is_some() {
            // The job's own mode is not known yet, and may be one that takes keys.
            let usual_mode = if self.key.is_empty() { Mode::Create } else { Mode::Upsert };
            self.destination(formats, Path::new(&self.dataset.0), usual_mode)?;
        }
        self.target_crs().map(drop)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let of_layers = self.layers.0.iter().map(|(_, own)| &own.layer);
        [&self.layer, &self.schema_name, &self.fan_out, &self.dataset_of_first]
            .into_iter()
            .chain(of_layers)
            .flatten()
            .flat_map(Expression::attributes)
            .collect()
    }
}

impl Stateful for Writer {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, context: &Context) -> Result<OnParts> {
        self.role_in_parts(context)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Dispersing::start(self, context)?))
    }
}

impl State for Dispersing {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.write(input, table)
    }

    fn finish(self: Box<Self>, _: &mut Outlet<'_>) -> Result<()> {
        self.complete().map(drop)
    }
}
