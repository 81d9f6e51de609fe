//! Hands the spooled rows to the driver.

use std::io;

use geoferry_plugin::geometry::is_empty;
use geoferry_plugin::{CrsForm, Error, Loss, Result, Value};

use super::plan::Plan;
use super::{Job, Notes, fields};
use crate::ffi::{Crs, Dataset, Declared, Field, FieldType, OgrLayer, Scope};
use crate::profile::Family;

/// A layer as the driver has taken it.
pub struct Written<'a> {
    pub plan: Plan<'a>,
    pub name: String,
    /// One for each attribute.
    pub slots: Vec<Slot>,
    pub is_geographic: bool,
    pub features: i64,
    /// The entry and row of the first feature.
    pub first_row: Option<(usize, usize)>,
}

pub enum Slot {
    Field {
        index: usize,
        name: String,
        field_type: FieldType,
    },
    /// The features' id.
    Key,
    /// The format has no attributes, and the user has been told.
    Dropped,
    Refused,
}

pub fn write<'a>(job: &mut Job, scope: &Scope, plans: Vec<Plan<'a>>, notes: &mut Notes) -> Result<Vec<Written<'a>>> {
    if plans.iter().any(|plan| matches!(plan.declared, Declared::Any(dimensions) if dimensions.z || dimensions.m)) {
        scope.keep_insert_triggers();
    }
    let dataset = create(job, scope, &plans)?;
    let written = Result::from_iter(plans.into_iter().map(|plan| {
        let source = &plan.survey.layer.name;
        write_layer(job, scope, &dataset, plan, notes).map_err(|error| error.in_layer(source))
    }));
    // The DXF driver composes its file as it is closed, and overruns its stack if a write then fails.
    if job.profile.family == Family::Dxf
        && let Err(error) = job.files.check_room_for_copy()
    {
        dataset.abandon();
        return job.files.empty().and(Err(error));
    }
    let written: Vec<_> = written?;
    dataset.close(scope).map_err(|cause| failure("complete it", &cause))?;
    job.files.check_room()?;
    Ok(written)
}

fn failure(action: &str, cause: &str) -> Error {
    let message = format!("GDAL cannot {action}: {cause}");
    if is_disk_full(cause) { Error::io(format!("{message}; is the disk full?")) } else { Error::unsupported(message) }
}

/// Drivers report a failed write like a feature that they do not like, but leave the system's error in place.
fn is_disk_full(cause: &str) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(io::Error::last_os_error().kind(), StorageFull | QuotaExceeded | FileTooLarge) || cause.contains("disk")
}

fn create(job: &Job, scope: &Scope, plans: &[Plan<'_>]) -> Result<Dataset> {
    job.files.prepare()?;
    if job.files.extends {
        let open = || {
            let opened = Dataset::open(scope, &job.files.path, &[job.driver.name()], &[], true);
            opened.map_err(|cause| failure("open the dataset that is there", &cause))
        };
        let mut dataset = open()?;
        let is_replaced = |name: &str| plans.iter().any(|plan| plan.name.to_lowercase() == name.to_lowercase());
        dataset.delete_layers(scope, is_replaced).map_err(|cause| failure("replace a layer", &cause))?;
        // Opening it again makes the driver forget what belonged to those layers.
        dataset.close(scope).map_err(|cause| failure("replace a layer", &cause))?;
        return open();
    }
    let mut options = job.dataset_options.clone();
    if job.profile.family == Family::SpatiaLite {
        options.suggest("SPATIALITE", "YES");
        // Copying in all of EPSG takes a second and 5 MB. The driver adds the systems that are used.
        options.suggest("INIT_WITH_EPSG", "NO");
    }
    Dataset::create(scope, job.driver, &job.files.path, &options.0).map_err(|cause| failure("create it", &cause))
}

fn crs_of(job: &Job, scope: &Scope, plan: &Plan<'_>) -> Result<Option<Crs>> {
    let Some(crs) = plan.survey.layer.crs().filter(|_| plan.declared != Declared::None) else { return Ok(None) };
    let code = job.context.crs_code(crs)?.and_then(|(authority, code)| match (&*authority, &*code) {
        ("OGC", "CRS84") => Some(4326),
        _ => code.parse().ok().filter(|_| authority == "EPSG"),
    });
    let crs = Crs::new(scope, code, &job.context.crs_text(crs, CrsForm::Wkt2)?);
    crs.map(Some).map_err(|cause| failure("use the coordinate system", &cause))
}

fn write_layer<'a>(
    job: &mut Job,
    scope: &Scope,
    dataset: &Dataset,
    plan: Plan<'a>,
    notes: &mut Notes,
) -> Result<Written<'a>> {
    let (source, crs) = (&plan.survey.layer, crs_of(job, scope, &plan)?);
    let (fields, is_drawing) = (fields::for_layer(job, plan.survey), job.profile.family == Family::Dxf);
    let key = source.attributes.iter().position(|attribute| attribute.is_key_of(job.context.format_name()));
    // The general format serves many drivers, whose ids are not alike.
    let key = key.filter(|index| {
        job.profile.is_container() || source.attributes[*index].key.as_ref().is_some_and(|key| key.implicit)
    });
    let names = fields.iter().enumerate().filter(|(index, _)| Some(*index) != key);
    let names = Vec::from_iter(names.filter_map(|(_, field)| str::from_utf8(&field.name).ok()));
    let options = plan.options(job, &names, key.map(|index| &*source.attributes[index].name), notes);

    // A drawing is one layer to GDAL, with each entity's own in a field.
    let layer = match if is_drawing { dataset.layers().pop() } else { None } {
        Some(entities) => entities,
        None => {
            let name = if is_drawing { "entities" } else { &plan.name };
            let created = dataset.create_layer(scope, name, plan.declared, crs.as_ref(), &options.0);
            created.map_err(|cause| failure("create the layer", &cause))?
        }
    };
    if job.files.extends && layer.name() != plan.name {
        let message = format!("GDAL names the layer \"{}\", so there is no telling which it replaces", layer.name());
        return Err(Error::unsupported(message));
    }
    let slots = fields.iter().enumerate().map(|(index, field)| match index {
        _ if Some(index) == key => Slot::Key,
        _ if is_drawing && !field.name.eq_ignore_ascii_case(b"Layer") => {
            notes.add(
                format!("column \"{}\": DXF has no attributes", source.attributes[index].name),
                plan.survey.columns[index].values,
            );
            Slot::Dropped
        }
        _ => slot_for(scope, &layer, field),
    });
    let (slots, is_geographic) = (slots.collect(), crs.is_some_and(|crs| crs.is_geographic()));
    let mut written = Written { plan, name: layer.name(), slots, is_geographic, features: 0, first_row: None };
    let is_in_transaction = dataset.begin(scope);
    write_rows(job, scope, &layer, &mut written, notes)?;
    // MapInfo needs a column. The driver adds this one with the first feature, and so not to an empty layer.
    if job.profile.family == Family::MapInfo && layer.field_count() == 0 {
        let id = Field { name: "FID".into(), field_type: FieldType::Int32, width: 0, precision: 0 };
        layer.create_field(scope, &id).map_err(|cause| failure("create a column", &cause))?;
    }
    if is_in_transaction {
        dataset.commit(scope).map_err(|cause| failure("complete the layer", &cause))?;
    }
    Ok(written)
}

fn slot_for(scope: &Scope, layer: &OgrLayer, field: &Field) -> Slot {
    let built_in = || layer.fields().iter().position(|own| own.name.eq_ignore_ascii_case(&field.name));
    let count = layer.field_count();
    let is_added = layer.create_field(scope, field).is_ok() && layer.field_count() > count;
    let index = if is_added { Some(layer.field_count() - 1) } else { built_in() };
    let Some((index, taken)) = index.and_then(|index| Some((index, layer.field(index)?))) else { return Slot::Refused };
    // GDAL would spell other values in its own way for a field of text.
    let field_type = if taken.field_type == FieldType::Text { FieldType::Text } else { field.field_type };
    Slot::Field { index, name: String::from_utf8_lossy(&taken.name).into_owned(), field_type }
}

fn write_rows(
    job: &mut Job,
    scope: &Scope,
    layer: &OgrLayer,
    written: &mut Written<'_>,
    notes: &mut Notes,
) -> Result<()> {
    let (plan, family) = (&written.plan, job.profile.family);
    let mut feature = layer.blank_feature(scope).map_err(|cause| failure("make a feature", &cause))?;
    let (mut text, mut buffers, mut rows_split) = (Vec::new(), Default::default(), 0);
    if let Some(index) = layer.fields().iter().position(|field| family == Family::Dxf && field.name == b"Layer") {
        fields::fill(&mut feature, index, FieldType::Text, &plan.name.as_str().into(), &mut text);
    }
    for &entry in &plan.survey.entries {
        let table = job.spool.load(entry)?;
        let (cells, mut pieces) = (table.cells()?, Vec::new());
        for row in 0..table.rows() {
            if job.spool.is_left_out(entry, row) || !plan.takes(table.wkb(row))? {
                continue;
            }
            let mut id = None;
            for (slot, cells) in written.slots.iter().zip(&cells) {
                match (slot, cells.get(row)) {
                    (Slot::Field { index, field_type, .. }, value) => {
                        // To most drivers an unset field is the one without a value.
                        let value = if value.is_present() || family == Family::Gml { value } else { Value::Missing };
                        fields::fill(&mut feature, *index, *field_type, &value, &mut text);
                    }
                    (Slot::Key, Value::Integer(key)) if job.profile.is_container() => id = Some(key),
                    _ => {}
                }
            }
            plan.pieces(table.wkb(row), &mut pieces)?;
            rows_split += u64::from(pieces.len() > 1);
            for piece in &pieces {
                // Drivers mistake an empty geometry in many ways, and none of these formats has one.
                let drops_empty = !matches!(family, Family::Other | Family::Gml);
                let piece =
                    piece.filter(|wkb| plan.declared != Declared::None && !(drops_empty && is_empty(wkb) == Ok(true)));
                let wkb = piece.map(|wkb| plan.conform(wkb, &mut buffers)).transpose()?;
                let added = match wkb {
                    None if family == Family::Dxf => Err("it has no geometry".to_owned()),
                    _ => feature.add(scope, id, wkb),
                };
                match added {
                    Ok(()) => written.features += 1,
                    Err(cause) if is_disk_full(&cause) => return Err(failure("write", &cause)),
                    Err(cause) => job.spool.report(entry, row, Loss::of_row(&refusal(&job.label, &cause)))?,
                }
            }
            written.first_row.get_or_insert((entry, row));
        }
    }
    notes.add(format!("{} has a feature for each part of some multi-part geometries", job.label), rows_split);
    Ok(())
}

/// Losses are counted by their words, so the numbers that tell one feature from another are left out.
fn refusal(label: &str, cause: &str) -> String {
    let is_number = |word: &&str| word.trim_matches(|c: char| c.is_ascii_punctuation()).parse::<f64>().is_ok();
    let words = Vec::from_iter(cause.split(' ').map(|word| if is_number(&word) { "#" } else { word }));
    format!("{label} does not take the row ({})", words.join(" "))
}
