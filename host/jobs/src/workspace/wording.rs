//! Suits the engine's messages, which speak of `convert`'s options, to a workspace.

use std::path::Path;
use std::sync::LazyLock;

use geoferry_data::Error;
use geoferry_formats::error_without_passwords;
use geoferry_graph::{Content, Setting};
use regex::{Captures, Regex};

use super::Workspace;

static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s(`])(?:-[rw] ([A-Z_]+)=([^\s,;)`]+)|--(from-crs|to-crs|from|to|layer|key|select|where|merge)(?: ([A-Za-z]+:[0-9]+))?\b)")
        .expect("a valid pattern")
});

fn as_setting(option: &Captures<'_>) -> String {
    let key = match option.get(4).map(|name| name.as_str()) {
        None => return format!("{}settings.{} = \"{}\"", &option[1], &option[2], &option[3]),
        Some("from-crs") => "crs",
        Some("to-crs") => "to_crs",
        Some("from" | "to") => "format",
        Some("layer") => "layers",
        Some(same) => same,
    };
    match option.get(5) {
        Some(value) => format!("{}{key} = \"{}\"", &option[1], value.as_str()),
        None => format!("{}the setting {key}", &option[1]),
    }
}

pub(crate) fn in_workspace_terms(message: &str) -> String {
    OPTION.replace_all(message, as_setting).into_owned()
}

impl Workspace {
    pub(crate) fn for_the_user(&self, error: Error) -> Error {
        let urls = self.urls.get_or_init(|| {
            let mut urls = Vec::new();
            urls_in(&self.parameters.expanded(&self.document, &mut Default::default()), &mut urls);
            urls
        });
        let error = error_without_passwords(error, &Vec::from_iter(urls.iter().map(Path::new)));
        error.reworded(in_workspace_terms)
    }
}

fn urls_in(setting: &Setting, urls: &mut Vec<String>) {
    match &setting.content {
        Content::Text(_) => urls.extend(setting.read::<String>().ok().filter(|text| text.contains("://"))),
        Content::List(items) => items.iter().for_each(|item| urls_in(item, urls)),
        _ => setting.entries().iter().for_each(|entry| urls_in(&entry.value, urls)),
    }
}
