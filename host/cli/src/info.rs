//! `geoferry info`.

use std::path::PathBuf;

use clap::Args;
use geoferry_data::{Attribute, Result};
use geoferry_jobs::{CommonArguments, CrsReport, LayerSurvey, ReadArguments, survey_json};

use crate::terminal::{self, aligned};

#[derive(Args)]
pub struct Arguments {
    /// Files, patterns, folders, .zip or .gz archives, or URLs; - is standard input
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Draw the features in this file
    #[arg(long, value_name = "FILE.svg")]
    map: Option<PathBuf>,

    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(common: &CommonArguments, arguments: &Arguments) -> Result<()> {
    let Arguments { sources, json, map, read } = arguments;
    let surveys = terminal::run_job(common, read.loss_policy(), |job| job.survey(sources, read, map.as_deref()))?;
    if *json {
        return terminal::print(&[format!("{:#}", survey_json(&surveys))]);
    }
    terminal::print(&Vec::from_iter(surveys.iter().map(describe)).join(&String::new()))
}

fn describe(survey: &LayerSurvey) -> Vec<String> {
    let layer = &survey.layer;
    let mut facts = vec![("rows", survey.rows.to_string()), ("geometry", geometry(survey))];
    if let Some(field) = &layer.geometry {
        facts.push(("CRS", field.crs.as_deref().map_or("unknown".into(), crs)));
    }
    if let Some(extent) = survey.extent {
        facts.push(("extent", format!("{},{},{},{}", extent.min_x, extent.min_y, extent.max_x, extent.max_y)));
    }
    facts.extend(layer.metadata.get("description").map(|description| ("description", description.clone())));
    facts.push(("columns", layer.attributes.len().to_string()));

    let facts: Vec<_> = facts.into_iter().map(|(name, value)| [format!("{name}:"), value]).collect();
    let columns: Vec<_> = layer.attributes.iter().map(column).collect();
    [vec![layer.name.clone()], aligned("  ", &facts), aligned("    ", &columns)].concat()
}

fn geometry(survey: &LayerSurvey) -> String {
    let types = Vec::from_iter(survey.geometry_types.iter().map(|found| found.to_string())).join(", ");
    match survey.rows_without_geometry {
        _ if types.is_empty() => "none".into(),
        0 => types,
        nulls => format!("{types} ({nulls} null)"),
    }
}

fn crs(definition: &str) -> String {
    let CrsReport { name, code, .. } = CrsReport::of(definition);
    format!("{name} ({})", code.as_deref().unwrap_or("no code"))
}

fn column(attribute: &Attribute) -> [String; 3] {
    let size = match (attribute.width, attribute.precision) {
        (Some(width), Some(precision @ 1..)) => format!(" ({width}.{precision})"),
        (Some(width), _) => format!(" ({width})"),
        (None, _) => String::new(),
    };
    let role = if attribute.key.is_some() { "key" } else { "" };
    [attribute.name.clone(), attribute.type_name() + &size, role.into()]
}
