//! What the tables of several formats share.

use serde_json::Value;

use crate::datasets::connection::present;
use crate::datasets::feature_type::{Column, FeatureType};
use crate::datasets::format::{Reading, Set, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;
use crate::{values, words};

/// Our name for the encoding, or `None` where FME takes the file's or the system's.
pub fn encoding(options: &Options<'_>, name: &str) -> Outcome<Option<&'static str>> {
    let label = options.fixed(name)?.to_lowercase();
    if ["", "system", "fme-system", "fme-source-encoding", "ansi"].contains(&label.as_str()) {
        return Ok(None);
    }
    let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
    known.map(|known| Some(known.name())).ok_or_else(|| options.refused(name))
}

/// Gives the columns the type that `ours` has for them, where it has one.
pub fn retype(own: &FeatureType<'_>, writing: &mut Writing, ours: impl Fn(&Column) -> Option<&'static str>) {
    for (column, kind) in own.columns.iter().filter_map(|column| Some((column, ours(column)?))) {
        writing.layer.table("attributes")[&column.name] = kind.into();
    }
}

/// Columns that the format fills by itself.
pub fn leave_out(own: &FeatureType<'_>, writing: &mut Writing, goes: impl Fn(&Column) -> bool) {
    if let Some(Value::Object(attributes)) = writing.layer.get_mut("attributes") {
        own.columns.iter().filter(|column| goes(column)).for_each(|column| drop(attributes.shift_remove(&column.name)));
        if attributes.is_empty() && !own.is_dynamic {
            writing.layer.set("no_attributes", true);
        }
    }
}

/// Points from the columns that are declared as coordinates. The others make no geometry, whatever their names.
pub fn points_from_columns(own: &FeatureType<'_>, reading: &mut Reading) {
    reading.settings.set("GEOMETRY", "none");
    let [x, y, z] = ["x_coordinate", "y_coordinate", "z_coordinate"].map(|kind| own.column_of(kind));
    if x.is_some() && y.is_some() {
        set_point_columns(reading, [x, y, z].map(|column| column.map(|column| column.name.clone())));
    }
}

pub fn set_point_columns(reading: &mut Reading, names: [Option<String>; 3]) {
    ["X_COLUMN", "Y_COLUMN", "Z_COLUMN"].into_iter().zip(names).for_each(|(key, name)| reading.settings.set(key, name));
    reading.settings.set("GEOMETRY", "auto");
    reading.settings.set("BAD_GEOMETRY", "null");
}

/// The dataset's WHERE clause and the feature type's, which both apply.
pub fn set_where(clauses: [&str; 2], options: &Options<'_>, reading: &mut Reading) -> Outcome<()> {
    let mut used = Vec::new();
    for clause in clauses {
        if !present(clause, options.macros).trim().is_empty() {
            used.push(values::text(clause));
        } else {
            options.macros.resolve(clause)?;
        }
    }
    let whole = match &used[..] {
        [] => return Ok(()),
        [only] => only.clone(),
        all => format!("({})", all.join(") AND (")),
    };
    reading.own.set(if reading.has_own_sql { "source_where" } else { "where" }, whole);
    Ok(())
}

/// What a database's feature type does to its table and its rows. `is_new` if the dataset is made afresh.
pub fn set_operation(own: &FeatureType<'_>, writing: &mut Writing, is_new: bool, can_append: bool) -> Outcome<()> {
    let options = &own.options;
    let operations = [
        ("", "INSERT"),
        ("INSERT", "INSERT"),
        ("UPDATE", "UPDATE"),
        ("DELETE", "DELETE"),
        ("UPSERT", "UPSERT"),
        ("MULTIPLE", ""),
    ];
    let operation = options.choice("fme_feature_operation", &operations)?;
    let adding = if can_append { "append" } else { "add" };
    let mode = match options.fixed("fme_table_handling")?.as_str() {
        "" | "CREATE_IF_MISSING" | "DROP_CREATE" | "TRUNCATE_EXISTING" if is_new => "overwrite",
        "" | "CREATE_IF_MISSING" => adding,
        "USE_EXISTING" if can_append && !is_new => "append",
        "TRUNCATE_EXISTING" if can_append => {
            writing.settings.set("EMPTY_FIRST", "yes");
            "append"
        }
        "DROP_CREATE" => "replace",
        _ => return Err(options.refused("fme_table_handling")),
    };
    writing.node.set("mode", mode);
    writing.can_take_turns = !is_new;
    let [method, columns, id, geometry] =
        ["fme_selection_method", "fme_match_columns", "fme_match_id_attribute", "fme_update_geometry"]
            .map(|name| options.raw(name));
    if operation == "INSERT" {
        return Ok(());
    }
    if mode != "append" {
        return Err(options.gap("updating or deleting rows"));
    }
    let primary = own.columns.iter().find(|column| column.index() == "PrimaryKey").map(|column| &column.name);
    let keys = match (method, primary) {
        ("" | "MATCH_COLUMNS", _) if !columns.is_empty() => {
            words::cells(columns, ',').iter().map(|own| values::text(own)).collect()
        }
        ("" | "MATCH_ID", Some(primary)) if id.is_empty() || id == primary => vec![primary.clone()],
        _ => return Err(options.gap("this way of choosing the rows to change")),
    };
    writing.node.set("key", keys);
    if geometry.eq_ignore_ascii_case("no") {
        writing.layer.set("geometry", vec!["no_geom"]);
    }
    if !operation.is_empty() {
        writing.layer.table("values")["fme_db_operation"] = operation.into();
    }
    Ok(())
}
