//! GeoArrow's marks on a column.

use arrow_schema::{FieldRef, Schema};
use geoferry_crs::{Crs, Form};
use serde_json::{Value, json};

pub const EXTENSION: &str = "ARROW:extension:name";
pub const EXTENSION_METADATA: &str = "ARROW:extension:metadata";
pub const WKB: &str = "geoarrow.wkb";

/// Other libraries do not know FME's names, and do not find the code of a `.prj`. All read PROJJSON, which carries it.
pub fn with_projjson(schema: &Schema) -> Schema {
    let rewritten = |field: &FieldRef| {
        let mut field = field.as_ref().clone();
        let facts = field.metadata().get(EXTENSION_METADATA).and_then(|facts| as_projjson(facts));
        field.metadata_mut().extend(facts.map(|facts| (EXTENSION_METADATA.to_owned(), facts)));
        field
    };
    Schema::new_with_metadata(Vec::from_iter(schema.fields().iter().map(rewritten)), schema.metadata().clone())
}

/// `None` if there is no CRS, or it is PROJJSON already, or it is not understood.
fn as_projjson(facts: &str) -> Option<String> {
    let facts: Value = serde_json::from_str(facts).ok()?;
    let projjson = Crs::parse(facts["crs"].as_str()?).ok()?.text(Form::ProjJson).ok()?;
    Some(json!({ "crs": serde_json::from_str::<Value>(&projjson).ok()?, "crs_type": "projjson" }).to_string())
}
