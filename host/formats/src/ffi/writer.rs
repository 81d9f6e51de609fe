//! Calls into a plugin's writer. Every call passes the state that the plugin made, from the one owner of this object.

use std::sync::Arc;

use arrow_array::RecordBatch;
use geoferry_abi::*;
use geoferry_data::ffi::{HeldStrings, batch_to_c, release_table};
use geoferry_data::{Feature, Layer, Result};

use super::feature::LentFeature;
use super::instance::Instance;
use super::{library, watch};
use crate::services::Services;
use crate::{RowOrigin, fme_habits};

/// The methods that take no argument.
#[derive(Clone, Copy)]
pub enum Step {
    StartTransaction,
    CommitTransaction,
    RollbackTransaction,
    Abort,
    Close,
    Publish,
    Discard,
}

impl Step {
    /// As the header spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::StartTransaction => "start_transaction",
            Self::CommitTransaction => "commit_transaction",
            Self::RollbackTransaction => "rollback_transaction",
            Self::Abort => "abort",
            Self::Close => "close",
            Self::Publish => "publish",
            Self::Discard => "discard",
        }
    }
}

/// A plugin's writer, call by call. [`Writer`](crate::Writer) keeps the protocol.
pub struct PluginWriter {
    state: *mut (),
    methods: *const GfWriterMethods,
    instance: Arc<Instance>,
    lent: LentFeature,
}

// SAFETY: the contract lets the host call a writer from any thread, one at a time, which `&mut self` ensures.
unsafe impl Send for PluginWriter {}

impl PluginWriter {
    pub fn create(services: Services) -> Result<Self> {
        let create = library::create_writer(&services.dataset.format, services.session.home())?;
        let instance = Instance::new(services);
        let (type_name, keyword) = instance.names();
        let mut made = GfWriter { state: std::ptr::null_mut(), methods: std::ptr::null() };
        // SAFETY: the instance, with its strings, outlives the writer.
        let call = || unsafe { create(&instance.host, type_name, keyword, &instance.mapping, &mut made) };
        instance.demand("FME_createWriter", call)?;
        if made.methods.is_null() {
            return Err(instance.fault("FME_createWriter gave no methods"));
        }
        let writer = Self { state: made.state, methods: made.methods, instance, lent: LentFeature::default() };
        if writer.methods().open.is_none() || !(writer.writes_tables() || writer.methods().write.is_some()) {
            return Err(writer.instance.fault("a writer needs open, and write or write_table"));
        }
        if writer.publishes() && writer.methods().discard.is_none() {
            return Err(writer.instance.fault("a writer that has publish needs discard"));
        }
        Ok(writer)
    }

    fn methods(&self) -> &GfWriterMethods {
        // SAFETY: it is not NULL, and lasts until `destroy`.
        unsafe { &*self.methods }
    }

    pub fn services(&self) -> &Services {
        &self.instance.services
    }

    pub fn writes_tables(&self) -> bool {
        self.methods().write_table.is_some()
    }

    pub fn publishes(&self) -> bool {
        self.methods().publish.is_some()
    }

    pub fn multi_file_writer(&mut self) -> bool {
        self.instance.announce("multi_file_writer");
        // SAFETY: the state is this writer's.
        self.methods().multi_file_writer.is_some_and(|ask| unsafe { ask(self.state) })
    }

    pub fn has_support_for(&mut self, support: GfSupport) -> bool {
        self.instance.announce("has_support_for");
        // SAFETY: the state is this writer's.
        self.methods().has_support_for.is_some_and(|ask| unsafe { ask(self.state, support) })
    }

    pub fn open(&mut self, parameters: &[String]) -> Result<()> {
        let dataset = self.instance.keep(self.services().dataset.location_text()?);
        let parameters = HeldStrings::new(parameters);
        // SAFETY: the state is this writer's, and the arguments outlive the call.
        let call = || self.methods().open.map_or(GF_OK, |open| unsafe { open(self.state, dataset, parameters.as_c()) });
        self.instance.demand("open", call)
    }

    pub fn add_def_line(&mut self, line: &[String]) -> Result<()> {
        let Some(add) = self.methods().add_mapping_file_def_line else { return Ok(()) };
        let line = HeldStrings::new(fme_habits::with_options(line, &self.services().dataset.format));
        // SAFETY: the state is this writer's, and the line outlives the call.
        self.instance.demand("add_mapping_file_def_line", || unsafe { add(self.state, line.as_c()) })
    }

    pub fn write(&mut self, feature: Feature, layer: &Arc<Layer>) -> Result<()> {
        self.write_filled(layer, |lent| *lent = feature)
    }

    /// Writes what `fill` makes of an empty feature, whose memory serves every call.
    pub fn write_filled(&mut self, layer: &Arc<Layer>, fill: impl FnOnce(&mut Feature)) -> Result<()> {
        let write = self.methods().write.ok_or_else(|| self.instance.fault("the writer has no write"))?;
        self.lent.load(layer, |feature| {
            fill(feature);
            fme_habits::mark_geometry(feature, &self.instance.services.dataset.format);
        });
        // SAFETY: the state is this writer's, and the feature is lent for the call.
        self.instance.demand("write", || self.lent.lend(|lent| unsafe { write(self.state, lent) }))
    }

    pub fn write_table(&mut self, batch: RecordBatch, origin: Option<Arc<RowOrigin>>) -> Result<()> {
        let write = self.methods().write_table.ok_or_else(|| self.instance.fault("the writer has no write_table"))?;
        let mut table = batch_to_c(batch)?;
        watch::lend_table(&mut table);
        table.origin = origin.as_ref().map_or(std::ptr::null(), |origin| Arc::as_ptr(origin).cast());
        // SAFETY: the state is this writer's, the table is valid, and its origin outlives the call.
        let outcome = self.instance.demand("write_table", || unsafe { write(self.state, &mut table) });
        // SAFETY: the plugin has left each part as it was or marked it as released.
        unsafe { release_table(&mut table) };
        outcome
    }

    pub fn step(&mut self, step: Step) -> Result<()> {
        let methods = self.methods();
        let method = match step {
            Step::StartTransaction => methods.start_transaction,
            Step::CommitTransaction => methods.commit_transaction,
            Step::RollbackTransaction => methods.rollback_transaction,
            Step::Abort => methods.abort,
            Step::Close => methods.close,
            Step::Publish => methods.publish,
            Step::Discard => methods.discard,
        };
        // SAFETY: the state is this writer's.
        self.instance.demand(step.name(), || method.map_or(GF_OK, |method| unsafe { method(self.state) }))
    }
}

impl Drop for PluginWriter {
    fn drop(&mut self) {
        self.instance.announce("destroy");
        if let Some(destroy) = self.methods().destroy {
            // SAFETY: the state is this writer's, and is not used again.
            unsafe { destroy(self.state) }
        }
        self.services().remove_scratch_folder();
    }
}
