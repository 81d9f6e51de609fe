//! Mapping files, `.db` files and metafiles, which share their lines, words and macros.
//!
//! These files name other files and URLs. An input that could reach outside the current folder is passed over.

use std::path::{Path, PathBuf};

use clap::Parser;
use geoferry_catalogue::{Catalogue, Direction, FmeType, Format};
use geoferry_formats::{SessionOptions, check_library};
use geoferry_jobs::{CommonArguments, Job, JobFile, RunArguments};
use memchr::memmem;

use crate::{Target, assert_no_bug, explain, files};

const TOWNS: &str = "name,people,day,x,y\nAlba,1200,2024-02-29,1.5,2\nBrod,,,3,4\n";

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    run: RunArguments,
    #[command(flatten)]
    common: CommonArguments,
}

pub fn target(formats: &Path) -> Target {
    let mut arguments = CommandLine::parse_from(["run", "job.fme", "--macro", "GIVEN=a \"b", "--threads", "1"]);
    arguments.common.format_folders = vec![formats.join("csv"), formats.join("geojson")];
    for format in Catalogue::scan(&arguments.common.format_folders).formats() {
        check_library(format, Direction::Read).expect("the plugin loads");
    }
    Box::new(move |input| {
        if !includes_only_its_part(input) {
            return;
        }
        files::clear();
        match files::write_parts(input, &["job.fme", "own.db", "own.fmf", "part"]) {
            Some("job.fme") => run_job(&arguments),
            Some("own.db") => scan_formats(),
            _ => {}
        }
    })
}

/// Neither kind of file expands macros in the word `INCLUDE`, but quotes may stand in it, and NULs in UTF-16.
fn includes_only_its_part(input: &[u8]) -> bool {
    let text = Vec::from_iter(input.iter().filter(|byte| !b"\"\0".contains(byte)).map(u8::to_ascii_lowercase));
    memmem::find_iter(&text, "include").all(|start| text[start..].starts_with(b"include part\n"))
}

fn stays_in_folder(word: &str) -> bool {
    // A second decoding could make a slash of an escape.
    let has_escape = word.split('<').skip(1).any(|rest| rest.contains('>'));
    !(word.contains(['/', '\\']) || word.contains("..") || word == "-" || has_escape)
}

fn run_job(CommandLine { run, common }: &CommandLine) {
    let mapping = match JobFile::load(run) {
        Ok(mapping) => mapping,
        Err(error) => {
            assert_no_bug(&error);
            return assert!(error.position().file.is_some(), "this names no file: {error}");
        }
    };
    if mapping.mapping_words().into_iter().all(stays_in_folder) {
        files::write("towns.csv", TOWNS.as_bytes());
        let job = Job::new(common, mapping.loss_policy(), None, SessionOptions::default()).expect("a thread");
        match job.run(&mapping) {
            Ok(_) => explain(|| "the job ran".to_owned()),
            Err(error) => assert_no_bug(&error),
        }
    }
}

/// No library is loaded.
fn scan_formats() {
    let catalogue = Catalogue::scan(&[PathBuf::from(".")]);
    catalogue.problems().iter().for_each(|problem| explain(|| problem.to_string()));
    let _ = (catalogue.by_name("own"), catalogue.by_path(Path::new("a.own"), Direction::Read));
    catalogue.formats().iter().for_each(|format| consult(format));
}

/// Asks what the host would.
fn consult(format: &Format) {
    let metafile = &format.metafile;
    for direction in [Direction::Read, Direction::Write] {
        // Each call goes through all the settings.
        for setting in metafile.settings(direction).iter().take(20) {
            let value = setting.default.clone().unwrap_or("1".to_owned());
            if let Ok(settings) = format.resolve_settings(direction, &[(setting.name.clone(), value)]) {
                metafile.source_reader_pairs_with(&settings);
            }
        }
    }
    for (native, fme) in metafile.type_map.pairs().take(20) {
        let [native, fme] = [native, fme].map(|name| name.replace("width", "9").replace("decimal)", "2)"));
        for kind in [metafile.type_map.to_fme(&native), fme.parse::<FmeType>().ok()].into_iter().flatten() {
            metafile.type_map.from_fme(kind);
        }
    }
    for rule in [&metafile.name_rules.attributes, &metafile.name_rules.feature_types] {
        rule.numbered(&rule.conformed(&format.long_name), 10);
    }
}
