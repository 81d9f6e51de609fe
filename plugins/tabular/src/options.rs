//! The settings that decide how a table is understood.

use geoferry_plugin::{Context, Error, Result};

use crate::dates::DateOrder;
use crate::settings::{self, Decimal, chosen, is_set_to};

/// Where the column names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderLine {
    Auto,
    None,
    At(u64),
}

/// What the user has decided. `None` leaves a matter to the file.
#[derive(Clone, Debug)]
pub struct Options {
    pub header: HeaderLine,
    pub infer_types: bool,
    /// Only numbers with a point and without groups, and dates in ISO form, are recognised.
    pub is_plain: bool,
    /// Names with commas between them.
    pub text_columns: Option<String>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub null_text: Option<String>,
    pub keep_empty_rows: bool,
    pub find_geometry: bool,
    pub wkt_column: Option<String>,
    /// The columns of x, y and z.
    pub point_columns: [Option<String>; 3],
    pub allow_bad_geometry: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            header: HeaderLine::Auto,
            infer_types: true,
            is_plain: false,
            text_columns: None,
            decimal: None,
            date_order: None,
            null_text: None,
            keep_empty_rows: false,
            find_geometry: true,
            wkt_column: None,
            point_columns: [None, None, None],
            allow_bad_geometry: false,
        }
    }
}

impl Options {
    /// Whether the column may have another type than text. Its name may hold commas itself.
    pub fn infers_type_of(&self, column: &str) -> bool {
        let framed =
            |names: &str| format!(",{},", Vec::from_iter(names.split(',').map(str::trim)).join(",")).to_lowercase();
        self.infer_types && self.text_columns.as_ref().is_none_or(|names| !framed(names).contains(&framed(column)))
    }

    pub fn from_settings(context: &Context) -> Result<Self> {
        let text = |name| context.setting(name).filter(|value| !value.is_empty());
        let date_order = if is_set_to(context, "DATE_ORDER", "MDY") { DateOrder::Month } else { DateOrder::Day };
        let is_plain = is_set_to(context, "INFER_TYPES", "plain");
        Ok(Self {
            is_plain,
            header: chosen(context, "HEADER").map_or(Ok(HeaderLine::Auto), |line| header_line(&line))?,
            infer_types: is_plain || context.flag("INFER_TYPES", true),
            text_columns: text("TEXT_COLUMNS"),
            decimal: settings::decimal(context).or(is_plain.then_some(Decimal::Point)),
            date_order: chosen(context, "DATE_ORDER").map(|_| date_order),
            null_text: text("NULL_TEXT"),
            keep_empty_rows: is_set_to(context, "EMPTY_ROWS", "keep"),
            find_geometry: !is_set_to(context, "GEOMETRY", "none"),
            wkt_column: text("WKT_COLUMN"),
            point_columns: ["X_COLUMN", "Y_COLUMN", "Z_COLUMN"].map(text),
            allow_bad_geometry: is_set_to(context, "BAD_GEOMETRY", "null"),
        })
    }
}

fn header_line(value: &str) -> Result<HeaderLine> {
    match value.parse() {
        Ok(line @ 1..) => Ok(HeaderLine::At(line)),
        _ if value.eq_ignore_ascii_case("none") => Ok(HeaderLine::None),
        _ => Err(Error::usage(format!("HEADER is {value:?}, but must be auto, none or a number from 1"))),
    }
}
