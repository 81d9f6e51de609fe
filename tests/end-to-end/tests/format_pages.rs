//! The settings tables in `docs/formats` say what the plugins' metafiles do. `make docs` regenerates them.
//!
//! A table follows a line such as `<!-- make docs: -r GEOJSON GEOJSONSEQ -->`, which names a direction and formats.

use std::path::PathBuf;
use std::{env, fs};

use geoferry_catalogue::{Catalogue, Direction, Setting, SettingKind};
use geoferry_testkit::project_root;

const DIRECTIONS: [(&str, Direction); 2] = [("-r", Direction::Read), ("-w", Direction::Write)];

fn entries(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(project_root().join(folder)).expect(folder).map(|entry| entry.expect(folder).path()).collect()
}

/// The checkout's metafiles, which may be newer than those in `dist`.
fn catalogue() -> Catalogue {
    Catalogue::scan(&entries("plugins"))
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    entries("docs/formats").into_iter().map(|path| (path.clone(), fs::read_to_string(path).expect("a page in UTF-8")))
}

/// The option and the formats that a marker line names.
fn marker(line: &str) -> Option<(&str, Vec<&str>)> {
    let mut words = line.strip_prefix("<!-- make docs:")?.strip_suffix("-->")?.split_whitespace();
    Some((words.next()?, words.collect()))
}

fn as_code(words: &[impl AsRef<str>]) -> String {
    Vec::from_iter(words.iter().map(|word| format!("`{}`", word.as_ref()))).join(", ")
}

/// `only` are the formats that have the setting, unless all of the table's do.
fn row(setting: &Setting, only: Option<&[&str]>) -> String {
    let values = match (&setting.kind, &setting.range) {
        (SettingKind::Choice(choices), _) => as_code(choices),
        (SettingKind::Flag, _) => as_code(&["yes", "no"]),
        (_, Some(range)) => format!("{} to {}", range.start(), range.end()),
        (SettingKind::Integer, None) => "A whole number".into(),
        (SettingKind::Float, None) => "A number".into(),
        (SettingKind::Text | SettingKind::Password, None) => "Text".into(),
    };
    let default = as_code(setting.default.as_slice());
    let default = if setting.kind == SettingKind::Flag { default.to_lowercase() } else { default };
    let only = only.map(|formats| format!("{} only. ", as_code(formats))).unwrap_or_default();
    let escape = |text: String, mark| text.replace(mark, &format!("\\{mark}"));
    let help = ['\\', '|', '*', '<', '`'].into_iter().fold(setting.label.clone(), escape);
    format!("| `{}` | {values} | {default} | {only}{help} |\n", setting.name).replace("|  |", "| |")
}

fn table(catalogue: &Catalogue, option: &str, formats: &[&str]) -> String {
    let (_, direction) = DIRECTIONS.into_iter().find(|(known, _)| *known == option).expect("-r or -w");
    let mut settings: Vec<(Setting, Vec<&str>)> = Vec::new();
    for name in formats {
        for setting in catalogue.by_name(name).expect(name).metafile.settings(direction) {
            assert!(!setting.label.is_empty(), "{name}'s setting {} has no help", setting.name);
            match settings.iter_mut().find(|(known, _)| known == setting) {
                Some((_, owners)) => owners.push(name),
                None => settings.push((setting.clone(), vec![name])),
            }
        }
    }
    if settings.is_empty() {
        return format!("There are no `{option}` settings.\n");
    }
    let rows = settings.iter().map(|(setting, owners)| row(setting, (owners != formats).then_some(owners)));
    format!("| Setting (`{option}`) | Values | Default | Meaning |\n|---|---|---|---|\n{}", String::from_iter(rows))
}

/// The page with new text between each marker and the next empty line.
fn refreshed(catalogue: &Catalogue, page: &str) -> String {
    let (mut lines, mut fresh) = (page.lines().peekable(), String::new());
    while let Some(line) = lines.next() {
        fresh.extend([line, "\n"]);
        if let Some((option, formats)) = marker(line) {
            fresh += &table(catalogue, option, &formats);
            while lines.next_if(|old| !old.is_empty()).is_some() {}
        }
    }
    fresh
}

#[test]
fn committed_settings_tables_are_current() {
    let catalogue = catalogue();
    for (path, page) in pages() {
        let fresh = refreshed(&catalogue, &page);
        if fresh != page && env::var_os("GEOFERRY_UPDATE_DOCS").is_some_and(|value| value == "1") {
            fs::write(&path, &fresh).expect("a writable page");
        }
        let committed = fs::read_to_string(&path).unwrap_or_default();
        assert!(committed == fresh, "{} is out of date: run make docs", path.display());
    }
}

#[test]
fn every_format_has_a_page_with_its_settings_its_types_and_what_it_cannot_hold() {
    let (catalogue, pages) = (catalogue(), Vec::from_iter(pages().map(|(_, page)| page)));
    assert!(catalogue.by_name("csv").is_ok(), "the plugins' folders were not found");
    for format in catalogue.formats() {
        for (option, _) in DIRECTIONS.into_iter().filter(|(_, direction)| format.supports(*direction)) {
            let is_its_table = |(own, formats): (&str, Vec<&str>)| own == option && formats.contains(&&*format.name);
            let page = pages.iter().find(|page| page.lines().filter_map(marker).any(is_its_table));
            let page = page.unwrap_or_else(|| panic!("no page has the {option} settings of {}", format.name));
            for topic in ["types", "cannot hold"] {
                let is_about = |line: &str| line.starts_with("##") && line.to_lowercase().ends_with(topic);
                assert!(
                    page.lines().any(is_about),
                    "the page of {} has no heading that ends in {topic:?}",
                    format.name
                );
            }
        }
    }
}
