//! What stands behind a `GeoferryJob`.

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use clap::{Args, Parser};
use geoferry_data::{Error, ErrorKind, Result};
use geoferry_formats::{LossPolicy, SessionOptions};
use geoferry_jobs::{
    CommonArguments, ConvertArguments, Job, JobFile, ReadArguments, RunArguments, conversion_json, notices_json,
    survey_json,
};
use serde_json::Value;

use crate::batches::Batches;

#[derive(Parser)]
#[command(name = "geoferry", no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Line<T: Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(Args)]
struct SourceArguments {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadArguments,
}

fn parse<T: Args>(arguments: &[String]) -> Result<Line<T>> {
    Line::try_parse_from(arguments)
        .map_err(|error| Error::usage(error.to_string().trim_start_matches("error: ").trim_end()))
}

#[derive(Default)]
pub struct GeoferryJob {
    cancel: Arc<AtomicBool>,
    job: OnceLock<Job>,
    results: Mutex<Results>,
}

#[derive(Default)]
struct Results {
    has_run: bool,
    error: OnceLock<CString>,
    findings: Value,
    report: CString,
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl GeoferryJob {
    fn results(&self) -> MutexGuard<'_, Results> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the error of `work`, and returns the status for it.
    pub fn run(&self, work: impl FnOnce(&Self) -> Result<()>) -> c_int {
        let outcome = if std::mem::replace(&mut self.results().has_run, true) {
            Err(Error::usage("a job runs once; make another with geoferry_job_new"))
        } else {
            catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
        };
        let Err(error) = outcome else { return 0 };
        self.results().error.get_or_init(|| c_string(&error.to_string()));
        if error.kind() == ErrorKind::Usage { 2 } else { 1 }
    }

    fn start(&self, common: &CommonArguments, loss_policy: LossPolicy) -> Result<&Job> {
        let library = process_path::get_dylib_path().and_then(|path| path.canonicalize().ok());
        let options = SessionOptions { cancel: self.cancel.clone(), ..SessionOptions::default() };
        let job = Job::new(common, loss_policy, library.as_deref().and_then(Path::parent), options)?;
        Ok(self.job.get_or_init(|| job))
    }

    pub fn convert(&self, arguments: &[String]) -> Result<()> {
        let Line { own, common } = parse::<ConvertArguments>(arguments)?;
        let conversion = self.start(&common, own.loss_policy())?.convert(&own)?;
        self.results().findings = conversion_json(&conversion);
        Ok(())
    }

    pub fn run_job_file(&self, arguments: &[String]) -> Result<()> {
        let Line { own, common } = parse::<RunArguments>(arguments)?;
        let file = JobFile::load(&own)?;
        let conversion = self.start(&common, file.loss_policy())?.run(&file)?;
        self.results().findings = conversion_json(&conversion);
        Ok(())
    }

    pub fn info(&self, arguments: &[String]) -> Result<()> {
        let Line { own: SourceArguments { sources, read }, common } = parse(arguments)?;
        let surveys = self.start(&common, read.loss_policy())?.survey(&sources, &read, None)?;
        self.results().findings = survey_json(&surveys);
        Ok(())
    }

    pub fn read(&self, arguments: &[String]) -> Result<Batches> {
        let Line { own: SourceArguments { sources, read }, common } = parse(arguments)?;
        Batches::new(self.start(&common, read.loss_policy())?.stream(&sources, &read)?)
    }

    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }

    pub fn error(&self) -> *const c_char {
        self.results().error.get().map_or(ptr::null(), |error| error.as_ptr())
    }

    pub fn report(&self) -> *const c_char {
        let mut results = self.results();
        let mut report = results.findings.clone();
        report["notices"] = notices_json(&self.job.get().map(Job::notices).unwrap_or_default());
        results.report = c_string(&report.to_string());
        results.report.as_ptr()
    }
}
