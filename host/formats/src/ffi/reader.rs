//! Calls into a plugin's reader. Every call passes the state that the plugin made, from the one owner of this object.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use geoferry_abi::*;
use geoferry_data::ffi::{HeldStrings, Trust, batch_from_c, c_string, schema_from_c, slice_from_c, strings_from_c};
use geoferry_data::{Feature, Result};

use super::feature::LentFeature;
use super::instance::Instance;
use super::library;
use crate::Partition;
use crate::services::Services;

type FeatureMethod = unsafe extern "C" fn(*mut (), *mut GfFeature) -> GfStatus;

/// A plugin's reader, call by call. [`Reader`](crate::Reader) keeps the protocol.
pub struct PluginReader {
    state: *mut (),
    methods: *const GfReaderMethods,
    instance: Arc<Instance>,
    /// By feature type, to place an invalid value.
    rows_so_far: BTreeMap<String, u64>,
    /// Those of the layer that come before the partition which is read.
    rows_before: u64,
    lent: LentFeature,
}

// SAFETY: the contract lets the host call a reader from any thread, one at a time, which `&mut self` ensures.
unsafe impl Send for PluginReader {}

impl PluginReader {
    pub fn create(services: Services) -> Result<Self> {
        let create = library::create_reader(&services.dataset.format, services.session.home())?;
        let instance = Instance::new(services);
        let (type_name, keyword) = instance.names();
        let mut made = GfReader { state: std::ptr::null_mut(), methods: std::ptr::null() };
        // SAFETY: the instance, with its strings, outlives the reader.
        let call = || unsafe { create(&instance.host, type_name, keyword, &instance.mapping, &mut made) };
        instance.demand("FME_createReader", call)?;
        if made.methods.is_null() {
            return Err(instance.fault("FME_createReader gave no methods"));
        }
        let reader = Self {
            state: made.state,
            methods: made.methods,
            instance,
            rows_so_far: BTreeMap::new(),
            rows_before: 0,
            lent: LentFeature::default(),
        };
        if reader.methods().open.is_none() || !(reader.reads_tables() || reader.methods().read.is_some()) {
            return Err(reader.instance.fault("a reader needs open, and read or read_table"));
        }
        Ok(reader)
    }

    pub fn services(&self) -> &Services {
        &self.instance.services
    }

    fn methods(&self) -> &GfReaderMethods {
        // SAFETY: it is not NULL, and lasts until `destroy`.
        unsafe { &*self.methods }
    }

    pub fn reads_tables(&self) -> bool {
        self.methods().read_table.is_some()
    }

    pub fn reads_layers(&self) -> bool {
        self.methods().read_layer.is_some()
    }

    pub fn reads_schema(&self) -> bool {
        self.reads_layers() || self.methods().read_schema.is_some()
    }

    pub fn takes_constraints(&self) -> bool {
        self.methods().set_constraints.is_some()
    }

    pub fn has_support_for(&mut self, support: GfSupport) -> bool {
        self.instance.announce("has_support_for");
        // SAFETY: the state is this reader's.
        self.methods().has_support_for.is_some_and(|ask| unsafe { ask(self.state, support) })
    }

    pub fn spatial_enabled(&mut self) -> bool {
        self.instance.announce("spatial_enabled");
        // SAFETY: the state is this reader's.
        self.methods().spatial_enabled.is_some_and(|ask| unsafe { ask(self.state) })
    }

    /// Property and value pairs, one after the other; `None` if the reader does not know the category.
    pub fn get_properties(&mut self, category: &str) -> Option<Vec<String>> {
        self.instance.announce("get_properties");
        let (get, category) = (self.methods().get_properties?, c_string(category));
        // SAFETY: the state is this reader's, the argument outlives the call, and the list is copied before the next.
        unsafe { strings_from_c(get(self.state, category.as_ptr())) }
    }

    pub fn set_constraints(&mut self, constraints: Feature) -> Result<()> {
        let set =
            self.methods().set_constraints.ok_or_else(|| self.instance.fault("the reader has no set_constraints"))?;
        let mut feature = LentFeature::default();
        feature.hold(constraints);
        self.rows_so_far.clear();
        // SAFETY: the state is this reader's, and the feature is lent for the call.
        self.instance.demand("set_constraints", || feature.lend(|lent| unsafe { set(self.state, lent) }))
    }

    /// `None` unless the reader has the extension, with both its methods.
    fn partition_methods(&mut self) -> Option<&GfPartitionMethods> {
        self.instance.announce("get_extension");
        let get = self.methods().get_extension?;
        // SAFETY: the state is this reader's. For this name and revision the answer is NULL or that struct, which lasts
        // until `destroy`.
        let methods = unsafe {
            get(self.state, PARTITIONS.as_ptr(), GF_PARTITIONS_REVISION).cast::<GfPartitionMethods>().as_ref()
        };
        methods.filter(|methods| methods.divide.is_some() && methods.set_partition.is_some())
    }

    pub fn has_partitions(&mut self) -> bool {
        self.partition_methods().is_some()
    }

    /// Empty if the layer cannot be divided.
    pub fn divide(&mut self, layer: &str, most: u32) -> Result<Vec<Partition>> {
        let Some(divide) = self.partition_methods().and_then(|methods| methods.divide) else { return Ok(Vec::new()) };
        let (layer, mut list, mut count) = (c_string(layer), std::ptr::null::<GfPartition>(), 0);
        // SAFETY: the state is this reader's, and the arguments outlive the call.
        let call = || unsafe { divide(self.state, layer.as_ptr(), most, &mut list, &mut count) };
        self.instance.demand("divide", call)?;
        if count > most as usize {
            return Err(self
                .instance
                .fault(&format!("divide gave {count} partitions, and at most {most} were wanted")));
        }
        // SAFETY: the contract makes the list and the bytes of its members valid until the next call.
        let copy = |own: &GfPartition| unsafe { slice_from_c(own.bytes, own.size) }.to_vec();
        // SAFETY: as above.
        let list = unsafe { slice_from_c(list, count) };
        Ok(list.iter().map(|own| Partition { bytes: copy(own), rows_before: own.rows_before }).collect())
    }

    pub fn set_partition(&mut self, Partition { bytes, rows_before }: &Partition) -> Result<()> {
        let set = self.partition_methods().and_then(|methods| methods.set_partition);
        let set = set.ok_or_else(|| self.instance.fault("the reader no longer has partitions"))?;
        self.rows_before = *rows_before;
        // SAFETY: the state is this reader's, and the bytes outlive the call.
        self.instance.demand("set_partition", || unsafe { set(self.state, bytes.as_ptr(), bytes.len()) })
    }

    pub fn open(&mut self, parameters: &[String]) -> Result<()> {
        let dataset = self.instance.keep(self.instance.services.dataset.location_text()?);
        let parameters = HeldStrings::new(parameters);
        // SAFETY: the state is this reader's, and the arguments outlive the call.
        let call = || self.methods().open.map_or(GF_OK, |open| unsafe { open(self.state, dataset, parameters.as_c()) });
        self.instance.demand("open", call)
    }

    pub fn read(&mut self) -> Result<Option<Feature>> {
        self.read_lent().map(|feature| feature.cloned())
    }

    /// As [`PluginReader::read`], without a copy.
    pub fn read_lent(&mut self) -> Result<Option<&Feature>> {
        if !self.read_feature("read", self.methods().read)? {
            return Ok(None);
        }
        let row = match self.rows_so_far.get_mut(self.lent.feature_type()) {
            Some(rows) => rows,
            None => self.rows_so_far.entry(self.lent.feature_type().to_owned()).or_insert(self.rows_before),
        };
        *row += 1;
        self.lent.checked().map(Some).map_err(|error| self.instance.services.dataset.locate(error.at_row(*row)))
    }

    pub fn read_schema(&mut self) -> Result<Option<Feature>> {
        let has_more = self.read_feature("read_schema", self.methods().read_schema)?;
        let schema = has_more.then(|| self.lent.checked().cloned());
        self.located(schema)
    }

    /// Returns whether the method has filled the lent feature.
    fn read_feature(&mut self, name: &str, method: Option<FeatureMethod>) -> Result<bool> {
        let (state, feature) = (self.state, &mut self.lent);
        feature.clear();
        // SAFETY: the state is this reader's, and the feature is lent for the call.
        self.instance.call(name, || method.map_or(GF_END, |read| feature.lend(|lent| unsafe { read(state, lent) })))
    }

    pub fn read_table(&mut self) -> Result<Option<RecordBatch>> {
        let mut table = GfTable::released();
        // SAFETY: the state is this reader's, and the table is empty.
        let call = || self.methods().read_table.map_or(GF_END, |read| unsafe { read(self.state, &mut table) });
        let has_more = self.instance.call("read_table", call)?;
        // SAFETY: the contract makes the plugin's pointers valid; what they lead to is checked.
        self.located(has_more.then(|| unsafe { batch_from_c(&mut table, Trust::Unchecked) }))
    }

    pub fn read_layer(&mut self) -> Result<Option<Schema>> {
        let mut schema = ArrowSchema::released();
        // SAFETY: the state is this reader's, and the schema is empty.
        let call = || self.methods().read_layer.map_or(GF_END, |read| unsafe { read(self.state, &mut schema) });
        let has_more = self.instance.call("read_layer", call)?;
        // SAFETY: the contract makes the plugin's schema valid.
        self.located(has_more.then(|| unsafe { schema_from_c(&mut schema) }))
    }

    fn located<T>(&self, read: Option<Result<T>>) -> Result<Option<T>> {
        read.transpose().map_err(|error| self.instance.services.dataset.locate(error))
    }

    pub fn abort(&mut self) -> Result<()> {
        // SAFETY: the state is this reader's.
        self.instance.demand("abort", || self.methods().abort.map_or(GF_OK, |abort| unsafe { abort(self.state) }))
    }

    pub fn close(&mut self) -> Result<()> {
        // SAFETY: the state is this reader's.
        self.instance.demand("close", || self.methods().close.map_or(GF_OK, |close| unsafe { close(self.state) }))
    }
}

impl Drop for PluginReader {
    fn drop(&mut self) {
        self.instance.announce("destroy");
        if let Some(destroy) = self.methods().destroy {
            // SAFETY: the state is this reader's, and is not used again.
            unsafe { destroy(self.state) }
        }
        self.instance.services.remove_scratch_folder();
    }
}
