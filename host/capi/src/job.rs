//! What stands behind a `GeoferryJob`.

mod parts;

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use clap::{Args, Parser};
use geoferry_data::{Error, ErrorKind, Result};
use geoferry_formats::{LossPolicy, SessionOptions};
use geoferry_jobs::{
    CommonArguments, ConvertArguments, Job, JobFile, ReadArguments, RunArguments, WriteArguments, conversion_json,
    notices_json, survey_json,
};
use serde_json::{Value, json};

use crate::batches::Batches;
use crate::incoming::Incoming;
use crate::interrupt::Watch;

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

#[derive(Args)]
struct LayerArguments {
    #[command(flatten)]
    whole: SourceArguments,
    /// One of the parts that `geoferry_divide` has made of the same sources and options
    #[arg(long, value_name = "TEXT")]
    part: Option<String>,
}

#[derive(Args)]
struct StreamArguments {
    #[command(flatten)]
    write: WriteArguments,
    /// The column that is the geometry, or `none`
    #[arg(long, value_name = "COLUMN")]
    geometry: Option<String>,
}

fn parse<T: Args>(arguments: &[String]) -> Result<Line<T>> {
    Line::try_parse_from(arguments)
        .map_err(|error| Error::usage(error.to_string().trim_start_matches("error: ").trim_end()))
}

#[derive(Default)]
pub struct GeoferryJob {
    cancel: Arc<AtomicBool>,
    interrupts: OnceLock<Watch>,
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

fn error_json(error: &Error, is_interrupted: bool) -> Value {
    let kind = match error.kind() {
        // Whatever else the interrupt has reached, such as the maker of a stream, fails in words of its own.
        _ if is_interrupted => "cancelled",
        ErrorKind::Data => "data",
        ErrorKind::Io => "io",
        ErrorKind::Usage => "usage",
        ErrorKind::Unsupported => "unsupported",
        ErrorKind::Loss => "loss",
        ErrorKind::Cancelled => "cancelled",
        _ => "bug",
    };
    let at = error.position();
    json!({
        "kind": kind,
        "message": error.message(),
        "file": at.file.as_ref().map(|file| file.to_string_lossy()),
        "layer": at.layer,
        "line": at.line,
        "character": at.character,
        "row": at.row,
        "byte": at.byte_offset,
        "column": at.column,
    })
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
        let mut results = self.results();
        if results.error.set(c_string(&error.to_string())).is_ok() {
            results.findings["error"] =
                error_json(&error, self.interrupts.get().is_some_and(|watch| watch.has_seen_one()));
        }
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
        let Line { own: LayerArguments { whole: SourceArguments { sources, read }, part }, common } = parse(arguments)?;
        let job = self.start(&common, read.loss_policy())?;
        Batches::new(part.map_or_else(|| job.stream(&sources, &read), |part| job.stream_part(&sources, &read, &part))?)
    }

    pub fn write(&self, arguments: &[String], stream: FFI_ArrowArrayStream) -> Result<()> {
        let Line { own: StreamArguments { write, geometry }, common } = parse(arguments)?;
        let job = self.start(&common, write.loss_policy())?;
        let open = |layer| Incoming::open(stream, layer, geometry.as_deref(), |text| job.warn(text, 0));
        let conversion = job.write(&write, open)?;
        self.results().findings = conversion_json(&conversion);
        Ok(())
    }

    pub fn cancel_on_interrupt(&self) {
        self.interrupts.get_or_init(|| Watch::start(&self.cancel));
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
