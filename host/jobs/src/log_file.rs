//! A log in FME's layout, which schedulers and people's own scripts read.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use chrono::{Local, NaiveDateTime};
use geoferry_data::{Error, Result};
use geoferry_engine::Counts;
use geoferry_formats::{Notice, path_without_password};
use geoferry_graph::Graph;
use geoferry_python_transformers::Message;

const TIME_FORMAT: &str = "%Y-%m-%d %H:%M:%S|";
const WIDTH: usize = 78;

/// How a run has ended.
pub(crate) struct Ending<'a> {
    pub outcome: Result<&'a [PathBuf], &'a Error>,
    pub counts: Counts,
    /// The numbers read and the numbers written.
    pub by_feature_type: [BTreeMap<String, u64>; 2],
    pub graph: &'a Graph,
    pub notices: &'a [Notice],
    /// What scripts have logged.
    pub messages: &'a [Message],
}

pub(crate) struct LogFile {
    pub path: PathBuf,
    file: File,
    /// The longest first, as one may be part of another.
    secrets: Vec<String>,
    started: Instant,
    last_seconds: f64,
    pending: String,
}

impl LogFile {
    /// `parameters` are the names of those that were given. Their values stay out, as any may be a password.
    pub fn begin(
        path: &Path,
        appends: bool,
        job: &Path,
        parameters: &[&str],
        mut secrets: Vec<String>,
        started: Instant,
    ) -> Result<Self> {
        // Messages may quote them.
        secrets.extend(Vec::from_iter(secrets.iter().map(|secret| {
            let quoted = format!("{secret:?}");
            quoted[1..quoted.len() - 1].to_owned()
        })));
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let file = open(path, appends).map_err(|error| error.in_file(path))?;
        let mut log = Self { path: path.into(), file, secrets, started, last_seconds: 0.0, pending: String::new() };
        log.add("INFORM", &format!("geoferry {}", env!("CARGO_PKG_VERSION")));
        log.add("INFORM", &format!("START - ProcessID: {}", std::process::id()));
        log.tell("INFORM", &format!("Workspace: {}", job.display()));
        if !parameters.is_empty() {
            log.tell("INFORM", &format!("Parameters given: {}", parameters.join(", ")));
        }
        log.flush().map(|()| log)
    }

    pub fn end(mut self, ending: &Ending<'_>) -> Result<()> {
        let Ending { outcome, counts, by_feature_type: [read, written], graph, notices, messages } = ending;
        messages.iter().for_each(|message| self.tell(message.level, &message.text));
        for notice in *notices {
            let count = if notice.count == 0 { String::new() } else { format!(" ({})", notice.count) };
            self.tell(if notice.is_warning { "WARN" } else { "INFORM" }, &format!("{}{count}", notice.text));
        }
        for node in graph.nodes() {
            let ports = node.plan.outputs.iter().enumerate();
            let ports = Vec::from_iter(ports.map(|(port, name)| format!("{name} {}", node.features_out(port))));
            if !ports.is_empty() {
                self.tell("STATS", &format!("{} ({}): {}", node.name, node.plan.type_name, ports.join(", ")));
            }
        }
        let errors = outcome.err().map(Error::to_string);
        let errors = Vec::from_iter(errors.iter().flat_map(|text| text.split("\nerror: ")));
        errors.iter().for_each(|error| self.tell("ERROR", error));
        for output in outcome.unwrap_or_default() {
            self.tell("INFORM", &format!("Wrote {}", path_without_password(output).display()));
        }
        self.summary("Read", read, counts.read);
        // A run that fails publishes nothing.
        let output = if outcome.is_ok() { counts.written } else { 0 };
        self.summary("Written", if outcome.is_ok() { written } else { const { &BTreeMap::new() } }, output);
        let verdict = match errors.len() {
            0 => "was SUCCESSFUL with".to_owned(),
            errors => format!("FAILED with {errors} error(s) and"),
        };
        let warnings = notices.iter().filter(|notice| notice.is_warning).count();
        self.add("INFORM", &format!("Translation {verdict} {warnings} warning(s) ({output} feature(s) output)"));
        self.add("INFORM", &format!("FME Session Duration: {:.1} seconds.", self.started.elapsed().as_secs_f64()));
        self.add("INFORM", &format!("END - ProcessID: {}", std::process::id()));
        self.flush()
    }

    fn summary(&mut self, side: &str, by_type: &BTreeMap<String, u64>, total: u64) {
        let row = |name: &str, count: u64| format!("{name:<width$} {count:>11}", width = WIDTH - 12);
        let border = "=-".repeat(WIDTH / 2);
        self.add("STATS", &border);
        self.add("STATS", format!("{:^WIDTH$}", format!("Features {side} Summary")).trim_end());
        self.add("STATS", &border);
        by_type.iter().for_each(|(name, count)| self.tell("STATS", &row(name, *count)));
        self.add("STATS", &"=".repeat(WIDTH));
        self.add("STATS", &row(&format!("Total Features {side}"), total));
        self.add("STATS", &border);
    }

    /// For text that comes from the job or its data.
    fn tell(&mut self, level: &str, text: &str) {
        let hidden = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"));
        for line in hidden.lines() {
            let words = line.split(' ').map(|word| path_without_password(word.as_ref()).display().to_string());
            self.add(level, &Vec::from_iter(words).join(" ").replace(char::is_control, " "));
        }
    }

    fn add(&mut self, level: &str, line: &str) {
        let (now, seconds) = (Local::now().format(TIME_FORMAT), self.started.elapsed().as_secs_f64());
        let step = seconds - std::mem::replace(&mut self.last_seconds, seconds);
        self.pending += &format!("{now}{seconds:6.1}|{step:5.1}|{level:6}|{line}\n");
    }

    fn flush(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.pending);
        self.file.write_all(text.as_bytes()).map_err(|error| Error::io(error).in_file(&self.path))
    }
}

fn open(path: &Path, appends: bool) -> Result<File> {
    if path.is_file() {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(32).read_to_end(&mut start)).map_err(Error::io)?;
        let start = String::from_utf8_lossy(&start);
        let start = start.trim_start_matches('\u{feff}');
        if !start.is_empty() && NaiveDateTime::parse_and_remainder(start, TIME_FORMAT).is_err() {
            return Err(Error::usage("this file is not a log, and is not written over"));
        }
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io)?;
    OpenOptions::new().create(true).write(true).append(appends).truncate(!appends).open(path).map_err(Error::io)
}
