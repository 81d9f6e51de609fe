//! What a job found or did, in the forms that the command and the C API share.

use geoferry_crs::{Crs, Form};
use geoferry_data::{Attribute, Error, ErrorKind};
use geoferry_engine::{Conversion, Counts, LayerSurvey};
use geoferry_formats::{Notice, fme_type_of};
use serde_json::{Value, json};

/// A layer's CRS, as far as it can be understood.
pub struct CrsReport {
    pub name: String,
    /// Such as `EPSG:27700`.
    pub code: Option<String>,
    /// WKT 2, or else what the dataset says.
    pub definition: String,
}

impl CrsReport {
    pub fn of(definition: &str) -> Self {
        let Ok(crs) = Crs::parse(definition) else {
            return Self { name: "unreadable".into(), code: None, definition: definition.into() };
        };
        Self {
            name: crs.name(),
            code: crs.authority_code().map(|(authority, code)| format!("{authority}:{code}")),
            definition: crs.text(Form::Wkt2).unwrap_or_else(|_| definition.into()),
        }
    }
}

/// One line for the user.
pub fn describe_notice(notice: &Notice) -> String {
    let kind = if notice.is_warning { "warning" } else { "note" };
    match notice.count {
        0 => format!("{kind}: {}", notice.text),
        count => format!("{kind}: {} ({count})", notice.text),
    }
}

pub fn notices_json(notices: &[Notice]) -> Value {
    let one = |notice: &Notice| json!({ "level": if notice.is_warning { "warning" } else { "note" }, "text": notice.text, "count": notice.count });
    notices.iter().map(one).collect()
}

pub fn check_json(mistakes: &[Error]) -> Value {
    let one = |mistake: &Error| {
        let at = mistake.position();
        json!({
            "kind": if mistake.kind() == ErrorKind::Unsupported { "unsupported" } else { "mistake" },
            "file": at.file.as_ref().map(|file| file.to_string_lossy()),
            "line": at.line,
            "character": at.character,
            "message": mistake.message(),
        })
    };
    json!({ "success": mistakes.is_empty(), "problems": Vec::from_iter(mistakes.iter().map(one)) })
}

pub fn conversion_json(conversion: &Conversion) -> Value {
    let Counts { read, written, filtered, rejected } = conversion.counts;
    let outputs: Vec<_> = conversion.outputs.iter().map(|path| path.to_string_lossy()).collect();
    json!({ "read": read, "written": written, "filtered": filtered, "rejected": rejected, "outputs": outputs })
}

pub fn survey_json(surveys: &[LayerSurvey]) -> Value {
    json!({ "layers": Vec::from_iter(surveys.iter().map(layer_json)) })
}

fn layer_json(survey: &LayerSurvey) -> Value {
    let layer = &survey.layer;
    let geometry = layer.geometry.as_ref().map(|field| {
        let crs = field.crs.as_deref().map(CrsReport::of);
        json!({
            "name": Some(&field.name).filter(|name| !name.is_empty()),
            "types": Vec::from_iter(survey.geometry_types.iter().map(|found| found.to_string())),
            "nulls": survey.rows_without_geometry,
            "extent": survey.extent.map(|extent| [extent.min_x, extent.min_y, extent.max_x, extent.max_y]),
            "crs": crs.map(|crs| json!({ "name": crs.name, "code": crs.code, "definition": crs.definition })),
        })
    });
    let column = |attribute: &Attribute| {
        json!({
            "name": attribute.name,
            "type": attribute.type_name(),
            "fme_type": fme_type_of(attribute).to_string(),
            "width": attribute.width,
            "precision": attribute.precision,
            "key": attribute.key.is_some(),
        })
    };
    let columns: Vec<Value> = layer.attributes.iter().map(column).collect();
    json!({ "name": layer.name, "rows": survey.rows, "geometry": geometry, "columns": columns, "metadata": layer.metadata })
}
