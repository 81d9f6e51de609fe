//! The elements of a file's XML header.

use geoferry_graph::Place;

#[derive(Clone, Debug)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub place: Place,
}

impl Element {
    /// Empty if it is absent.
    pub fn get(&self, attribute: &str) -> &str {
        self.attributes.iter().find(|(name, _)| name == attribute).map_or("", |(_, value)| value)
    }

    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The items of a list such as `TRANSFORMERS/TRANSFORMER`.
    pub fn listed<'a>(&'a self, list: &'a str, item: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children(list).flat_map(move |list| list.children(item))
    }

    /// One that does not say is.
    pub fn is_enabled(&self) -> bool {
        !self.get("ENABLED").eq_ignore_ascii_case("false")
    }
}
