//! The order of the transformers. Blocking ones finish in it, which decides whose features a writer gets first.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::{Document, letters};

static FACTORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"FACTORY_NAME [{ "]*(?:\$\(([^)\n]*)_WORKSPACE_NAME\)_)?([^ "}\n]+)"#).expect("a valid pattern")
});

impl Document<'_> {
    /// The names of our nodes, as their factories stand in the body.
    pub(super) fn order_in_body(&self) -> Vec<String> {
        let transformers = self.flow.items.iter().filter(|item| item.section == "transformers");
        // Further nodes of the same origin come after the one that has its name.
        let names = HashMap::<&str, &str>::from_iter(transformers.rev().map(|own| (&*own.origin.name, &*own.name)));
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        for found in FACTORY.captures_iter(&self.file.body) {
            let is_own = match (self.root.name.as_str(), found.get(1)) {
                ("SUBDOCUMENT", Some(owner)) => letters(owner.as_str()) == letters(self.root.get("NAME")),
                (root, owner) => (root == "WORKSPACE") == owner.is_none(),
            };
            // A factory's name is its transformer's, or that with something added.
            let mut beginnings = std::iter::successors(Some(&found[2]), |name| Some(name.rsplit_once('_')?.0));
            let name = beginnings.find_map(|name| names.get(name)).filter(|name| is_own && seen.insert(**name));
            order.extend(name.map(|&name| name.to_owned()));
        }
        order
    }
}
