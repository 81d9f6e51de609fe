//! What is to be checked: the formats at a path, with their settings and samples.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use geoferry_catalogue::{Catalogue, DatasetType, Direction, Format, Problem};
use geoferry_data::{Error, Result};

use crate::RULES;

/// What the user asks for.
#[derive(Clone, Debug)]
pub struct Request {
    /// A folder of plugins, or one's library or `.db` file.
    pub path: PathBuf,
    /// Only the format of this name.
    pub format: Option<String>,
    /// Only these rules and those that they rest on. Empty for all.
    pub rules: Vec<String>,
    pub samples: Vec<PathBuf>,
    pub reader_settings: Vec<(String, String)>,
    pub writer_settings: Vec<(String, String)>,
    /// For each rule.
    pub timeout: Duration,
    /// For formats in Python: the `geoferry` program, and the value of `--python`.
    pub program: Option<PathBuf>,
    pub python: Option<PathBuf>,
}

/// One format under test.
#[derive(Clone)]
pub(crate) struct Subject {
    pub format: Arc<Format>,
    pub reader_settings: Vec<(String, String)>,
    pub writer_settings: Vec<(String, String)>,
    /// The author's own datasets.
    pub samples: Vec<PathBuf>,
}

/// A request whose formats have been found. No library is loaded in the process that makes it.
pub struct Check {
    pub(crate) request: Request,
    pub(crate) subjects: Vec<Subject>,
    /// Faults in `.db` files that left no format to hang them on.
    pub(crate) problems: Vec<Problem>,
}

impl Check {
    pub fn new(request: Request) -> Result<Self> {
        if let Some(unknown) = request.rules.iter().find(|name| RULES.iter().all(|rule| rule.name != *name)) {
            let names = Vec::from_iter(RULES.iter().map(|rule| rule.name)).join(", ");
            return Err(Error::usage(format!("there is no rule \"{unknown}\"; the rules are {names}")));
        }
        let (mut formats, problems) = formats_at(&request.path)?;
        if let Some(name) = &request.format {
            let known = Vec::from_iter(formats.iter().map(|format| format.name.clone())).join(", ");
            formats.retain(|format| format.aliases.iter().chain([&format.name]).any(|n| n.eq_ignore_ascii_case(name)));
            if formats.is_empty() && problems.is_empty() {
                return Err(Error::usage(format!("there is no format {name} there, only {known}")));
            }
        }
        for sample in &request.samples {
            if formats.iter().all(|format| is_on_disk(format)) && !sample.exists() {
                return Err(Error::io("there is no such sample").in_file(sample));
            }
            if formats.len() > 1 && !formats.iter().any(|format| is_dataset_of(format, sample)) {
                return Err(Error::usage("its extension is no format's; choose one with --format").in_file(sample));
            }
        }
        let subjects = formats.iter().map(|format| subject(&request, format, formats.len() == 1));
        Ok(Self { subjects: subjects.collect::<Result<_>>()?, problems, request })
    }
}

fn formats_at(path: &Path) -> Result<(Vec<Arc<Format>>, Vec<Problem>)> {
    let metadata = path.metadata().map_err(|error| Error::io(error).in_file(path))?;
    let absolute = std::path::absolute(path)?;
    let folder = if metadata.is_dir() { &absolute } else { absolute.parent().unwrap_or(&absolute) };
    let catalogue = Catalogue::scan(&[folder.to_owned()]);
    let is_meant = |file: &Path| metadata.is_dir() || file.with_extension("") == absolute.with_extension("");

    let mut formats = catalogue.formats().to_vec();
    let mut problems = catalogue.problems().to_vec();
    problems.retain(|problem| is_meant(&problem.file) && formats.iter().all(|f| f.library().err() != Some(problem)));
    formats.retain(|format| is_meant(&format.db_file) || format.library().is_ok_and(is_meant));
    if formats.is_empty() && problems.is_empty() {
        let lack = if metadata.is_dir() { "the folder has no .db file" } else { "no .db file beside it names it" };
        let example =
            "NAME.db, beside the library NAME, has a line such as NAME|Long name|FILE|BOTH|BOTH|YES|Files%*.ext";
        return Err(Error::data(format!("{lack}; {example}")).in_file(path));
    }
    Ok((formats, problems))
}

fn subject(request: &Request, format: &Arc<Format>, is_alone: bool) -> Result<Subject> {
    let is_open =
        |(key, _): &(String, String)| !request.writer_settings.iter().any(|(k, _)| k.eq_ignore_ascii_case(key));
    let mut writer_settings = Vec::from_iter(own_writer_settings(format).into_iter().filter(is_open));
    writer_settings.extend_from_slice(&request.writer_settings);
    let settings = |direction, given| match format.supports(direction) {
        true => format.resolve_settings(direction, given).map_err(Error::usage),
        false => Ok(Vec::new()),
    };
    let mut samples = request.samples.clone();
    samples.retain(|sample| is_alone || is_dataset_of(format, sample));
    let entries = format.db_file.with_file_name("samples").read_dir().into_iter().flatten().flatten();
    let mut shipped = Vec::from_iter(entries.map(|entry| entry.path()).filter(|path| is_dataset_of(format, path)));
    shipped.sort();
    samples.extend(shipped);
    Ok(Subject {
        format: format.clone(),
        reader_settings: settings(Direction::Read, &request.reader_settings)?,
        writer_settings: settings(Direction::Write, &writer_settings)?,
        samples,
    })
}

/// What the metafile says its writer needs in order to be checked, as `KEY=VALUE` words.
fn own_writer_settings(format: &Format) -> Vec<(String, String)> {
    let words = format.metafile.parameter("CHECK_WRITER_SETTINGS").unwrap_or_default().split_whitespace();
    words.filter_map(|word| word.split_once('=')).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// Whether the format's datasets are files or folders, which a check can make and damage at will.
pub(crate) fn is_on_disk(format: &Format) -> bool {
    !matches!(format.dataset_type, DatasetType::Database | DatasetType::Url | DatasetType::None)
}

fn is_dataset_of(format: &Format, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if path.is_dir() {
        return matches!(format.dataset_type, DatasetType::Folder | DatasetType::FileOrFolder);
    }
    let has_extension = |extension: &String| name.ends_with(&format!(".{extension}"));
    !name.starts_with('.') && (format.extensions.is_empty() || format.extensions.iter().any(has_extension))
}
