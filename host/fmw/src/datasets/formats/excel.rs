//! Workbooks.

use super::tables::{points_from_columns, retype};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "XLSXR XLSXW XLSXR2 XLSXW2",
    ours: "XLSX",
    reader: Some(Side {
        no_effect: "CONFIGURATION_DATASET SCAN_MAX_FEATURES SCAN_FOR_GEOMETRIC_TYPES SCHEMA_HANDLING_REVISION \
            KEEP_SCHEMA_SETTINGS SCAN_SCHEMA_IF_DYNAMIC USE_SCHEMA_OTHER_FILES CASE_SENSITIVE_FEATURE_TYPES \
            ALLOW_DOLLAR_SIGNS EXCEL_COL_NAMES STRIP_SHEETNAME_SPACES REPLACE_ONLY_NEWLINES_CARRIAGE_RETURNS MANYFILE \
            SKIP_EMPTY_ATTRS",
        only: "FORCE_DATETIME=no TRIM_ATTR_NAME_WHITESPACE=yes READ_RASTER_MODE=none APPLY_FILTERS=no READ_FORM_CONTROLS=none \
            EXPANDED_DATES_SCANNING=no USE_CUSTOM_SCHEMA=no xlsx_apply_filters=no xlsx_schema_start_col=0 \
            xlsx_schema_end_col=0 xlsx_schema_end_row=0 xlsx_number_header_rows=1",
        translate: read,
    }),
    writer: Some(Side {
        // Fonts, colours, widths and frozen rows change the look, and no value.
        no_effect: "FIELD_NAMES_FORMATTING FIELD_NAMES_ROW_HEIGHT FIELD_NAMES_FONT_* FIELD_NAMES_BACKGROUND_COLOR \
            FIELD_NAMES_PATTERN_* FIELD_NAMES_CELL_BORDER_* FIELD_NAMES_HORIZONTAL_ALIGNMENT FIELD_NAMES_VERTICAL_ALIGNMENT \
            FIELD_NAMES_TEXT_* CUSTOM_NUMBER_FORMATTING RASTER_FORMAT STRICT_SCHEMA_ADDITIONAL_ATTRIBUTE_MATCHING \
            REMOVE_UNCHANGED_TEMPLATE_SHEET MULTIPLE_TEMPLATE_SHEETS INSERT_IGNORE_DB_OP xlsx_raster_type xlsx_freeze_end_row \
            xlsx_remove_unchanged_template_sheet xlsx_field_names_* xlsx_row_id_column",
        only: "FIELD_NAMES_OUT=yes WRITER_MODE=insert PROTECT_SHEET=no MATCH_FIELD_NAMES_TO_FILE=no|yes \
            xlsx_field_names_out=yes xlsx_names_are_positions=no xlsx_protect_sheet=no xlsx_table_writer_mode=insert \
            xlsx_match_field_names_to_file=no|yes xlsx_start_row=1 xlsx_start_col=1 xlsx_header_row=0 xlsx_schema_start_row=1 \
            xlsx_schema_end_row=0 xlsx_schema_start_col=0 xlsx_schema_end_col=0",
        translate: write,
    }),
}];

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    let header = own.options.number("xlsx_header_row")?.unwrap_or(0) + 1;
    let starts =
        [own.options.number("xlsx_schema_start_row")?.map(|row| row + 1), own.options.number("xlsx_start_row")?];
    let is_usual_range = ["", &format!("{}:", header + 1)].contains(&own.options.raw("xlsx_sheet_range"));
    if starts.iter().flatten().any(|first| *first != header + 1) || !is_usual_range {
        return Err(options.gap("data that does not start just below the column names"));
    }
    // Within a transformer, this has the sheets' columns and then the row of their names.
    let sheets = crate::words::cells(options.raw("SCHEMA"), ',');
    if sheets.chunks(4).any(|sheet| sheet.get(2).is_some_and(|rows| crate::words::decode(rows) != "1,,,")) {
        return Err(options.gap("sheets with ranges of their own within a transformer"));
    }
    reading.settings.set("HEADER", header.to_string());
    reading.settings.set("LAST_ROW", own.options.number("xlsx_end_row")?.map(|row| row.to_string()));
    reading.row_number = Some(("xlsx_row_id", header));
    reading.settings.set("INFER_TYPES", "plain");
    reading.settings.set("HIDDEN_SHEETS", "read");
    reading.settings.set("MERGED_CELLS", options.flag("EXPAND_MERGED_CELLS", false)?.then_some("fill"));
    reading.settings.set("EMPTY_ROWS", (!options.flag("SKIP_EMPTY_ROWS", true)?).then_some("keep"));
    reading
        .attributes
        .set("nulls", options.choice("READ_BLANK_AS", &[("", "missing"), ("Missing", "missing"), ("Null", "null")])?);
    points_from_columns(own, reading);
    // Other cells keep their own types, whatever the column declares.
    for column in own.columns.iter().filter(|column| ["char", "string", "varchar"].contains(&column.base().as_str())) {
        reading.own.table("types")[&column.name] = "text".into();
    }
    Ok(())
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let drops = own.options.flag("xlsx_drop_sheet", options.flag("DROP_TABLE", false)?)?;
    let empties = own.options.flag("xlsx_trunc_sheet", options.flag("TRUNCATE_TABLE", false)?)?;
    let overwrites = options.flag("OVERWRITE_FILE", false)?;
    writing.node.set("mode", if overwrites || drops || empties { "replace" } else { "append" });
    writing.settings.set("OTHER_SHEETS", if overwrites { "drop" } else { "keep" });
    writing.can_take_turns = !overwrites;
    writing.layer.set("geometry", vec!["no_geom"]);
    writing.node.set("fit", "uncut");
    // The size is the column's width.
    retype(own, writing, |column| match column.base().as_str() {
        "string" | "char" => Some("text"),
        "number" => Some("real64"),
        _ => None,
    });
    writing.accepts = "xlsx_type";
    Ok(())
}
