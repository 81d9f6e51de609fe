//! What `run`, `check` and `exchange` are given: a workspace or a mapping file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_engine::{Conversion, Counts, RejectsFile};
use geoferry_formats::{LossPolicy, Mode, Session};
use geoferry_graph::Environment;

use crate::arguments::ModeName;
use crate::exchange::{Exchange, SUMMARY};
use crate::mapping::MappingJob;
use crate::records::{RecordArguments, Records};
use crate::workspace::{Outside, Workspace, as_one, in_workspace_terms};

/// What `run` takes.
#[derive(Args, Clone, Debug, Default)]
pub struct RunArguments {
    /// A workspace (.toml) or a mapping file (.fme)
    #[arg(value_name = "JOB")]
    pub job: PathBuf,

    /// Set a parameter or define a macro (repeatable); --NAME VALUE does the same
    #[arg(long = "macro", value_name = "NAME=VALUE", value_parser = macro_definition, allow_hyphen_values = true)]
    pub macros: Vec<(String, String)>,

    /// What to do if a target exists, where the job does not say
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(crate) mode: ModeName,

    /// Go on, and count it, where a value would change or a row would go
    #[arg(long)]
    pub allow_loss: bool,

    /// Write rows that would change or go to this file, with the reason, and go on
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,

    #[command(flatten)]
    records: RecordArguments,
}

fn macro_definition(text: &str) -> Result<(String, String), &'static str> {
    crate::values::setting(text).map_err(|_| "a parameter or a macro needs a value, as in --NAME VALUE")
}

enum Kind {
    Mapping(MappingJob),
    Workspace(Workspace),
}

impl Kind {
    fn load(arguments: &RunArguments, outside: Outside) -> Result<Self> {
        let extension = arguments.job.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "toml" => Workspace::load(&arguments.job, outside).map(Self::Workspace),
            "fmw" | "fmwt" | "fmx" => {
                let message = "FME's workspaces are not supported; a job is a .toml workspace or a .fme mapping file";
                Err(Error::unsupported(message).in_file(&arguments.job))
            }
            _ => MappingJob::load(arguments, outside.is_checking).map(Self::Mapping),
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
        let records = Records::new(&arguments.records, &arguments.job, started)?;
        let (metadata, delivery_folder) = exchange.map(|own| (own.metadata, own.output_folder)).unzip();
        match Kind::load(arguments, Outside { given: arguments.macros.clone(), metadata, is_checking: false }) {
            Ok(kind) => Ok(Self { kind, arguments: arguments.clone(), delivery_folder, started }),
            Err(error) => Err(records.write_failure(error, Counts::default(), &[])),
        }
    }

    /// All that is wrong with a job whatever its data. It opens no dataset, and parameters need no values.
    pub fn check(job: &Path, given: &[(String, String)], catalogue: &Catalogue) -> Vec<Error> {
        let arguments = RunArguments { job: job.to_owned(), macros: given.to_vec(), ..RunArguments::default() };
        match Kind::load(&arguments, Outside { given: given.to_vec(), metadata: None, is_checking: true }) {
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

    pub(crate) fn run(&self, catalogue: &Arc<Catalogue>, session: &Arc<Session>) -> Result<Conversion> {
        let mut records = Records::new(&self.arguments.records, &self.arguments.job, self.started)?;
        let (outcome, counts) = match &self.kind {
            Kind::Mapping(mapping) => match mapping.run(catalogue, session) {
                Ok(Conversion { counts, outputs }) => (Ok(outputs), counts),
                Err(error) => (Err(error), Counts::default()),
            },
            Kind::Workspace(workspace) => {
                let folder = self.arguments.job.parent().unwrap_or(Path::new("")).to_owned();
                let mut environment = Environment::new(session.clone(), catalogue.clone(), folder, self.mode());
                environment.on_rejected = workspace.on_rejected;
                environment.observer = records.observer();
                environment.delivery_folder.clone_from(&self.delivery_folder);
                let environment = Arc::new(environment);
                (self.run_workspace(workspace, &environment, &mut records), Workspace::counts(&environment))
            }
        };
        if let Kind::Workspace(_) = self.kind {
            session.reword_notices(in_workspace_terms);
        }
        records.write(outcome, counts, &session.notices())
    }

    fn run_workspace(
        &self,
        workspace: &Workspace,
        environment: &Arc<Environment>,
        records: &mut Records<'_>,
    ) -> Result<Vec<PathBuf>> {
        let graph = Arc::new(workspace.graph(&environment.formats).map_err(|mistakes| as_one(&mistakes))?);
        records.show(&workspace.title, &graph);
        let rejects = self.arguments.rejects.as_deref();
        let rejects_file = rejects.map(|file| {
            let destination = crate::job::rejects_file(&environment.formats, file, self.mode(), &[])?;
            RejectsFile::new(&environment.session, destination)
        });
        let summary = self.delivery_folder.as_ref().map(|folder| folder.join(SUMMARY));
        let apart = Vec::from_iter(records.files().chain(rejects).chain(summary.as_deref()));
        workspace.run(&graph, environment, rejects_file.transpose()?, &apart)
    }

    fn mode(&self) -> Mode {
        self.arguments.mode.into()
    }
}
