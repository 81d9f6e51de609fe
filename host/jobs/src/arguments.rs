//! The options, with their help.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use geoferry_data::{Error, Result};
use geoferry_engine::{Merge, Query};
use geoferry_expr::Filter;
use geoferry_formats::{LossPolicy, Mode};
use geoferry_geometry::Envelope;

use crate::isolation::IsolationArguments;
use crate::search::SearchArguments;
use crate::values;

/// The options of every command.
#[derive(Args, Clone, Debug, Default)]
pub struct CommonArguments {
    /// Look for formats in this folder first (repeatable)
    #[arg(long = "formats", value_name = "DIR", global = true, display_order = 100)]
    pub format_folders: Vec<PathBuf>,

    /// How many threads to work on [default: one for each core]
    #[arg(long, value_name = "N", global = true, display_order = 100)]
    pub threads: Option<NonZeroU16>,

    /// The memory for sorting, joining and waiting rows, such as 256M; the rest goes to temporary files [default: 2G]
    #[arg(long, value_name = "SIZE", global = true, display_order = 100, value_parser = values::memory_size)]
    pub memory_limit: Option<usize>,

    /// The Python, or virtual environment, for plugins and scripts [default: GEOFERRY_PYTHON, or else python3]
    #[arg(long, value_name = "PATH", global = true, display_order = 100)]
    pub python: Option<PathBuf>,

    #[command(flatten)]
    pub isolation: IsolationArguments,
}

/// How sources are read, and what is wanted of them.
#[derive(Args, Clone, Debug)]
pub struct ReadArguments {
    /// The sources' format, where the extension does not tell it; see `geoferry formats`
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<String>,

    /// Read only this layer (repeatable)
    #[arg(long = "layer", value_name = "NAME")]
    pub layers: Vec<String>,

    /// Keep only these columns, in this order, and the geometry
    #[arg(long, value_name = "A,B")]
    pub select: Vec<String>,

    /// Keep only the rows for which this SQL condition holds, such as "kind = 'town' AND people > 1000"
    #[arg(long = "where", value_name = "SQL", allow_hyphen_values = true)]
    pub condition: Option<String>,

    /// Keep only the rows whose envelope touches this box, in the source's CRS
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = values::bbox)]
    pub bbox: Option<Envelope>,

    /// The sources' CRS, whatever they say: a code such as EPSG:27700, WKT, a PROJ string, or a .prj file
    #[arg(long, value_name = "CRS")]
    pub from_crs: Option<String>,

    /// Reproject to this CRS
    #[arg(long, value_name = "CRS")]
    pub to_crs: Option<String>,

    /// A reader setting (repeatable); `geoferry formats NAME` lists them
    #[arg(short = 'r', long = "reader-setting", value_name = "KEY=VALUE", value_parser = values::setting)]
    pub reader_settings: Vec<(String, String)>,

    /// Merge all layers into one of this name, by column name
    #[arg(long, value_name = "NAME")]
    pub merge: Option<String>,

    /// Keep the files of a pattern as separate layers
    #[arg(long, conflicts_with = "merge")]
    pub no_merge: bool,

    /// Add a column of this name that says which file each row is from
    #[arg(long, value_name = "NAME")]
    pub source_column: Option<String>,

    /// Go on, and count it, where a value would change or a row would go
    #[arg(long)]
    pub allow_loss: bool,

    #[command(flatten)]
    pub(crate) search: SearchArguments,
}

/// What `convert` takes.
#[derive(Args, Clone, Debug)]
pub struct ConvertArguments {
    /// The sources, and then the target
    ///
    /// A source is a file, a pattern, a folder, a .zip or .gz archive or a URL. The target is a file or a database, or else
    /// a folder or a .zip with a file for each layer. - is standard input or output.
    #[arg(value_name = "SOURCE... TARGET", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) target: TargetArguments,

    #[command(flatten)]
    pub read: ReadArguments,
}

/// How a target is written.
#[derive(Args, Clone, Debug)]
pub(crate) struct TargetArguments {
    /// The target's format, where the extension does not tell it
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<String>,

    /// What to do if the target exists
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(crate) mode: ModeName,

    /// A writer setting (repeatable); `geoferry formats NAME` lists them
    #[arg(short = 'w', long = "writer-setting", value_name = "KEY=VALUE", value_parser = values::setting)]
    pub writer_settings: Vec<(String, String)>,

    /// The columns by which --mode upsert, or a column fme_db_operation, matches rows
    #[arg(long = "key", value_name = "A,B", value_delimiter = ',')]
    pub keys: Vec<String>,

    /// Write rows that would change or go to this file, with the reason, and go on
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,

    /// Write a layer for each value of this column
    #[arg(long, value_name = "COLUMN")]
    pub fan_out: Option<String>,

    /// Commit after every so many rows; in a database that exists they then stay even if the job fails
    #[arg(long, value_name = "ROWS")]
    pub transaction_interval: Option<NonZeroUsize>,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default)]
pub(crate) enum ModeName {
    /// Refuse it
    #[default]
    Create,
    /// Replace the layers that are written, and keep its others
    Replace,
    /// Add the rows, or the layer if it is absent
    Append,
    /// Update the rows that have the same --key, and add the others
    Upsert,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Create => Self::Create,
            ModeName::Replace => Self::Replace,
            ModeName::Append => Self::Append,
            ModeName::Upsert => Self::Upsert,
        }
    }
}

impl ConvertArguments {
    /// They are one list, so that options may stand between them.
    pub(crate) fn sources_and_target(&self) -> Result<(&[PathBuf], &PathBuf)> {
        let (target, sources) = self.paths.split_last().filter(|(_, sources)| !sources.is_empty()).unzip();
        sources.zip(target).ok_or_else(|| Error::usage("convert takes a SOURCE and then a TARGET"))
    }

    pub fn loss_policy(&self) -> LossPolicy {
        LossPolicy::new(self.read.allow_loss, self.target.rejects.is_some())
    }
}

impl ReadArguments {
    pub fn loss_policy(&self) -> LossPolicy {
        LossPolicy::new(self.allow_loss, false)
    }

    pub(crate) fn selected(&self) -> Option<Vec<String>> {
        let names = self.select.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|name| !name.is_empty());
        (!self.select.is_empty()).then(|| names.map(str::to_owned).collect())
    }

    pub(crate) fn query(&self) -> Result<Query> {
        let of = |option: &'static str| move |error: Error| Error::usage(format!("{option}: {error}"));
        Ok(Query {
            layers: self.layers.clone(),
            select: self.selected(),
            filter: self.condition.as_deref().map(Filter::parse_sql).transpose().map_err(of("--where"))?,
            bbox: self.bbox,
            bbox_crs: None,
            needed: None,
            needs_no_geometry: false,
            merge: self.merge.clone().map_or(if self.no_merge { Merge::ByName } else { Merge::Auto }, Merge::All),
            source_column: self.source_column.clone(),
            search: self.search.search()?,
            from_crs: self.from_crs.as_deref().map(values::crs).transpose().map_err(of("--from-crs"))?,
            to_crs: self.to_crs.as_deref().map(values::crs).transpose().map_err(of("--to-crs"))?,
            ..Query::default()
        })
    }
}
