//! The reference of the types of node, taken from the JSON Schemas of their settings.

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Result};
use geoferry_graph::Spec;
use serde::Serialize;
use serde_json::Value;

use crate::workspace::types;

#[derive(Serialize)]
pub struct TypeReference {
    pub name: &'static str,
    pub family: &'static str,
    /// Paragraphs of Markdown.
    pub help: Vec<String>,
    /// The ports that it has whatever its settings.
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    pub settings: Vec<SettingReference>,
}

#[derive(Serialize)]
pub struct SettingReference {
    /// That of a member of a table is `table.member`.
    pub name: String,
    pub takes: String,
    pub required: bool,
    pub default: Option<Value>,
    pub help: String,
}

impl TypeReference {
    pub fn all() -> Vec<Self> {
        let ends = types::readers_and_writers().map(|spec| Self::of(spec, "Readers and writers"));
        let families = types::FAMILIES.into_iter();
        ends.chain(families.flat_map(|(family, specs)| specs.iter().map(move |spec| Self::of(spec, family)))).collect()
    }

    pub fn named(typed: &str) -> Result<Self> {
        let all = Self::all();
        let hint = did_you_mean(typed, all.iter().map(|own| own.name));
        let found = all.into_iter().find(|own| own.name.eq_ignore_ascii_case(typed));
        found.ok_or_else(|| Error::usage(format!("there is no transformer \"{typed}\"{hint}")))
    }

    fn of(spec: &Spec, family: &'static str) -> Self {
        let root = spec.schema().to_value();
        let mut settings = Vec::new();
        add_members(&root, &root, "", &mut settings);
        let help = root["description"].as_str().unwrap_or_default().split("\n\n").map(on_one_line).collect();
        Self { name: spec.name, family, help, inputs: spec.inputs, outputs: spec.outputs, settings }
    }
}

fn on_one_line(text: &str) -> String {
    text.replace('\n', " ")
}

fn add_members(root: &Value, table: &Value, prefix: &str, settings: &mut Vec<SettingReference>) {
    for (key, schema) in table["properties"].as_object().into_iter().flatten() {
        let (name, mut inner) = (format!("{prefix}{key}"), None);
        let is_telling =
            |default: &&Value| !default.is_null() && default.as_array().is_none_or(|items| !items.is_empty());
        settings.push(SettingReference {
            takes: takes(root, schema, &mut inner),
            required: table["required"].as_array().is_some_and(|keys| keys.iter().any(|own| own == key)),
            default: schema.get("default").filter(is_telling).cloned(),
            help: on_one_line(schema["description"].as_str().unwrap_or_default()),
            name: name.clone(),
        });
        if let Some(inner) = inner {
            add_members(root, inner, &format!("{name}."), settings);
        }
    }
}

/// In the user's words. `inner` becomes the table with fixed keys that is part of it, if one is.
fn takes<'a>(root: &'a Value, schema: &'a Value, inner: &mut Option<&'a Value>) -> String {
    if let Some(target) = schema["$ref"].as_str() {
        let target_schema = root.pointer(target.trim_start_matches('#')).unwrap_or(&Value::Null);
        return if target.ends_with("/Path") { "path".into() } else { takes(root, target_schema, inner) };
    }
    if let Some(choices) =
        schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))
    {
        return Vec::from_iter(choices.iter().filter_map(Value::as_str).map(|choice| format!("`{choice}`"))).join(", ");
    }
    if let Some(forms) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let forms = forms.iter().filter(|form| form["type"] != "null").map(|form| takes(root, form, inner));
        return Vec::from_iter(forms).join(if schema["oneOf"].is_array() { ", " } else { " or " });
    }
    match (schema["format"].as_str(), schema["type"].as_str().or(schema["type"][0].as_str())) {
        (Some(own @ ("expression" | "test")), _) => own.into(),
        (_, Some("array")) => format!("list of {}", takes(root, &schema["items"], inner)),
        (_, Some("object")) if schema["properties"].is_object() => {
            *inner = Some(schema);
            "table".into()
        }
        (_, Some("object")) => format!("table of {}", takes(root, &schema["additionalProperties"], inner)),
        (_, Some("boolean")) => "true or false".into(),
        (_, Some("integer")) => "whole number".into(),
        (_, Some("number")) => "number".into(),
        _ => "text".into(),
    }
}
