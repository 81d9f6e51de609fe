//! The values in `job-metadata.xml`. No sample of it is public, so no shape is assumed.

use std::path::{Path, PathBuf};

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Result};
use roxmltree::{Document, Node, ParsingOptions};

const NAMES: [&str; 2] = ["name", "key"];

#[derive(Clone)]
pub(crate) struct Metadata {
    file: PathBuf,
    /// Each value, with the names that lead to it from the root.
    values: Vec<(Vec<String>, String)>,
}

fn bare(name: &str) -> String {
    name.chars()
        .filter(|letter| !letter.is_whitespace() && !"_-".contains(*letter))
        .flat_map(char::to_lowercase)
        .collect()
}

fn text_of(element: Node<'_, '_>) -> String {
    String::from_iter(element.descendants().filter(Node::is_text).filter_map(|node| node.text())).trim().to_owned()
}

/// An attribute or a child with one of these names.
fn part_of(element: Node<'_, '_>, names: &[&str]) -> Option<String> {
    let is_wanted = |name: &str| names.contains(&bare(name).as_str());
    let attribute = element.attributes().find(|own| is_wanted(own.name())).map(|own| own.value().trim().to_owned());
    attribute.or_else(|| element.children().find(|child| is_wanted(child.tag_name().name())).map(text_of))
}

impl Metadata {
    pub fn read(file: &Path) -> Result<Self> {
        if !file.exists() {
            return Err(Error::io("the job's metadata is missing; 1Exchange puts it in INPUT_FOLDER").in_file(file));
        }
        let text = crate::text_file::read(file)?;
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(text.trim_start(), options)
            .map_err(|error| Error::data(format!("this is not valid XML: {error}")).in_file(file))?;
        let mut values = Vec::new();
        for element in document.descendants().filter(Node::is_element) {
            let names = element.ancestors().filter(Node::is_element).map(|own| own.tag_name().name().to_owned());
            let path = Vec::from_iter(Vec::from_iter(names).into_iter().rev());
            let own_text = element.first_element_child().is_none().then(|| text_of(element));
            let value = part_of(element, &["value"]).or(own_text);
            values.extend(
                element.attributes().map(|own| ([&path[..], &[own.name().into()]].concat(), own.value().trim().into())),
            );
            match (part_of(element, &NAMES), value) {
                (Some(name), Some(value)) => {
                    values.push(([&path[..path.len() - 1], &[name]].concat(), value.clone()));
                    values.push((path, value));
                }
                (None, Some(value)) => values.push((path, value)),
                (_, None) => {}
            }
        }
        Ok(Self { file: file.to_owned(), values })
    }

    fn ending_in(&self, key: &str) -> impl Iterator<Item = &(Vec<String>, String)> {
        let ending = format!(".{}", bare(key));
        self.values.iter().filter(move |(path, _)| bare(&format!(".{}", path.join("."))).ends_with(&ending))
    }

    /// The value nearest the root whose path ends in `key`.
    pub fn value(&self, key: &str) -> Result<Option<&str>> {
        let least_depth = self.ending_in(key).map(|(path, _)| path.len()).min();
        let mut nearest = self.ending_in(key).filter(|(path, _)| Some(path.len()) == least_depth);
        let Some((path, value)) = nearest.next() else { return Ok(None) };
        let Some((other_path, other)) = nearest.find(|(_, other)| other != value) else { return Ok(Some(value)) };
        let (path, other_path) = (path.join("."), other_path.join("."));
        let message =
            format!("\"{key}\" may mean {path} ({value:?}) or {other_path} ({other:?}); give more of its path");
        Err(Error::data(message).in_file(&self.file))
    }

    pub fn lacks(&self, key: &str) -> String {
        let hint = did_you_mean(key, self.values.iter().filter_map(|(path, _)| path.last()).map(String::as_str));
        format!("{} has no value \"{key}\"{hint}", self.file.display())
    }

    pub fn check_for_conflict(&self) -> Result<()> {
        if self.ending_in("failureType").any(|(_, value)| value.eq_ignore_ascii_case("CONFLICT")) {
            let message = "failureType is CONFLICT: an unexpected conflict has arisen, and the job was not run";
            return Err(Error::data(message).in_file(&self.file));
        }
        Ok(())
    }
}
