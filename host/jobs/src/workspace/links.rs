//! Finds the ports that links name.

use geoferry_catalogue::did_you_mean;
use geoferry_data::Result;
use geoferry_dataset_transformers::SCHEMA;
use geoferry_engine::listed;
use geoferry_graph::{Content, End, Link, Place, Setting};

use super::builder::{Section, Sketch};
use super::mistakes::Mistakes;

pub(super) const OUTPUT: &str = "Output";

#[derive(Clone, Default)]
pub(super) struct Ports {
    pub inputs: Vec<(String, End)>,
    pub outputs: Vec<(String, End)>,
    /// The inputs that must have a link.
    pub needed: Vec<&'static str>,
}

/// Links that a node asks for.
pub(super) struct Wish {
    /// `None` is the first.
    input: Option<String>,
    place: Place,
    pub from: Setting,
    /// The output that is meant where a link names only a node.
    pub usual_output: &'static str,
}

/// Removes the links from a node's settings.
pub(super) fn take_wishes(settings: &mut Setting, section: Section, mistakes: &mut Mistakes) -> Vec<Wish> {
    let wish = |input: Option<&str>, from: Setting| Wish {
        usual_output: if input == Some("Schema") { SCHEMA } else { OUTPUT },
        input: input.map(str::to_owned),
        place: from.place.clone(),
        from,
    };
    let mut wishes = Vec::from_iter(settings.remove("input").map(|from| wish(None, from)));
    for entry in mistakes.table(settings.remove("inputs").as_ref()) {
        wishes.push(Wish { place: entry.place.clone(), ..wish(Some(&entry.key), entry.value.clone()) });
    }
    let type_name = settings.get("type").and_then(|name| name.read::<String>().ok()).unwrap_or_default();
    if section == Section::Writers || type_name.eq_ignore_ascii_case("FeatureWriter") {
        wishes.extend(settings.remove("schema").map(|from| wish(Some("Schema"), from)));
        if let Some(Setting { content: Content::Table(layers), .. }) = settings.get_mut("layers") {
            wishes.extend(layers.iter_mut().filter_map(|own| Some(wish(Some(&own.key), own.value.remove("input")?))));
        }
    }
    wishes.sort_by_key(|wish| (wish.place.line, wish.place.character));
    wishes
}

impl Wish {
    pub fn input_among(&self, node: &str, ports: &Ports) -> Result<End> {
        match (&self.input, ports.inputs.first()) {
            (_, None) => Err(self.place.error(format!("\"{node}\" takes no input"))),
            (None, Some((_, first))) => Ok(*first),
            (Some(typed), _) => port_named(typed, &ports.inputs, node, "input", &self.place),
        }
    }
}

fn port_named(typed: &str, ports: &[(String, End)], node: &str, kind: &str, place: &Place) -> Result<End> {
    let spellings: [fn(&str) -> String; 3] = [
        |name| name.trim().to_owned(),
        str::to_lowercase,
        |name| name.replace(['<', '>', ' ', '_'], "").to_lowercase(),
    ];
    let found = spellings.iter().find_map(|spelled| ports.iter().find(|(name, _)| spelled(name) == spelled(typed)));
    found.map(|(_, end)| *end).ok_or_else(|| {
        let names = Vec::from_iter(ports.iter().map(|(name, _)| name.as_str()));
        let (hint, all) = (did_you_mean(typed, names.iter().copied()), listed(&names));
        place.error(format!("\"{node}\" has no {kind} \"{typed}\"{hint}; its {kind}s are: {all}"))
    })
}

/// What links can start from. A node whose settings are wrong or not yet known has no ports to check them against.
#[derive(Default)]
pub(super) struct Named(Vec<(String, Option<Ports>)>);

impl Named {
    pub fn add(&mut self, name: &str, place: &Place, ports: Option<Ports>) -> Result<()> {
        if self.0.iter().any(|(other, _)| other == name) {
            return Err(place.error(format!("the name \"{name}\" is used twice")));
        }
        self.0.push((name.to_owned(), ports));
        if name.is_empty() || name.contains(['.', '/']) {
            return Err(place.error(format!("\"{name}\" cannot be a name, which is not empty and holds no . or /")));
        }
        Ok(())
    }

    /// Checks each of the links in `from`, and makes it if both its ends are known.
    pub fn link(&self, sketch: &mut Sketch, from: &Setting, usual: &str, to: Option<End>, mistakes: &mut Mistakes) {
        for item in from.items() {
            mistakes.extend(item.unknown_keys(&["from", "order"]));
            let Some(text) = mistakes.read::<String>(item.get("from").or(Some(item))) else { continue };
            let order = mistakes.read(item.get("order")).unwrap_or_default();
            let from = mistakes.keep(self.output(text.trim(), usual, &item.place)).flatten();
            sketch.links.extend(from.zip(to).map(|(from, to)| (order, Link { from, to })));
        }
    }

    fn output(&self, text: &str, usual: &str, place: &Place) -> Result<Option<End>> {
        let (node, port) = text.split_once('.').map_or((text, None), |(node, port)| (node, Some(port)));
        let Some((_, ports)) = self.0.iter().find(|(name, _)| name == node) else {
            let hint = did_you_mean(node, self.0.iter().map(|(name, _)| name.as_str()));
            return Err(place.error(format!("there is no node \"{node}\"{hint}")));
        };
        let Some(Ports { outputs, .. }) = ports else { return Ok(None) };
        if let Some(port) = port {
            return port_named(port, outputs, node, "output", place).map(Some);
        }
        let named = |wanted: &str| outputs.iter().find(|(name, _)| name == wanted);
        let plain = Vec::from_iter(outputs.iter().filter(|(name, _)| !name.starts_with('<')));
        match (named(usual).or_else(|| named(OUTPUT)), &plain[..], outputs.first()) {
            (Some((_, end)), ..) | (None, &[(_, end)], _) | (None, [], Some((_, end))) => Ok(Some(*end)),
            (None, _, None) => Err(place.error(format!("\"{node}\" has no outputs"))),
            (None, _, Some((first, _))) => {
                let all = listed(&Vec::from_iter(outputs.iter().map(|(name, _)| name.as_str())));
                Err(place.error(format!("say which output is meant, as in \"{node}.{first}\"; they are: {all}")))
            }
        }
    }
}
