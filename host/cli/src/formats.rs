//! `geoferry formats`.

use std::sync::Arc;

use clap::Args;
use geoferry_catalogue::{Catalogue, Direction, Format, Setting, SettingKind};
use geoferry_data::{Error, Result};
use geoferry_formats::{Dataset, ReaderSupport, Session, SessionOptions, WriterSupport, check_library};
use geoferry_jobs::CommonArguments;
use serde_json::{Value, json};

use crate::terminal::{self, aligned};

#[derive(Args)]
pub struct Arguments {
    /// A format's name or extension. Its library is loaded, to see that it works
    name: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(common: &CommonArguments, arguments: &Arguments) -> Result<()> {
    let catalogue = common.catalogue(crate::program_folder().as_deref())?;
    let Some(name) = &arguments.name else { return list(&catalogue, arguments.json) };
    let format = catalogue.by_name(name).map_err(Error::usage)?;
    terminal::print(&if arguments.json { vec![format!("{:#}", format_json(&format))] } else { describe(&format) })?;
    if format.python_module.is_some() {
        return check_module(common, format);
    }
    directions(&format).try_for_each(|direction| check_library(&format, direction))
}

/// Only making a reader and a writer shows that there is a Python, and that the module works in it.
fn check_module(common: &CommonArguments, format: Arc<Format>) -> Result<()> {
    let (program, python) = (crate::program(), common.python.clone());
    let session = Session::new(SessionOptions { threads: Some(1), program, python, ..SessionOptions::default() })?;
    directions(&format).try_for_each(|direction| {
        let settings = format.resolve_settings(direction, &[]).map_err(Error::usage)?;
        let dataset = Dataset { settings, ..Dataset::new(format.clone(), format.db_file.clone()) };
        match direction {
            Direction::Read => ReaderSupport::of(&session, &dataset).map(drop),
            Direction::Write => WriterSupport::of(&session, &dataset).map(drop),
        }
    })
}

fn directions(format: &Format) -> impl Iterator<Item = Direction> {
    [Direction::Read, Direction::Write].into_iter().filter(|direction| format.supports(*direction))
}

fn list(catalogue: &Catalogue, as_json: bool) -> Result<()> {
    catalogue.problems().iter().for_each(|problem| terminal::say(&format!("warning: {problem}")));
    let mut formats = catalogue.formats().to_vec();
    if formats.is_empty() {
        return Err(Error::io(catalogue.how_to_get_formats().join("\n")));
    }
    formats.sort_by(|one, other| one.name.cmp(&other.name));
    if as_json {
        return terminal::print(&[format!("{:#}", Value::from_iter(formats.iter().map(|format| format_json(format))))]);
    }
    let mut rows = vec![["NAME", "FORMAT", "CAN", "EXTENSIONS"].map(String::from)];
    for format in &formats {
        rows.push([format.name.clone(), format.long_name.clone(), abilities(format), format.extensions.join(", ")]);
    }
    terminal::print(&aligned("", &rows))
}

fn abilities(format: &Format) -> String {
    if format.library().is_err() {
        return "(broken)".into();
    }
    let verb = |direction| if direction == Direction::Read { "read" } else { "write" };
    Vec::from_iter(directions(format).map(verb)).join(", ")
}

fn describe(format: &Format) -> Vec<String> {
    let facts = [
        ["can:".to_owned(), abilities(format)],
        ["also called:".to_owned(), format.aliases.join(", ")],
        ["extensions:".to_owned(), format.extensions.join(", ")],
        ["library:".to_owned(), format.library().map(|path| path.display().to_string()).unwrap_or_default()],
    ];
    let mut lines = vec![format!("{}: {}", format.name, format.long_name)];
    lines.extend(aligned("  ", &Vec::from_iter(facts.into_iter().filter(|[_, value]| !value.is_empty()))));
    for direction in directions(format) {
        let heading = if direction == Direction::Read { "Reader settings (-r" } else { "Writer settings (-w" };
        let settings = format.metafile.settings(direction);
        lines.push(format!("\n{heading} KEY=VALUE):{}", if settings.is_empty() { " none" } else { "" }));
        lines.extend(settings.iter().flat_map(describe_setting));
    }
    lines.extend(describe_map("Attribute types", format.metafile.type_map.pairs()));
    lines.extend(describe_map("Geometries", format.metafile.geometry_map.pairs().iter().cloned()));
    lines
}

/// A line for each of the format's names, with all of FME's that it is paired with.
fn describe_map(heading: &str, pairs: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut rows: Vec<[String; 2]> = Vec::new();
    for (native, fme) in pairs {
        match rows.iter_mut().find(|row| row[0] == native) {
            Some(row) => row[1] = format!("{}, {fme}", row[1]),
            None => rows.push([native, fme]),
        }
    }
    if rows.is_empty() { Vec::new() } else { [vec![format!("\n{heading}, and FME's:")], aligned("  ", &rows)].concat() }
}

fn describe_setting(setting: &Setting) -> [String; 2] {
    let values = match &setting.kind {
        SettingKind::Choice(choices) => choices.join("|"),
        SettingKind::Flag => "yes|no".into(),
        other => kind_name(other).to_uppercase(),
    };
    let default = shown_default(setting).map(|default| format!("  [default: {default}]")).unwrap_or_default();
    [format!("  {}={values}{default}", setting.name), format!("      {}", setting.label)]
}

fn shown_default(setting: &Setting) -> Option<&str> {
    setting.default.as_deref().filter(|default| !default.is_empty() && setting.kind != SettingKind::Password)
}

fn kind_name(kind: &SettingKind) -> &'static str {
    match kind {
        SettingKind::Text => "text",
        SettingKind::Integer => "integer",
        SettingKind::Float => "number",
        SettingKind::Choice(_) => "choice",
        SettingKind::Flag => "flag",
        SettingKind::Password => "password",
    }
}

fn format_json(format: &Format) -> Value {
    let setting = |setting: &Setting| {
        json!({
            "name": setting.name,
            "help": setting.label,
            "type": kind_name(&setting.kind),
            "choices": if let SettingKind::Choice(choices) = &setting.kind { Some(choices) } else { None },
            "default": shown_default(setting),
        })
    };
    let settings = |direction| Value::from_iter(format.metafile.settings(direction).iter().map(setting));
    let pair = |(native, fme): (String, String)| json!({ "native": native, "fme": fme });
    json!({
        "name": format.name,
        "long_name": format.long_name,
        "aliases": format.aliases,
        "extensions": format.extensions,
        "reads": format.reads,
        "writes": format.writes,
        "library": format.library().ok().map(|path| path.to_string_lossy()),
        "problem": format.library().err().map(|problem| problem.to_string()),
        "reader_settings": settings(Direction::Read),
        "writer_settings": settings(Direction::Write),
        "types": Value::from_iter(format.metafile.type_map.pairs().map(pair)),
        "geometries": Value::from_iter(format.metafile.geometry_map.pairs().iter().cloned().map(pair)),
    })
}
