//! CSV2, and the CSV format that it replaced.

use serde_json::json;

use super::tables::{encoding, points_from_columns, retype, set_point_columns};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;
use crate::{values, words};

pub(super) const FORMATS: &[Format] = &[
    Format {
        names: "CSV2",
        ours: "CSV2",
        reader: Some(Side {
            no_effect: "SCAN_MAX_ROWS CHUNK_SIZE PRESERVE_SOURCE_ENCODING TRIM_FEATURE_TYPE_NAME TYPE_ATTRIBUTE_HANDLING \
                STRING_TYPE_ATTRIBUTE_HANDLING DELIMITER_DETECTION_ALGORITHM EXPLICIT_GEOMETRY_ATTRIBUTES \
                LIST_ATTR_MANGLE_SUPPORT SCAN_ADDITIONAL_FIELDS",
            only: "SKIP_DUPLICATE_DELIMITERS=no FIELD_QUALIFIER_CHARACTER=\" FIELD_QUALIFIER_ESCAPE_CHARACTER=\" \
                TRIM_FIELD_NAME_QUALIFIERS=yes TRIM_FIELD_VALUE_QUALIFIERS=yes CASE_SENSITIVE_FIELD_NAMES=yes \
                ENFORCE_STRICT_SCHEMA=no READ_SKIPPED_LINES=no TRIM_FIELD_NAME_WHITESPACE=yes DATE_INPUT_FORMAT=ISO|FME \
                TRIM_FIELD_VALUE_WHITESPACE=no REPLACE_ATTR_NAME_INVALID_CHARS=no|yes USE_CUSTOM_SCHEMA=no",
            translate: read,
        }),
        writer: Some(Side {
            no_effect: "TREAT_EMBEDDED_FIELD_QUALIFIERS_AS_UNSAFE COORDINATE_FIELDS_FROM_GEOM_GROUP",
            only: "FIELD_QUALIFIER_CHARACTER=\" FIELD_QUALIFIER_ESCAPE_CHARACTER=\" WRITE_SCHEMA_FILE=no \
                COORDINATE_DETECTION_MODE=automatic INJECTION_ESCAPE=no",
            translate: write,
        }),
    },
    Format {
        names: "CSV",
        ours: "CSV2",
        reader: Some(Side {
            no_effect: "SCHEMA SEQUENCED EXTENSION SCAN_MAX_FEATURES _SCHEMA* _SORT_TABLE_CONFIG _FILTER_TABLE_CONFIG",
            only: "SKIP_FOOTER=0 STRIP_QUOTES=yes DUPLICATE_DELIMS=no FIELD_NAMES_AFTER_HEADER=no FIELD_NAMES=yes SKIP_LINES=1 \
                ALLOW_SPACES_IN_COLUMN_NAMES=yes _SKIP_FOOTER=0 _STRIP_QUOTES=yes _DUPLICATE_DELIMS=no _SKIP_LINES=1 \
                _FIELD_NAMES_AFTER_HEADER=no _IN_FIELD_NAMES=yes _ALLOW_SPACES_IN_COLUMN_NAMES=yes",
            translate: read_old,
        }),
        writer: Some(Side {
            no_effect: "ALLOW_TYPE_TRUNCATION PERMISSIVE_TYPES",
            only: "csv_append_mode=INHERIT_FROM_WRITER csv_field_names=INHERIT_FROM_WRITER",
            translate: write_old,
        }),
    },
];

fn separator(options: &Options<'_>, name: &str) -> Outcome<String> {
    let text = options.fixed(name)?;
    match text.trim_start_matches("(\"").trim_end_matches("\")") {
        "" => Ok("comma".into()),
        "\t" => Ok("tab".into()),
        " " => Ok("space".into()),
        own @ ("auto" | "tab" | "space") => Ok(own.into()),
        own if own.len() == 1 && own.bytes().all(|mark| mark.is_ascii_punctuation() && !b"\".+-".contains(&mark)) => {
            Ok(own.into())
        }
        _ => Err(options.refused(name)),
    }
}

fn name_types(reading: &mut Reading, after_files: bool) {
    match after_files {
        true => reading.node.set("feature_types_from_file_names", true),
        false => reading.node.set("merge", "CSV"),
    }
}

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.settings.set("SEPARATOR", separator(options, "DELIMITER")?);
    reading.settings.set("ENCODING", encoding(options, "ENCODING")?);
    name_types(
        reading,
        options.choice("FEATURE_TYPE_NAME", &[("", true), ("FILE_NAME", true), ("FORMAT_NAME", false)])?,
    );
    let header = options.number("FIELD_NAMES_LINE")?.unwrap_or(1);
    if options.number("DATA_START_LINE")?.is_some_and(|first| first != header + 1) {
        return Err(options.gap("lines between the field names and the data"));
    }
    reading.settings.set("HEADER", if header == 0 { "none".into() } else { header.to_string() });
    // Without a header, FME's first column is `col0` and ours `column_1`.
    let stored = |name: &str| match name.strip_prefix("col").and_then(|number| number.parse::<u32>().ok()) {
        Some(number) if header == 0 => format!("column_{}", u64::from(number) + 1),
        _ => name.to_owned(),
    };
    if header == 0 && (own.is_dynamic || own.columns.iter().any(|column| stored(&column.name) == column.name)) {
        return Err(options.gap("a file without field names, whose columns are not known"));
    }
    reading.row_number = Some(("csv_line_number", header));
    let blanks = [("", None), ("Null", None), ("Missing", Some("missing")), ("Empty", Some("empty"))];
    reading.attributes.set("nulls", options.choice("READ_EMPTY_VALUES_AS", &blanks)?);
    reading.settings.set("INFER_TYPES", if options.flag("SCAN_TYPES", false)? { "plain" } else { "no" });
    points_from_columns(own, reading);
    let names =
        ["X_ATTR", "Y_ATTR", "Z_ATTR"].map(|name| Some(values::text(options.raw(name))).filter(|own| !own.is_empty()));
    if options.flag("BUILD_POINTS_GROUP", false)? {
        set_point_columns(reading, names);
    }
    for column in &own.columns {
        let kind = column.our_type().ok_or_else(|| options.gap(format!("the type {}", column.base())))?;
        let kind = match kind.split('(').next() {
            Some("varchar") => "text".into(),
            Some("decimal") => "real64".into(),
            _ => kind,
        };
        reading.own.table("types")[stored(&column.name)] = kind.into();
        if header == 0 {
            reading.attributes.table("rename")[stored(&column.name)] = column.name.clone().into();
        }
    }
    for (_, name) in reading.settings.iter_mut().filter(|(key, _)| key.ends_with("_COLUMN")) {
        *name = stored(name.as_str().unwrap_or_default()).into();
    }
    Ok(())
}

/// Its values are all text.
fn read_old(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    // Within a transformer, the options have the names of their macros.
    let either = |name, other| if options.raw(other).is_empty() { name } else { other };
    reading.settings.set("SEPARATOR", separator(options, either("SEPARATOR", "_IN_SEPARATOR"))?);
    reading.settings.set("ENCODING", encoding(options, either("ENCODING", "_ENCODING"))?);
    reading.settings.set("HEADER", "1");
    reading.settings.set("INFER_TYPES", "no");
    reading.attributes.set("nulls", "empty");
    reading.row_number = Some(("csv_line_number", 1));
    name_types(reading, options.flag(either("GROUP_BY_DATASET", "_GROUP_BY_DATASET"), true)?);
    points_from_columns(own, reading);
    Ok(())
}

/// What the two writers call differently.
struct Layout {
    replaces: bool,
    has_header: bool,
    quotes_all: [bool; 2],
    has_bom: bool,
    line_end: &'static str,
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let replaces = own.options.flag("csv_existing_file_handling", options.flag("EXISTING_FILE_HANDLING", true)?)?;
    let headers = |usual| [("", usual), ("firstrow", true), ("yes", true), ("no", false)];
    let has_header =
        own.options.choice("csv_write_field_names", &headers(options.choice("WRITE_FIELD_NAMES", &headers(true))?))?;
    let quotes_all = [quotes(options, "QUALIFY_FIELD_NAMES")?, quotes(options, "QUALIFY_FIELD_VALUES")?];
    let (has_bom, line_end) = (options.flag("WRITE_BOM_FOR_UNICODE", false)?, line_end(options, "ROW_TERMINATION")?);
    writing.settings.set("SEPARATOR", separator(options, "DELIMITER")?);
    lay_out(options, writing, &Layout { replaces, has_header, quotes_all, has_bom, line_end })?;
    for (axis, column) in ["X", "Y", "Z"]
        .iter()
        .filter_map(|axis| Some((axis, own.column_of(&format!("{}_coordinate", axis.to_lowercase()))?)))
    {
        let (of_point, of_attribute) = (format!("@{axis}Value()"), format!("@Value({})", words::encode(&column.name)));
        let case = json!({ "when": ["@Value(fme_geometry)", "=", "fme_point"], "then": of_point });
        writing.layer.table("values")[&column.name] = json!({ "cases": [case], "else": of_attribute });
    }
    let is_iso = own.options.choice("csv_date_output_format", &[("", false), ("FME", false), ("ISO", true)])?;
    let formats_numbers = options.flag("FORMAT_NUMBERS_WITH_WIDTH_PRECISION", false)?;
    retype(own, writing, |column| match column.base().as_str() {
        "date" | "time" | "datetime" if is_iso => None,
        "number" if formats_numbers => None,
        _ => Some("text"),
    });
    writing.layer.set("as_text", own.is_dynamic.then_some(if is_iso { "all_but_dates" } else { "all" }));
    Ok(())
}

fn write_old(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let (replaces, has_header) = (!options.flag("APPEND", false)?, options.flag("FIELD_NAMES", true)?);
    let quotes_all = [quotes(options, "QUOTE_FIELD_NAMES")?, quotes(options, "QUOTE_OUTPUT")?];
    let (has_bom, line_end) = (options.flag("WRITE_UTF8_BOM", false)?, line_end(options, "END_OF_LINE")?);
    writing.settings.set("SEPARATOR", separator(options, "SEPARATOR")?);
    retype(own, writing, |_| Some("text"));
    writing.layer.set("as_text", own.is_dynamic.then_some("all"));
    lay_out(options, writing, &Layout { replaces, has_header, quotes_all, has_bom, line_end })
}

fn quotes(options: &Options<'_>, name: &str) -> Outcome<bool> {
    let never = if name == "QUOTE_FIELD_NAMES" { "no" } else { "" };
    options.choice(name, &[("", false), ("if_needed", false), (never, false), ("yes", true)])
}

fn line_end(options: &Options<'_>, name: &str) -> Outcome<&'static str> {
    options.choice(name, &[("", "lf"), ("System", "lf"), ("Unix", "lf"), ("Windows", "crlf")])
}

fn lay_out(options: &Options<'_>, writing: &mut Writing, layout: &Layout) -> Outcome<()> {
    let label = options.fixed("ENCODING")?.to_lowercase();
    let of_dos = ["ibm437", "ibm850", "ibm852", "ibm865"].into_iter().find(|own| *own == label);
    let encoding = if of_dos.is_some() { of_dos } else { encoding(options, "ENCODING")? };
    if layout.has_header && layout.quotes_all[0] != layout.quotes_all[1] {
        return Err(options.gap("quotes around all names or all values, but not both"));
    }
    let can_append = layout.has_header && encoding.is_none_or(|own| own == "UTF-8");
    if !layout.replaces && !can_append {
        return Err(options.gap("appending without field names, or in another encoding than UTF-8"));
    }
    writing.settings.set("ENCODING", encoding.filter(|own| *own != "UTF-8"));
    writing
        .settings
        .set("BOM", (layout.has_bom && encoding.is_some_and(|own| own.starts_with("UTF"))).then_some("yes"));
    writing.settings.set("HEADER", (!layout.has_header).then_some("no"));
    writing.settings.set("LINE_END", Some(layout.line_end).filter(|own| *own != "lf"));
    // A file that does not say how to quote gets our usual way.
    if ["QUALIFY_FIELD_VALUES", "QUOTE_OUTPUT"].iter().any(|name| !options.raw(name).is_empty()) {
        writing.settings.set("QUOTES", if layout.quotes_all[1] { "all" } else { "fewest" });
    }
    writing.node.set("mode", if layout.replaces { "replace" } else { "append" });
    writing.node.set("folder", true);
    writing.node.set("extension", Some(options.fixed("EXTENSION")?).filter(|own| !own.is_empty() && own != "csv"));
    writing.layer.set("geometry", vec!["no_geom"]);
    (writing.is_shareable, writing.accepts) = (true, "csv_type csv_line_number csv_number_of_fields");
    Ok(())
}
