//! What `run`, `check` and `exchange` are given: a workspace or a mapping file.

mod parts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use geoferry_catalogue::{Catalogue, has_extension};
use geoferry_data::{Error, Result};
use geoferry_engine::{Conversion, Counts, RejectsFile, after_publishing};
use geoferry_formats::{LossPolicy, Mode, Session};
use geoferry_graph::{Environment, Graph, Located};
use geoferry_python_transformers::{Interpreter, Outcome};

pub use self::parts::Division;
use crate::arguments::ModeName;
use crate::exchange::{Exchange, SUMMARY};
use crate::log_file::{Ending, LogFile};
use crate::mapping::MappingJob;
use crate::records::Records;
use crate::workspace::{Outside, Workspace, as_one, in_workspace_terms};
use crate::{Job, RunArguments, is_fme_workspace, scripts};

enum Kind {
    Mapping(MappingJob),
    Workspace(Workspace),
}

impl Kind {
    fn load(arguments: &RunArguments, outside: Outside) -> Result<Self> {
        let job = &arguments.job;
        // Whoever asks for one of these counts on it that nothing is overwritten.
        if is_fme_workspace(job) && arguments.mode.is_some_and(|mode| !matches!(mode, ModeName::Replace)) {
            let message = "an FME workspace says itself whether each writer overwrites, so --mode cannot keep a target";
            return Err(Error::usage(format!("{message}; `geoferry import` gives one whose `mode` you can change")));
        }
        if is_fme_workspace(job) || has_extension(job, "toml") {
            Workspace::load(job, outside).map(Self::Workspace)
        } else {
            MappingJob::load(arguments, outside.is_checking).map(Self::Mapping)
        }
    }
}

/// A job that has been read, and whose parameters have their values.
pub struct JobFile {
    kind: Kind,
    arguments: RunArguments,
    delivery_folder: Option<PathBuf>,
    started: Instant,
}

impl JobFile {
    pub fn load(arguments: &RunArguments) -> Result<Self> {
        Self::load_for(arguments, None)
    }

    pub(crate) fn load_for(arguments: &RunArguments, exchange: Option<Exchange>) -> Result<Self> {
        let started = Instant::now();
        let mut arguments = arguments.clone();
        if !arguments.job.exists() {
            let paths = arguments.paths(Path::new(""), is_fme_workspace(&arguments.job));
            arguments.job = paths.locate(&arguments.job.to_string_lossy())?;
        }
        if is_fme_workspace(&arguments.job) {
            // The command line that FME's editor suggests has this macro in its values.
            let folder = std::path::absolute(&arguments.job)?.with_file_name("").display().to_string();
            arguments.macros.iter_mut().for_each(|(_, value)| *value = value.replace("$(FME_MF_DIR)", &folder));
        }
        let records = Records::new(&arguments.records, &arguments.job, started)?;
        let (metadata, delivery_folder) = exchange.map(|own| (own.metadata, own.output_folder)).unzip();
        let given = arguments.macros.clone();
        let outside = Outside { given, metadata, passes_over_unknown: arguments.is_inner, ..Outside::default() };
        let error = match Kind::load(&arguments, outside) {
            Ok(kind) => return Ok(Self { kind, arguments, delivery_folder, started }),
            Err(error) => error,
        };
        // An earlier run's log must not go on saying that all is well.
        if let Ok(Some(log)) = begin_log(&arguments, None, started) {
            let ((counts, by_feature_type), graph) = (Default::default(), records.graph());
            drop(log.end(&Ending {
                outcome: Err(&error),
                counts,
                by_feature_type,
                graph,
                notices: &[],
                messages: &[],
            }));
        }
        Err(records.write_failure(error, Counts::default(), &[]))
    }

    /// All that is wrong with a job whatever its data. It opens no dataset, and parameters need no values.
    pub fn check(job: &Path, given: &[(String, String)], catalogue: &Catalogue) -> Vec<Error> {
        let arguments = RunArguments { job: job.to_owned(), macros: given.to_vec(), ..RunArguments::default() };
        match Kind::load(&arguments, Outside { given: given.to_vec(), is_checking: true, ..Outside::default() }) {
            Ok(Kind::Workspace(workspace)) => workspace.graph(catalogue).err().unwrap_or_default(),
            Ok(Kind::Mapping(mapping)) => mapping.check(catalogue).err().into_iter().collect(),
            Err(error) => vec![error],
        }
    }

    /// The words of a mapping file, expanded and decoded.
    pub fn mapping_words(&self) -> Vec<&str> {
        if let Kind::Mapping(mapping) = &self.kind { mapping.words().collect() } else { Vec::new() }
    }

    pub fn loss_policy(&self) -> LossPolicy {
        let RunArguments { allow_loss, rejects, .. } = &self.arguments;
        match &self.kind {
            Kind::Mapping(mapping) => mapping.loss_policy(),
            Kind::Workspace(workspace) => LossPolicy::new(workspace.allows_loss || *allow_loss, rejects.is_some()),
        }
    }

    pub(crate) fn run(&self, job: &Job) -> Result<Conversion> {
        let session = &job.session;
        let mut records = Records::new(&self.arguments.records, &self.arguments.job, self.started)?;
        let python = Arc::new(Interpreter::new(session, job.cancel_flag()));
        // The name of the log may be a script's to give.
        let scripted = self.with_scripted_values(job, &python);
        let kind = scripted.as_ref().ok().and_then(Option::as_ref).unwrap_or(&self.kind);
        let log = self.log(kind, session)?;
        let (outcome, counts, by_feature_type) = match (&scripted, kind) {
            (Err(error), _) => (Err(error.clone()), Counts::default(), Default::default()),
            (_, Kind::Mapping(mapping)) => match self.run_mapping(mapping, job, &python, log.as_ref()) {
                Ok(Conversion { counts, outputs }) => (Ok(outputs), counts, Default::default()),
                Err(error) => (Err(error), Counts::default(), Default::default()),
            },
            (_, Kind::Workspace(workspace)) => {
                for name in &workspace.passed_over {
                    session.warn(&format!("there is no parameter {name}, so its value is not used"), 0);
                }
                let environment = Arc::new(self.environment(workspace, job, &records, &python));
                let outcome = self.run_workspace(workspace, &environment, &python, &mut records, log.as_ref());
                session.reword_notices(in_workspace_terms);
                (outcome, Workspace::counts(&environment), environment.totals.by_feature_type())
            }
        };
        let (notices, messages) = (&session.notices(), &python.take_messages());
        let conversion = records.write(outcome, counts, notices);
        let outcome = conversion.as_ref().map(|conversion| &conversion.outputs[..]);
        let ending = Ending { outcome, counts, by_feature_type, graph: records.graph(), notices, messages };
        let logged = log.map_or(Ok(()), |log| log.end(&ending));
        // As in FME, the shut-down script finds the results in place and the log complete.
        let ended = end_scripts(&python, &ending, session);
        let conversion = conversion?;
        logged.and(ended).map_err(|error| after_publishing(error, &conversion.outputs)).map(|()| conversion)
    }

    /// `None` if no parameter has a script. No script runs unless the rest of the workspace is sound and may run too.
    fn with_scripted_values(&self, job: &Job, python: &Interpreter) -> Result<Option<Kind>> {
        match &self.kind {
            Kind::Workspace(workspace) if workspace.waits_for_scripts() => {
                self.allowed_graph(workspace, &job.catalogue)?;
                workspace.with_scripted_values(&self.arguments, python).map(Kind::Workspace).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn allowed_graph(&self, workspace: &Workspace, formats: &Catalogue) -> Result<Graph> {
        let graph = workspace.graph(formats).map_err(|mistakes| as_one(&mistakes))?;
        let names = [workspace.script_names(), scripts::names_in(&graph)].concat();
        scripts::check_allowed(&names, self.arguments.allow_scripts).map(|()| graph)
    }

    fn run_mapping(
        &self,
        mapping: &MappingJob,
        job: &Job,
        python: &Interpreter,
        log: Option<&LogFile>,
    ) -> Result<Conversion> {
        let own = mapping.scripts()?;
        if !own.names().is_empty() {
            mapping.check(&job.catalogue)?;
            scripts::check_allowed(&own.names(), self.arguments.allow_scripts)?;
            python.begin(mapping.surroundings(log.map(|log| log.path.clone()))?, own)?;
        }
        mapping.run(&job.catalogue, &job.session)
    }

    /// A workspace in a read-only folder can still run, so only a log that the user asks for must be written.
    fn log(&self, kind: &Kind, session: &Session) -> Result<Option<LogFile>> {
        let workspace = if let Kind::Workspace(workspace) = kind { Some(workspace) } else { None };
        match begin_log(&self.arguments, workspace, self.started) {
            Err(error) if self.arguments.log_file.is_none() => {
                session.warn(&format!("there is no log, unless --log-file names another: {error}"), 0);
                Ok(None)
            }
            outcome => outcome,
        }
    }

    fn environment(
        &self,
        workspace: &Workspace,
        job: &Job,
        records: &Records<'_>,
        python: &Arc<Interpreter>,
    ) -> Environment {
        let paths = self.arguments.paths(&workspace.folder, workspace.windows_paths);
        let mut environment = Environment::new(job.session.clone(), job.catalogue.clone(), paths, self.mode());
        environment.allows_scripts = self.arguments.allow_scripts;
        environment.python = Some(python.clone());
        environment.job_runner = Some(job.runner(self.arguments.clone()));
        environment.on_rejected = workspace.on_rejected;
        environment.observer = records.observer();
        environment.delivery_folder.clone_from(&self.delivery_folder);
        environment.part.clone_from(&self.arguments.part);
        environment
    }

    fn run_workspace(
        &self,
        workspace: &Workspace,
        environment: &Arc<Environment>,
        python: &Interpreter,
        records: &mut Records<'_>,
        log: Option<&LogFile>,
    ) -> Result<Vec<PathBuf>> {
        let graph = Arc::new(self.allowed_graph(workspace, &environment.formats)?);
        records.show(&workspace.title, &graph);
        let rejects = self.arguments.rejects.as_deref();
        let rejects_file = rejects.map(|file| {
            let destination = crate::job::rejects_file(&environment.formats, file, self.mode(), &[])?;
            RejectsFile::new(&environment.session, destination)
        });
        let summary = self.delivery_folder.as_ref().map(|folder| folder.join(SUMMARY));
        let own = [rejects, summary.as_deref(), log.map(|log| log.path.as_path())];
        let apart = Vec::from_iter(records.files().chain(own.into_iter().flatten()));
        let rejects_file = rejects_file.transpose()?;
        if scripts::has_python(&graph) || !workspace.scripts.names().is_empty() {
            python.begin(workspace.surroundings(log.map(|log| log.path.clone())), workspace.scripts.clone())?;
        }
        workspace.run(&graph, environment, rejects_file, &apart)
    }

    fn mode(&self) -> Mode {
        self.arguments.mode.unwrap_or_default().into()
    }
}

/// Without a `workspace`, the job is a mapping file or could not be read.
fn begin_log(arguments: &RunArguments, workspace: Option<&Workspace>, started: Instant) -> Result<Option<LogFile>> {
    let job = &arguments.job;
    let path = match (&arguments.log_file, workspace.and_then(|own| Some((own, own.log_file.as_ref()?)))) {
        (Some(path), _) => path.clone(),
        // The runs of the other parts would write over it.
        (None, _) if arguments.part.is_some() => return Ok(None),
        (None, Some((own, Located(name)))) => arguments.paths(&own.folder, own.windows_paths).locate(name)?,
        (None, None) if is_fme_workspace(job) && job.is_file() => job.with_extension("log"),
        (None, None) => return Ok(None),
    };
    // Nobody knows whether a workspace that cannot be read wants its earlier runs kept.
    let appends = workspace.map_or(is_fme_workspace(job), |own| own.log_append);
    // Nor which of its parameters are passwords.
    let all_values = || arguments.macros.iter().map(|(_, value)| value.clone()).collect();
    let secrets = workspace.map_or_else(all_values, Workspace::secrets);
    let given = Vec::from_iter(arguments.macros.iter().map(|(name, _)| name.as_str()));
    LogFile::begin(&path, appends, job, &given, secrets, started).map(Some)
}

/// A job that has failed keeps its own error, so that of its shut-down script is only a warning.
fn end_scripts(python: &Interpreter, ending: &Ending<'_>, session: &Session) -> Result<()> {
    let Ending { outcome, counts, by_feature_type: [read_by_type, written_by_type], .. } = ending;
    // A run that fails publishes nothing.
    let (written, written_by_type) =
        if outcome.is_ok() { (counts.written, written_by_type) } else { (0, const { &BTreeMap::new() }) };
    let ended =
        python.end(&Outcome { failure: outcome.err(), read: counts.read, written, read_by_type, written_by_type });
    if let (Err(_), Err(error)) = (outcome, &ended) {
        session.warn(&error.to_string(), 0);
    }
    ended
}
