//! What a transformer implements.

use std::fmt::Display;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Context, OnParts, Outlet};

/// The port for features that a transformer cannot work on.
pub const REJECTED: &str = "<Rejected>";
pub const REJECTION_CODE: &str = "fme_rejection_code";
pub const REJECTION_MESSAGE: &str = "fme_rejection_message";

/// A transformer's settings. The doc comments of the struct and of its fields are its reference.
pub trait Transformer: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &'static str;
    const INPUTS: &'static [&'static str] = &["Input"];
    /// Those of several inputs that make sense without a link.
    const OPTIONAL_INPUTS: &'static [&'static str] = &[];
    const OUTPUTS: &'static [&'static str];
    /// It sends several tables to one port for one that came, and the graph is to put their rows back in order.
    const SENDS_IN_PARTS: bool = false;
    const CHANGES_WHAT_IT_SHARES: bool = true;

    /// For ports that depend on the settings. Ports are known by their index here.
    fn inputs(&self) -> Vec<String> {
        Self::INPUTS.iter().map(|&port| port.to_owned()).collect()
    }

    fn outputs(&self) -> Vec<String> {
        Self::OUTPUTS.iter().map(|&port| port.to_owned()).collect()
    }

    /// Finds what is wrong with the settings whatever the data. It opens no dataset.
    fn check(&self, _formats: &Catalogue) -> Result<()> {
        Ok(())
    }

    /// The attributes that it reads. The user is warned of one that no feature has, as it is probably misspelled.
    fn attributes(&self) -> Vec<&AttributePath> {
        Vec::new()
    }

    /// All that it takes from a feature, given which outputs have links, if that is not everything.
    fn needs(&self, _is_linked: &[bool]) -> Option<Needs> {
        None
    }

    /// The kind and the name of something that other nodes may use too, such as a variable. Features then reach those
    /// nodes in FME's order, one at a time if need be.
    fn shares(&self) -> Option<(&'static str, &Expression)> {
        None
    }

    /// Whether it keeps feature types, and the schema on each output depends on nothing but the schema that came in.
    /// Behind such transformers a writer need not wait for the last table.
    fn is_steady(&self) -> bool {
        false
    }
}

/// What the nodes behind a port take from its features. A reader need not read the rest.
#[derive(Clone, Default)]
pub struct Needs {
    pub attributes: Vec<String>,
    pub geometry: bool,
}

impl Needs {
    /// `None` if a path may stand for several columns, or for something other than a column.
    pub fn of(paths: Vec<&AttributePath>, geometry: bool) -> Option<Self> {
        let plain = |path: &AttributePath| {
            Some(path.to_string()).filter(|name| !name.contains('{') && !name.starts_with("fme_"))
        };
        Some(Self { attributes: paths.into_iter().map(plain).collect::<Option<_>>()?, geometry })
    }

    pub fn and(self, other: Self) -> Self {
        Self { attributes: [self.attributes, other.attributes].concat(), geometry: self.geometry || other.geometry }
    }
}

/// A mistake that [`Transformer::check`] finds in one setting, and that the user is shown there.
pub fn mistake_in(setting: &str, message: impl Display) -> Error {
    Error::usage(message).in_column(setting)
}

/// Works on each table by itself, on any thread and on several at once. So it also works on parts of the data.
///
/// Tables without rows come too and are sent on, as they tell a writer the columns of a layer that stays empty.
pub trait Stateless: Transformer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()>;

    /// Called once all tables have passed.
    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

/// Sees the tables one after another, in their order.
pub trait Stateful: Transformer {
    fn pace(&self) -> Pace;

    /// Called before anything is read, and again for each round of a blocked loop.
    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>>;

    /// What it does when the data is divided, and each part runs by itself. It opens no dataset.
    fn on_parts(self: Arc<Self>, _context: &Context) -> Result<OnParts> {
        Ok(OnParts::NEEDS_ALL)
    }
}

/// When a transformer sends features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// While it accepts a table, and made of that table's rows.
    Streaming,
    /// While it accepts a table, but so many that each table must go on at once.
    Expanding,
    /// Only when it finishes. Sources and writers are of this kind too.
    Blocking,
}

/// How alike the tables on a link are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Regularity {
    Irregular,
    SchemaForEachType,
    OneTypeAndSchema,
}

/// A [`Stateful`] transformer at work.
pub trait State {
    /// Only a source may leave this out.
    fn accept(&mut self, _input: usize, _table: Table, _out: &mut Outlet<'_>) -> Result<()> {
        Err(Error::bug("internal error: a source has no input"))
    }

    /// Called once no more tables will come.
    fn finish(self: Box<Self>, _out: &mut Outlet<'_>) -> Result<()> {
        Ok(())
    }

    /// What a source promises of an output.
    fn regularity(&self, _output: usize) -> Regularity {
        Regularity::Irregular
    }
}
