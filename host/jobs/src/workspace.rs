//! Workspaces. `docs/workspaces.md` describes them.

mod builder;
mod children;
mod custom;
mod document;
mod fme;
mod links;
mod loops;
mod mistakes;
mod parameters;
mod running;
mod scripts;
mod survey;
pub(crate) mod types;
mod wording;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_fmw::Purpose;
use geoferry_graph::{Graph, Located, OnRejected, Setting};
use geoferry_python_transformers::JobScripts;

use self::builder::Builder;
use self::fme::Translated;
pub(crate) use self::fme::imported;
use self::mistakes::Mistakes;
pub use self::mistakes::as_one;
pub(crate) use self::parameters::Outside;
use self::parameters::{Home, Parameters};
pub(crate) use self::wording::in_workspace_terms;

const OPTIONS: &[&str] = &[
    "format",
    "title",
    "on_rejected",
    "allow_loss",
    "windows_paths",
    "log_file",
    "log_append",
    "startup_script",
    "shutdown_script",
];
const TABLES: &[&str] = &["parameters", "readers", "transformers", "writers", "custom"];

/// A workspace that has been read, and whose parameters have their values.
pub(crate) struct Workspace {
    document: Setting,
    parameters: Parameters,
    /// Those that were found before the formats were known.
    mistakes: Mistakes,
    /// Of one that comes from a file of FME's.
    translated: Option<Translated>,
    /// Those in its settings, whose passwords are kept out of messages.
    urls: OnceLock<Vec<String>>,
    /// Where its relative paths start.
    pub folder: PathBuf,
    pub title: String,
    pub on_rejected: OnRejected,
    pub allows_loss: bool,
    pub windows_paths: bool,
    pub log_file: Option<Located>,
    pub log_append: bool,
    pub scripts: JobScripts,
    /// Given names that are no parameters.
    pub passed_over: Vec<String>,
}

/// Whether the file is that of a linked custom transformer.
fn is_transformer(document: &Setting) -> bool {
    let has = |key| document.get(key).is_some();
    (has("inputs") || has("outputs")) && !has("readers") && !has("writers")
}

impl Workspace {
    pub fn load(path: &Path, outside: Outside) -> Result<Self> {
        if crate::is_fme_workspace(path) {
            let purpose = if outside.is_checking { Purpose::Check } else { Purpose::Run };
            return Self::load_from_fme(path, outside, purpose);
        }
        Self::of(document::read(path)?, path, outside, None)
    }

    fn of(document: Setting, file: &Path, outside: Outside, translated: Option<Translated>) -> Result<Self> {
        let mut mistakes = Mistakes::default();
        let is_transformer = is_transformer(&document);
        if is_transformer && !outside.is_checking {
            return Err(Error::usage("this is a custom transformer; run a workspace that uses it").in_file(file));
        }
        if !is_transformer {
            mistakes.extend(document.unknown_keys(&[OPTIONS, TABLES].concat()));
        }
        // TOML puts a key below `[parameters]` into that table, where the script would never run.
        for key in ["startup_script", "shutdown_script"].into_iter().filter(|key| document.get(key).is_none()) {
            let misplaced = document.get("parameters").and_then(|parameters| parameters.get(key));
            mistakes.extend(misplaced.map(|own| own.place.error(format!("{key} must stand above the first table"))));
        }
        let home = Home { file: file.to_owned(), is_imported: translated.is_some() };
        let parameters = Parameters::of_workspace(document.get("parameters"), outside, home, &mut mistakes)?;
        let options = document.entries().iter().filter(|entry| OPTIONS.contains(&entry.key.as_str()));
        let options =
            Vec::from_iter(options.map(|own| (own.key.clone(), parameters.expanded(&own.value, &mut mistakes))));
        let own = |key: &str| options.iter().find(|(own, _)| own == key).map(|(_, value)| value);
        let file_name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            folder: file.parent().unwrap_or(Path::new("")).to_owned(),
            title: mistakes.read(own("title")).unwrap_or(file_name),
            on_rejected: mistakes.read(own("on_rejected")).unwrap_or_default(),
            allows_loss: mistakes.read(own("allow_loss")).unwrap_or_default(),
            windows_paths: mistakes.read(own("windows_paths")).unwrap_or_default(),
            log_file: mistakes.read(own("log_file")).filter(|Located(path): &Located| !path.is_empty()),
            log_append: mistakes.read(own("log_append")).unwrap_or_default(),
            scripts: JobScripts {
                start_up: mistakes.read(own("startup_script")),
                shut_down: mistakes.read(own("shutdown_script")),
            },
            passed_over: parameters.passed_over.clone(),
            urls: OnceLock::new(),
            document,
            parameters,
            mistakes,
            translated,
        })
    }

    /// The values of the parameters that are declared to be secret.
    pub fn secrets(&self) -> Vec<String> {
        self.parameters.secrets.clone()
    }

    /// The mistakes come in the order of the file. While a parameter has no value, the graph lacks the nodes that need it.
    pub fn graph(&self, formats: &Catalogue) -> Result<Graph, Vec<Error>> {
        let (graph, mut mistakes) = self.build(formats);
        if let Some(translated) = &self.translated {
            mistakes = self
                .findings_beside(translated, mistakes, formats, &mut HashSet::new())
                .iter()
                .map(|own| self.for_the_user(own.error()))
                .collect();
        }
        graph.filter(|_| mistakes.is_empty()).ok_or(mistakes)
    }

    fn build(&self, formats: &Catalogue) -> (Option<Graph>, Vec<Error>) {
        let mut builder = Builder::new(formats, self.mistakes.clone(), self.translated.is_some());
        let graph = if is_transformer(&self.document) {
            builder.check_transformer(&self.document, &self.parameters);
            Graph::new(Vec::new(), Vec::new()).ok()
        } else {
            builder.workspace(&self.document, &self.parameters)
        };
        (graph, builder.mistakes.in_order().into_iter().map(|error| self.for_the_user(error)).collect())
    }
}
