//! The File Copy writer, whose feature types each become a FileCopier.

use serde_json::{Value, json};

use super::format::{Set, Table};
use super::options::Options;
use super::{Draft, Job};
use crate::element::Element;
use crate::gap::Outcome;
use crate::{values, words};

/// A destination that cannot be written always fails the job here.
const NO_EFFECT: &str = "FAIL_INVALID_DESTINATION";

impl Job<'_> {
    pub(super) fn add_file_copy(&mut self, dataset: &Element, types: &[&Element]) {
        let (options, before) = (self.options_of(dataset, "writer"), self.made.gaps.len());
        let nodes = types.iter().map(|own| self.file_copier(dataset, own, &options)).collect::<Outcome<Vec<_>>>();
        let nodes = nodes.map_err(|gap| self.report(dataset, [gap])).unwrap_or_default();
        if !nodes.is_empty() {
            self.report(dataset, options.unread(NO_EFFECT, ""));
        }
        if self.made.gaps.len() > before {
            return;
        }
        for (element, node) in types.iter().zip(nodes) {
            let (name, place) = ((self.name)(element.get("NODE_NAME")), element.place.clone());
            self.made.sinks.insert(element.get("IDENTIFIER").to_owned(), (name.clone(), "Input".to_owned()));
            self.made.drafts.push(Draft { section: "transformers", name, place, settings: node.into() });
        }
    }

    fn file_copier(&self, dataset: &Element, feature_type: &Element, options: &Options<'_>) -> Outcome<Table> {
        let has_fan_out =
            !["", "<Unused>"].contains(&dataset.get("FANOUT_EXPRESSION")) && dataset.get("FANOUT_GROUP") != "NO";
        if has_fan_out || [dataset, feature_type].iter().any(|own| own.get("FANOUT") == "Yes") {
            return Err(options.gap("fan-out"));
        }
        if self.mentions.by_a_transformer("filecopy_dest_dataset") {
            return Err(options.gap("the attribute filecopy_dest_dataset"));
        }
        let attribute = |name: &str| {
            let own = feature_type.children("FEAT_ATTRIBUTE").find(|own| words::decode(own.get("ATTR_NAME")) == name);
            match own.map_or("", |own| own.get("ATTR_VALUE")) {
                "" => Ok(Value::from(format!("@Value({name})"))),
                fixed => values::expression(fixed, self.macros),
            }
        };
        let subfolder = match feature_type.get("FEATURE_TYPE_NAME") {
            _ if !options.flag("FEATURE_TYPE_NAMES_AS_FOLDERS", false)? => Value::Null,
            "" => json!({ "text": feature_type.get("NODE_NAME") }),
            encoded => values::expression(encoded, self.macros)?,
        };
        let mut node = Table::new();
        node.set("type", "FileCopier");
        node.set("source", attribute("filecopy_source_dataset")?);
        node.set("folder", values::text(dataset.get("DATASET")));
        node.set("subfolder", subfolder);
        node.set("name", attribute("filecopy_dest_filename")?);
        node.set("move", options.choice("FILE_OPERATION", &[("", None), ("COPY", None), ("MOVE", Some(true))])?);
        node.set("skip_subfolders", (!options.flag("COPY_SUBDIRECTORIES", true)?).then_some(true));
        node.set("keep_folder_name", options.flag("COPY_SOURCE_DIRECTORY", false)?.then_some(true));
        node.set("if_exists", if options.flag("OVERWRITE_FILE", true)? { "replace" } else { "skip" });
        node.set("skip_absent", (!options.flag("FAIL_NONEXISTENT_SOURCE", false)?).then_some(true));
        Ok(node)
    }
}
