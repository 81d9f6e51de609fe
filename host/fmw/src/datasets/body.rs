//! Collects the macros and the datasets' directives from the mapping file below the header. Nothing in it is run.

use std::collections::{HashMap, HashSet};

use crate::macros::Macros;

/// Enough for an option's macro that names another, which names a published parameter.
const MOST_LEVELS: usize = 4;
const LONGEST_VALUE: usize = 1 << 20;

/// These repeat what the header says.
const IN_THE_HEADER: &str = "DEF MERGE_DEF DEF_TEMPLATE DATASET COORDINATE_SYSTEM FEATURE_TYPES MAX_FEATURES MIN_FEATURES \
    MAX_FEATURES_PER_FEATURE_TYPE START_FEATURE FANOUT_TYPE FANOUT_KEYWORD FANOUT_DATASET_ORDER FANOUT_EXPRESSION \
    FANOUT_ID_ATTRIBUTE FANOUT_PREFIX FANOUT_SUFFIX GENERATE_FME_BUILD_NUM DYNAMIC_WORKFLOW";

#[derive(Default)]
pub(super) struct Body {
    macros: HashMap<String, String>,
    /// By keyword, each option with its value.
    directives: HashMap<String, Vec<(String, String)>>,
    /// The keywords of the readers whose feature types it routes.
    pub routed: HashSet<String>,
}

impl Body {
    pub fn scan(text: &str, keywords: &[&str]) -> Self {
        let (mut body, mut whole) = (Self::default(), String::new());
        for line in text.lines().filter(|_| !keywords.is_empty()) {
            match line.strip_suffix('\\').filter(|start| start.is_empty() || start.ends_with([' ', '\t'])) {
                Some(start) => whole.push_str(start),
                None => body.add(&(std::mem::take(&mut whole) + line), keywords),
            }
        }
        body
    }

    fn add(&mut self, line: &str, keywords: &[&str]) {
        let (first, rest) = first_word(line);
        let (name, value) = first_word(rest);
        match first {
            "MACRO" => drop(self.macros.insert(name.to_owned(), value.to_owned())),
            "DEFAULT_MACRO" => _ = self.macros.entry(name.to_owned()).or_insert_with(|| value.to_owned()),
            _ => {
                let owners = keywords.iter().filter_map(|own| Some((own, first.strip_prefix(own)?.strip_prefix('_')?)));
                let Some((keyword, option)) = owners.max_by_key(|(keyword, _)| keyword.len()) else { return };
                let option = option.split('{').next().unwrap_or(option);
                self.routed.extend((option == "MERGE_DEF").then(|| (*keyword).to_owned()));
                if !IN_THE_HEADER.split_whitespace().any(|own| own == option) {
                    self.directives
                        .entry((*keyword).to_owned())
                        .or_default()
                        .push((option.to_owned(), rest.to_owned()));
                }
            }
        }
    }

    /// Each value has the body's own macros put in and its quotes taken off. Published parameters stay.
    pub fn directives(&self, keyword: &str, published: &Macros) -> Vec<(String, String)> {
        let expand = |(option, value): &(String, String)| {
            let value = (0..MOST_LEVELS).fold(value.clone(), |value, _| self.expanded(&value, published));
            let bare = value.trim().strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            (option.clone(), bare.unwrap_or(value.trim()).to_owned())
        };
        self.directives.get(keyword).into_iter().flatten().map(expand).collect()
    }

    fn expanded(&self, text: &str, published: &Macros) -> String {
        let mut parts = text.split("$(");
        let mut whole = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let own = part.split_once(')').and_then(|(name, rest)| {
                let name = name.strip_suffix("$encode").unwrap_or(name);
                let is_published = published.values.contains_key(name) || published.refused.contains_key(name);
                Some((self.macros.get(name).filter(|_| !is_published && whole.len() < LONGEST_VALUE)?.as_str(), rest))
            });
            whole.extend(<[&str; 2]>::from(own.unwrap_or(("$(", part))));
        }
        whole
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
