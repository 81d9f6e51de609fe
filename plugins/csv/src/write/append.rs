//! Continues an existing file in its own columns, separator, decimal mark and line ends.

use std::fs::File;
use std::io::{self, Write};

use encoding_rs::UTF_8;
use geoferry_plugin::{Context, Error, Layer, Mode, Result, Target};
use geoferry_tabular::settings::decimal;
use geoferry_tabular::{Decimal, GeometrySource, LON_LAT, Slot, writes_geometry};

use super::charset::Charset;
use super::layout::{Layout, Quotes};
use crate::read::{self, Options, Text};
use crate::settings;

/// Copies the published file to `staged` and returns its layout, or returns `None` if there is nothing to continue.
pub fn continue_file(target: &Target, layer: &Layer, context: &Context, staged: &mut File) -> Result<Option<Layout>> {
    let path = &target.published_path;
    if target.mode != Mode::Append || !path.exists() {
        return Ok(None);
    }
    if !context.flag("HEADER", true) {
        return Err(Error::unsupported("only a file with a header can be appended to").in_file(path));
    }
    let text = Text::open_utf8(path)?;
    if text.marked_encoding()?.is_some_and(|encoding| encoding != UTF_8)
        || Charset::chosen(context)? != Charset::Standard(UTF_8)
    {
        return Err(Error::unsupported("only a UTF-8 file can be appended to; convert it first").in_file(path));
    }
    let options = Options {
        separator: settings::separator(context)?,
        table: geoferry_tabular::Options { decimal: decimal(context), allow_bad_geometry: true, ..Default::default() },
        ..Options::default()
    };
    let (sheet, schema) = read::examine(text, options, &target.extension, context).map_err(|error| {
        error.reworded(|message| format!("cannot append to this file; convert it first. Reading it gives: {message}"))
    })?;
    if sheet.headings.names.is_empty() {
        return Ok(None);
    }

    let geometry = schema.geometry.filter(|_| writes_geometry(layer, context));
    let slots = place(layer, &sheet.headings.names, geometry).map_err(|error| error.in_file(path))?;
    let is_lon_lat = geometry.is_some() && schema.layer.crs() == Some(LON_LAT);
    if geometry.is_none() && writes_geometry(layer, context) {
        let message = "the file has no WKT or coordinate columns for the geometry; -w GEOMETRY=none leaves it out";
        return Err(Error::data(message).in_file(path));
    }
    if let (Some(_), Some(old), Some(new)) = (geometry, schema.layer.crs(), layer.crs())
        && !context.crs_equal(old, new)
    {
        return Err(Error::data(format!("the file's coordinates are in {old}; give --to-crs {old}")).in_file(path));
    }

    let (text, header_end) = (&sheet.text, sheet.header.rows_start);
    let line_end: &[u8] = match text.read(header_end.saturating_sub(2)..header_end)?[..] {
        [b'\r', b'\n'] => b"\r\n",
        [.., b'\r'] => b"\r",
        _ => b"\n",
    };
    let is_line_open = !matches!(text.read(text.size() - 1..text.size())?[..], [b'\n' | b'\r']);
    File::open(path)
        .and_then(|mut old| io::copy(&mut old, staged))
        .and_then(|_| staged.write_all(if is_line_open { line_end } else { b"" }))
        .map_err(|error| Error::io(error).in_file(path))?;
    Ok(Some(Layout {
        slots,
        separator: sheet.header.dialect.separator,
        line_end,
        quotes: Quotes::chosen(context),
        charset: Charset::Standard(UTF_8),
        decimal: if schema.marks.contains(&Some(Decimal::Comma)) { Decimal::Comma } else { Decimal::Point },
        guards_formulas: context.flag("GUARD_FORMULAS", false),
        loses_crs: geometry.is_some() && !is_lon_lat,
    }))
}

/// Gives each attribute the column of its name, in the same letter case if there is one.
fn place(layer: &Layer, names: &[String], geometry: Option<GeometrySource>) -> Result<Vec<Slot>> {
    let mut slots = vec![Slot::Null; names.len()];
    if let Some(GeometrySource::Wkt(column)) = geometry {
        slots[column] = Slot::Wkt;
    }
    let mut unplaced: Vec<usize> = (0..layer.attributes.len()).collect();
    for fold in [str::to_owned, str::to_lowercase] {
        let names: Vec<String> = names.iter().map(|name| fold(name)).collect();
        unplaced.retain(|&index| {
            let wanted = fold(layer.attributes[index].name.trim());
            let free = slots.iter_mut().zip(&names).find(|(slot, name)| **slot == Slot::Null && **name == wanted);
            free.map(|(slot, _)| *slot = Slot::of_attribute(layer, index)).is_none()
        });
    }
    if let Some(&index) = unplaced.first() {
        let message = format!("the file has no such column to append to; it has {}", names.join(", "));
        return Err(Error::data(message).in_column(&layer.attributes[index].name));
    }
    if let Some(GeometrySource::Points(points)) = geometry {
        slots[points.x].add_axis(0);
        slots[points.y].add_axis(1);
    }
    Ok(slots)
}
