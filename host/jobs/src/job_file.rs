//! What `run`, `check` and `exchange` are given: a workspace or a mapping file.

mod parts;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use geoferry_catalogue::{Catalogue, has_extension};
use geoferry_data::{Error, Result};
use geoferry_engine::{Conversion, Counts, RejectsFile, after_publishing};
use geoferry_formats::{LossPolicy, Mode, Session};
use geoferry_graph::{Environment, Graph, Located};

pub use self::parts::Division;
use crate::arguments::ModeName;
use crate::exchange::{Exchange, SUMMARY};
use crate::log_file::{Ending, LogFile};
use crate::mapping::MappingJob;
use crate::records::Records;
use crate::workspace::{Outside, Workspace, as_one, in_workspace_terms};
use crate::{Job, RunArguments, is_fme_workspace};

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
        let outside = Outside { given, metadata, is_checking: false, passes_over_unknown: arguments.is_inner };
        let error = match Kind::load(&arguments, outside) {
            Ok(kind) => return Ok(Self { kind, arguments, delivery_folder, started }),
            Err(error) => error,
        };
        // An earlier run's log must not go on saying that all is well.
        if let Ok(Some(log)) = begin_log(&arguments, None, started) {
            let ((counts, by_feature_type), graph) = (Default::default(), records.graph());
            drop(log.end(&Ending { outcome: Err(&error), counts, by_feature_type, graph, notices: &[] }));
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
        let Job { catalogue, session, .. } = job;
        let mut records = Records::new(&self.arguments.records, &self.arguments.job, self.started)?;
        let log = self.log(session)?;
        let (outcome, counts, by_feature_type) = match &self.kind {
            Kind::Mapping(mapping) => match mapping.run(catalogue, session) {
                Ok(Conversion { counts, outputs }) => (Ok(outputs), counts, Default::default()),
                Err(error) => (Err(error), Counts::default(), Default::default()),
            },
            Kind::Workspace(workspace) => {
                for name in &workspace.passed_over {
                    session.warn(&format!("there is no parameter {name}, so its value is not used"), 0);
                }
                let environment = Arc::new(self.environment(workspace, job, &records));
                let outcome = self.run_workspace(workspace, &environment, &mut records, log.as_ref());
                session.reword_notices(in_workspace_terms);
                (outcome, Workspace::counts(&environment), environment.totals.by_feature_type())
            }
        };
        let notices = &session.notices();
        let conversion = records.write(outcome, counts, notices);
        let outcome = conversion.as_ref().map(|conversion| &conversion.outputs[..]);
        let ending = Ending { outcome, counts, by_feature_type, graph: records.graph(), notices };
        let logged = log.map_or(Ok(()), |log| log.end(&ending));
        let conversion = conversion?;
        logged.map_err(|error| after_publishing(error, &conversion.outputs)).map(|()| conversion)
    }

    /// A workspace in a read-only folder can still run, so only a log that the user asks for must be written.
    fn log(&self, session: &Session) -> Result<Option<LogFile>> {
        let workspace = if let Kind::Workspace(workspace) = &self.kind { Some(workspace) } else { None };
        match begin_log(&self.arguments, workspace, self.started) {
            Err(error) if self.arguments.log_file.is_none() => {
                session.warn(&format!("there is no log, unless --log-file names another: {error}"), 0);
                Ok(None)
            }
            outcome => outcome,
        }
    }

    fn environment(&self, workspace: &Workspace, job: &Job, records: &Records<'_>) -> Environment {
        let paths = self.arguments.paths(&workspace.folder, workspace.windows_paths);
        let mut environment = Environment::new(job.session.clone(), job.catalogue.clone(), paths, self.mode());
        environment.allows_scripts = self.arguments.allow_scripts;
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
        records: &mut Records<'_>,
        log: Option<&LogFile>,
    ) -> Result<Vec<PathBuf>> {
        let graph = Arc::new(workspace.graph(&environment.formats).map_err(|mistakes| as_one(&mistakes))?);
        records.show(&workspace.title, &graph);
        check_scripts(&graph, environment)?;
        let rejects = self.arguments.rejects.as_deref();
        let rejects_file = rejects.map(|file| {
            let destination = crate::job::rejects_file(&environment.formats, file, self.mode(), &[])?;
            RejectsFile::new(&environment.session, destination)
        });
        let summary = self.delivery_folder.as_ref().map(|folder| folder.join(SUMMARY));
        let own = [rejects, summary.as_deref(), log.map(|log| log.path.as_path())];
        let apart = Vec::from_iter(records.files().chain(own.into_iter().flatten()));
        workspace.run(&graph, environment, rejects_file.transpose()?, &apart)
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

/// The nodes of a loop start late, when the job may have done much else.
fn check_scripts(graph: &Graph, environment: &Environment) -> Result<()> {
    graph.nodes().iter().try_for_each(|node| match &node.plan.body {
        Some(body) => check_scripts(body, environment),
        None if node.plan.type_name == "SystemCaller" => environment
            .check_scripts_allowed()
            .map_err(|error| error.reworded(|message| format!("{} (SystemCaller): {message}", node.name))),
        None => Ok(()),
    })
}
