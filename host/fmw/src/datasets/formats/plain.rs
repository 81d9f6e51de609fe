//! Folder listings, text files, JSON and NULL.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::tables::{encoding, retype};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;
use crate::words;

pub(super) const FORMATS: &[Format] = &[
    Format {
        names: "PATH",
        ours: "PATH",
        reader: Some(Side { no_effect: "", only: "", translate: read_listing }),
        writer: None,
    },
    Format {
        names: "TEXTLINE",
        ours: "TEXTLINE",
        reader: Some(Side { no_effect: "", only: "", translate: read_lines }),
        writer: Some(Side { no_effect: "", only: "", translate: write_lines }),
    },
    Format {
        names: "JSON",
        ours: "JSON",
        reader: Some(Side {
            no_effect: "GEOMETRY_KEY COORDINATE_SYSTEM_KEY",
            only: "DECODE_TEXT_STRINGS=yes SAVE_FRAGMENTS=no",
            translate: read_json,
        }),
        // All but the blanks between values concern geometry, which is not written.
        writer: Some(Side {
            no_effect: "PRETTY_PRINT INDENT_SIZE GEOMETRY_KEY GEOMETRY_FORMAT MAX_COORDINATE_PRECISION \
                WRITE_COORDINATE_SYSTEM COORDINATE_SYSTEM_KEY COORDINATE_SYSTEM_FORMAT",
            only: "WRITER_CHARSET=UTF-8",
            translate: write_json,
        }),
    },
    Format {
        names: "NULL",
        ours: "NULL",
        reader: Some(Side { no_effect: "*", only: "", translate: read_nothing }),
        writer: Some(Side { no_effect: "*", only: "", translate: write_nothing }),
    },
];

/// Steps to members and elements, without the properties and the sums that FME's queries may have.
static PLAIN_QUERY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^json(\[(\*|\d+|"[^"\\]*")\])*$"#).expect("a valid pattern"));

/// Text that is the same for all features, as a setting of ours.
fn constant(options: &Options<'_>, name: &str) -> Outcome<String> {
    let text = options.fixed(name)?;
    if text.contains('@') && text.contains('(') { Err(options.refused(name)) } else { Ok(text.replace("$(", "$$(")) }
}

fn read_listing(options: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    let pattern = constant(options, "GLOB_PATTERN")?;
    if pattern.starts_with(['/', '\\']) || pattern.contains(':') || pattern.split(['/', '\\']).any(|part| part == "..")
    {
        return Err(options.gap("a path filter that leads out of the folder").with(pattern));
    }
    let settings = &mut reading.settings;
    settings.set("PATTERN", Some(pattern).filter(|own| !own.is_empty() && own != "*"));
    settings.set("RECURSE", options.flag("RECURSE_DIRECTORIES", false)?.then_some("yes"));
    let kinds = [("", None), ("ANY", None), ("FILE", Some("file")), ("DIRECTORY", Some("directory"))];
    settings.set("TYPE", options.choice("TYPE", &kinds)?);
    // Before there was a choice, hidden files were not found.
    settings.set(
        "HIDDEN",
        options.choice("HIDDEN_FILES", &[("", Some("no")), ("EXCLUDE", Some("no")), ("INCLUDE", None)])?,
    );
    // They only say in what form the properties come, or that they are missing rather than empty.
    options.flag("NO_EMPTY_PROPERTIES", true)?;
    options.flag("USE_NON_STRING_ATTR", true)?;
    let has_offsets = options.flag("OFFSET_DATETIME", false);
    if options.flag("RETRIEVE_FILE_PROPERTIES", false)? {
        settings.set("PROPERTIES", "yes");
        settings.set("UTC_OFFSETS", (!has_offsets?).then_some("no"));
    }
    Ok(())
}

fn read_lines(options: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    let is_whole = options.flag("READ_WHOLE_FILE_AT_ONCE", false)?;
    if options.flag("READ_BOTTOM_UP", false)? && !is_whole {
        return Err(options.refused("READ_BOTTOM_UP"));
    }
    for name in ["SKIP_LINES", "SKIP_FOOTER"] {
        match options.number(name)?.filter(|lines| *lines > 0) {
            Some(_) if is_whole => return Err(options.gap("lines to skip in a file that is read at once")),
            lines => reading.settings.set(name, lines.map(|lines| lines.to_string())),
        }
    }
    reading.settings.set("WHOLE_FILE", is_whole.then_some("yes"));
    reading.settings.set("ENCODING", encoding(options, "ENCODING")?);
    reading.node.set("feature_types_from_file_names", options.flag("GROUP_BY_DATASET", false)?.then_some(true));
    reading.provides = "text_line_data text_line_length text_line_number";
    Ok(())
}

fn write_lines(options: &Options<'_>, _: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let ends = [("Unix", Some("lf")), ("Windows", Some("crlf")), ("Macintosh", Some("cr")), ("None", Some("none"))];
    let settings = &mut writing.settings;
    settings.set("LINE_END", options.choice("END_OF_LINE", &[&ends[..], &[("", None), ("System", None)]].concat())?);
    settings.set("END_LAST_LINE", (!options.flag("WRITE_LAST_EOL", true)?).then_some("no"));
    let encoding = encoding(options, "ENCODING")?;
    let has_mark = options.flag("WRITE_UTF8_BOM", true)? && encoding.is_some_and(|own| own.starts_with("UTF"));
    settings.set("BOM", has_mark.then_some("yes"));
    settings.set("ENCODING", encoding);
    writing.node.set("mode", if options.flag("OVERWRITE_FILE", true)? { "replace" } else { "append" });
    writing.layer.set("attributes", json!({ "text_line_data": "text" }));
    writing.layer.set("geometry", vec!["no_geom"]);
    writing.accepts = "text_line_data text_line_length text_line_number text_line_type";
    Ok(())
}

fn read_json(options: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    options.choice("GEOMETRY_FORMAT", &[("None", ())])?;
    let mut layer = (!options.flag("USE_BASENAME_AS_DEFAULT_FEATURE_TYPE", false)?).then(|| "JSONFeature".to_owned());
    let (table, older) = (options.raw("QUERY_TABLE"), options.fixed("SCHEMA_SCAN_QUERY")?);
    if options.choice("SCAN_MODE", &[("", true), ("QUERY", true), ("JSON Query", true), ("AUTO", false)])? {
        let cells = Vec::from_iter(options.macros.resolve(table)?.split_whitespace().map(words::decode));
        let query = match &cells[..] {
            [] if older.is_empty() => "json[*]",
            [] => &older,
            [name, query] => {
                layer = Some(name.clone());
                query
            }
            _ => return Err(options.gap("several queries")),
        };
        if !PLAIN_QUERY.is_match(query.trim()) {
            return Err(options.gap("this query").with(query));
        }
        reading.settings.set("QUERY", query.replace("$(", "$$("));
    }
    let levels = [("", None), ("ONE_LEVEL", None), ("ALL_LEVELS", Some("yes"))];
    reading.settings.set("FLATTEN", options.choice("FLATTEN_MODE", &levels)?);
    reading.settings.set("LAYER", layer);
    reading.settings.set("LAYER_KEY", layer_key(options)?);
    reading.settings.set("GEOMETRY", "none");
    Ok(())
}

fn layer_key(options: &Options<'_>) -> Outcome<Option<String>> {
    Ok(Some(constant(options, "FEATURE_TYPE_KEY")?).filter(|key| !key.is_empty() && key != "json_featuretype"))
}

fn write_json(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    if options.flag("WRITE_GEOMETRY", true)? && options.fixed("GEOMETRY_FORMAT")? != "None" {
        return Err(options.gap("geometry"));
    }
    writing.settings.set("GEOMETRY", "none");
    writing.settings.set("WRITE_LAYER", (!options.flag("WRITE_FEATURE_TYPE_KEY", true)?).then_some("no"));
    writing.settings.set("LAYER_KEY", layer_key(options)?);
    writing.settings.set("BOM", options.flag("WRITE_BOM", false)?.then_some("yes"));
    writing.node.set("mode", "replace");
    writing.node.set("fit", "uncut");
    writing.layer.set("geometry", vec!["no_geom"]);
    retype(own, writing, |column| (column.base() == "int").then_some("int64"));
    writing.accepts = "json_type";
    Ok(())
}

fn read_nothing(_: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.node.set("dataset", "null://");
    Ok(())
}

/// No schema is imposed, as none can change what becomes of the features.
fn write_nothing(_: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    writing.node.set("dataset", "null://");
    writing.node.set("mode", "replace");
    retype(own, writing, |_| Some("text"));
    writing.layer.retain(|key, _| key == "layer" || key == "attributes");
    (writing.is_shareable, writing.accepts) = (true, "*");
    Ok(())
}
