//! Writes an array with an object for each row, one to a line.

use std::fs::File;
use std::io::{BufWriter, Write};

use geoferry_plugin::geometry::wkt;
use geoferry_plugin::{Context, Error, Result, Table, Target, Value};

use super::{GEOMETRY, has_geometry, layer_key};
use crate::Output;

pub(crate) struct JsonWriter {
    file: BufWriter<File>,
    layer_key: Option<String>,
    has_geometry: bool,
    has_rows: bool,
    context: Context,
}

impl JsonWriter {
    pub fn open(target: &Target, context: &Context) -> Result<Self> {
        let mut file = BufWriter::new(File::create(target.path())?);
        file.write_all(if context.flag("BOM", false) { "\u{feff}[" } else { "[" }.as_bytes())?;
        let layer_key = context.flag("WRITE_LAYER", true).then(|| layer_key(context));
        Ok(Self { file, layer_key, has_geometry: has_geometry(context), has_rows: false, context: context.clone() })
    }
}

impl Output for JsonWriter {
    fn write(&mut self, table: &Table) -> Result<()> {
        let (layer, cells) = (table.layer(), table.cells()?);
        let has_geometry = self.has_geometry && layer.geometry.is_some();
        let own = [(self.layer_key.as_deref(), "WRITE_LAYER=no"), (has_geometry.then_some(GEOMETRY), "GEOMETRY=none")];
        if let Some((Some(key), remedy)) =
            own.into_iter().find(|(key, _)| key.is_some_and(|key| layer.index_of(key).is_some()))
        {
            return Err(Error::data(format!("the writer has a member of this name; pass -w {remedy}")).in_column(key));
        }
        if has_geometry && layer.crs().is_some() {
            self.context.warn("JSON does not record the coordinate system");
        }
        let (mut line, mut not_finite) = (Vec::new(), 0);
        for row in 0..table.rows() {
            let mut members =
                Vec::from_iter(self.layer_key.as_deref().map(|key| (key.into(), layer.name.as_str().into())));
            members.extend(
                layer.attributes.iter().zip(&cells).map(|(own, cells)| (own.name.as_str().into(), cells.get(row))),
            );
            let text = table.wkb(row).filter(|_| has_geometry).map(wkt::from_wkb).transpose()?;
            members.extend(text.map(|text| (GEOMETRY.into(), Value::from(text))));
            not_finite += members.iter().filter(|(_, value)| is_not_finite(value)).count() as u64;
            line.clear();
            line.extend(if std::mem::replace(&mut self.has_rows, true) { ",\n" } else { "\n" }.bytes());
            Value::Record(members).write_json(&mut line);
            self.file.write_all(&line)?;
        }
        self.context.adapted("JSON has no NaN or infinity, so such a number was written as text", not_finite);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.file.write_all(b"\n]\n").and_then(|()| self.file.flush())?)
    }
}

fn is_not_finite(value: &Value<'_>) -> bool {
    matches!(value, Value::Real(real) if !real.is_finite()) || matches!(value, Value::Real32(real) if !real.is_finite())
}
