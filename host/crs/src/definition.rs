//! From what users type and files hold to text that PROJ reads in exactly one way.

use crate::equivalence::same_system;
use crate::ffi::{Context, Kind, Object};
use crate::fme_names;

const WHAT_IS_ACCEPTED: &str = "give a code such as EPSG:4326, WKT, PROJJSON, a +proj string or an exact name";

/// PROJ follows PROJJSON's nesting by recursion, without a limit. Real definitions have fewer than 200 objects and
/// arrays.
const MOST_JSON_CONTAINERS: usize = 500;

/// The coordinate system that `definition` means, and the text that PROJ made it from.
pub fn resolve<'c>(context: &'c Context, definition: &str) -> Result<(Object<'c>, String), String> {
    let text = spell_for_proj(context, trim(definition))?;
    let object = context.create(&text)?;
    if !object.is_crs() {
        return Err("it defines something else, such as a datum or an operation".to_owned());
    }
    Ok((object, text))
}

/// Drops the padding that files and shells add.
pub fn trim(definition: &str) -> &str {
    definition.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0'))
}

fn spell_for_proj(context: &Context, text: &str) -> Result<String, String> {
    if text.is_empty() {
        return Err(format!("it is empty; {WHAT_IS_ACCEPTED}"));
    }
    if text.starts_with('{') {
        if text.matches(['{', '[']).count() > MOST_JSON_CONTAINERS {
            return Err(format!("it has more than {MOST_JSON_CONTAINERS} JSON objects and arrays"));
        }
        return Ok(text.to_owned());
    }
    if is_wkt(text) {
        // Editors and mail wrap a long .prj anywhere, even within a number.
        return Ok(text.replace(['\r', '\n'], ""));
    }
    if is_proj_string(text) {
        let words: Vec<_> = text.split_whitespace().filter(|word| !word.ends_with("type=crs")).collect();
        if words.iter().any(|word| word.ends_with("proj=pipeline")) {
            return Err("a pipeline is an operation; name the system at one end of it".to_owned());
        }
        return Ok(format!("{} +type=crs", words.join(" ")));
    }
    let compact = text.split_whitespace().collect::<String>().to_ascii_uppercase();
    if compact.starts_with("URN:OGC:DEF:CRS,") || compact.contains("OPENGIS.NET/DEF/CRS-COMPOUND?") {
        return Ok(text.to_owned());
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        let mut codes = ["EPSG", "ESRI"].into_iter().map(|authority| format!("{authority}:{text}"));
        return codes.find(|code| context.create(code).is_ok()).ok_or("neither EPSG nor Esri has this code".into());
    }
    match well_known_name(&compact).or_else(|| code_in_uri(&compact)).or_else(|| code(&compact)) {
        // The one code in the database with a small letter.
        Some(code) => Ok(code.replace("CRS84H", "CRS84h")),
        None => {
            let by_rule = fme_names::epsg_names(&compact).iter().find_map(|name| code_of_name(context, name).ok());
            by_rule.map_or_else(|| code_of_name(context, text), Ok)
        }
    }
}

fn is_wkt(text: &str) -> bool {
    text.split_once('[').is_some_and(|(keyword, rest)| {
        keyword.trim_end().bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') && rest.contains('"')
    })
}

fn is_proj_string(text: &str) -> bool {
    let mut keys = text.split_whitespace().filter_map(|word| word.trim_start_matches('+').split_once('='));
    keys.any(|(key, _)| matches!(key, "proj" | "init"))
}

/// FME's names that follow no rule, and OGC's without their authority.
fn well_known_name(name: &str) -> Option<String> {
    match name {
        "CRS84" | "CRS:84" => Some("OGC:CRS84".to_owned()),
        "CRS84H" => Some("OGC:CRS84H".to_owned()),
        _ => fme_names::code(name).map(|code| format!("EPSG:{code}")),
    }
}

/// The code in an OGC URN or URL, which PROJ would accept in one letter case only.
fn code_in_uri(uri: &str) -> Option<String> {
    if let Some((_, number)) = uri.split_once("OPENGIS.NET/GML/SRS/EPSG.XML#") {
        return code(&format!("EPSG:{number}"));
    }
    let (_, path) =
        if uri.starts_with("URN:") { uri.split_once(":CRS:") } else { uri.split_once("OPENGIS.NET/DEF/CRS/") }?;
    match path.trim_end_matches('/').split([':', '/']).collect::<Vec<_>>()[..] {
        [authority, number] | [authority, _, number] => code(&format!("{authority}:{number}")),
        _ => None,
    }
}

/// AUTHORITY:CODE, with a vertical system after a plus sign if need be.
fn code(text: &str) -> Option<String> {
    let text = match text.strip_prefix("EPSG") {
        Some(number) => format!("EPSG:{}", number.trim_start_matches(':')),
        None => text.to_owned(),
    };
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.".contains(&b));
    let is_code =
        |part: &str| part.split_once(':').is_some_and(|(authority, code)| is_word(authority) && is_word(code));
    let valid = match text.split_once('+') {
        Some((horizontal, vertical)) => is_code(horizontal) && (is_code(vertical) || is_word(vertical)),
        None => is_code(&text),
    };
    valid.then_some(text)
}

fn code_of_name(context: &Context, name: &str) -> Result<String, String> {
    // "WGS 84" names a 2D, a 3D and a geocentric system; people mean the first.
    let rank = |entry: &Object| {
        let is_2d = matches!(entry.kind(), Kind::Geographic2d | Kind::Projected);
        let is_epsg = entry.id().is_some_and(|(authority, _)| authority == "EPSG");
        (entry.is_deprecated(), !is_2d, !entry.name().eq_ignore_ascii_case(name), !is_epsg)
    };
    let code = |entry: &Object| entry.id().map(|(authority, code)| format!("{authority}:{code}")).unwrap_or_default();
    let mut entries = context.systems_named(name)?;
    entries.sort_by_cached_key(rank);
    let best = entries.first().ok_or_else(|| format!("no system has this name; {WHAT_IS_ACCEPTED}"))?;
    match entries[1..].iter().find(|other| rank(other) == rank(best) && !same_system(best, other)) {
        Some(other) => Err(format!("{} and {} both have this name; give the code", code(best), code(other))),
        None => Ok(code(best)),
    }
}
