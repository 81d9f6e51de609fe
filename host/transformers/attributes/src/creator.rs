use std::sync::Arc;

use arrow_array::{BinaryArray, Int64Array};
use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Column, GeometryField, Layer, Result, Table};
use geoferry_formats::parse_crs;
use geoferry_geometry::{GeometryType, wkt};
use geoferry_graph::{Context, Outlet, Pace, Regularity, State, Stateful, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST_ROWS_A_TABLE: usize = 8192;
const MOST_BYTES_A_TABLE: usize = 4 << 20;

/// Makes features out of nothing, usually one that sets other transformers going.
///
/// Their feature type is the transformer's name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Creator {
    /// How many features to make.
    #[serde(default = "one")]
    count: u32,
    /// Their geometry, as WKT. Without it they have none.
    geometry: Option<String>,
    /// The CRS of that geometry, or of one that they will be given.
    crs: Option<String>,
    /// The attribute that numbers them from 0. With empty text there is none.
    #[serde(default = "instance_attribute")]
    instance_attribute: String,
}

fn one() -> u32 {
    1
}

fn instance_attribute() -> String {
    "_creation_instance".into()
}

impl Creator {
    fn wkb(&self) -> Result<Option<Vec<u8>>> {
        self.geometry.as_deref().map(wkt::to_wkb).transpose().map_err(|error| mistake_in("geometry", error))
    }
}

impl Transformer for Creator {
    const NAME: &str = "Creator";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &["Created"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.wkb()?;
        self.crs.iter().try_for_each(|crs| parse_crs(crs).map(drop).map_err(|error| mistake_in("crs", error)))
    }
}

impl Stateful for Creator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let wkb = self.wkb()?;
        let types = wkb.as_deref().map(GeometryType::of).transpose()?;
        let geometry = types.map(|only| GeometryField::new(self.crs.clone()).with_types([only].into_iter().collect()));
        let geometry = geometry.or_else(|| self.crs.is_some().then(|| GeometryField::new(self.crs.clone())));
        let instance = Some(&self.instance_attribute).filter(|name| !name.is_empty());
        let attributes = Vec::from_iter(instance.map(|name| Attribute::new(name, DataType::Int64)));
        let layer = Arc::new(Layer::new(&context.name, attributes, geometry));
        Ok(Box::new(Creating { layer, wkb, count: self.count as usize }))
    }
}

struct Creating {
    layer: Arc<Layer>,
    wkb: Option<Vec<u8>>,
    count: usize,
}

impl State for Creating {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let step = (MOST_BYTES_A_TABLE / self.wkb.as_ref().map_or(1, Vec::len)).clamp(1, MOST_ROWS_A_TABLE);
        (0..self.count.max(1)).step_by(step).try_for_each(|first| {
            let rows = step.min(self.count - first);
            let instances = || Column::new(Arc::new(Int64Array::from_iter_values(first as i64..(first + rows) as i64)));
            let columns = self.layer.attributes.iter().map(|_| instances()).collect();
            let shapes = || BinaryArray::from_iter(std::iter::repeat_n(self.wkb.as_ref(), rows));
            let geometry = self.layer.geometry.is_some().then(shapes);
            out.send(0, Table::new(self.layer.clone(), rows, columns, geometry)?)
        })
    }

    fn regularity(&self, _: usize) -> Regularity {
        Regularity::OneTypeAndSchema
    }
}
