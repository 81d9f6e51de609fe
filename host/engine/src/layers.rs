//! Which layers are read, and what they are called.

use std::sync::Arc;

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Result};
use geoferry_formats::{Session, read_schema};

use crate::Sources;

const MOST_LISTED: usize = 30;

/// The layers that the user asked for.
#[derive(Clone)]
pub(crate) struct LayerChoice {
    wanted: Vec<String>,
    /// The wanted names that a source is known to have in exactly that letter case.
    exact: Vec<String>,
    may_be_absent: bool,
}

impl LayerChoice {
    pub fn new(wanted: &[String], may_be_absent: bool) -> Self {
        Self { wanted: wanted.to_vec(), exact: Vec::new(), may_be_absent }
    }

    /// Checks the choice against sources that tell their layers cheaply, and gives those that are chosen.
    pub fn resolve(&mut self, session: &Arc<Session>, sources: &Sources) -> Result<Vec<String>> {
        let mut names = stored_names(session, sources, &self.wanted)?;
        self.check_all_found(session, sources, &names)?;
        self.exact = self.wanted.iter().filter(|name| names.contains(name)).cloned().collect();
        names.retain(|name| self.includes(name));
        Ok(names)
    }

    pub fn wanted(&self) -> &[String] {
        &self.wanted
    }

    pub fn includes(&self, layer: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|wanted| self.means(wanted, layer))
    }

    fn means(&self, wanted: &String, layer: &str) -> bool {
        wanted == layer || (!self.exact.contains(wanted) && wanted.to_lowercase() == layer.to_lowercase())
    }

    /// Fails for a wanted layer that is not among those that the readers gave.
    pub fn check_all_found(&self, session: &Arc<Session>, sources: &Sources, given: &[String]) -> Result<()> {
        let absent = self.wanted.iter().find(|wanted| !given.iter().any(|layer| self.means(wanted, layer)));
        let Some(absent) = absent.filter(|_| !self.may_be_absent) else { return Ok(()) };
        // The readers were free to leave out the layers that were not wanted.
        let all = stored_names(session, sources, &[]).ok().filter(|all| !all.is_empty()).unwrap_or(given.to_vec());
        let hint = did_you_mean(absent, all.iter().map(String::as_str));
        let message = format!("there is no layer \"{absent}\"{hint}; the layers are: {}", listed(&all));
        Err(sources.place(Error::data(message)))
    }
}

fn stored_names(session: &Arc<Session>, sources: &Sources, wanted: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for dataset in sources.datasets() {
        let layers = read_schema(session, dataset, wanted).map_err(|error| sources.explain(error))?;
        names.extend(layers.unwrap_or_default().into_iter().map(|layer| layer.name));
    }
    Ok(names)
}

/// The names with commas between them, cut short if they are many.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let first: Vec<&str> = names.iter().take(MOST_LISTED).map(AsRef::as_ref).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=MOST_LISTED => first.join(", "),
        count => format!("{} and {} more", first.join(", "), count - MOST_LISTED),
    }
}
