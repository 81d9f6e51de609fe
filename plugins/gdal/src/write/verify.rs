//! Reads the dataset back, and reports each difference from the spooled rows.

use std::collections::HashMap;

use geoferry_plugin::{Attribute, DataType, Error, Layer, Loss, Result, Table, Value};

use super::output::{Slot, Written};
use super::sameness::{self, Change, Geometries};
use super::{Job, Notes};
use crate::ffi::{Dataset, Scope};
use crate::options::Options;
use crate::profile::Family;
use crate::read::{Scan, Schema, Style, open_options, user_layers};

/// The coarsest grids that count as rounding: about a decimetre in degrees, and a millimetre in metres.
const DEGREE_GRID: f64 = 1e-6;
const METRE_GRID: f64 = 1e-3;
/// A grid of 32-bit integers is as coarse as this part of the data's extent.
const EXTENT_GRID: f64 = 1e-8;

pub fn all(job: &mut Job, scope: &Scope, written: &[Written<'_>], notes: &mut Notes) -> Result<()> {
    let (drivers, options) = ([job.driver.name()], open_options(Options::default()));
    let dataset =
        Dataset::open(scope, &job.files.path, &drivers, &options.0, false).map_err(Error::data).map_err(unreadable)?;
    let style = Style { driver: job.driver.name(), ..Style::default() };
    let (layers, groups) = (user_layers(&dataset), Vec::from_iter(written.chunk_by(|a, b| a.name == b.name)));
    for (position, group) in groups.iter().enumerate() {
        let by_position = || layers.get(position).filter(|_| layers.len() == groups.len());
        let layer = layers.iter().find(|layer| layer.name() == group[0].name).or_else(by_position);
        let (expected, found) = (group.iter().map(|part| part.features).sum(), layer.map_or(0, |layer| layer.count()));
        scope.checked(Some(())).map_err(Error::data).map_err(unreadable)?;
        let source = &group[0].plan.survey.layer.name;
        if found != expected {
            miscount(job, group, expected, found).map_err(|error| error.in_layer(source))?;
            continue;
        }
        let Some(layer) = layer else {
            notes.add(format!("{} leaves out a layer without features", job.label), 1);
            continue;
        };
        if layer.name() != group[0].plan.name && !matches!(job.profile.family, Family::MapInfo | Family::Dxf) {
            notes.add(format!("layer \"{source}\" is written as \"{}\"", layer.name()), 1);
        }
        let schema = Schema::of(scope, &job.context, source, layer, &style).map_err(unreadable)?;
        let table = Table::empty(schema.layer.clone());
        let mut back = Back { scan: Scan::start(scope, schema, &style, None, true), table, row: 0 };
        group.iter().try_for_each(|part| compare_layer(job, scope, part, &mut back, notes))?;
    }
    Ok(())
}

fn unreadable(error: Error) -> Error {
    error.reworded(|cause| {
        format!("GDAL cannot read back what it wrote ({cause}); -w VERIFY=no keeps the result anyway")
    })
}

/// Rows cannot be paired, so there is no saying which are missing, nor checking the rest.
fn miscount(job: &mut Job, group: &[Written<'_>], expected: i64, found: i64) -> Result<()> {
    let what =
        format!("{} gives {found} features back of the {expected} that were written, none of them checked", job.label);
    let left_out = job.spool.rows_left_out();
    match group.iter().find_map(|part| part.first_row) {
        Some((entry, row)) => job.spool.report(entry, row, Loss::of_geometry(&what))?,
        None => job.context.warn(&what),
    }
    if job.spool.rows_left_out() > left_out { Err(Error::unsupported(what)) } else { Ok(()) }
}

/// The features as they come back.
struct Back {
    scan: Scan,
    table: Table,
    row: usize,
}

fn compare_layer(
    job: &mut Job,
    scope: &Scope,
    written: &Written<'_>,
    back: &mut Back,
    notes: &mut Notes,
) -> Result<()> {
    let (plan, found_layer) = (&written.plan, back.table.layer().clone());
    let (source, extent) = (&plan.survey.layer, plan.survey.extent);
    let pairs = compare_schemas(job, written, &found_layer, notes);
    let size = Some((extent.max_x - extent.min_x).max(extent.max_y - extent.min_y)).filter(|size| size.is_finite());
    let grid = if written.is_geographic { DEGREE_GRID } else { METRE_GRID }.max(size.unwrap_or(0.0) * EXTENT_GRID);
    let (mut geometries, mut changes) = (Geometries::new(grid), Vec::new());
    let may_trim = job.context.flag("TRIM_TEXT", false);
    let (may_round, has_nulls) = (job.context.flag("ROUND_NUMBERS", false), job.profile.family != Family::MapInfo);
    let mut counts: HashMap<(Option<usize>, Change), u64> = HashMap::new();

    for &entry in &plan.survey.entries {
        let table = job.spool.load(entry)?;
        let (mut features, mut pieces) = (Vec::new(), Vec::new());
        for row in 0..table.rows() {
            if !job.spool.is_left_out(entry, row) && plan.takes(table.wkb(row))? {
                plan.pieces(table.wkb(row), &mut pieces)?;
                features.extend(pieces.iter().map(|piece| (row, *piece)));
            }
        }
        let (cells, mut remaining) = (table.cells()?, &features[..]);
        while !remaining.is_empty() {
            if back.row == back.table.rows() {
                let next = back.scan.next(scope, &job.context).map_err(unreadable)?;
                (back.table, back.row) = (next.ok_or_else(|| unreadable(Error::data("it ends early")))?, 0);
            }
            let found_cells = back.table.cells()?;
            let now;
            (now, remaining) = remaining.split_at(remaining.len().min(back.table.rows() - back.row));
            for (&(row, wkb), found_row) in now.iter().zip(back.row..) {
                geometries.compare(wkb, back.table.wkb(found_row), &mut changes)?;
                let of_values = pairs.iter().filter_map(|&(own, found)| {
                    let value = cells[own].get(row);
                    let found = found.map_or(Value::Null, |found| found_cells[found].get(found_row));
                    Some((Some(own), sameness::of_values(&value, &found, has_nulls)?))
                });
                for (column, change) in changes.drain(..).map(|change| (None, change)).chain(of_values) {
                    let (what, remedy) = match change {
                        Change::Lost(what) => (what, "write a GeoPackage"),
                        Change::Rounded(what) if !may_round => (what, "pass -w ROUND_NUMBERS=yes"),
                        Change::Trimmed(what) if !may_trim => (what, "pass -w TRIM_TEXT=yes"),
                        _ => {
                            *counts.entry((column, change)).or_default() += 1;
                            continue;
                        }
                    };
                    let what = format!("{} {what}", job.label);
                    let loss = column
                        .map_or(Loss::of_geometry(&what), |own| Loss::of_value(&source.attributes[own].name, &what));
                    job.spool.report(entry, row, loss.with_remedy(remedy))?;
                }
            }
            back.row += now.len();
        }
    }
    for ((column, Change::Adapted(what) | Change::Rounded(what) | Change::Trimmed(what) | Change::Lost(what)), count) in
        counts
    {
        let place = column.map(|own| format!("column \"{}\": ", source.attributes[own].name)).unwrap_or_default();
        notes.add(format!("{place}{} {what}", job.label), count);
    }
    Ok(())
}

/// Notes what became of names, types and the CRS. Returns each attribute that is to be compared, with its counterpart.
fn compare_schemas(job: &Job, written: &Written<'_>, found: &Layer, notes: &mut Notes) -> Vec<(usize, Option<usize>)> {
    let (source, label) = (&written.plan.survey.layer, &job.label);
    let crs_change = match (source.crs(), found.crs()) {
        _ if written.plan.survey.types.is_empty() && found.geometry.is_none() => None,
        (Some(own), Some(kept)) if !job.context.crs_equal(own, kept) => Some("has only a similar coordinate system"),
        (Some(_), None) => Some("does not keep the coordinate system"),
        (None, Some(_)) if source.geometry.is_some() => Some("puts a coordinate system in place of an unknown one"),
        _ => None,
    };
    crs_change.into_iter().for_each(|what| notes.add(format!("layer \"{}\": {label} {what}", source.name), 1));

    let mut pairs = Vec::new();
    for (index, (attribute, slot)) in source.attributes.iter().zip(&written.slots).enumerate() {
        let counterpart = match slot {
            Slot::Key | Slot::Dropped => continue,
            Slot::Refused => None,
            Slot::Field { name, .. } => found
                .index_of(name)
                .or_else(|| found.attributes.iter().position(|other| other.name.eq_ignore_ascii_case(name))),
        };
        let (name, values) = (&attribute.name, written.plan.survey.columns[index].values);
        match counterpart.map(|counterpart| &found.attributes[counterpart]) {
            _ if !written.plan.is_first() => {}
            Some(kept) => {
                notes.add(format!("column \"{name}\" is written as \"{}\"", kept.name), (kept.name != *name).into());
                let what = format!("column \"{name}\": {label} has {} for {}", kept.type_name(), attribute.type_name());
                notes.add(what, if kind_of(kept) == kind_of(attribute) { 0 } else { values });
            }
            None => notes.add(format!("column \"{name}\" has no values, and is left out"), (values == 0).into()),
        }
        pairs.push((index, counterpart));
    }
    pairs
}

/// Types that differ only in size are not worth a word.
fn kind_of(attribute: &Attribute) -> String {
    match &attribute.data_type {
        integer if integer.is_integer() => "integer".into(),
        real if real.is_floating() => "real".into(),
        DataType::Timestamp(..) => "datetime".into(),
        _ => attribute.type_name(),
    }
}
