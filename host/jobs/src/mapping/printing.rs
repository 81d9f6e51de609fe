//! The mapping file that a `convert` amounts to.

use std::path::PathBuf;

use clap::ValueEnum;
use geoferry_catalogue::syntax::{decode, encode};
use geoferry_catalogue::{Catalogue, Direction, Format, SettingKind};
use geoferry_data::{Error, Result};
use geoferry_engine::Destination;
use geoferry_formats::path_without_password;

use super::parties::GENERIC;
use super::{ALLOW_LOSS, REJECTS};
use crate::ConvertArguments;
use crate::arguments::TargetArguments;

/// Its lines. No dataset is opened.
pub fn mapping_file_of(arguments: &ConvertArguments, catalogue: &Catalogue) -> Result<Vec<String>> {
    let ConvertArguments { target, read, .. } = arguments;
    let TargetArguments { to, mode, writer_settings, fan_out, transaction_interval, keys, rejects } = target;
    let (sources, target) = arguments.sources_and_target()?;
    if read.query()?.bbox.is_some_and(|bbox| [bbox.min_x, bbox.min_y, bbox.max_x, bbox.max_y] == [0.0; 4]) {
        return Err(Error::unsupported("a mapping file cannot say --bbox 0,0,0,0, which there means no envelope"));
    }
    let destination = Destination::resolve(catalogue, target, to.as_deref(), writer_settings, (*mode).into())?;
    let of_path = |path: &PathBuf| catalogue.by_path(path, Direction::Read).ok().filter(|_| !path.is_dir());
    let format = match &read.from {
        Some(name) => Some(catalogue.by_name(name).map_err(Error::usage)?),
        None => of_path(&sources[0])
            .filter(|first| sources.iter().all(|path| of_path(path).is_some_and(|own| own.name == first.name))),
    };
    let reader_type = format.as_ref().map_or(GENERIC, |format| &format.name);
    if let Some(format) = &format {
        format.resolve_settings(Direction::Read, &read.reader_settings).map_err(Error::usage)?;
    }

    let mut reader = Section::new("READER", reader_type, format!("{reader_type}_1"));
    reader.add_datasets("SourceDataset", sources);
    reader.add_settings(format.as_deref(), Direction::Read, &read.reader_settings);
    reader.add("IDs", &read.layers);
    reader.add("COORDINATE_SYSTEM", &read.from_crs);
    reader.add(
        "SEARCH_ENVELOPE",
        read.bbox.iter().flat_map(|it| [it.min_x, it.min_y, it.max_x, it.max_y]).map(|n| n.to_string()),
    );
    reader.add("WHERE_CLAUSE", &read.condition);
    reader.add("MERGED_FEATURE_TYPE", read.merge.as_deref().or(read.no_merge.then_some("")));
    reader.add("SOURCE_COLUMN", &read.source_column);
    reader.add("SQL_STATEMENT", &read.search.sql);
    reader.add("SEARCH_TYPE", &read.search.search_type);
    read.search.parts.iter().for_each(|(name, value)| reader.add("SEARCH_WITH", [name, value]));

    let written = destination.format();
    // An extension as the type is how a folder's files get that one.
    let as_extension =
        to.as_ref().filter(|to| written.extensions.iter().skip(1).any(|own| own.eq_ignore_ascii_case(to)));
    let number = if written.name == reader_type { 2 } else { 1 };
    let mut writer =
        Section::new("WRITER", as_extension.unwrap_or(&written.name), format!("{}_{number}", written.name));
    writer.add_datasets("DestDataset", std::slice::from_ref(target));
    writer.add_settings(Some(written), Direction::Write, writer_settings);
    writer.add(
        "WRITE_MODE",
        mode.to_possible_value().iter().map(|value| value.get_name()).filter(|name| *name != "create"),
    );
    writer.add("COORDINATE_SYSTEM", &read.to_crs);
    writer.add("KEY_COLUMNS", keys.iter().map(|key| key.trim()));
    writer.add("FANOUT_ATTRIBUTE", fan_out);
    writer.add("TRANSACTION_INTERVAL", transaction_interval.map(|rows| rows.to_string()));

    if let Some(names) = read.selected() {
        let section = if fan_out.is_some() { &mut writer } else { &mut reader };
        section.add("SELECT_COLUMNS", if names.is_empty() { vec![String::new()] } else { names });
    }
    let rejects = rejects.iter().map(|file| format!("{REJECTS} {}", spelled(&file.to_string_lossy())));
    let loss = Vec::from_iter(read.allow_loss.then(|| format!("{ALLOW_LOSS} yes")).into_iter().chain(rejects));
    let loss = Some(loss).filter(|lines| !lines.is_empty());
    Ok(Vec::from_iter([reader.lines, writer.lines].into_iter().chain(loss)).join(&String::new()))
}

struct Section {
    keyword: String,
    lines: Vec<String>,
}

impl Section {
    fn new(role: &str, type_name: &str, keyword: String) -> Self {
        Self {
            lines: vec![format!("{role}_TYPE {}", spelled(type_name)), format!("{role}_KEYWORD {keyword}")],
            keyword,
        }
    }

    /// Adds no line if there are no values.
    fn add(&mut self, suffix: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let words = Vec::from_iter(values.into_iter().map(|value| spelled(value.as_ref())));
        if !words.is_empty() {
            self.lines.push(format!("{} {}", spelled(&format!("{}_{suffix}", self.keyword)), words.join(" ")));
        }
    }

    /// A URL with a password becomes a macro, so that it is not in the file.
    fn add_datasets(&mut self, macro_name: &str, paths: &[PathBuf]) {
        let word = |(path, number): (&PathBuf, usize)| match path_without_password(path) == *path {
            true => spelled(&path.to_string_lossy()),
            false if paths.len() == 1 => format!("\"$({macro_name})\""),
            false => format!("\"$({macro_name}_{number})\""),
        };
        self.lines.push(format!(
            "{}_DATASET {}",
            self.keyword,
            Vec::from_iter(paths.iter().zip(1..).map(word)).join(" ")
        ));
    }

    /// A password becomes a macro, so that it is not in the file.
    fn add_settings(&mut self, format: Option<&Format>, direction: Direction, settings: &[(String, String)]) {
        for (name, value) in settings {
            let mut declared = format.iter().flat_map(|format| format.metafile.settings(direction));
            match declared.find(|setting| setting.name.eq_ignore_ascii_case(name)) {
                Some(secret) if secret.kind == SettingKind::Password => {
                    self.lines.push(format!("{0}_{1} \"$({0}_{1})\"", self.keyword, secret.name));
                }
                Some(setting) => self.add(&setting.name, [value]),
                None => self.add(name, [value]),
            }
        }
    }
}

/// The word as a mapping file must have it to give it back unchanged.
fn spelled(word: &str) -> String {
    let (hides_escape, hides_macro, hides_end) = (decode(word) != word, word.contains("$("), word.ends_with('\\'));
    let encoded = encode(word, |letter| match letter {
        '"' => true,
        '<' => hides_escape,
        '$' => hides_macro,
        '\\' => hides_end,
        _ => letter.is_control(),
    });
    if encoded.is_empty() || encoded.contains(char::is_whitespace) { format!("\"{encoded}\"") } else { encoded }
}
