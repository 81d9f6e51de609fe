//! JSON: a row for each object.

mod query;
mod read;
mod values;
mod write;

use geoferry_plugin::Context;

pub(crate) use self::read::JsonReader;
pub(crate) use self::write::JsonWriter;

const GEOMETRY: &str = "json_geometry";

fn layer_key(context: &Context) -> String {
    context.setting("LAYER_KEY").unwrap_or_default()
}

fn has_geometry(context: &Context) -> bool {
    context.setting("GEOMETRY").as_deref() != Some("none")
}
