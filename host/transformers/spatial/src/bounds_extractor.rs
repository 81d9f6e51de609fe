use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_geometry::{Envelope, envelope};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::height_range;
use crate::numbers::with_reals;

/// Writes the least and greatest coordinates into attributes. Those that a feature does not have are 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoundsExtractor {
    /// The attributes for the least and the greatest x. With empty text there is none.
    #[serde(default = "x")]
    x: Names,
    /// Those for y.
    #[serde(default = "y")]
    y: Names,
    /// Those for the height.
    #[serde(default = "z")]
    z: Names,
}

type Names = Vec<String>;

fn x() -> Names {
    vec!["_xmin".into(), "_xmax".into()]
}

fn y() -> Names {
    vec!["_ymin".into(), "_ymax".into()]
}

fn z() -> Names {
    vec!["_zmin".into(), "_zmax".into()]
}

fn bounds(wkb: Option<&[u8]>) -> Result<[f64; 6]> {
    let Some(wkb) = wkb else { return Ok([0.0; 6]) };
    let Envelope { min_x, min_y, max_x, max_y } = envelope(wkb)?.unwrap_or(Envelope::new(0.0, 0.0, 0.0, 0.0));
    let (min_z, max_z) = height_range(wkb)?.unwrap_or_default();
    Ok([min_x, max_x, min_y, max_y, min_z, max_z])
}

impl Transformer for BoundsExtractor {
    const NAME: &str = "BoundsExtractor";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let wrong = [("x", &self.x), ("y", &self.y), ("z", &self.z)].into_iter().find(|(_, names)| names.len() != 2);
        wrong.map_or(Ok(()), |(key, _)| Err(mistake_in(key, "give two names, for the least and the greatest")))
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for BoundsExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let all = (0..table.rows()).map(|row| bounds(table.wkb(row))).collect::<Result<Vec<_>>>()?;
        let mut names = [&self.x, &self.y, &self.z].into_iter().flatten().enumerate();
        out.send(
            0,
            names.try_fold(table, |table, (index, name)| with_reals(table, name, all.iter().map(|own| own[index])))?,
        )
    }
}
