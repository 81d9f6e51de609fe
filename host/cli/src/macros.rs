//! Rewrites FME's ways of calling, such as `geoferry JOB --NAME value`, as `geoferry run JOB --macro NAME=value`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;
use geoferry_catalogue::{has_extension, syntax};
use geoferry_data::{Error, Result};
use geoferry_jobs::is_fme_workspace;

const COMMANDS: [&str; 4] = ["run", "check", "exchange", "import"];
const PARAMETER_FILE: &str = "PARAMETER_FILE";
/// They take a value, and concern only FME's console and its viewer.
const FOR_FME_ONLY: [&str; 4] = ["FME_LAUNCH_VIEWER_APP", "LOG_STANDARDOUT", "LOG_TIMINGS", "LOG_FILTER_MASK"];

pub struct Call {
    pub words: Vec<OsString>,
    /// If it is one that takes a job.
    pub command: Option<&'static str>,
    pub job: Option<PathBuf>,
}

/// Puts a file's words in the place of `PARAMETER_FILE FILE`.
pub fn with_parameter_file(mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let start = if words.get(1).is_some_and(|word| word == "run" || word == "exchange") { 2 } else { 1 };
    if words.get(start).is_some_and(|word| word == PARAMETER_FILE) {
        let file = words.get(start + 1).ok_or_else(|| Error::usage("PARAMETER_FILE takes the name of a file"))?;
        let text = fs::read_to_string(file).map_err(|error| Error::io(error).in_file(Path::new(file)))?;
        let own = syntax::words(text.trim_start_matches('\u{feff}'));
        words.splice(start..start + 2, own.into_iter().map(OsString::from));
    }
    Ok(words)
}

pub fn spelled_out(words: Vec<OsString>, mut program: Command) -> Call {
    program.build();
    let mut rest = words.into_iter();
    let mut spelled = Vec::from_iter(rest.next());
    let (mut command, mut job) = (None, None);
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        let option = text.strip_prefix("--").filter(|option| !option.is_empty());
        let (name, has_value) =
            option.map_or(("", false), |option| option.split_once('=').map_or((option, false), |o| (o.0, true)));
        let options = program.find_subcommand(command.unwrap_or("run")).into_iter().flat_map(Command::get_arguments);
        let known = options.into_iter().find(|argument| argument.get_long() == Some(name));
        match (option, known) {
            (Some(_), Some(argument)) => {
                spelled.push(word);
                spelled.extend((argument.get_action().takes_values() && !has_value).then(|| rest.next()).flatten());
            }
            // So that the line which runs a job can check it too.
            (Some(_), None) if command == Some("check") && ["map-path", "allow-scripts"].contains(&name) => {
                drop((name == "map-path" && !has_value).then(|| rest.next()));
            }
            _ if job.is_some() && FOR_FME_ONLY.contains(&option.unwrap_or(&text)) => drop(rest.next()),
            (None, _) if job.is_some() && text == "LOG_FILENAME" => {
                spelled.push("--log-file".into());
                spelled.extend(rest.next());
            }
            (Some(option), None) if command.is_some() => {
                let mut definition = OsString::from(format!("--macro={option}"));
                for value in (!has_value).then(|| rest.next()).flatten().iter() {
                    definition.extend(["=".as_ref(), value.as_os_str()]);
                }
                spelled.push(definition);
            }
            _ if text.starts_with('-') => spelled.push(word),
            _ if command.is_some() => {
                job.get_or_insert_with(|| PathBuf::from(&word));
                spelled.push(word);
            }
            _ if COMMANDS.contains(&text.as_str()) => {
                command = COMMANDS.into_iter().find(|own| *own == text);
                spelled.push(word);
            }
            _ if is_from_fme(Path::new(&word)) || has_extension(Path::new(&word), "toml") => {
                (command, job) = (Some("run"), Some(PathBuf::from(&word)));
                spelled.extend(["run".into(), word]);
            }
            _ => return Call { words: spelled.into_iter().chain([word]).chain(rest).collect(), command, job },
        }
    }
    Call { words: spelled, command, job }
}

impl Call {
    /// Whether whoever calls may look for FME's closing line.
    pub fn is_translation(&self) -> bool {
        let asks_for_help = self.words.iter().any(|word| word == "--help" || word == "-h");
        matches!(self.command, Some("run" | "exchange"))
            && self.job.as_deref().is_some_and(is_from_fme)
            && !asks_for_help
    }
}

fn is_from_fme(job: &Path) -> bool {
    is_fme_workspace(job) || has_extension(job, "fme") || has_extension(job, "fmi")
}
