//! A type of transformer, as front ends and the reference know it.

mod junction;

use geoferry_catalogue::Catalogue;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::{Plan, Setting, SettingError, Stateful, Stateless, Transformer};

type Planner = fn(&Setting, &Catalogue) -> Result<Plan, SettingError>;

#[derive(Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    /// The ports that it has whatever its settings.
    pub inputs: &'static [&'static str],
    pub optional_inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    schema: fn() -> Schema,
    planner: Planner,
}

impl Spec {
    pub const JUNCTION: Self = Self::stateless::<junction::Junction>();

    pub const fn stateless<T: Stateless>() -> Self {
        Self::of::<T>(|settings, formats| checked::<T>(settings, formats).map(Plan::stateless))
    }

    pub const fn stateful<T: Stateful>() -> Self {
        Self::of::<T>(|settings, formats| checked::<T>(settings, formats).map(Plan::stateful))
    }

    const fn of<T: Transformer>(planner: Planner) -> Self {
        Self {
            name: T::NAME,
            inputs: T::INPUTS,
            optional_inputs: T::OPTIONAL_INPUTS,
            outputs: T::OUTPUTS,
            schema: schema_of::<T>,
            planner,
        }
    }

    /// The settings as a JSON Schema, with their help and defaults.
    pub fn schema(&self) -> Schema {
        (self.schema)()
    }

    /// The keys that its settings may have.
    pub fn keys(&self) -> Vec<String> {
        let schema = self.schema();
        schema
            .get("properties")
            .and_then(|all| all.as_object())
            .into_iter()
            .flat_map(|all| all.keys().cloned())
            .collect()
    }

    pub fn plan(&self, settings: &Setting, formats: &Catalogue) -> Result<Plan, SettingError> {
        (self.planner)(settings, formats)
    }
}

fn schema_of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>()
}

fn checked<T: Transformer>(settings: &Setting, formats: &Catalogue) -> Result<T, SettingError> {
    let transformer: T = settings.read()?;
    let Err(mut error) = transformer.check(formats) else { return Ok(transformer) };
    let setting = error.position_mut().column.take().and_then(|key| settings.get(&key));
    Err(SettingError::Mistake(setting.unwrap_or(settings).place.locate(error)))
}
