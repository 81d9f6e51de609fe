//! A feature type as the user declares it.

use geoferry_data::{Attribute, GeometryField, Layer};

/// What a DEF line says.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// If there are none, features keep their own.
    pub attributes: Vec<Attribute>,
    /// `None` leaves that to the features.
    pub has_geometry: Option<bool>,
}

impl Definition {
    pub(crate) fn layer(&self) -> Layer {
        let geometry = (self.has_geometry == Some(true)).then(GeometryField::default);
        Layer::new(&self.name, self.attributes.clone(), geometry)
    }
}

/// What a layer is written with.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// If there are none, features keep their own. One of the type `Null` has the type that it comes with.
    pub attributes: Vec<Attribute>,
    pub geometries: Geometries,
    pub fit: Fit,
}

/// What becomes of a value that does not fit its declared type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    /// It is a loss.
    #[default]
    Exact,
    /// As in FME: the nearest value or null, with a warning. Names must agree in letter case, and dates become FME's text.
    Nearest,
    /// As `Nearest`, but text is not cut to its width.
    Uncut,
}

#[derive(Clone, Debug, Default)]
pub enum Geometries {
    #[default]
    AsTheyCome,
    None,
    /// Of these types only. The CRS is for a layer whose features bring no geometry.
    Of(GeometryField),
}
