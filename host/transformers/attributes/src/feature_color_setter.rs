use arrow_array::StringArray;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use geoferry_tables::{Keys, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

/// Sets `fme_color` and `fme_fill_color`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureColorSetter {
    /// That of lines and points, as red, green and blue from 0 to 1: `"1,0.5,0"`.
    color: Option<String>,
    /// That of areas.
    fill_color: Option<String>,
    /// In place of those, features that agree in these attributes get one arbitrary colour, the same in every run.
    random_by: Option<Vec<AttributePath>>,
}

impl Transformer for FeatureColorSetter {
    const NAME: &str = "FeatureColorSetter";
    const OUTPUTS: &[&str] = &["Colored"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let is_share = |part: &str| part.trim().parse().is_ok_and(|share: f64| (0.0..=1.0).contains(&share));
        for (setting, color) in [("color", &self.color), ("fill_color", &self.fill_color)] {
            let Some(color) = color else { continue };
            if self.random_by.is_some() {
                return Err(mistake_in(setting, "this does not go with random_by"));
            }
            if color.split(',').count() != 3 || !color.split(',').all(is_share) {
                return Err(mistake_in(setting, "a colour is three numbers from 0 to 1, as in 1,0.5,0"));
            }
        }
        Ok(())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.random_by.iter().flatten().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

/// From the high bytes of a multiplicative hash, which no release of a library can change.
fn color_of(key: &[u8]) -> String {
    let mix = |hash: u64, byte: &u8| (hash.rotate_left(23) ^ u64::from(*byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let [red, green, blue, ..] = key.iter().fold(1, mix).to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    format!("{red:.6},{green:.6},{blue:.6}")
}

impl Stateless for FeatureColorSetter {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let keys = self.random_by.as_ref().map(|attributes| Keys::of_groups(&table, attributes)).transpose()?;
        let random = keys.map(|keys| StringArray::from_iter_values(keys.iter().map(color_of)));
        for (name, color) in [("fme_color", &self.color), ("fme_fill_color", &self.fill_color)] {
            let fixed =
                color.as_ref().map(|color| StringArray::from_iter_values(std::iter::repeat_n(color, table.rows())));
            if let Some(colors) = fixed.or(random.clone()) {
                table = with_array(&table, name, colors)?;
            }
        }
        out.send(0, table)
    }
}
