//! A [`Reader`] behind the C vtable.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use arrow_schema::Schema;
use geoferry_abi::*;
use geoferry_data::ffi::{HeldStrings, batch_to_c, schema_to_c, slice_from_c, strings_from_c};

use super::context::copied;
use super::feature::copy_feature;
use crate::{Context, Error, FetchMode, Partition, Purpose, Reader, ReaderSupport, Result, Search, Source, Table};

struct State<R> {
    reader: Option<R>,
    early_constraints: Option<Search>,
    properties: HeldStrings,
    /// The one to read, until `open`.
    partition: Option<Vec<u8>>,
    /// What `divide` has lent to the host.
    divided: (Vec<Partition>, Vec<GfPartition>),
    context: Context,
}

impl<R: Reader> State<R> {
    const METHODS: &'static GfReaderMethods = &GfReaderMethods {
        open: Some(open::<R>),
        read: None,
        read_schema: None,
        read_table: Some(read_table::<R>),
        read_layer: Some(read_layer::<R>),
        abort: Some(abort::<R>),
        close: Some(close::<R>),
        get_properties: Some(get_properties::<R>),
        has_support_for: Some(has_support_for::<R>),
        spatial_enabled: Some(spatial_enabled::<R>),
        set_constraints: Some(set_constraints::<R>),
        get_extension: Some(get_extension::<R>),
        destroy: Some(destroy::<R>),
    };

    const PARTITION_METHODS: &'static GfPartitionMethods =
        &GfPartitionMethods { divide: Some(divide::<R>), set_partition: Some(set_partition::<R>) };

    fn opened(&mut self) -> Result<&mut R> {
        self.reader.as_mut().ok_or_else(|| Error::bug("the reader is not open"))
    }
}

/// The body of `FME_createReader`.
///
/// # Safety
/// The arguments are those that the host gave to that function.
pub unsafe fn create_reader<R: Reader>(
    host: *const GfHost,
    type_name: *const c_char,
    keyword: *const c_char,
    mapping: *const GfMappingFile,
    reader: *mut GfReader,
) -> GfStatus {
    // SAFETY: the caller's promise is handed on.
    let context = unsafe { Context::new(host, type_name, keyword, mapping) };
    let (properties, divided) = Default::default();
    let state = State::<R> { reader: None, early_constraints: None, properties, partition: None, divided, context };
    // SAFETY: the host passes a struct to fill.
    unsafe { reader.write(GfReader { state: Box::into_raw(Box::new(state)).cast(), methods: State::<R>::METHODS }) };
    GF_OK
}

/// # Safety
/// `state` is the one made by `create_reader::<R>`, and no other method is running.
unsafe fn call<R: Reader>(state: *mut (), method: impl FnOnce(&mut State<R>) -> Result<GfStatus>) -> GfStatus {
    // SAFETY: the caller vouches for the pointer and for having it alone.
    let state = unsafe { &mut *state.cast::<State<R>>() };
    state.context.clone().answer(|| method(state))
}

unsafe extern "C" fn open<R: Reader>(state: *mut (), dataset: *const c_char, parameters: GfStrings) -> GfStatus {
    // SAFETY: the host passes a string and a list of them.
    let (dataset, parameters) = unsafe { (copied(dataset), strings_from_c(parameters).unwrap_or_default()) };
    let method = |state: &mut State<R>| {
        let purpose = if parameters.is_empty() { Purpose::Data } else { Purpose::Schema };
        let layers = state.context.mapping_file().fetch_feature_types(&parameters, FetchMode::IdsAndDefs);
        let (dataset, partition) = (dataset.unwrap_or_default(), state.partition.take());
        let source = Source { dataset, purpose, layers, parameters, partition };
        let reader = state.reader.insert(R::open(&source, &state.context)?);
        state.early_constraints.take().map_or(Ok(()), |constraints| reader.set_constraints(&constraints))?;
        Ok(GF_OK)
    };
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, method) }
}

/// Names cross as C strings, so one with a NUL cannot. That is the source's doing, not the plugin's.
fn blaming_names(error: Error, schema: &Schema) -> Error {
    match schema.flattened_fields().into_iter().find(|field| field.name().contains('\0')) {
        Some(field) => Error::unsupported(format!("the name {:?} holds a NUL character", field.name())),
        None => error,
    }
}

unsafe extern "C" fn read_table<R: Reader>(state: *mut (), table: *mut GfTable) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and an empty table to fill.
    unsafe {
        call(state, |state: &mut State<R>| {
            let Some(next) = state.opened()?.read()? else { return Ok(GF_END) };
            let batch = next.to_record_batch()?;
            let schema = batch.schema();
            table.write(batch_to_c(batch).map_err(|error| blaming_names(error, &schema))?);
            Ok(GF_OK)
        })
    }
}

unsafe extern "C" fn read_layer<R: Reader>(state: *mut (), schema: *mut ArrowSchema) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and an empty schema to fill.
    unsafe {
        call(state, |state: &mut State<R>| {
            let Some(layer) = state.opened()?.read_schema()? else { return Ok(GF_END) };
            let own = Table::empty(layer).to_record_batch()?.schema();
            schema.write(schema_to_c(&own).map_err(|error| blaming_names(error, &own))?);
            Ok(GF_OK)
        })
    }
}

unsafe extern "C" fn abort<R: Reader>(state: *mut ()) -> GfStatus {
    let method = |state: &mut State<R>| {
        state.reader.iter_mut().for_each(R::abort);
        Ok(GF_OK)
    };
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, method) }
}

unsafe extern "C" fn close<R: Reader>(state: *mut ()) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, |state: &mut State<R>| state.reader.take().map_or(Ok(()), R::close).map(|()| GF_OK)) }
}

unsafe extern "C" fn get_properties<R: Reader>(state: *mut (), category: *const c_char) -> GfStrings {
    // SAFETY: the host passes our state, to one method at a time, and a string.
    let (state, category) = unsafe { (&mut *state.cast::<State<R>>(), copied(category).unwrap_or_default()) };
    let pairs = R::PROPERTIES.iter().filter(|(known, _)| category == "*" || category == *known);
    state.properties = HeldStrings::new(pairs.flat_map(|(category, value)| [category, value]));
    Some(state.properties.as_c()).filter(|pairs| pairs.count > 0).unwrap_or(GfStrings::NONE)
}

extern "C" fn has_support_for<R: Reader>(_: *mut (), support: GfSupport) -> bool {
    match support {
        GF_SUPPORT_FINAL_SCHEMA => R::SUPPORTS.contains(&ReaderSupport::FinalSchema),
        GF_SUPPORT_STORED_SCHEMA => R::SUPPORTS.contains(&ReaderSupport::StoredSchema),
        _ => false,
    }
}

extern "C" fn spatial_enabled<R: Reader>(_: *mut ()) -> bool {
    R::SUPPORTS.contains(&ReaderSupport::SpatialConstraints)
}

unsafe extern "C" fn set_constraints<R: Reader>(state: *mut (), constraints: *const GfFeature) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and lends a feature.
    unsafe {
        call(state, |state: &mut State<R>| {
            let constraints = Search::from_feature(&copy_feature(constraints)?)?;
            match &mut state.reader {
                Some(reader) => reader.set_constraints(&constraints)?,
                None => state.early_constraints = Some(constraints),
            }
            Ok(GF_OK)
        })
    }
}

unsafe extern "C" fn get_extension<R: Reader>(_: *mut (), name: *const c_char, revision: u32) -> *const () {
    // SAFETY: the host passes a string.
    let is_asked = (unsafe { CStr::from_ptr(name) }, revision) == (PARTITIONS, GF_PARTITIONS_REVISION);
    let is_offered = is_asked && R::SUPPORTS.contains(&ReaderSupport::Partitions);
    if is_offered { ptr::from_ref(State::<R>::PARTITION_METHODS).cast() } else { ptr::null() }
}

unsafe extern "C" fn divide<R: Reader>(
    state: *mut (),
    layer: *const c_char,
    most: u32,
    partitions: *mut *const GfPartition,
    count: *mut usize,
) -> GfStatus {
    let lent = |Partition { bytes, rows_before }: &Partition| GfPartition {
        bytes: bytes.as_ptr(),
        size: bytes.len(),
        rows_before: *rows_before,
    };
    // SAFETY: the host passes our state, to one method at a time, a string, and two places to fill.
    unsafe {
        call(state, |state: &mut State<R>| {
            state.divided.0 = state.opened()?.divide(&copied(layer).unwrap_or_default(), most)?;
            state.divided.1 = state.divided.0.iter().map(lent).collect();
            partitions.write(state.divided.1.as_ptr());
            count.write(state.divided.1.len());
            Ok(GF_OK)
        })
    }
}

unsafe extern "C" fn set_partition<R: Reader>(state: *mut (), bytes: *const u8, size: usize) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and so many bytes.
    let (state, bytes) = unsafe { (&mut *state.cast::<State<R>>(), slice_from_c(bytes, size)) };
    state.partition = Some(bytes.to_vec());
    GF_OK
}

unsafe extern "C" fn destroy<R: Reader>(state: *mut ()) {
    // SAFETY: this is the box from `create_reader::<R>`, and the host's last call with it.
    let state = unsafe { Box::from_raw(state.cast::<State<R>>()) };
    // There is no way left to report a panic, but it must not reach C.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(state)));
}
