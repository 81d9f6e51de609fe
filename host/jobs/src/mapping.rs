//! Mapping files. `docs/mapping-files.md` describes them.

mod correlations;
mod definitions;
mod directives;
mod parties;
mod printing;
mod readers;
mod scripts;
mod text;
mod writers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_engine::{Conversion, Translation};
use geoferry_formats::{LossPolicy, Session, error_without_passwords, is_yes};

use self::directives::Directives;
use self::parties::{Party, Role};
pub use self::printing::mapping_file_of;
use crate::RunArguments;

const ALLOW_LOSS: &str = "ALLOW_LOSS";
const REJECTS: &str = "REJECTS_DATASET";

/// A mapping file that has been read, with its includes and macros.
pub(crate) struct MappingJob {
    directives: Directives,
    warnings: Vec<String>,
    /// While it is only checked: a line that declares something waits for the value of a macro.
    lacks_declarations: bool,
    arguments: RunArguments,
}

impl MappingJob {
    pub fn load(arguments: &RunArguments, is_checking: bool) -> Result<Self> {
        let text::Expanded { lines, macros, warnings, lacks_declarations } =
            text::expand(&arguments.job, &arguments.macros, is_checking)?;
        let directives = Directives::new(&arguments.job, lines, macros, arguments.paths(Path::new(""), false));
        Ok(Self { directives, warnings, lacks_declarations, arguments: arguments.clone() })
    }

    pub fn check(&self, catalogue: &Catalogue) -> Result<()> {
        if self.lacks_declarations {
            return Ok(());
        }
        let [readers, writers] = [Role::Reader, Role::Writer].map(|role| Party::all(&self.directives, catalogue, role));
        correlations::of(&self.directives, &readers?, &writers?).map(drop)
    }

    pub fn run(&self, catalogue: &Catalogue, session: &Arc<Session>) -> Result<Conversion> {
        let outcome = self.translation(catalogue, session).and_then(|translation| translation.run(session));
        outcome.map_err(|error| self.without_passwords(error))
    }

    pub fn loss_policy(&self) -> LossPolicy {
        let allows = is_yes(self.directives.last(&[ALLOW_LOSS]).map(|line| line.values().to_vec()), false);
        LossPolicy::new(allows || self.arguments.allow_loss, self.rejects().is_some())
    }

    fn rejects(&self) -> Option<PathBuf> {
        let in_file = self.directives.last(&[REJECTS]).map(|line| line.text()).filter(|name| !name.is_empty());
        self.arguments.rejects.clone().or(in_file.map(PathBuf::from))
    }

    fn translation(&self, catalogue: &Catalogue, session: &Arc<Session>) -> Result<Translation> {
        self.warnings.iter().for_each(|warning| session.warn(warning, 0));
        let directives = &self.directives;
        let [readers, writers] = [Role::Reader, Role::Writer].map(|role| Party::all(directives, catalogue, role));
        let (readers, writers) = (readers?, writers?);
        parties::check_distinct(&readers, &writers)?;
        let correlations = correlations::of(directives, &readers, &writers)?;
        let outputs = writers::outputs(&writers, catalogue, session, self.arguments.mode.unwrap_or_default().into())?;
        let inputs = readers.iter().map(|reader| readers::input(reader, catalogue, session)).collect::<Result<_>>()?;
        directives.check_unused(session)?;
        let datasets = readers.iter().chain(&writers).map(Party::datasets).collect::<Result<Vec<_>>>()?.concat();
        let (others, mode) = (Vec::from_iter(datasets.iter().map(Path::new)), outputs[0].destination.mode());
        let rejects =
            self.rejects().map(|file| crate::job::rejects_file(catalogue, &file, mode, &others)).transpose()?;
        Ok(Translation { inputs, correlations, outputs, rejects })
    }

    /// The words of all its lines, expanded and decoded.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.directives.shared.lines.iter().flatten().map(String::as_str)
    }

    /// Hides the password of any URL in the file that the error quotes.
    fn without_passwords(&self, error: Error) -> Error {
        let urls = self.words().filter(|word| word.contains("://"));
        error_without_passwords(error, &Vec::from_iter(urls.map(Path::new)))
    }
}
