use serde_json::{Map, Value, json};

use crate::datasets::embedded;
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::words;

pub(super) const FEATURE_WRITER: Translator = Translator {
    fme_type: "FeatureWriter",
    versions: 0..=1,
    editor_only: &["OUTPUT_PORTS_MODE", "NO_OUTPUT_PORTS", "PER_EACH_INPUT", "SELECTED_PORTS", "OUTPUTPORTS_GROUP"],
    translate,
};

/// The parameters that name the summary's attributes, and our names for those.
const SUMMARY: [(&str, &str); 3] = [
    ("DATASET_ATTR", "_dataset"),
    ("TOTAL_FEATURES_WRITTEN_ATTR", "_total_features_written"),
    ("FEATURE_TYPE_LIST_ATTR", "_feature_types"),
];

fn translate(node: &Node<'_>) -> Outcome<Translation> {
    let (mut settings, inputs) = embedded::writer(node)?;
    node.require("GROUP_PROCESSING_GROUP", &["No"])?;
    node.require("CONFIG_PARAMETERS", &["ESCAPE_COMMAS_IN_FTP_FORMAT_PARAMETERS,no"])?;
    if words::decode(node.raw("DATASET"))
        .split('@')
        .skip(1)
        .any(|rest| rest.trim_start_matches(char::is_alphabetic).starts_with('('))
    {
        if settings.get("format").is_some_and(|format| format == "POSTGIS") || node.fixed("FORMAT")? == "GENERIC" {
            return Err(node.gap("an expression in DATASET"));
        }
        settings.insert("dataset".into(), "".into());
        settings.insert("dataset_of_first".into(), node.expression("DATASET")?);
    }
    // What follows it usually reads or sends the dataset.
    settings.insert("publish_early".into(), true.into());
    let kept = node.attributes("MORE_SUMMARY_ATTRS")?;
    settings.extend((!kept.is_empty()).then(|| ("summary_attributes".into(), kept.into())));
    let mut translation = Translation::new("FeatureWriter", settings.into());
    for input in &inputs {
        // Links have the port's name escaped once more.
        for port in [&input.port, &words::encode(&input.port)] {
            translation = translation.input(port, &input.ours);
        }
    }
    let ports = words::cells(node.raw("OUTPUT_PORTS"), ' ');
    for pair in ports.chunks_exact(2) {
        let (port, name) = (words::decode(&pair[0]), words::decode(&pair[1]));
        let input = inputs.iter().find(|input| input.name == name);
        translation =
            translation.output(&port, &input.ok_or_else(|| node.gap("an output for several feature types"))?.ours);
    }
    let mut renamed = Map::new();
    for (parameter, ours) in SUMMARY {
        match node.fixed(parameter)?.trim_end_matches("{}") {
            name if name.is_empty() || name == ours => {}
            name => drop(renamed.insert(ours.into(), Value::from(name))),
        }
    }
    Ok(if renamed.is_empty() {
        translation
    } else {
        translation.after("Summary", "AttributeRenamer", json!({ "attributes": renamed }))
    })
}
