//! DEF lines, in which attributes and options share one list of pairs.

use geoferry_catalogue::Format;
use geoferry_data::Result;
use geoferry_engine::{Definition, Requirement};
use geoferry_formats::{Mode, Session, declared_attribute};

use super::parties::Party;
use super::text::Line;

#[derive(Default)]
pub(super) struct Declared {
    pub definitions: Vec<Definition>,
    /// What `fme_table_handling` asks for.
    pub table_handling: Option<Mode>,
}

pub(super) fn of(party: &Party<'_>, format: &Format, session: &Session) -> Result<Declared> {
    let mut declared = Declared::default();
    for line in party.lines("DEF") {
        let (name, pairs) = name_and_pairs(line)?;
        if declared.definitions.iter().any(|earlier| earlier.name == name) {
            return Err(line.failed(format!("\"{name}\" is defined twice")));
        }
        let mut definition = Definition { name: name.to_owned(), attributes: Vec::new(), has_geometry: None };
        for (name, value) in pairs {
            if let Some(geometry) = geometry_kind(name, value, Some(format)) {
                definition.has_geometry = Some(!matches!(geometry, Some(Requirement::NoGeometry)));
            } else if let Some(attribute) = declared_attribute(name, value, format) {
                if definition.attributes.iter().any(|earlier| earlier.name == name) {
                    return Err(line.failed(format!("the attribute \"{name}\" is there twice")));
                }
                definition.attributes.push(attribute);
            } else if name.to_lowercase().starts_with("fme_") {
                declared.take_option(line, name, value)?;
            } else if is_formats_own(name, format) {
                session.warn(
                    &line.failed(format!("{name} means nothing to geoferry, though a plugin may use it")).to_string(),
                    0,
                );
            } else {
                let remedy = format!("`geoferry formats {}` lists its types", format.name);
                return Err(
                    line.failed(format!("\"{value}\", after \"{name}\", is not a type of this format; {remedy}"))
                );
            }
        }
        declared.definitions.push(definition);
    }
    Ok(declared)
}

impl Declared {
    fn take_option(&mut self, line: &Line, name: &str, value: &str) -> Result<()> {
        let mode = match (name.to_lowercase().as_str(), value.to_uppercase().as_str()) {
            (_, "") | ("fme_feature_operation", "INSERT") | ("fme_attribute_reading" | "fme_selection_method", _) => {
                return Ok(());
            }
            ("fme_table_handling", "CREATE_IF_MISSING" | "USE_EXISTING") => Mode::Append,
            ("fme_table_handling", "DROP_CREATE") => Mode::Replace,
            _ => return Err(line.failed(format!("{name} {value} is not supported"))),
        };
        match self.table_handling.replace(mode) {
            Some(earlier) if earlier != mode => {
                Err(line.failed("all of a writer's DEF lines need the same fme_table_handling"))
            }
            _ => Ok(()),
        }
    }
}

/// The feature type on a DEF or correlation line, and the pairs after it.
pub(super) fn name_and_pairs(line: &Line) -> Result<(&str, impl Iterator<Item = (&str, &str)>)> {
    let (name, rest) = line.values().split_first().ok_or_else(|| line.failed("a feature type must follow"))?;
    let (pairs, odd) = rest.as_chunks::<2>();
    if let [last] = odd {
        let remedy = "names and values come in pairs, and one with blanks goes in double quotes";
        return Err(line.failed(format!("nothing follows \"{last}\"; {remedy}")));
    }
    Ok((name, pairs.iter().map(|[name, value]| (name.as_str(), value.as_str()))))
}

fn is_formats_own(name: &str, format: &Format) -> bool {
    // A packaged format's name begins with its publisher's, but its options begin like its mark of geometry.
    let marked = format.metafile.geometry_type_field.as_deref().and_then(|field| field.strip_suffix("_type"));
    let names = [&format.name].into_iter().chain(&format.aliases).chain(&format.extensions);
    let mut prefixes = names.map(String::as_str).chain(marked);
    prefixes.any(|prefix| name.to_lowercase().starts_with(&format!("{}_", prefix.to_lowercase())))
}

/// If the pair names a kind of geometry, as `fme_type fme_point` and `shapefile_type shapefile_line` do: how to tell that
/// kind, unless it allows any.
pub(super) fn geometry_kind(name: &str, value: &str, format: Option<&Format>) -> Option<Option<Requirement>> {
    let (name, value) = (name.to_lowercase(), value.to_lowercase());
    let is_special = name.starts_with("fme_") || format.is_some_and(|format| is_formats_own(&name, format));
    if !is_special || !(name.ends_with("_type") || name.ends_with("_geometry") || name.starts_with("fme_geometry{")) {
        return None;
    }
    Some(match format.and_then(|format| format.metafile.geometry_map.to_fme(&value)).unwrap_or(&value) {
        "fme_point" => Some(Requirement::Dimension(0)),
        "fme_line" => Some(Requirement::Dimension(1)),
        "fme_area" | "fme_polygon" => Some(Requirement::Dimension(2)),
        "fme_no_geom" | "fme_undefined" => Some(Requirement::NoGeometry),
        "fme_any" => None,
        _ => return None,
    })
}
