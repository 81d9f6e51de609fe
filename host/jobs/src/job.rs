//! One run of the engine.

mod inner;
mod parts;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::{Catalogue, search_path};
use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Conversion, Destination, LayerStream, LayerSurvey, SourceRequest, Sources, Translation};
use geoferry_formats::{LossPolicy, Mode, Notice, Part, Session, SessionOptions, error_without_passwords};
use geoferry_report::Map;

use self::inner::Heritage;
pub use self::write::WriteArguments;
use crate::arguments::TargetArguments;
use crate::records::{self, MAP_MARK};
use crate::{CommonArguments, ConvertArguments, JobFile, ReadArguments};

/// Does one thing, and keeps what the user should be told about it. An error of the kind `Usage` means that the
/// arguments are wrong whatever the data.
pub struct Job {
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) session: Arc<Session>,
    heritage: Heritage,
}

impl CommonArguments {
    /// `beside` is the folder of the program or library, where the stock formats are.
    pub fn catalogue(&self, beside: Option<&Path>) -> Result<Catalogue> {
        if let Some(absent) = self.format_folders.iter().find(|folder| !folder.is_dir()) {
            let advice = if absent.is_file() { "; a package must be unpacked first" } else { "" };
            return Err(Error::usage(format!("--formats: there is no folder {}{advice}", absent.display())));
        }
        Ok(Catalogue::scan(&search_path(&self.format_folders, beside)))
    }
}

impl Job {
    /// Of `options`, the arguments decide the threads, the memory limit, the isolation, Python and the loss policy.
    pub fn new(
        common: &CommonArguments,
        loss_policy: LossPolicy,
        beside: Option<&Path>,
        options: SessionOptions,
    ) -> Result<Self> {
        let threads = common.threads.map(|threads| threads.get().into());
        let options = common.isolation.apply(options, beside);
        let (memory_limit, python) = (common.memory_limit, common.python.clone());
        let options = SessionOptions { threads, loss_policy, memory_limit, python, ..options };
        let (heritage, session) = (Heritage::of(&options), Session::new(options)?);
        Ok(Self { catalogue: Arc::new(common.catalogue(beside)?), session, heritage })
    }

    pub fn convert(&self, arguments: &ConvertArguments) -> Result<Conversion> {
        let ConvertArguments { target: how, read, .. } = arguments;
        let (sources, target) = arguments.sources_and_target()?;
        let query = read.query()?;
        let (destination, rejects) = self.destinations(target, how, sources)?;
        let sources = self.sources(sources, read, Some(target))?;
        let translation =
            Translation { rejects, ..Translation::plain(sources, query, destination, how.fan_out.clone()) };
        translation.run(&self.session).map_err(|error| error_without_passwords(error, &[target]))
    }

    pub fn run(&self, file: &JobFile) -> Result<Conversion> {
        file.run(self)
    }

    /// `map_file` gets a drawing of the layers.
    pub fn survey(
        &self,
        sources: &[PathBuf],
        read: &ReadArguments,
        map_file: Option<&Path>,
    ) -> Result<Vec<LayerSurvey>> {
        let query = read.query()?;
        if let Some(file) = map_file.filter(|file| file.extension().is_some_and(|own| !own.eq_ignore_ascii_case("svg")))
        {
            return Err(Error::usage("--map writes SVG; name a .svg file").in_file(file));
        }
        let mut map = map_file.map(|file| records::claim(file, MAP_MARK).map(|()| Map::default())).transpose()?;
        let draw = |table: &Table| map.iter_mut().for_each(|map| map.add(&table.layer().name, table));
        let surveys = geoferry_engine::survey(&self.session, self.sources(sources, read, None)?, &query, draw)?;
        if let Some((map, file)) = map.zip(map_file) {
            let title = Vec::from_iter(surveys.iter().map(|survey| survey.layer.name.as_str())).join(", ");
            records::save(file, MAP_MARK, &map.svg(&title))?;
        }
        Ok(surveys)
    }

    pub fn stream(&self, sources: &[PathBuf], read: &ReadArguments) -> Result<LayerStream> {
        let query = read.query()?;
        LayerStream::open(&self.session, self.sources(sources, read, None)?, &query)
    }

    /// The warnings and notes so far.
    pub fn notices(&self) -> Vec<Notice> {
        self.session.notices()
    }

    /// The target's, and that of the rejects.
    fn destinations(
        &self,
        target: &Path,
        how: &TargetArguments,
        sources: &[PathBuf],
    ) -> Result<(Destination, Option<Destination>)> {
        let (TargetArguments { to, writer_settings, keys, rejects, .. }, mode) = (how, how.mode.into());
        let mut destination = Destination::resolve(&self.catalogue, target, to.as_deref(), writer_settings, mode)
            .map_err(|error| error_without_passwords(error, &[target]))?;
        destination.transaction_interval = how.transaction_interval;
        destination.match_rows_by(keys.iter().map(|key| key.trim().to_owned()).collect())?;
        let others = Vec::from_iter(sources.iter().map(PathBuf::as_path).chain([target]));
        let rejects = rejects.as_ref().map(|file| rejects_file(&self.catalogue, file, mode, &others)).transpose()?;
        Ok((destination, rejects))
    }

    fn sources(&self, names: &[PathBuf], read: &ReadArguments, target: Option<&Path>) -> Result<Sources> {
        self.part_of_sources(names, read, target, None)
    }

    fn part_of_sources(
        &self,
        names: &[PathBuf],
        read: &ReadArguments,
        target: Option<&Path>,
        part: Option<&Part>,
    ) -> Result<Sources> {
        let format = read.from.as_deref().map(|name| self.catalogue.by_name(name)).transpose().map_err(Error::usage)?;
        if let Some(format) = format.as_ref().filter(|format| !format.reads) {
            return Err(Error::usage(format!("{} has no reader", format.name)));
        }
        let request =
            SourceRequest { catalogue: &self.catalogue, names, format, settings: &read.reader_settings, target };
        let names = Vec::from_iter(names.iter().map(PathBuf::as_path));
        Sources::resolve_part(&self.session, &request, part).map_err(|error| error_without_passwords(error, &names))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.session.release_children();
    }
}

/// `others` are the job's sources and targets.
pub(crate) fn rejects_file(catalogue: &Catalogue, file: &Path, mode: Mode, others: &[&Path]) -> Result<Destination> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if others.iter().any(|other| identity(other) == identity(file)) {
        return Err(Error::usage("the rejects need a file of their own").in_file(file));
    }
    Destination::resolve(catalogue, file, None, &[], mode)
        .map_err(|error| error.reworded(|message| format!("--rejects: {message}")))
}
