use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{KeyIndex, Keys};
use schemars::JsonSchema;
use serde::Deserialize;

/// Parts the first feature with each key from the later ones.
///
/// It is not blocking, and holds each distinct key in memory. Missing, null and empty are three values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DuplicateFilter {
    /// The attributes that make the key.
    keys: Vec<AttributePath>,
    /// Compares each feature only with the one before it, which takes no memory.
    #[serde(default)]
    consecutive_groups: bool,
}

impl Transformer for DuplicateFilter {
    const NAME: &str = "DuplicateFilter";
    const OUTPUTS: &[&str] = &["Unique", "Duplicate"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.keys.is_empty() { Err(mistake_in("keys", "name at least one attribute")) } else { Ok(()) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.keys.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for DuplicateFilter {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, _: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Filtering { settings: self, seen: KeyIndex::default(), last: None }))
    }
}

struct Filtering {
    settings: Arc<DuplicateFilter>,
    seen: KeyIndex,
    last: Option<Vec<u8>>,
}

impl State for Filtering {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let keys = Keys::of_groups(&table, &self.settings.keys)?;
        let are_new = if self.settings.consecutive_groups {
            let befores = [self.last.as_deref()].into_iter().chain(keys.iter().map(Some));
            let are_new = keys.iter().zip(befores).map(|(key, before)| Some(key) != before).collect();
            self.last = keys.iter().next_back().map(<[u8]>::to_vec).or(self.last.take());
            are_new
        } else {
            keys.iter().map(|key| self.seen.insert(key).1).collect()
        };
        out.split(table, &are_new, [0, 1])
    }
}
