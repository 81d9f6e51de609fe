//! The files that tell how a run went: `--stats` and `--report`.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use geoferry_data::{Error, Result};
use geoferry_engine::{Conversion, Counts, after_publishing};
use geoferry_formats::Notice;
use geoferry_graph::{Graph, Observer};
use geoferry_report::{Recorder, RunSummary, stats_json};

/// What tells such a file from one that must not be written over.
const STATS_MARK: &str = "{\n  \"success\": ";
const REPORT_MARK: &str = "<!DOCTYPE html>";
pub(crate) const MAP_MARK: &str = "<svg class=\"map\"";

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct RecordArguments {
    /// Write the count at every port and the time of every node, also if the job fails
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,

    /// Write a page with the graph, its counts, sample rows and maps, also if the job fails
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

pub(crate) struct Records<'a> {
    files: &'a RecordArguments,
    title: String,
    graph: Arc<Graph>,
    recorder: Arc<Recorder>,
    started: Instant,
}

/// Makes sure, before there is anything to lose, that the file can be written and is absent or of its kind.
pub(crate) fn claim(path: &Path, mark: &str) -> Result<()> {
    let failed = |error| Error::io(error).in_file(path);
    if path.is_dir() {
        return Err(Error::usage("this is a folder; name a file").in_file(path));
    }
    let mut start = Vec::new();
    if path.is_file() {
        fs::File::open(path).and_then(|file| file.take(mark.len() as u64).read_to_end(&mut start)).map_err(failed)?;
    }
    if !mark.as_bytes().starts_with(&start) {
        return Err(Error::usage("this file holds something else, and is not written over; name another").in_file(path));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)
}

pub(crate) fn save(path: &Path, mark: &str, text: &str) -> Result<()> {
    claim(path, mark).and_then(|()| fs::write(path, text).map_err(|error| Error::io(error).in_file(path)))
}

impl<'a> Records<'a> {
    pub fn new(files: &'a RecordArguments, job: &Path, started: Instant) -> Result<Self> {
        files.stats.iter().try_for_each(|file| claim(file, STATS_MARK))?;
        files.report.iter().try_for_each(|file| claim(file, REPORT_MARK))?;
        let title = job.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            files,
            title,
            graph: Arc::new(Graph::new(Vec::new(), Vec::new())?),
            recorder: Arc::default(),
            started,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        [&self.files.stats, &self.files.report].into_iter().filter_map(Option::as_deref)
    }

    pub fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.files.report.as_ref().map(|_| self.recorder.clone() as _)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn show(&mut self, title: &str, graph: &Arc<Graph>) {
        (self.title, self.graph) = (title.to_owned(), graph.clone());
    }

    pub fn write(&self, outcome: Result<Vec<PathBuf>>, counts: Counts, notices: &[Notice]) -> Result<Conversion> {
        let outputs = outcome.map_err(|error| self.write_failure(error, counts, notices))?;
        self.save(&outputs, None, counts, notices).map_err(|error| after_publishing(error, &outputs))?;
        Ok(Conversion { counts, outputs })
    }

    pub fn write_failure(&self, error: Error, counts: Counts, notices: &[Notice]) -> Error {
        match self.save(&[], Some(&error), counts, notices) {
            Ok(()) => error,
            Err(other) => error.reworded(|message| format!("{message}\nerror: {other}")),
        }
    }

    fn save(&self, outputs: &[PathBuf], error: Option<&Error>, counts: Counts, notices: &[Notice]) -> Result<()> {
        let Counts { read, written, filtered, rejected } = counts;
        let counts = [("read", read), ("written", written), ("filtered", filtered), ("rejected", rejected)];
        let time = self.started.elapsed();
        let run = RunSummary { title: &self.title, graph: &self.graph, notices, outputs, error, time, counts };
        self.files.stats.iter().try_for_each(|file| save(file, STATS_MARK, &format!("{:#}\n", stats_json(&run))))?;
        self.files.report.iter().try_for_each(|file| save(file, REPORT_MARK, &self.recorder.html(&run)))
    }
}
