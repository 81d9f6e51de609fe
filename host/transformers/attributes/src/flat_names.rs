//! The names that FME gives to the parts of lists.

use arrow_schema::DataType;
use geoferry_data::{Attribute, Value};

/// The name of a plain attribute, or a path such as `a{}.b` for each part of a list.
pub fn paths_of(attribute: &Attribute) -> Vec<String> {
    fn below(name: String, data_type: &DataType) -> Vec<String> {
        match data_type {
            DataType::List(item) => below(name + "{}", item.data_type()),
            DataType::Struct(members) if name.contains("{}") => {
                members.iter().flat_map(|own| below(format!("{name}.{}", own.name()), own.data_type())).collect()
            }
            _ => vec![name],
        }
    }
    let is_list = matches!(attribute.data_type, DataType::List(_));
    let name = attribute.name.strip_suffix("{}").filter(|_| is_list).unwrap_or(&attribute.name);
    below(name.to_owned(), &attribute.data_type)
}

/// What a pattern is tried on: the name of that part in the first element.
pub fn first_element(path: &str) -> String {
    path.replace("{}", "{0}")
}

/// FME leaves these alone, and older versions all of their kind.
pub fn is_spared(name: &str, spares_all: bool) -> bool {
    matches!(name, "fme_feature_type" | "fme_geometry" | "fme_type") || spares_all && name.starts_with("fme_")
}

/// Adds the value under its name, or each part of a list under a name such as `a{0}.b`.
pub fn flatten<'a>(name: String, value: Value<'a>, flat: &mut Vec<(String, Value<'a>)>) {
    match value {
        Value::Missing => {}
        Value::List(items) => {
            items.into_iter().enumerate().for_each(|(index, item)| flatten(format!("{name}{{{index}}}"), item, flat));
        }
        Value::Record(members) => {
            members.into_iter().for_each(|(member, value)| flatten(format!("{name}.{member}"), value, flat));
        }
        plain => flat.push((name, plain)),
    }
}
