//! Rewrites FME's way of calling, `geoferry JOB --NAME value`, as `geoferry run JOB --macro NAME=value`.

use std::ffi::OsString;
use std::path::Path;

use clap::Command;

const COMMANDS: [&str; 3] = ["run", "check", "exchange"];

/// Also gives the command, if it is one that takes a job.
pub fn spelled_out(words: Vec<OsString>, mut program: Command) -> (Vec<OsString>, Option<&'static str>) {
    program.build();
    let mut rest = words.into_iter();
    let mut spelled = Vec::from_iter(rest.next());
    let mut command = None;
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
            (Some(option), None) if command.is_some() => {
                let mut definition = OsString::from(format!("--macro={option}"));
                for value in (!has_value).then(|| rest.next()).flatten().iter() {
                    definition.extend(["=".as_ref(), value.as_os_str()]);
                }
                spelled.push(definition);
            }
            _ if command.is_some() || text.starts_with('-') => spelled.push(word),
            _ if COMMANDS.contains(&text.as_str()) => {
                command = COMMANDS.into_iter().find(|own| *own == text);
                spelled.push(word);
            }
            _ if is_job(Path::new(&word)) => {
                command = Some("run");
                spelled.extend(["run".into(), word]);
            }
            _ => return (spelled.into_iter().chain([word]).chain(rest).collect(), None),
        }
    }
    (spelled, command)
}

fn is_job(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| ["fme", "fmi", "fmw", "toml"].iter().any(|known| own.eq_ignore_ascii_case(known)))
}
