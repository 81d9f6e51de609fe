//! Workspaces. `docs/workspaces.md` describes them.

mod builder;
mod custom;
mod document;
mod links;
mod loops;
mod mistakes;
mod parameters;
mod running;
pub(crate) mod types;
mod wording;

use std::path::Path;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_graph::{Graph, OnRejected, Setting};

use self::builder::Builder;
use self::mistakes::Mistakes;
pub use self::mistakes::as_one;
pub(crate) use self::parameters::Outside;
use self::parameters::Parameters;
pub(crate) use self::wording::in_workspace_terms;

const KEYS: &[&str] =
    &["format", "title", "on_rejected", "allow_loss", "parameters", "readers", "transformers", "writers", "custom"];

/// A workspace that has been read, and whose parameters have their values.
pub(crate) struct Workspace {
    document: Setting,
    parameters: Parameters,
    /// Those that were found before the formats were known.
    mistakes: Mistakes,
    pub title: String,
    pub on_rejected: OnRejected,
    pub allows_loss: bool,
}

impl Workspace {
    pub fn load(path: &Path, outside: Outside) -> Result<Self> {
        let document = document::read(path)?;
        let mut mistakes = Mistakes::default();
        mistakes.extend(document.unknown_keys(KEYS));
        let parameters = Parameters::of_workspace(document.get("parameters"), outside, &mut mistakes)?;
        let mut own = |key| document.get(key).map(|setting| parameters.expanded(setting, &mut mistakes));
        let (title, on_rejected, allow_loss) = (own("title"), own("on_rejected"), own("allow_loss"));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            title: mistakes.read(title.as_ref()).unwrap_or(file_name),
            on_rejected: mistakes.read(on_rejected.as_ref()).unwrap_or_default(),
            allows_loss: mistakes.read(allow_loss.as_ref()).unwrap_or_default(),
            document,
            parameters,
            mistakes,
        })
    }

    /// The mistakes come in the order of the file. While a parameter has no value, the graph lacks the nodes that need it.
    pub fn graph(&self, formats: &Catalogue) -> Result<Graph, Vec<Error>> {
        let mut builder = Builder::new(formats, self.mistakes.clone());
        let graph = builder.workspace(&self.document, &self.parameters);
        let mistakes = Vec::from_iter(builder.mistakes.in_order().into_iter().map(|error| self.for_the_user(error)));
        graph.filter(|_| mistakes.is_empty()).ok_or(mistakes)
    }
}
