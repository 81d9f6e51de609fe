//! What goes in each column of the file, and how it is spelled.

use geoferry_plugin::{Context, Layer, Result, Target};
use geoferry_tabular::settings::{decimal, is_set_to};
use geoferry_tabular::{Decimal, Slot, lay_out, writes_geometry};

use super::charset::Charset;
use crate::settings::{self, separator_for_extension};

/// Which fields get quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    /// Also those that a reader would otherwise trim, or take for null.
    Usual,
    Fewest,
    All,
}

impl Quotes {
    pub fn chosen(context: &Context) -> Self {
        let others = [("fewest", Self::Fewest), ("all", Self::All)];
        others
            .into_iter()
            .find(|(name, _)| is_set_to(context, "QUOTES", name))
            .map_or(Self::Usual, |(_, quotes)| quotes)
    }
}

/// How rows are written.
pub struct Layout {
    pub slots: Vec<Slot>,
    pub separator: u8,
    pub line_end: &'static [u8],
    pub decimal: Decimal,
    pub quotes: Quotes,
    pub charset: Charset,
    pub guards_formulas: bool,
    /// Geometry is written, and nothing in the file tells its CRS.
    pub loses_crs: bool,
}

impl Layout {
    /// The layout of a new file, and its column names.
    pub fn new(layer: &Layer, target: &Target, context: &Context) -> Result<(Self, Vec<String>)> {
        let (slots, names) = lay_out(layer, context);
        let layout = Self {
            slots,
            separator: settings::separator(context)?.unwrap_or(separator_for_extension(&target.extension)),
            line_end: if is_set_to(context, "LINE_END", "crlf") { b"\r\n" } else { b"\n" },
            quotes: Quotes::chosen(context),
            charset: Charset::chosen(context)?,
            decimal: decimal(context).unwrap_or(Decimal::Point),
            guards_formulas: context.flag("GUARD_FORMULAS", false),
            loses_crs: writes_geometry(layer, context),
        };
        Ok((layout, names))
    }
}
